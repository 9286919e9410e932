"""Gather a sweep's comparisons and pictures, and write them as report.html."""

import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import cycle, groupby
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ontogeny.agent.curriculum.status import clock
from ontogeny.agent.experiments import findings, plots, statistics
from ontogeny.agent.experiments.findings import Comparison
from ontogeny.agent.experiments.results import REPORT, TABLE, Results
from ontogeny.agent.report.curves import STYLE, svg
from ontogeny.agent.report.page import environment
from ontogeny.agent.runs.durable import replace

MAX_LISTED = 200
"""Runs and conditions in the page's tables. The CSV has them all."""
MAX_CURVES = 2
"""For each stage, besides its rate of success."""
Key = tuple[str, str, str]


def write_report(results: Results) -> Path:
    comparisons, painter = findings.compare(results), Painter(results)
    stages = [each for each in comparisons if each.source == "stage"]
    others = [each for each in comparisons if each.source != "stage"]
    measures = [list(group) for _, group in groupby(others, _key)]
    trouble = [run for run in results.runs if run.status == "failed"]
    page = (
        environment(Path(__file__).parent)
        .get_template("sweep.html")
        .render(
            results=results,
            sweep=results.index,
            headline=findings.headline(results),
            states=Counter(run.status for run in results.runs),
            cpu=clock(results.cpu_s),
            palette=painter.colours,
            measures=[(group, painter.of_measure(group[-1])) for group in measures],
            stages=[(each, _drawn(partial(painter.waiting, each))) for each in stages],
            lessons={each.group: painter.lessons(each.group) for each in stages},
            errors=Counter(run.error for run in trouble).most_common(5),
            runs=[
                run.summary() | {"folder": run.folder and run.folder.relative_to(results.out)}
                for run in [*trouble, *(r for r in results.runs if r.status != "failed")][
                    :MAX_LISTED
                ]
            ],
            most=MAX_LISTED,
            table=TABLE,
            say=findings,
            fewest=statistics.FEWEST_TO_TELL,
        )
    )
    replace(results.out / REPORT, page.encode(errors="replace"))
    return results.out / REPORT


class Painter:
    """Draws as many conditions as there are colours, each always in its own."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self.colours = dict(zip(results.conditions[: len(plots.COLOURS)], cycle(plots.COLOURS)))

    def waiting(self, comparison: Comparison, axes: Axes) -> None:
        if lines := [line for line in comparison.lines if line.condition in self.colours]:
            plots.draw_waiting(axes, lines, self.colours)

    def seeds(self, comparison: Comparison, axes: Axes) -> None:
        if lines := [line for line in comparison.lines if line.condition in self.colours]:
            plots.draw_seeds(axes, lines, self.colours)

    def curves(self, key: Key, axes: Axes) -> None:
        source, group, measure = key
        robust, bands = findings.is_error(measure), {}
        for name in self.colours:
            reduce = np.median if robust else np.mean
            if curves := self._results.curves(name, source, measure, group, reduce):
                bands[name] = statistics.band(curves, robust)
        if bands:
            plots.draw_bands(axes, bands, self.colours)
        axis = [each["axes"].get(f"{source}-{group}") for each in self._results.index["conditions"]]
        label = "trial of this stage" if source == "trial" else next(filter(None, axis), "step")
        axes.set_xlabel(label)

    def of_measure(self, comparison: Comparison) -> str:
        curve = partial(self.curves, _key(comparison))
        return _drawn(curve if comparison.of_series else partial(self.seeds, comparison))

    def lessons(self, stage: str) -> dict[str, str]:
        """Return a stage's learning curves: its success, and then its errors before all else."""
        varied = [
            measure
            for (source, group, measure), data in self._results.series.items()
            if (source, group) == ("trial", stage)
            and measure not in ("success", "postures", "experience")
            and len({each.value for rows in data.values() for each in rows} - {None}) > 1
        ]
        varied.sort(key=lambda measure: not findings.is_error(measure))
        shown = ["success", *varied[:MAX_CURVES]]
        keys = [key for name in shown if (key := ("trial", stage, name)) in self._results.series]
        return {key[2]: _drawn(partial(self.curves, key), (4.2, 2.3)) for key in keys}


def _key(comparison: Comparison) -> Key:
    return comparison.source, comparison.group, comparison.measure


def _drawn(draw: Callable[[Axes], None], size: tuple[float, float] = (4.2, 2.5)) -> str:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The browser sets the text, in its own fonts.
        canvas: Any = Figure(figsize=size)
        draw(canvas.add_axes((0.125, 0.18, 0.85, 0.77)))
        return svg(canvas)
