"""A run's folder, as the one process that works in it sees it."""

import json
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from filelock import BaseFileLock, FileLock, Timeout

from ontogeny.agent.runs import inbox, store
from ontogeny.agent.runs.brains import RUNS, STARTING_BRAIN, StoredBrain, newest_runs, read_brain
from ontogeny.agent.runs.checkpoints import (
    CHECKPOINT,
    Checkpoint,
    read_checkpoint,
    revision_path,
)
from ontogeny.agent.runs.durable import PARTIAL, replace
from ontogeny.agent.runs.locks import LOCK, is_live
from ontogeny.agent.runs.manifest import (
    MANIFEST,
    Copies,
    Manifest,
    Plugin,
    read_manifest,
    versions,
)
from ontogeny.agent.runs.state import State
from ontogeny.agent.runs.values import plain
from ontogeny.agent.runs.writer import LogWriter
from ontogeny.agent.runtime.signals import Stopped
from ontogeny.hardware.documents import BadInput, disk, quoted

__all__ = ["Run", "is_live", "read_checkpoint", "read_manifest"]

RESULT = "result.json"
UNBORN = "unborn"
"""Marks a folder until its manifest is written: one left by a kill holds nothing to lose."""
_MADE_AT_BIRTH = {LOCK, UNBORN, MANIFEST, STARTING_BRAIN, store.LOG, inbox.INBOX}


class Run:
    """Use it in a `with`: inside, every document that is read is the run's own copy."""

    def __init__(self, path: Path, lock: BaseFileLock) -> None:
        self.path = path
        self._cleanup = ExitStack()
        self._cleanup.callback(lock.release)
        try:
            self.manifest = read_manifest(path)
            last = read_checkpoint(path)
            self.restored: State | None = last.state if last else None
            """What was last given to `checkpoint`, or None to begin from birth."""
            last = last or Checkpoint()
            self._passed, self._position = last.passed, (last.tick, last.log)
            self._inbox = inbox.Inbox(path, last.inbox)
            self._cleanup.callback(self._inbox.close)
            self._copies = Copies(path, self.manifest)
        except BaseException:
            self._cleanup.close()
            raise

    @classmethod
    def create(
        cls,
        out: Path | None,
        kind: str,
        seed: int,
        arguments: Mapping[str, Any],
        body: str | None = None,
        plugins: Sequence[Plugin] = (),
        brain: StoredBrain | Checkpoint | None = None,
    ) -> Self:
        """Begin a run in `out`, which must be new or empty, or else in a new folder of ./runs.

        A fork's `brain` is its parent's whole checkpoint.
        """
        manifest = Manifest(
            kind=kind,
            seed=seed,
            body=body,
            arguments=json.loads(json.dumps(dict(arguments))),
            plugins=[str(plugin) for plugin in plugins],
            created=datetime.now().astimezone().isoformat(timespec="seconds"),
            versions=versions(),
            directory=str(Path.cwd()),
        )
        path = new_folder(kind) if out is None else out
        _require_vacant(path)
        path.mkdir(parents=True, exist_ok=True)
        lock = lock_run(path)
        try:
            _require_vacant(path, locked=True)
            replace(path / UNBORN, b"")
            store.SCHEMA.create(path / store.LOG)
            inbox.SCHEMA.create(path / inbox.INBOX)
            (path / STARTING_BRAIN).unlink(missing_ok=True)
            if brain:
                brain.save(path / STARTING_BRAIN)
            manifest.save(path)
            (path / UNBORN).unlink()
            for plugin in filter(disk.get().is_file, map(Path, plugins)):
                Copies(path, manifest).read(plugin)
        except BaseException:
            lock.release()
            raise
        return cls(path, lock)

    @classmethod
    def resume(cls, path: Path | None, plugins: Sequence[Plugin] = ()) -> Self:
        """Take up a run at its last checkpoint; with no path, the newest unfinished one."""
        path = path or _newest_unfinished()
        manifest = read_manifest(path)
        if manifest.kind != "run":
            raise BadInput(f"{path} was made by `{manifest.kind}`, and only a `run` can be resumed")
        manifest.require_plugins(plugins)
        return cls(path, lock_run(path))

    @cached_property
    def log(self) -> LogWriter:
        """Opened at first use, so a resume that is refused sets nothing aside."""
        return LogWriter(self.path / store.LOG, *self._position)

    def __enter__(self) -> Self:
        self._cleanup.callback(disk.reset, disk.set(self._copies))
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        with self._cleanup:
            if "log" not in vars(self):
                return
            if error is None:
                self.log.close("finished")
                return
            stopped = isinstance(error, Stopped | KeyboardInterrupt)
            with suppress(BadInput, sqlite3.Error):  # the first error is the one to report
                self.log.close("stopped" if stopped else f"failed: {error}")

    def on_exit(self, release: Callable[[], None]) -> None:
        """Have something given up when the `with` ends, however it ends."""
        self._cleanup.callback(release)

    def starting_brain(self) -> StoredBrain | None:
        path = self.path / STARTING_BRAIN
        return read_brain(path, str(path)) if path.exists() else None

    def take_inbox(self) -> list[inbox.Entry]:
        """Return, and log, what has arrived since last time."""
        entries = self._inbox.take(hurried=self.log.trial is not None)
        for entry in entries:
            self.log.received(entry)
        return entries

    def checkpoint(
        self,
        state: State,
        brain: State | None = None,
        passed: Sequence[str] = (),
        locked: Mapping[str, str] | None = None,
    ) -> None:
        """Save the run as it stands between two trials."""
        checkpoint = Checkpoint(
            brain=brain,
            passed=list(passed),
            locked=dict(locked or {}),
            state=state,
            tick=self.log.tick,
            inbox=self._inbox.position,
            log=self.log.mark(),
        )
        kept = (
            [] if checkpoint.passed == self._passed else [revision_path(self.path, self.log.tick)]
        )
        checkpoint.save(*kept, self.path / CHECKPOINT)
        self._passed = checkpoint.passed
        (self.path / RESULT).unlink(missing_ok=True)

    def finish(self, result: Mapping[str, Any]) -> None:
        replace(self.path / RESULT, json.dumps(plain(result), indent=2).encode())


def lock_run(run: Path) -> BaseFileLock:
    """The system frees this lock when its holder dies, so a kill leaves no stale one."""
    lock = FileLock(run / LOCK, thread_local=False)
    try:
        lock.acquire(timeout=0.3)  # `is_live` holds it for an instant
    except Timeout:
        raise _in_use(run) from None
    return lock


def _in_use(run: Path) -> BadInput:
    return BadInput(
        f"{run} is in use by another process; wait for that one or stop it "
        f"(`ontogeny log show {quoted(run)} --follow` watches it)"
    )


def _require_vacant(path: Path, locked: bool = False) -> None:
    if not path.exists():
        return
    if not path.is_dir():
        raise BadInput(f"{path} is a file; give --out a new folder")
    names = {file.name.removesuffix(PARTIAL) for file in path.iterdir()}
    if MANIFEST in names and (path / MANIFEST).exists():
        if not locked and is_live(path):
            raise _in_use(path)
        fix = "give --out a new folder"
        with suppress(BadInput):
            if read_manifest(path).kind == "run":
                fix += ", or continue that one with `ontogeny run --resume`"
        raise BadInput(f"{path} already holds a run, and a run is never overwritten; {fix}")
    if not names <= (_MADE_AT_BIRTH if UNBORN in names else {LOCK}):
        raise BadInput(f"{path} is not empty; give --out a new folder")


def new_folder(kind: str) -> Path:
    stem = f"{datetime.now():%Y%m%d-%H%M%S}" + ("" if kind == "run" else f"-{kind}")
    RUNS.mkdir(exist_ok=True)
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    while True:
        with suppress(FileExistsError):
            (path := RUNS / next(names)).mkdir()
            return path


def _newest_unfinished() -> Path:
    raised = []
    for run in newest_runs():
        with suppress(BadInput):
            if read_manifest(run).kind == "run":
                raised.append(run)
    if not raised:
        raise BadInput(f"there is no run under ./{RUNS} to resume; name its folder with --out")
    return next((run for run in raised if not (run / RESULT).exists()), raised[0])
