"""The curriculum as it stood at any tick: a graph of its stages, and their learning curves."""

from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ontogeny.agent.console.page.history import History
from ontogeny.agent.curriculum.criteria import Tally, Verdict
from ontogeny.agent.curriculum.evidence import Evidence, Trial
from ontogeny.agent.curriculum.progress import Progress, StageState
from ontogeny.agent.curriculum.status import RunStatus
from ontogeny.agent.runs.reader import Log, Row
from ontogeny.hardware.clock import TICK_S

_LEADS_TO: dict[str, StageState] = {
    **dict.fromkeys(("unlocked", "started", "extended"), "learning"),
    **dict.fromkeys(("locked", "decayed", "demoted"), "locked"),
    **dict.fromkeys(("passed", "promoted"), "passed"),
    "failed": "failed",
    "skipped": "skipped",
}
_painter = ThreadPoolExecutor(1, "curves")
"""One for all browsers, since matplotlib's settings are global."""


@dataclass(frozen=True)
class Stage:
    name: str
    description: str
    state: str
    reason: str
    verdict: Verdict
    trials: list[Row]
    column: int
    row: int
    after: list[str]


class Growth:
    def __init__(self, run: Path, log: Log, history: History) -> None:
        self._run, self._log, self._history = run, log, history
        self._latest = RunStatus.read(run).progress
        self._places = _places(self._latest)
        self._stage_at = lru_cache(maxsize=4)(self._stages)
        self._notes = lru_cache(maxsize=4096)(self._count_notes)
        self._curves: dict[str, tuple[int, Future[dict[str, str]]]] = {}
        self._painted: dict[str, dict[str, str]] = {}

    def at(self, tick: int) -> list[Stage]:
        """Return the stages after a tick. It is the same list until something in it changes."""
        history = self._history
        return self._stage_at(
            sum(trial["last_tick"] <= tick for trial in history.trials),
            sum(change["tick"] <= tick + 1 for change in history.changes),
        )

    def curves(self, stage: Stage) -> dict[str, str] | None:
        """Return the newest drawings of a stage's measures, and have newer ones made if need be."""
        from ontogeny.agent.report.curves import curves

        drawn, job = self._curves.get(stage.name, (0, None))
        if job and job.done():
            self._painted[stage.name] = job.result()
        if stage.trials and drawn != len(stage.trials) and (not job or job.done()):
            starts = {one["tick"] for one in self._history.changes if one["state"] == "started"}
            job = _painter.submit(curves, self._latest.gates[stage.name], stage.trials, starts)
            self._curves[stage.name] = len(stage.trials), job
        return self._painted.get(stage.name) if stage.trials else {}

    def _stages(self, trials: int, changes: int) -> list[Stage]:
        curriculum, history = self._latest.curriculum, self._history
        progress, began = Progress.begin(curriculum), dict[str, int]()
        recorded = {change["stage"] for change in history.changes}
        for name in self._latest.named("passed"):
            if name not in recorded:  # it came passed from the run that this one forked
                progress.standings[name] = self._latest.standings[name]
        for change in history.changes[:changes]:
            name, happened = change["stage"], change["state"]
            standing = progress.standings[name]
            standing.state = _LEADS_TO.get(happened, standing.state)
            if happened in ("held", "released", "promoted"):
                standing.held = change["why"] if happened == "held" else ""
            standing.why = change.get("why", standing.why) if happened != "held" else standing.why
            if happened in ("started", "locked", "decayed", "demoted"):
                began[name] = change["tick"]
        own = {name: list[Row]() for name in progress.order}
        for trial in history.trials[:trials]:
            own.get(trial["stage"], []).append(trial)
        for name, tick in began.items():
            lessons = [one for one in own[name] if one["first_tick"] >= tick and not one["probe"]]
            progress.standings[name].evidence = self._evidence(name, lessons)
        status = RunStatus(self._run, progress, 0, 0, live=False, pending=[])
        return [
            Stage(
                name=name,
                description=curriculum.stages[name].description,
                state=status.state(name),
                reason=status.reason(name),
                verdict=progress.verdict(name),
                trials=own[name],
                column=self._places[name][0],
                row=self._places[name][1],
                after=list(curriculum.stages[name].after),
            )
            for name in progress.order
        ]

    def _evidence(self, name: str, lessons: list[Row]) -> Evidence:
        criteria = self._latest.gates[name].leaves()
        counted = any(isinstance(one, Tally) and one.source == "event" for one in criteria)
        evidence = Evidence()
        for trial in lessons:
            first, last = trial["first_tick"], trial["last_tick"]
            evidence.add(
                Trial(
                    success=trial["success"],
                    seconds=(last + 1 - first) * TICK_S,
                    measures=trial["measures"],
                    events=self._notes(first, last) if counted and first <= last else {},
                    reason=trial["reason"] or "",
                )
            )
        return evidence

    def _count_notes(self, first: int, last: int) -> dict[str, int]:
        ticks = self._log.rows(first=first, last=last)
        return Counter(note["kind"] for tick in ticks for note in tick["notes"])


def _places(progress: Progress) -> dict[str, tuple[int, int]]:
    """Give each stage a column after all that it needs, and a row level with them if it is free."""
    places: dict[str, tuple[int, int]] = {}
    for name in progress.order:
        before = [places[other] for other in progress.curriculum.stages[name].after]
        column, row = max(before, default=(-1, 0))
        while (column + 1, row) in places.values():
            row += 1
        places[name] = column + 1, row
    return places
