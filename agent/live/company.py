"""How a person at the command line wants a run to keep them company."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ontogeny.agent.console.launch import Options, listening, serving

if TYPE_CHECKING:
    from ontogeny.agent.live.host import Host
    from ontogeny.agent.runs.folder import Run


@dataclass(frozen=True)
class Company:
    console: Options | None = None
    awake: bool = False
    """Whether to stay for demonstrations when the work is over, as with a console it does."""
    announce: Callable[[str], None] = lambda _: None

    @property
    def stays(self) -> bool:
        return self.awake or self.console is not None

    def check(self) -> None:
        """Refuse a port that is taken, before any folder is made."""
        if self.console and self.console.port:
            with TemporaryDirectory() as nowhere, listening(Path(nowhere), self.console.port):
                pass

    @contextmanager
    def at(self, run: Run) -> Iterator[None]:
        """Enter a run and open its doors. They close after it has, so that a page sees the end."""
        from ontogeny.agent.live.listener import Listener
        from ontogeny.agent.teaching import intake

        with ExitStack() as doors, run:
            Listener.of(run)  # so that a stop is heard while the robot is still waking
            if self.console:
                doors.enter_context(serving(run.path, self.console, self.announce))
            intake.resume(run.path, expecting=self.stays)
            yield

    def join(self, host: Host) -> None:
        host.welcome(self.stays, real_time=self.console is not None, announce=self.announce)
