"""Doing a simulated run again from its manifest, in a scratch folder, to see that it matches."""

from __future__ import annotations

import shutil
import sqlite3
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from ontogeny.agent.runs import diff, inbox, store
from ontogeny.agent.runs.brains import STARTING_BRAIN
from ontogeny.agent.runs.checkpoints import CHECKPOINT, revisions
from ontogeny.agent.runs.database import explained, require_sound
from ontogeny.agent.runs.durable import Damaged
from ontogeny.agent.runs.folder import Run, lock_run
from ontogeny.agent.runs.manifest import MANIFEST, Copies, Plugin, read_manifest, versions
from ontogeny.agent.runs.reader import Log, Row
from ontogeny.agent.runs.writer import LogWriter
from ontogeny.agent.runtime.signals import Stopped

if TYPE_CHECKING:
    from ontogeny.agent.runtime.being import Being
    from ontogeny.behaviours.engine.context import Context
    from ontogeny.behaviours.engine.tree import Tree

Conductor = Callable[[Run, Sequence[Plugin]], object]
"""Carries out what a run's manifest describes."""
Spectator = Callable[[int, "Tree", "Being | None"], None]
"""Is shown each tick as it ends."""
IDLE_POLLS = 5


class _CaughtUp(Stopped):
    """The replay has reached the end of what it was asked to do again."""


def replay(
    run: Path,
    conduct: Conductor,
    plugins: Sequence[Plugin] = (),
    first: int = 0,
    last: int | None = None,
    spectator: Spectator | None = None,
    announce: Callable[[str], None] = lambda _: None,
) -> Row:
    """Re-run from the newest revision at or before tick `first`, and compare the two logs."""
    from ontogeny.agent.runtime.being import simulation_only

    manifest = read_manifest(run)
    manifest.require_plugins(plugins)
    with TemporaryDirectory(prefix="ontogeny-replay-") as scratch:
        again = Path(scratch)
        _snapshot(run, again / "original.sqlite")
        with Log(again / "original.sqlite") as original:
            with Log(run) as named:  # so that a refusal names the run, and not its copy
                named.select(first, last)
                named.block_at(first)
                named.block_at(first if last is None else last)
            end = original.span.stop if last is None else last + 1
            start = _prepare(run, again, first)
            announce(f"Replaying ticks {start} to {end - 1} of {run}")
            token = simulation_only.set(f"{run} ran on servos, whose world cannot be replayed")
            try:
                with Rerun(run, again, original, end, spectator) as rerun:
                    conduct(rerun, plugins)
            except _CaughtUp:
                pass
            except ValidationError as error:
                raise Damaged(run / MANIFEST, "its arguments make no sense") from error
            except Exception:
                with Log(again) as log:
                    if not log.events("crash"):  # else the comparison judges it
                        raise
            finally:
                simulation_only.reset(token)
            with Log(again) as log:
                result = diff.compare(original, log, start, end)
    now = versions()
    changed = {name: [was, now.get(name)] for name, was in manifest.versions.items()}
    return result | {
        "matches": result["identical"],
        "edited_plugins": manifest.edited(plugins),
        "from_tick": start,
        "ticks": end - start,
        "changed_versions": {name: pair for name, pair in changed.items() if pair[0] != pair[1]},
    }


def _snapshot(run: Path, copy: Path) -> None:
    """Copy a log as it stands, since a live one moves on."""
    with Log(run) as log, closing(sqlite3.connect(copy)) as target, explained(log.path):
        require_sound(log.database, log.path)
        log.database.backup(target)


def _prepare(run: Path, again: Path, first: int) -> int:
    """Lay out a folder as the run's was at a revision, and return that revision's tick."""
    for name in (MANIFEST, STARTING_BRAIN):
        if (run / name).exists():
            shutil.copyfile(run / name, again / name)
    inbox.SCHEMA.create(again / inbox.INBOX)
    start = max((tick for tick in revisions(run) if tick <= first), default=0)
    if start:
        shutil.copyfile(revisions(run)[start], again / CHECKPOINT)
        shutil.copyfile(again / "original.sqlite", again / store.LOG)
    else:
        store.SCHEMA.create(again / store.LOG)
    return start


class _Witness(LogWriter):
    end = 0
    events = 0
    """How many have been logged, from the run's beginning."""
    spectator: Spectator | None = None

    def record(
        self, tree: Tree, context: Context, being: Being | None, wall_s: float, acted: bool = True
    ) -> None:
        if self.tick >= self.end:
            raise _CaughtUp
        super().record(tree, context, being, wall_s, acted)
        if self.spectator:
            self.spectator(self.tick - 1, tree, being)

    def _event(self, kind: str, details: Mapping[str, Any], payload: bytes | None) -> None:
        super()._event(kind, details, payload)
        self.events += 1


class Rerun(Run):
    """A run whose inbox is the original's log, and which saves nothing but its own log."""

    log: _Witness

    def __init__(
        self, run: Path, path: Path, original: Log, end: int, spectator: Spectator | None
    ) -> None:
        super().__init__(path, lock_run(path))
        self._copies = Copies(run, self.manifest, sealed=True)
        self.original = original
        self.log = _Witness(path / store.LOG, *self._position)
        self.log.end, self.log.spectator = end, spectator
        with Log(path) as log:
            self.log.events = len(log.events())
        self._waiting = deque(
            (place, event)
            for place, event in enumerate(original.events(payloads=True))
            if event["kind"] == "inbox" and place >= self.log.events
        )
        self._idle = (0, 0, 0)

    def take_inbox(self) -> list[inbox.Entry]:
        """Deliver each entry at the point at which the original took it."""
        entries = []
        while self._waiting:
            place, event = self._waiting[0]
            about = event["details"]
            now = self.log.tick, self.log.events, self.log.trial
            if (event["tick"], place, about["trial"]) != now:
                break
            self._waiting.popleft()
            entry = inbox.Entry(about["id"], about["kind"], about["details"], event["payload"])
            self.log.received(entry)
            entries.append(entry)
        moment = self.log.tick, self.log.events
        self._idle = (*moment, self._idle[2] + 1 if self._idle[:2] == moment else 0)
        if self._idle[2] > IDLE_POLLS:
            raise _CaughtUp  # it is waiting for something that never came
        return entries

    def checkpoint(self, *_: Any, **__: Any) -> None:
        """Nobody will resume a replay."""
