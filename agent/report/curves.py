"""Learning curves: each of a stage's measures, trial by trial, against its threshold."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from ontogeny.agent.curriculum.criteria import SUCCESS_RATE, Group, Quality, Tally, figure
from ontogeny.agent.curriculum.evidence import Evidence, Trial

OWN, REFEREE, BOUND, THRESHOLD, INK = "#2563c9", "#e07b1a", "#8fb3ec", "#14805a", "#667085"
MAX_CURVES, MAX_POINTS, MAX_BOUNDS = 3, 600, 80
STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "report",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#c5cbd6",
    "axes.labelcolor": INK,
    "xtick.color": INK,
    "ytick.color": INK,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#edf0f4",
}
_METADATA = ("Date", "Creator", "Format", "Type")
Row = dict[str, Any]


@dataclass
class _Series:
    criteria: list[Quality | Tally] = field(default_factory=list)
    bounds: list[tuple[int, float | None]] = field(default_factory=list)


def curves(gate: Group, trials: Sequence[Row], fresh_starts: set[int]) -> dict[str, str]:
    """Return an SVG for each measure of the gate, and for a few others that varied.

    `fresh_starts` are the ticks at which the stage was entered, and its evidence began anew.
    """
    series: dict[str, _Series] = {}
    for criterion in gate.leaves():
        if isinstance(criterion, Quality) or criterion.source == "peak":
            series.setdefault(criterion.name, _Series()).criteria.append(criterion)
    reported = dict.fromkeys(name for trial in trials for name in trial["measures"])
    for name in (SUCCESS_RATE, *reported):
        varies = len({_own(name, trial) for trial in trials}) > 1
        if not series or (varies and len(series) < MAX_CURVES):
            series.setdefault(name, _Series())
    _trace_bounds(series, trials, fresh_starts)
    with matplotlib.rc_context(STYLE):
        return {
            name: _draw(name, each, trials)
            for name, each in series.items()
            if name == SUCCESS_RATE or name in reported
        }


def _trace_bounds(series: dict[str, _Series], trials: Sequence[Row], starts: set[int]) -> None:
    """Judge the evidence again as it grew, with the code that promotion uses."""
    lessons = [(at, trial) for at, trial in enumerate(trials, start=1) if not trial["probe"]]
    evidence = Evidence()
    for left, (at, trial) in zip(reversed(range(len(lessons))), lessons, strict=True):
        fresh = trial["first_tick"] in starts
        evidence = Evidence() if fresh else evidence
        evidence.add(Trial(success=trial["success"], measures=trial["measures"]))
        for each in series.values():
            quality = next((c for c in each.criteria if isinstance(c, Quality)), None)
            if quality and fresh:
                each.bounds.append((at, None))
            if quality and left % (1 + len(lessons) // MAX_BOUNDS) == 0:
                each.bounds.append((at, quality.judge(evidence).bound))


def _draw(name: str, series: _Series, trials: Sequence[Row]) -> str:
    rate = name == SUCCESS_RATE
    own = _numbers([_own(name, trial) for trial in trials])
    referee = _numbers([(t["referee"] or {}).get("success" if rate else name) for t in trials])
    at = np.arange(1, len(trials) + 1)
    shown = at % (1 + len(trials) // MAX_POINTS) == 0
    probe = np.array([trial["probe"] for trial in trials])
    size = 4.5 if len(trials) < 80 else 2.5

    canvas = Figure(figsize=(4.2, 2.3))
    axes = canvas.add_axes((0.125, 0.19, 0.85, 0.77))
    axes.plot(at[shown], referee[shown], "x", color=REFEREE, markersize=size + 2, markeredgewidth=1)
    axes.plot(at[shown & ~probe], own[shown & ~probe], "o", color=OWN, markersize=size, mew=0)
    axes.plot(at[shown & probe], own[shown & probe], "D", color=OWN, markersize=size, mfc="white")
    if series.bounds:
        where, bounds = zip(*series.bounds, strict=True)
        axes.plot(where, _numbers(bounds), color=BOUND, linewidth=2.2, zorder=1.8)
    limits = [_threshold(criterion) for criterion in series.criteria]
    for limit in limits:
        axes.axhline(limit, color=THRESHOLD, linestyle=(0, (4, 3)), linewidth=1.2, zorder=1.9)

    values = np.concatenate([own, referee, limits])
    values = values[np.isfinite(values)]
    if rate:
        axes.set_ylim(-0.08, 1.08)
    elif values.min() > 0 and values.max() > 12 * np.median(values):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: figure(value)))
        axes.yaxis.set_minor_formatter(NullFormatter())
    else:
        whole = bool((values == values.round()).all())
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=whole))
        if values.min() >= 0:
            top = 1.12 * values.max() or 1
            axes.set_ylim(-0.04 * top, top)
    axes.set_xlim(0.4, len(trials) + 0.6)
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.set_xlabel("trial of this stage")
    return svg(canvas)


def svg(canvas: Figure) -> str:
    """Return a figure as an element of a page. Call it with STYLE in force."""
    file = io.StringIO()
    canvas.savefig(file, format="svg", transparent=True, metadata=dict.fromkeys(_METADATA))
    return file.getvalue()[file.getvalue().index("<svg") :]


def _own(name: str, trial: Row) -> float | None:
    return trial["success"] if name == SUCCESS_RATE else trial["measures"].get(name)


def _threshold(criterion: Quality | Tally) -> float:
    if isinstance(criterion, Tally):
        return criterion.target
    return criterion.share if criterion.limit is None else criterion.limit


def _numbers(values: Sequence[Any]) -> np.ndarray:
    return np.array([v if isinstance(v, int | float) else np.nan for v in values], dtype=float)
