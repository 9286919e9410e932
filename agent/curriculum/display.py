"""A run's progress as it goes: a live table on a terminal, plain lines anywhere else."""

import time
from types import TracebackType

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from ontogeny.agent.curriculum.criteria import Verdict, figure
from ontogeny.agent.curriculum.school import News, School
from ontogeny.agent.curriculum.status import clock
from ontogeny.agent.live.host import STAYING

LINE_EVERY_S = 5.0
_STYLES = {"passed": "green", "learning": "bold cyan", "failed": "bold red", "skipped": "yellow"}


class Display:
    def __init__(self, school: School) -> None:
        self._school = school
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._rows: dict[str, list[Text]] = {}
        self._line_due = time.monotonic() + LINE_EVERY_S
        self._last_failure, self._resting = "", False
        self._refresh(*school.progress.order)
        self._live = Live(
            console=self._console,
            get_renderable=self._table,
            refresh_per_second=4,
            transient=True,
            redirect_stdout=False,
        )

    def __enter__(self) -> "Display":
        progress = self._school.progress
        for name in progress.named("locked", "learning"):
            fewest = progress.gates[name].fewest_trials() - progress.standings[name].evidence.trials
            if (budget := progress.curriculum.stages[name].budget.trials) < fewest:
                self._line(f"{name}: even a flawless robot needs {fewest} trials, and has {budget}")
        if self._console.is_interactive:
            self._live.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._live.stop()

    def tell(self, news: News) -> None:
        if news.resting and not self._resting:
            done = "Graduated" if self._school.progress.graduated else "School is over"
            self._line(f"{done}. {STAYING}")
        self._resting = news.resting or (self._resting and not news.turn)
        for change in news.changes:
            if why := change.details.get("why"):
                said = why.startswith(change.happened) or change.happened == "failed"
                self._line(f"{change.stage}: {why if said else f'{change.happened}, {why}'}")
        if news.trial and not news.trial.success:
            self._last_failure = f"last failure: {news.trial.reason}"
        elif news.changes:
            self._last_failure = ""
        if self._console.is_interactive:
            self._refresh(*self._school.progress.order if news.changes else [])
            self._refresh(*[news.turn.stage] if news.turn else [])
        elif news.turn and not news.turn.probe and time.monotonic() > self._line_due:
            name, progress = news.turn.stage, self._school.progress
            trials = progress.standings[name].trials
            self._line(f"{name}: trial {trials}, {_brief(progress.verdict(name)).plain}")

    def _line(self, text: str) -> None:
        self._line_due = time.monotonic() + LINE_EVERY_S
        self._console.print(f"{clock(self._school.agent.context.now):>6}  {text}", soft_wrap=True)

    def _refresh(self, *names: str) -> None:
        """Rows are built here, so that the drawing thread never reads evidence as it changes."""
        progress = self._school.progress
        open_ = progress.named("learning", "failed")
        for name in names:
            standing, budget = progress.standings[name], progress.curriculum.stages[name].budget
            style = _STYLES.get(standing.state, "dim")
            tried = standing.evidence.trials > 0
            self._rows[name] = [
                Text(name, style),
                Text("held" if standing.held else standing.state, style),
                Text(f"{standing.spent_trials}/{budget.trials}" if tried else ""),
                _brief(progress.verdict(name), "\n") if tried and name in open_ else Text(),
            ]

    def _table(self) -> Table:
        table = Table(box=None, caption_justify="left", header_style="dim")
        for heading in ("stage", "", "trials", "value (bound) against threshold"):
            table.add_column(heading, no_wrap=heading in ("stage", "", "trials"))
        for row in self._rows.values():
            table.add_row(*row)
        now = clock(self._school.agent.context.now)
        table.caption = Text(f" robot time {now}   {self._last_failure}", "dim")
        return table


def _brief(verdict: Verdict, between: str = ", ") -> Text:
    parts = []
    for leaf in verdict.leaves():
        bound = f" (bound {figure(leaf.bound)})" if leaf.kind == "quality" else ""
        sign = "<=" if leaf.direction == "at_most" else ">="
        text = f"{leaf.name} {figure(leaf.value)}{bound} needs {sign} {figure(leaf.threshold)}"
        parts.append(Text(text, "green" if leaf.met else ""))
    return Text(between).join(parts)
