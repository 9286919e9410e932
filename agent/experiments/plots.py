"""A sweep's three kinds of picture: bands, shares passed, and each seed's value."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import (
    FuncFormatter,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    PercentFormatter,
)

from ontogeny.agent.experiments.findings import Line, number
from ontogeny.agent.experiments.statistics import Band
from ontogeny.agent.report.curves import INK, OWN, REFEREE, THRESHOLD
from ontogeny.skills.arrays import Array

COLOURS = [OWN, REFEREE, THRESHOLD, "#b03a8c", "#7a5cd6", "#b89b00", "#1aa3b8", "#cf3b3b",
           "#6b4f2a", "#3d4454", "#7cb342", "#f08fb0"]  # fmt: skip
MAX_DOTS = 60
_AT_THE_EDGE: dict[str, Any] = {"clip_on": False, "in_layout": False}


def draw_band(axes: Axes, band: Band, label: str, colour: str) -> None:
    """What is infinite is drawn at the top, once `fit_scale` has said where that is."""
    top = np.inf if axes.get_autoscaley_on() else axes.get_ylim()[1]
    middle, low, high = (np.minimum(each, top) for each in (band.middle, band.low, band.high))
    axes.fill_between(band.x, low, high, color=colour, alpha=0.16, linewidth=0)
    marker = "o" if len(band.x) <= 12 else ""
    axes.plot(band.x, middle, color=colour, label=label, linewidth=1.7, marker=marker, ms=3.5)
    lost = np.isposinf(band.middle)
    axes.plot(band.x[lost], middle[lost], "^", color=colour, **_AT_THE_EDGE)


def draw_bands(axes: Axes, bands: Mapping[str, Band], colours: Mapping[str, str]) -> None:
    middles = np.concatenate([band.middle for band in bands.values()])
    ends = np.concatenate([end for band in bands.values() for end in (band.low, band.high)])
    fit_scale(axes, np.concatenate([middles, ends]))
    for name, band in bands.items():
        draw_band(axes, band, name, colours[name])
    xs = np.unique(np.concatenate([band.x for band in bands.values()]))
    if len(xs) <= 6:
        axes.set_xticks(xs)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=bool((xs == xs.round()).all())))


def draw_waiting(axes: Axes, lines: Sequence[Line], colours: Mapping[str, str]) -> None:
    """Draw the share that has passed by each age, with a cross where a run ended short of it."""
    horizon = 1.04 * max(max(line.seeds.values()) for line in lines) or 1
    for at, line in enumerate(lines):
        assert line.waiting
        times, share = np.append(0, line.waiting.times), np.append(0, line.waiting.share)
        # Each is thinner than the last, so that curves which coincide all show.
        width, colour = 1.3 + 1.9 * (1 - (at + 1) / len(lines)), colours[line.condition]
        xs, ys = [*times, horizon], [*share, share[-1]]
        axes.step(xs, ys, where="post", color=colour, lw=width, label=line.condition)
        heights = share[np.searchsorted(times, line.stops, side="right") - 1]
        axes.plot(line.stops, heights, "x", color=colour, markersize=7, markeredgewidth=1.4)
    axes.set(xlim=(0, horizon), ylim=(-0.05, 1.05), xlabel="age [s]")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def draw_seeds(axes: Axes, lines: Sequence[Line], colours: Mapping[str, str]) -> None:
    """Draw each seed's value, joined across conditions, and beside them the estimate."""
    fit_scale(axes, np.array([value for line in lines for value in line.seeds.values()]))
    seeds = sorted({seed for line in lines for seed in line.seeds})[:MAX_DOTS]
    spread = np.linspace(-0.12, 0.12, len(seeds) + 2)[1:-1]
    (bottom, top), before = axes.get_ylim(), None
    for at, line in enumerate(lines):
        values = np.array([line.seeds.get(seed, np.nan) for seed in seeds])
        shown, colour, lost = np.minimum(values, top), colours[line.condition], np.isposinf(values)
        if before is not None:
            xs = [at - 1 + spread, at + spread]
            axes.plot(xs, [before, shown], color=INK, alpha=0.18, linewidth=0.7, zorder=1)
        axes.plot((at + spread)[~lost], shown[~lost], "o", color=colour, ms=4, mew=0, alpha=0.75)
        axes.plot((at + spread)[lost], shown[lost], "^", color=colour, **_AT_THE_EDGE)
        each, before = line.estimate, shown
        if each.low is not None and each.high is not None:
            axes.plot([at + 0.25] * 2, np.clip([each.low, each.high], bottom, top), color=colour)
        axes.plot(
            at + 0.25, min(each.value, top), "_", color=colour, ms=11, mew=2.4, **_AT_THE_EDGE
        )
    axes.set_xlim(-0.4, len(lines) - 0.4)
    room = 56 // len(lines)
    names = [line.condition.replace("$", r"\$") for line in lines]
    fits = all(len(name) <= room for name in names)
    axes.set_xticks(range(len(lines)), names if fits else [""] * len(lines))


def fit_scale(axes: Axes, values: Array) -> None:
    """Choose a scale that shows all finite values, and leaves room above for infinite ones."""
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 1.0)
    lost = np.isposinf(values).any()
    if low > 0 and high > 15 * low and high > 1:
        axes.set_yscale("log")
        axes.set_ylim(low / 1.25, high * (2 if lost else 1.25))
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
        axes.yaxis.set_minor_formatter(NullFormatter())
    else:
        low = min(low, 0.0)
        span = (high - low) or 1.0
        axes.set_ylim(low - 0.04 * span, low + span * (1.25 if lost else 1.07))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
