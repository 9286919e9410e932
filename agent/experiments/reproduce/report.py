"""The published results beside ours: as a page, as text, and as data."""

import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from rich.console import Console
from rich.table import Table

from ontogeny.agent.experiments.reproduce.catalogue import FIGURES
from ontogeny.agent.experiments.reproduce.figures.findings import (
    ABOUT,
    Finding,
    written,
)
from ontogeny.agent.experiments.reproduce.figures.measured import Reproduction
from ontogeny.agent.experiments.results import REPORT, Results
from ontogeny.agent.report import curves
from ontogeny.agent.report.page import environment
from ontogeny.agent.runs.durable import replace

PLOTS = "plots"
COLUMNS = "", "published", "reproduced", "our default", "verdict"
_STYLE: Any = curves.STYLE | {"axes.titlesize": 10, "legend.frameon": False, "legend.fontsize": 8}


@dataclass(frozen=True)
class Section:
    figure: Reproduction
    findings: list[Finding]


class Comparison:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.sections = [
            Section(FIGURES[name], FIGURES[name].findings(results)) for name in results.conditions
        ]
        self.unfinished = [run for run in results.runs if run.status != "done"]
        self.verdicts = Counter(
            finding.verdict
            for each in self.sections
            for finding in each.findings
            if finding.verdict
        )

    @property
    def headline(self) -> str:
        counts, runs = self.verdicts, self.results.runs
        text = (
            f"Of {counts.total()} comparisons with the papers, we agree in {counts['agrees']}, "
            f"disagree in {counts['disagrees']} and leave {counts['undecided']} undecided."
        )
        if self.unfinished:
            text += f" {len(self.unfinished)} of {len(runs)} runs failed or are yet to finish."
        return text

    def write(self) -> None:
        """Write the page, and each plot beside it as well as in it."""
        out = self.results.out
        (out / PLOTS).mkdir(exist_ok=True)
        plots = {each.figure.name: self._plot(each.figure) for each in self.sections}
        for name, plot in plots.items():
            replace(out / PLOTS / f"{name}.png", plot)
        page = environment(Path(__file__).parent).get_template("reproduction.html")
        text = page.render(
            comparison=self, plots=plots, colours=curves, written=written, about=ABOUT
        )
        replace(out / REPORT, text.encode())

    def _plot(self, figure: Reproduction) -> bytes:
        with matplotlib.rc_context(_STYLE):
            canvas = Figure(figsize=(9, figure.height), layout="constrained")
            figure.draw(self.results, canvas)
            canvas.savefig(file := io.BytesIO(), format="png", dpi=130)
        return file.getvalue()

    def as_text(self) -> str:
        screen, text = Console(), io.StringIO()
        console = Console(
            file=text, width=screen.width if screen.is_terminal else 200, markup=False
        )
        for each in self.sections:
            table = Table(*COLUMNS, title=each.figure.title, title_justify="left", box=None)
            for finding in each.findings:
                table.add_row(*cells(finding))
            console.print(table, "")
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines())

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {"figure": each.figure.name} | asdict(finding)
            for each in self.sections
            for finding in each.findings
        ]


def cells(finding: Finding) -> Sequence[str]:
    """Return a finding's text under each of COLUMNS."""
    return (
        finding.what,
        f"{finding.published} ({finding.place})" if finding.place else finding.published,
        written(finding.reproduced),
        written(finding.default),
        ": ".join(filter(None, [finding.verdict, finding.because])),
    )
