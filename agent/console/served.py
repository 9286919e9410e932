"""What the routes and the page share: one run, and every way to act on it."""

import time
from pathlib import Path

from ontogeny.agent.teaching.demonstrations import Demonstrations
from ontogeny.agent.teaching.intake import Conflict

_SILENT_S = 1.0


class Served:
    def __init__(
        self, run: Path, models: Path | None = None, plugins: tuple[Path, ...] = ()
    ) -> None:
        self.run, self.models, self.plugins = run, models, plugins
        self.demonstrations = Demonstrations.of(run)
        self.remote = self.demonstrations.remote
        self._teacher: object = None
        self._heard = 0.0

    def require_live(self) -> None:
        if not self.remote.live:
            raise Conflict("the robot is not running")

    def give_floor(self, teacher: object) -> None:
        """An arm can mirror one person at a time. One who falls silent gives way to the next."""
        if self._teacher not in (teacher, None) and time.monotonic() - self._heard < _SILENT_S:
            raise Conflict("the robot is mirroring someone else; wait until they have finished")
        self._teacher, self._heard = teacher, time.monotonic()

    def yield_floor(self, teacher: object) -> None:
        if teacher is self._teacher:
            self._teacher = None
