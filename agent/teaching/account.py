"""The account of an imitation: a row a tick for a spreadsheet, and its score."""

from __future__ import annotations

import csv
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ontogeny.agent.teaching.imitate import Row
from ontogeny.hardware.clock import TICK_S
from ontogeny.skills.people.metrics import Metric, kindest_delay
from ontogeny.skills.people.pose import ArmPose, Array

COLUMNS = (
    "t",
    *(f"{limb}_{axis}" for limb in ("seen_upper", "seen_fore", "upper", "fore") for axis in "xyz"),
)
_WORTH_SAYING_S = 0.25
_UNSEEN = np.full((2, 3), np.nan)


class Account:
    def __init__(self, announce: Callable[[str], None]) -> None:
        self._announce = announce
        self._rows: list[Array] = []
        self._bound: Counter[str] = Counter()
        self._latencies: list[float] = []
        self._frame = -1.0
        self._unseen: list[list[float]] = []
        self._lost = self._said = False

    def add(self, row: Row, epoch: float | None = None) -> None:
        """`epoch` is when a live source's clock started."""
        seen = row.seen.limbs if row.seen else _UNSEEN
        self._rows.append(np.concatenate([[row.time], seen.ravel(), row.done.ravel()]))
        self._bound[row.bound_by] += 1
        if epoch is not None and row.seen and row.seen.time != self._frame:
            self._frame = row.seen.time
            self._latencies.append(row.commanded_at - epoch - row.seen.time)
        self._watch_for_loss(row)

    def _watch_for_loss(self, row: Row) -> None:
        if row.seen:
            if self._said:
                self._announce(f"{row.time:7.1f} s  the arm is in sight")
            self._lost = self._said = False
            return
        if not self._lost:
            self._unseen.append([round(row.time, 3)] * 2)
        self._lost, span = True, self._unseen[-1]
        span[1] = round(row.time, 3)
        if not self._said and span[1] - span[0] >= _WORTH_SAYING_S:
            self._said = True
            what = "nobody is seen" if row.moment.sighting.points is None else "the arm is not seen"
            self._announce(f"{span[0]:7.1f} s  {what}; holding still")

    @property
    def _table(self) -> Array:
        return np.reshape(self._rows, (-1, len(COLUMNS)))

    def poses(self) -> list[ArmPose]:
        return [ArmPose(row[0], row[1:4], row[4:7]) for row in self._rows if np.isfinite(row[1])]

    def write_csv(self, path: Path) -> None:
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(COLUMNS)
            writer.writerows(["" if np.isnan(x) else f"{x:.6f}" for x in row] for row in self._rows)

    def summary(self, metric: Metric, lengths: Array) -> dict[str, Any]:
        table = self._table
        shown, done = (table[:, at : at + 6].reshape(-1, 2, 3) for at in (1, 7))
        delay, errors = kindest_delay(metric, shown, done, lengths)
        errors = np.degrees(errors) if metric == "arm" else 1000 * errors
        parts = ("upper", "fore") if metric == "arm" else ("wrist",)
        score = None
        if len(errors):
            medians, highs = np.percentile(errors, [50, 90], axis=0).round(2).tolist()
            score = {
                "unit": "deg" if metric == "arm" else "mm",
                "median": dict(zip(parts, medians, strict=True)),
                "p90": dict(zip(parts, highs, strict=True)),
                "delay_s": round(delay * TICK_S, 3),
            }
        latency = None
        if self._latencies:
            figures = np.percentile(1000 * np.array(self._latencies), [50, 95, 100]).round(1)
            latency = dict(zip(("median", "p95", "max"), figures.tolist(), strict=True))
        limits = ("speed", "range", "clearance")
        return {
            "ticks": len(table),
            "metric": metric,
            "score": score,
            "bound_by": {by: round(self._bound[by] / max(len(table), 1), 3) for by in limits},
            "unseen": self._unseen,
            "latency_ms": latency,
        }
