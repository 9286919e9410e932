"""One protocol's results, as a figure wants them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ontogeny.agent.experiments.plots import draw_band
from ontogeny.agent.experiments.reproduce.figures.findings import Finding, Seeds, Share, summary
from ontogeny.agent.experiments.results import Datum, Results
from ontogeny.agent.experiments.statistics import Estimate, band

PAPERS, DEFAULT, CONTROL, PUBLISHED = "#e07b1a", "#2563c9", "#98a2b3", "#14805a"
OTHERS = "#b4239a", "#7a5c00"
"""For more of the papers' methods on the same axes."""


@dataclass(frozen=True)
class Measured:
    results: Results
    condition: str
    protocol: str

    def seeds(self, groups: str | Sequence[str], measure: str, given: str = "") -> Seeds:
        """Return each robot's mean over its trials in all the groups, or those where `given`."""
        kept = {_trial(each) for each in self._data(groups, given) if each.value}
        trials = defaultdict(list)
        for each in self._data(groups, measure):
            if each.value is not None and (not given or _trial(each) in kept):
                trials[each.seed].append(each.value)
        return {seed: float(np.mean(values)) for seed, values in trials.items()}

    def mean(self, groups: str | Sequence[str], measure: str, given: str = "") -> Estimate | None:
        return summary(self.seeds(groups, measure, given))

    def values(self, groups: str | Sequence[str], measure: str) -> list[float]:
        """Return the measure of every trial of every robot."""
        return [each.value for each in self._data(groups, measure) if each.value is not None]

    def _data(self, groups: str | Sequence[str], measure: str) -> Iterator[Datum]:
        for group in [groups] if isinstance(groups, str) else groups:
            series = self.results.series.get((self.protocol, group, measure), {})
            yield from series.get(self.condition, [])

    def share(self, groups: str | Sequence[str], measure: str) -> Share:
        values = self.values(groups, measure)
        return Share(int(sum(values)), len(values))

    def file(self, name: str) -> Path | None:
        """Return a file that the protocol wrote, from the first robot that has it."""
        runs = [run for run in self.results.runs if run.condition == self.condition]
        files = [run.measures / self.protocol / name for run in runs if run.measures]
        return next((file for file in files if file.is_file()), None)

    def curve(
        self, axes: Axes, group: str, measure: str, label: str, colour: str, dashes: str = "-"
    ) -> None:
        curves = self.results.curves(self.condition, self.protocol, measure, group)
        before = len(axes.lines)
        draw_band(axes, band(curves), label, colour)
        axes.lines[before].set(linestyle=dashes)
        for line in axes.lines:
            line.set_in_layout(False)

    def dots(self, axes: Axes, measure: str, groups: dict[str, tuple[str, str]]) -> None:
        """Draw a dot for each robot and a bar at their mean, for each group's label and colour."""
        for place, (group, (_, colour)) in enumerate(groups.items()):
            if values := list(self.seeds(group, measure).values()):
                spread = place + np.linspace(-0.15, 0.15, len(values) + 2)[1:-1]
                axes.plot(spread, values, "o", color=colour, alpha=0.6, markersize=4, mew=0)
                axes.hlines(np.mean(values), place - 0.3, place + 0.3, color=colour)
        axes.set_xticks(range(len(groups)), [label for label, _ in groups.values()])
        axes.set_xlim(-0.6, len(groups) - 0.4)


def _trial(datum: Datum) -> tuple[object, ...]:
    return datum.seed, datum.group, datum.trial


def mark_published(axes: Axes, low: float, high: float | None = None) -> None:
    if high is None:
        axes.axhline(low, color=PUBLISHED, linestyle="--", linewidth=1.2)
        axes.annotate(
            "published",
            (1, low),
            (-2, -10),
            ("axes fraction", "data"),
            "offset points",
            ha="right",
            color=PUBLISHED,
            size=8,
        )
    else:
        axes.axhspan(low, high, color=PUBLISHED, alpha=0.13, linewidth=0, label="published")


@dataclass(frozen=True)
class Reproduction:
    """One figure or table of a paper. Its `name` is that of its condition in papers.yaml."""

    name: str
    title: str
    setup: str
    """What was done, and where that differs from the paper. It says nothing of the outcome."""
    findings: Callable[[Results], list[Finding]]
    draw: Callable[[Results, Figure], None]
    needs: tuple[str, ...] = ()
    """Modules that may not be installed."""
    height: float = 3.0
    """Of its plot [in]."""
