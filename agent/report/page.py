"""Gather a run's facts and pictures, and write them as report.html."""

import base64
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2

from ontogeny.agent.curriculum.criteria import count, figure
from ontogeny.agent.curriculum.status import RunStatus, clock
from ontogeny.agent.report import curves
from ontogeny.agent.report.films import CAPTIONS, Animation, animate
from ontogeny.agent.report.sights import sight_path
from ontogeny.agent.runs.checkpoints import read_checkpoint
from ontogeny.agent.runs.durable import replace
from ontogeny.agent.runs.manifest import read_manifest
from ontogeny.agent.runs.reader import Log
from ontogeny.agent.runs.tallies import pattern_of
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput

REPORT = "report.html"
MAX_SPANS = 400
"""A stage with more trials than this has its timeline drawn in stretches."""
Row = dict[str, Any]


def environment(*folders: Path) -> jinja2.Environment:
    """Return the templates of some folders, which may include the reports' style.css."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {
        "figure": figure,
        "counted": count,
        "clock": lambda ticks: clock(ticks * TICK_S),
        "embedded": lambda data, kind: (
            f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
        ),
    }
    pages.globals["colours"] = curves
    return pages


def write_report(
    status: RunStatus, films: bool = True, announce: Callable[[str], None] = lambda text: None
) -> Path:
    manifest = read_manifest(status.path)
    with Log(status.path) as log:
        trials = [t for t in log.trials() if t["success"] is not None]
        trials = [trial for trial in trials if trial["last_tick"] < status.ticks]
        changes, crashes = log.stages(), log.events("crash")
    stages = [
        _stage(status, index, [trial for trial in trials if trial["stage"] == name], changes)
        for index, name in enumerate(status.progress.order)
    ]
    page = (
        environment()
        .get_template("report.html")
        .render(
            status=status,
            name=status.path.resolve().name,
            manifest=manifest,
            curriculum=Path(manifest.arguments["curriculum"]).stem,
            body=manifest.body and Path(manifest.body).stem,
            stages=stages,
            trials=trials,
            record=[change for change in changes if change.get("why")],
            crash=crashes[-1]["details"] if crashes else None,
            axis=_time_axis(status.ticks),
            films=_films(status, manifest.seed, announce) if films else [],
        )
    )
    replace(status.path / REPORT, page.encode(errors="replace"))
    return status.path / REPORT


def _films(status: RunStatus, seed: int, announce: Callable[[str], None]) -> list[Animation]:
    """Film the skills that the robot has passed, and one that it fell short in."""
    checkpoint = read_checkpoint(status.path)
    skills = [name for name in status.progress.named("passed", "failed") if name in CAPTIONS]
    if not (checkpoint and checkpoint.brain and skills):
        return []
    if "bus" in checkpoint.brain["body"]:
        return []
    announce(f"Filming {' and '.join(skills)} for the report")
    films = []
    for skill in skills:
        try:
            films.append(animate(checkpoint.brain, skill, seed))
        except BadInput as error:  # The shipped scene may not suit this body; the run still counts.
            announce(f"Could not film {skill}: {error}")
    return [film for film in films if film]


def _stage(status: RunStatus, index: int, trials: list[Row], changes: list[Row]) -> Row:
    progress = status.progress
    name = progress.order[index]
    own = [change for change in changes if change["stage"] == name]
    starts = {change["tick"] for change in own if change["state"] == "started"}
    sight = sight_path(status.path, index)
    return {
        "name": name,
        "state": status.state(name),
        "reason": status.reason(name),
        "description": progress.curriculum.stages[name].description,
        "standing": progress.standings[name],
        "verdict": progress.verdict(name),
        "ticks": sum(trial["last_tick"] + 1 - trial["first_tick"] for trial in trials),
        "spans": _spans(trials),
        "marks": [c for c in own if c["state"] in ("passed", "promoted", "decayed", "demoted")],
        "curves": curves.curves(progress.gates[name], trials, starts) if trials else {},
        "sight": sight.read_bytes() if sight.is_file() else None,
        "scores": scores(trials),
        "failures": _commonest_failures(trials),
    }


def _spans(trials: list[Row]) -> list[Row]:
    """Return the bars of a stage's timeline: one for each trial, unless there are very many."""
    size = 1 + len(trials) // MAX_SPANS
    spans = []
    for (_, probe), group in groupby(enumerate(trials), lambda t: (t[0] // size, t[1]["probe"])):
        members = [trial for _, trial in group]
        first, last = members[0], members[-1]
        good = sum(trial["success"] for trial in members)
        outcome = f"{good} of {len(members)} succeeded" if size > 1 else first["reason"]
        spans.append(
            {
                "start": first["first_tick"],
                "ticks": last["last_tick"] + 1 - first["first_tick"],
                "probe": probe,
                "success": 2 * good > len(members),
                "title": f"{'probe' if probe else 'trial'} {first['number']}: "
                + (outcome or ("succeeded" if good else "failed")),
            }
        )
    return spans


def scores(trials: list[Row]) -> Row | None:
    """Set the robot's account beside the referee's, over the trials that both scored."""
    judged = [t for t in trials if t["referee"] and t["referee"].get("success") is not None]
    if not judged:
        return None
    names = dict.fromkeys(name for t in judged for name in t["referee"] if name in t["measures"])
    return {
        "trials": len(judged),
        "own": sum(trial["success"] for trial in judged),
        "referee": sum(bool(trial["referee"]["success"]) for trial in judged),
        "agreed": sum(trial["success"] == bool(trial["referee"]["success"]) for trial in judged),
        "measures": [
            (
                name,
                _median(trial["measures"].get(name) for trial in judged),
                _median(trial["referee"].get(name) for trial in judged),
            )
            for name in names
        ],
    }


def _median(values: Iterable[Any]) -> float | None:
    numbers = [value for value in values if isinstance(value, int | float)]
    return statistics.median(numbers) if numbers else None


def _commonest_failures(trials: Sequence[Row]) -> list[tuple[str, int]]:
    """Reasons that differ only in their numbers count as one, shown by its latest."""
    reasons = [trial["reason"] or "no reason given" for trial in trials if not trial["success"]]
    kinds = [pattern_of(reason) for reason in reasons]
    latest = dict(zip(kinds, reasons, strict=True))
    return [(latest[kind], times) for kind, times in Counter(kinds).most_common(3)]


def _time_axis(ticks: int) -> range:
    steps = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
    seconds = next((s for s in steps if ticks * TICK_S / s <= 10), 3600 * (1 + ticks // 10**6))
    return range(0, ticks + 1, round(seconds / TICK_S))
