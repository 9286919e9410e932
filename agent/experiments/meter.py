"""A sweep's progress as it goes: a bar on a terminal, plain lines anywhere else."""

import time

from rich import progress
from rich.console import Console

from ontogeny.agent.curriculum.criteria import count
from ontogeny.agent.curriculum.status import clock
from ontogeny.agent.experiments.jobs import Outcome
from ontogeny.agent.experiments.ledger import SUPERSEDED, Ledger, Unit
from ontogeny.agent.experiments.sweeps import Sweep

LINE_EVERY_S = 2.0
MAX_FAILURES_SHOWN = 20


class Meter:
    def __init__(self, sweep: Sweep, ledger: Ledger, where: str) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._total = len(ledger.units)
        self._done = self._before = sum(unit.error is not None for unit in ledger.units.values())
        self._failed, self._started, self._line_due = 0, time.monotonic(), 0.0
        size = f"{count(len(sweep.seeds), 'seed')} x {count(len(sweep.conditions), 'condition')}"
        kept = f", of which {self._done} finished before" if self._done else ""
        self._line(f"{size} in {ledger.out}: {count(self._total, 'job')}{kept}; {where}")
        if ledger.superseded:
            self._line(
                f"{count(ledger.superseded, 'old result')} changed or failed, and moved to "
                f"{ledger.out / SUPERSEDED}"
            )
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
            disable=not self._console.is_interactive,
        )
        self._task = self._bar.add_task("", total=self._total, completed=self._done)

    def __enter__(self) -> "Meter":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def tell(self, unit: Unit, outcome: Outcome) -> None:
        now, self._done = time.monotonic(), self._done + 1
        left = (now - self._started) * (self._total - self._done) / (self._done - self._before)
        about = f"{unit.label}; about {clock(left)} left" if left else unit.label
        self._bar.update(self._task, completed=self._done, description=about)
        if outcome.error and not (unit.parent and unit.parent.error):
            self._failed += 1
            if self._failed <= MAX_FAILURES_SHOWN:
                self._line(f"{self._done}/{self._total}  {unit.label} failed: {outcome.error}")
        elif not self._console.is_interactive and (now > self._line_due or not left):
            self._line_due = now + LINE_EVERY_S
            self._line(f"{self._done}/{self._total}  {about}")

    def _line(self, text: str) -> None:
        self._console.print(text, soft_wrap=True)
