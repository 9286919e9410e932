"""The robot's ear: a thread that reads the link, so that a stop is heard whatever the loop does."""

import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

from pydantic import ValidationError

from ontogeny.agent.live.link import Link
from ontogeny.agent.live.snapshot import WATCHED_S, Controls
from ontogeny.agent.runs.folder import Run
from ontogeny.agent.runtime import signals

POLL_S = 0.02
_THINKING_S = 0.2


class Listener:
    _of: ClassVar[WeakKeyDictionary[Run, "Listener"]] = WeakKeyDictionary()

    @classmethod
    def of(cls, run: Run) -> "Listener":
        """Return a run's one listener. It hears only what is said after the first call."""
        if run not in cls._of:
            cls._of[run] = cls(run.path)
            run.on_exit(cls._of[run].close)
        return cls._of[run]

    def __init__(self, run: Path) -> None:
        self.link = Link(run)
        self.link.clear()
        self.controls = Controls()
        self.watched = False
        self.heard = time.monotonic()
        """When anyone last asked for a snapshot, or changed the controls."""
        self.hand: Any = None
        self._heartbeat = self._asked = None
        self._shown: dict[str, Any] = {}
        self._reel: deque[tuple[float, dict[str, Any]]] = deque()
        self._shown_at, self._number = 0.0, 0
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._listen, name="link", daemon=True)
        self._thread.start()

    def show(self, snapshot: dict[str, Any], at: float | None = None) -> None:
        """Publish a snapshot at a monotonic time, or else now, in place of any that wait."""
        with self._lock:
            if at is None:
                self._reel.clear()
            self._reel.append((at or 0.0, snapshot))
        self._unreel()

    @property
    def behind(self) -> bool:
        """Whether some snapshots are waiting for their time."""
        return bool(self._reel)

    def _unreel(self) -> None:
        """One that cannot be written is no reason to disturb the robot."""
        with self._lock, suppress(OSError):
            now, due = time.monotonic(), None
            while self._reel and self._reel[0][0] <= now:
                due = self._reel.popleft()[1]
            if due:
                self._shown, self._shown_at, self._number = due, now, self._number + 1
                self.link.write("snapshot", due | {"number": self._number})

    def _respite(self) -> float:
        with self._lock:
            return min(POLL_S, self._reel[0][0] - time.monotonic()) if self._reel else POLL_S

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self.link.close()
        signals.withdraw()

    def _listen(self) -> None:
        while not self._closing.wait(self._respite()):
            self._unreel()
            with suppress(OSError, ValidationError):
                self._hear(time.monotonic())

    def _hear(self, now: float) -> None:
        link = self.link
        if link.read("stop"):
            signals.request()
        if (heartbeat := link.read("heartbeat")) != self._heartbeat:
            self._heartbeat, self.heard, self.watched = heartbeat, now, True
        elif now > self.heard + WATCHED_S:
            self.watched = False
        self.hand = link.read("hand") or self.hand
        stalled = signals.deciding and not self._reel and now > self._shown_at + _THINKING_S
        if self.watched and self._shown and stalled:
            with self._lock:  # whatever has come since is shown after it, and so prevails
                self._reel.appendleft((0.0, self._shown | {"thinking": True}))
            self._unreel()
        if (asked := link.read("controls")) and asked != self._asked:
            self._asked, self.heard = asked, now
            self.controls = Controls.model_validate(asked)
