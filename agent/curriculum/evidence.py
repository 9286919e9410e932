"""What the robot itself has measured since it last entered a stage."""

from collections import Counter

from pydantic import BaseModel

REMEMBERED = 1000
"""Bounds use at most this many of the latest trials, which keeps their cost flat."""


class Trial(BaseModel):
    """One execution of a stage's tree, as the robot judged it. The referee has no part in it."""

    success: bool
    seconds: float = 0.0
    measures: dict[str, float] = {}
    events: dict[str, int] = {}
    reason: str = ""
    relapses: dict[str, str] = {}
    """The stages whose skill the robot noticed that it has lost, and how it noticed."""


class Evidence(BaseModel):
    trials: int = 0
    seconds: float = 0.0
    successes: list[bool] = []
    measures: dict[str, list[float | None]] = {}
    """One entry for each of `successes`; None where the trial did not report the measure."""
    peaks: dict[str, float] = {}
    events: dict[str, int] = {}
    last_failure: str = ""

    @property
    def forgotten(self) -> int:
        return self.trials - len(self.successes)

    def add(self, trial: Trial) -> None:
        for name, value in trial.measures.items():
            self.measures[name] = self.values(name)
            self.peaks[name] = max(value, self.peaks.get(name, value))
        for name, values in self.measures.items():
            values.append(trial.measures.get(name))
            del values[:-REMEMBERED]
        self.successes.append(trial.success)
        del self.successes[:-REMEMBERED]
        self.trials += 1
        self.seconds = round(self.seconds + trial.seconds, 9)
        self.events = dict(Counter(self.events) + Counter(trial.events))
        if not trial.success:
            self.last_failure = trial.reason

    def values(self, measure: str) -> list[float | None]:
        return self.measures.get(measure) or [None] * len(self.successes)
