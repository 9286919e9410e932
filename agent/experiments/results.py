"""What a sweep has found, read from its folder, and the one tidy table."""

from __future__ import annotations

import csv
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import ValidationError

from ontogeny.agent.experiments.jobs import FORMAT, Cell, Outcome, code_identity
from ontogeny.agent.runs.durable import PARTIAL, Damaged, require_format
from ontogeny.agent.runs.export import as_cell
from ontogeny.hardware.documents import BadInput
from ontogeny.skills.arrays import Array

INDEX, OUTCOME, TABLE, REPORT = "sweep.json", "outcome.json", "results.csv", "report.html"
Reduce = Callable[[list[float]], Any]
Curves = dict[int, tuple[Array, Array]]
"""Each seed's steps, and its values at them."""


class Datum(NamedTuple):
    """One row of the table."""

    condition: str
    seed: int
    source: str
    group: str
    trial: int | None
    step: float | None
    robot_s: float | None
    measure: str
    value: float | None
    text: str


@dataclass
class RunResult:
    """One seed in one condition: its childhood, if it had one, and its protocols."""

    condition: str
    seed: int
    status: Literal["done", "failed", "pending"] = "done"
    error: str = ""
    ticks: int = 0
    cpu_s: float = 0.0
    folder: Path | None = None
    """The childhood's, or else the one that holds each protocol's."""
    measures: Path | None = None
    """Holds a folder for each protocol."""
    cells: list[Cell] = field(default_factory=list)

    def summary(self) -> dict[str, Any]:
        whole = {cell[5]: cell[6] for cell in self.cells if cell[0] == "run"}
        stages: dict[str, dict[str, Any]] = defaultdict(dict)
        for source, stage, _, _, _, measure, value, text in self.cells:
            if source == "stage":
                kind = {"age_s": float, "trials": int}.get(measure, bool)
                stages[stage][measure] = text or kind(value)
        about = {key: getattr(self, key) for key in ("seed", "condition", "status", "ticks")}
        return about | {
            "error": self.error or None,
            "complete": bool(whole["complete"]) if whole else None,
            "stages": [{"name": name} | stage for name, stage in stages.items()],
            "cpu_s": round(self.cpu_s, 3),
            "run": self.folder and str(self.folder),
        }


@dataclass
class Results:
    out: Path
    index: dict[str, Any]
    runs: list[RunResult]
    cpu_s: float
    """Of all jobs, with each that is shared counted once."""
    codes: set[str]
    stopped: str = ""
    reused: int = 0
    """How many jobs had been finished before this sitting."""

    @classmethod
    def read(cls, out: str | os.PathLike[str]) -> Results:
        out = Path(out)
        if not (out / INDEX).is_file():
            raise BadInput(f"{out} holds no sweep; name a folder that `ontogeny sweep` made")
        try:
            index = json.loads((out / INDEX).read_bytes())
            require_format(out / INDEX, index["format"], FORMAT)
        except (ValueError, LookupError, TypeError) as error:
            raise Damaged(out / INDEX, error) from error
        outcomes: dict[str, Outcome | None] = {}
        runs = []
        for entry in index["runs"]:
            runs.append(run := RunResult(entry["condition"], entry["seed"]))
            for name, key in entry["jobs"].items():
                if key not in outcomes:
                    outcomes[key] = _outcome(out / name, key)
                _take(run, out, name, outcomes[key])
        finished = [outcome for outcome in outcomes.values() if outcome]
        codes = {outcome.code for outcome in finished if outcome.code}
        return cls(out, index, runs, sum(outcome.cpu_s for outcome in finished), codes)

    @property
    def conditions(self) -> list[str]:
        return [each["name"] for each in self.index["conditions"]]

    def baseline_of(self, condition: str) -> str | None:
        """Return what a condition is compared with: the baseline, at the same point of the grid."""
        wanted, known = self.index["baseline"], {c["name"]: c for c in self.index["conditions"]}
        if wanted not in known:
            point = known[condition]["factors"]
            peers = [name for name, each in known.items() if each["factors"] == point]
            wanted = next((name for name in peers if known[name]["family"] == wanted), peers[0])
            wanted = self.conditions[0] if len(peers) == 1 else wanted
        return None if wanted == condition else wanted

    @property
    def caution(self) -> str:
        if len(self.codes) > 1:
            return (
                f"These runs were made by {len(self.codes)} different versions of Ontogeny's "
                "source or libraries; for one set, sweep again into a new --out."
            )
        if self.codes - {code_identity()}:
            return "These runs were made by another version of Ontogeny's source or libraries."
        return ""

    def data(self) -> Iterator[Datum]:
        for run in self.runs:
            state = [("status", run.status), *[("error", run.error)] * bool(run.error)]
            for measure, text in state:
                yield Datum(
                    run.condition, run.seed, "run", "", None, None, None, measure, None, text
                )
            yield from (Datum(run.condition, run.seed, *cell) for cell in run.cells)

    @cached_property
    def series(self) -> dict[tuple[str, str, str], dict[str, list[Datum]]]:
        """All data by source, group and measure, and then by condition."""
        series: dict[tuple[str, str, str], dict[str, list[Datum]]] = defaultdict(dict)
        for each in self.data():
            key = each.source, each.group, each.measure
            series[key].setdefault(each.condition, []).append(each)
        return dict(series)

    def select(self, **wanted: Any) -> list[Datum]:
        """Return the rows of the table that have these values, such as `measure="success"`."""
        return [d for d in self.data() if all(getattr(d, k) == v for k, v in wanted.items())]

    def per_seed(
        self,
        condition: str,
        source: str,
        measure: str,
        group: str = "",
        reduce: Reduce = np.mean,
        step: float | None = None,
    ) -> dict[int, float]:
        """Return one number for each seed: each trial's last step, or `step`, reduced."""
        seeds: dict[int, dict[object, float]] = defaultdict(dict)
        for at, (each, value) in enumerate(self._numbers(condition, source, measure, group)):
            alone = each.trial is None and each.step is None
            if step in (None, each.step):
                seeds[each.seed][(at,) if alone else each.trial] = value
        return {seed: float(reduce(list(trials.values()))) for seed, trials in seeds.items()}

    def curves(
        self, condition: str, source: str, measure: str, group: str = "", reduce: Reduce = np.mean
    ) -> Curves:
        """Return each seed's values against steps, reduced over trials; or else against trials."""
        seeds: dict[int, dict[float, list[float]]] = defaultdict(lambda: defaultdict(list))
        for each, value in self._numbers(condition, source, measure, group):
            if (x := each.trial if each.step is None else each.step) is not None:
                seeds[each.seed][x].append(value)
        return {
            seed: (np.array(sorted(at)), np.array([reduce(at[x]) for x in sorted(at)]))
            for seed, at in seeds.items()
        }

    def _numbers(
        self, condition: str, source: str, measure: str, group: str
    ) -> list[tuple[Datum, float]]:
        data = self.series.get((source, group, measure), {}).get(condition, [])
        in_order = sorted(data, key=lambda each: each.step or 0)
        return [(each, each.value) for each in in_order if each.value is not None]

    def write_csv(self) -> Path:
        factors = {each["name"]: each["factors"] for each in self.index["conditions"]}
        columns = [f"grid.{key}" for key in next(iter(factors.values()))]
        partial = self.out / (TABLE + PARTIAL)
        with partial.open("w", encoding="utf-8", errors="replace", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow([*Datum._fields[:2], *columns, *Datum._fields[2:]])
            for each in self.data():
                row = (*each[:2], *factors[each.condition].values(), *each[2:])
                writer.writerow(as_cell(_whole(value)) for value in row)
        return partial.replace(self.out / TABLE)


def _whole(value: Any) -> Any:
    exact = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return int(value) if exact else value


def _outcome(folder: Path, fingerprint: str) -> Outcome | None:
    if not (file := folder / OUTCOME).exists():
        return None
    try:
        outcome = Outcome.model_validate_json(file.read_bytes())
    except ValidationError as error:
        raise Damaged(file, "it is no job's outcome") from error
    return outcome if outcome.fingerprint == fingerprint else None


def _take(run: RunResult, out: Path, name: str, outcome: Outcome | None) -> None:
    kind = name.partition("/")[0]
    if outcome is None:
        run.status = "failed" if run.error else "pending"
        return
    run.cpu_s += outcome.cpu_s
    if outcome.error and not run.error:
        run.status, run.error = "failed", outcome.error
    if kind == "measures":
        run.measures = (out / name).parent
        run.folder = run.folder or run.measures
        run.cells = run.cells + outcome.cells
    elif outcome.cells and (kind == "runs" or outcome.error):
        # A fork's cells begin with its infancy's, which stand alone only if it went no further.
        run.folder, run.ticks, run.cells = out / name, outcome.ticks, outcome.cells
