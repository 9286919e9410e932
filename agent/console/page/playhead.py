"""Which tick one browser is looking at: the present, or a place on the timeline."""

import time

from ontogeny.agent.console.page.history import History
from ontogeny.hardware.clock import TICK_S


class Playhead:
    def __init__(self, history: History) -> None:
        self._history = history
        self.tick: int | None = None
        """None for the present, which for a run that has ended is its last tick."""
        self.grave_only = False
        self._replaying: tuple[float, int] | None = None

    @property
    def replaying(self) -> bool:
        return self._replaying is not None

    def advance(self) -> None:
        if self._replaying:
            since, first = self._replaying
            self.tick = first + int((time.monotonic() - since) / TICK_S)
        if self.tick is not None and self.tick >= self._history.ticks:
            self.to_present()

    def go_to(self, tick: int) -> None:
        self._history.refresh(now=tick >= self._history.ticks)
        self.tick, self._replaying = max(0, min(tick, self._history.ticks - 1)), None

    def to_present(self) -> None:
        self.tick = self._replaying = None

    def to_failure(self, way: int) -> None:
        """Go to the next failure or the last. From either end, go round to the other."""
        history = self._history
        history.refresh(now=True)
        beyond = -1 if way > 0 else history.ticks
        for start in (beyond if self.tick is None else self.tick, beyond):
            if failure := history.beside(start, way, self.grave_only):
                self.go_to(failure.tick)
                return

    def choose_failures(self, grave_only: bool) -> None:
        self.grave_only = grave_only

    def replay(self) -> None:
        """Play the log at real time, or stop doing so."""
        at_end = self.tick is None or self.tick >= self._history.ticks - 1
        first = 0 if at_end else self.tick or 0
        self._replaying = None if self._replaying else (time.monotonic(), first)
