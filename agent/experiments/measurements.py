"""From a childhood's log, or a protocol's rows, to the cells of the tidy table."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from numbers import Real
from pathlib import Path
from typing import Any

from ontogeny.agent.curriculum.status import RunStatus
from ontogeny.agent.experiments.jobs import Cell
from ontogeny.agent.experiments.protocol import Row
from ontogeny.agent.runs.reader import Log
from ontogeny.hardware.clock import TICK_S

MAX_CELLS = 1_000_000
_INDICES = ("group", "trial", "step", "robot_s")


def cells_of(source: str, rows: Iterable[Row]) -> Iterator[Cell]:
    count = 0
    for row in rows:
        if not isinstance(row, dict):
            raise TypeError(f"a protocol yields dicts of measures, not {type(row).__name__}")
        group, trial = str(row.get("group") or ""), row.get("trial")
        step, robot_s = (None if row.get(key) is None else float(row[key]) for key in _INDICES[2:])
        where = source, group, None if trial is None else int(trial), step, robot_s
        for name, value in row.items():
            value = value.tolist() if hasattr(value, "tolist") else value
            if name in _INDICES or value == "":
                continue
            if (count := count + 1) > MAX_CELLS:
                raise ValueError(f"one job may give at most {MAX_CELLS:,} measurements")
            if isinstance(value, Real):
                yield *where, str(name), None if math.isnan(value) else float(value), ""
            else:
                yield *where, str(name), None, "" if value is None else str(value)


def childhood_cells(runs: list[Path], until: str | None) -> tuple[list[Cell], int]:
    """Return the cells and ticks of one life, which is a run, or a shared infancy and its fork."""
    trials, passes, ticks = list[Row](), dict[str, int](), 0
    for run in runs:
        status = RunStatus.read(run)
        with Log(run) as log:
            ended = [trial for trial in log.trials() if trial["success"] is not None]
            trials += [t | {"end": ticks + t["last_tick"] + 1} for t in ended]
            for change in log.stages():
                if change["state"] in ("passed", "promoted"):
                    passes.setdefault(change["stage"], ticks + change["tick"])
        ticks += status.ticks
    progress = status.progress
    stages = progress.order[: progress.order.index(until) + 1] if until else progress.order
    whole = {
        "ticks": ticks,
        "seconds": _seconds(ticks),
        "postures": status.postures,
        "complete": progress.complete(stages[-1]),
        "fell_short": bool(progress.named("failed")),
    }
    cells = list(cells_of("run", [whole]))
    for stage in stages:
        end, standing = passes.get(stage, ticks), progress.standings[stage]
        own = [t for t in trials if t["stage"] == stage and not t["probe"] and t["end"] <= end]
        row: Row = {"passed": stage in passes, "age_s": _seconds(end), "trials": len(own)}
        if standing.state == "skipped":
            row = {"skipped": standing.why}
        elif stage not in passes:
            inherited = standing.state == "passed"
            row = {"inherited": True} if inherited else row | {"why": status.reason(stage)}
        cells += cells_of("stage", [{"group": stage} | row])
    numbers = Counter[Any]()
    for trial in trials:
        numbers[key := (trial["stage"], trial["probe"])] += 1
        referee = {f"referee_{name}": value for name, value in (trial["referee"] or {}).items()}
        row = {"success": trial["success"]} | trial["measures"] | referee
        row |= {"group": trial["stage"], "trial": numbers[key], "step": None}
        row |= {"robot_s": _seconds(trial["end"]), "reason": trial["reason"] or ""}
        cells += cells_of("probe" if trial["probe"] else "trial", [row])
    return cells, ticks


def _seconds(ticks: int) -> float:
    return round(ticks * TICK_S, 3)
