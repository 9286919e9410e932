"""Taking in a file of a demonstration: on disk, and in the inbox, before it is acknowledged.

The command and the server both come through here. Nothing is decoded, and numpy is not imported.
"""

import hashlib
import os
import re
import secrets
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from ontogeny.agent.runs import inbox
from ontogeny.agent.runs.durable import PARTIAL, disk_full
from ontogeny.agent.runs.locks import is_held, is_live
from ontogeny.agent.runs.manifest import read_manifest, resume_command
from ontogeny.agent.teaching import media
from ontogeny.agent.teaching.particulars import MAX_NAME_CHARACTERS, Particulars, as_name
from ontogeny.agent.teaching.uploads import FOLDER, STORED_NAME, UPLOAD, Label, Upload
from ontogeny.hardware.documents import BadInput, Problem

MAX_WAITING = 500
"""Demonstrations that the robot has not finished with."""
MAX_WAITING_BYTES = 4_000_000_000
LANES = VIDEOS, OTHERS = "videos", "others"
"""Each has a worker of its own, so that no motion file or tree waits behind a video."""
_SPARE_BYTES = 200_000_000
"""Left free on the disk for the run's log and checkpoints."""
_SPACE_EVERY = 2**24
_workers: dict[Path, subprocess.Popen[bytes]] = {}
_starting = threading.Lock()


class Full(BadInput):
    """There is no room now, but there may be later."""


class Conflict(BadInput):
    """The request is sound, but not for this run as it stands."""


@dataclass(frozen=True)
class Receipt:
    id: int
    repeated: bool
    """Whether its key had been used, so that nothing new was stored."""


class Arrival:
    """One file on its way in. `write` it, `commit` it, and in any case `close` it."""

    def __init__(
        self,
        run: Path,
        source: str,
        particulars: Particulars,
        size: int | None = None,
        key: str | None = None,
    ) -> None:
        self._run, self._particulars = run, particulars
        self._key = f"sent:{as_name(key, 'key')}" if key else None
        whole = source.encode(errors="replace").decode()
        self._source = PureWindowsPath(whole).name[-MAX_NAME_CHARACTERS:]
        self._check(size or 0)
        name = secrets.token_hex(12) + media.suffix_of(self._source)
        self._path = run / FOLDER / name
        self._partial = self._path.with_name(name + PARTIAL)
        self._file = self._partial.open("xb")
        self._head, self._size, self._hash = b"", 0, hashlib.sha256()

    def _check(self, size: int) -> None:
        run, source, particulars = self._run, self._source, self._particulars
        require_listener(run)
        medium = media.medium_of(source)
        if particulars.kind not in (None, *medium.holds):
            message = f"a {medium.name} holds a {' or a '.join(medium.holds)}"
            raise BadInput(Problem(source, None, f"{message}, not a {particulars.kind}"))
        if particulars.swap and medium is not media.TREE:
            raise BadInput(Problem(source, None, "only a tree can be swapped in"))
        if particulars.keep and medium is media.TREE:
            raise BadInput(Problem(source, None, "a YAML file needs no keeping; use it as it is"))
        media.check_size(source, size)
        (run / FOLDER).mkdir(mode=0o700, exist_ok=True)
        if not self._earlier():
            if particulars.replaces:
                self._particulars = _as_retake(run, particulars)
            require_room(run)
            _require_space(run, size)

    def write(self, chunk: bytes) -> None:
        self._size += len(chunk)
        media.check_size(self._source, self._size)
        if self._size % _SPACE_EVERY < len(chunk):  # a chunked upload announces no size
            _require_space(self._run, 0)
        if len(self._head) < media.HEAD_BYTES:
            self._head += chunk[: media.HEAD_BYTES - len(self._head)]
            if len(self._head) == media.HEAD_BYTES:
                media.check_beginning(self._source, self._head)
        self._hash.update(chunk)
        with self._disk():
            self._file.write(chunk)

    def commit(
        self, models: Path | None = None, beside: Mapping[str, str] | None = None
    ) -> Receipt:
        """Once this returns, the demonstration outlasts a kill or a power cut."""
        media.check_beginning(self._source, self._head)
        label = Label(
            file=self._path.name,
            source=self._source,
            digest=self._hash.hexdigest(),
            particulars=self._particulars,
            models=models and models.absolute(),
            beside=dict(beside or {}),
        )
        with self._disk():
            self._file.flush()
            os.fsync(self._file.fileno())
            self._file.close()
            self._partial.replace(self._path)
        _sync(self._path.parent)
        details = label.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        try:
            id_ = inbox.post(self._run, UPLOAD, details, key=self._key)
        except BadInput:
            self._path.unlink()
            raise
        earlier = self._earlier()
        repeated = bool(earlier and earlier.label.file != label.file)
        if earlier and repeated:
            self._path.unlink()
            if earlier.label.digest != label.digest:
                raise Conflict(f"that key was used for another file, demonstration {id_}")
        start_worker(self._run, lane_of(self._path))
        return Receipt(id_, repeated)

    def close(self) -> None:
        with suppress(OSError):  # what could not be flushed is not wanted
            self._file.close()
        self._partial.unlink(missing_ok=True)

    def _earlier(self) -> Upload | None:
        found = inbox.headings(self._run, key=self._key) if self._key else []
        return Upload.of(self._run, found[0]) if found else None

    @contextmanager
    def _disk(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Full(disk_full(self._path.parent, " or failing").problems) from error


def require_listener(run: Path) -> None:
    """Refuse a run whose robot is not expected back. A childhood is, and its inbox can wait."""
    kind = read_manifest(run).kind
    if kind == "play" and not is_live(run):
        raise Conflict(f"{run} has ended; wake its robot first: {waking(run)}")
    if kind not in ("run", "play"):
        raise Conflict(f"{run} was made by `{kind}`; only a `run` or a `play` can be shown things")


def waking(run: Path) -> str:
    return f"{resume_command(run)} --console"


def require_room(run: Path) -> None:
    if inbox.length(run) < MAX_WAITING:
        return
    from ontogeny.agent.teaching.demonstrations import Demonstrations

    if Demonstrations.of(run).unfinished() >= MAX_WAITING:
        raise Full(f"{MAX_WAITING} demonstrations are waiting; discard some, or send this later")


def _require_space(run: Path, size: int) -> None:
    held = 0
    for file in (run / FOLDER).iterdir():
        with suppress(FileNotFoundError):
            held += file.stat().st_size
    if held + size > MAX_WAITING_BYTES:
        raise Full(f"{MAX_WAITING_BYTES // 10**9} GB wait to be understood; send this later")
    if shutil.disk_usage(run).free < size + _SPARE_BYTES:
        raise Full(f"{run}: storing this would leave the run no room on its disk; free some")


def _as_retake(run: Path, particulars: Particulars) -> Particulars:
    """A retake takes over the name of the demonstration before it, and its place in the library."""
    from ontogeny.agent.teaching.demonstrations import Demonstrations

    assert particulars.replaces
    before = Demonstrations.of(run).summary(particulars.replaces)
    inherited = {
        "name": particulars.name or before["name"],
        "keep": particulars.keep or bool(before["kept"]),
    }
    return particulars.model_copy(update=inherited)


def _sync(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder, and has no need to
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def lane_of(file: Path) -> str:
    return VIDEOS if file.suffix in media.VIDEO.suffixes else OTHERS


def stored_files(run: Path) -> list[Path]:
    return [file for file in (run / FOLDER).glob("*") if re.fullmatch(STORED_NAME, file.name)]


def lock_of(run: Path, lane: str) -> Path:
    return run / FOLDER / f"{lane}.lock"


def resume(run: Path, expecting: bool = False) -> None:
    """See that whatever is stored and not yet understood is being worked on.

    If more is expected, a worker stands ready for as long as the robot runs.
    """
    for lane in {*map(lane_of, stored_files(run)), *[OTHERS] * expecting}:
        start_worker(run, lane)


def start_worker(run: Path, lane: str) -> None:
    """Have a worker in a lane. It is no part of this process's group, so it outlasts a command."""
    lock = lock_of(run.absolute(), lane)
    with _starting:
        if (lock in _workers and _workers[lock].poll() is None) or is_held(lock):
            return
        lock.parent.mkdir(mode=0o700, exist_ok=True)
        # -P keeps the user's own files, such as a `numpy.py` beside their run, from being imported.
        command = [sys.executable, "-P", "-m", "ontogeny.agent.teaching.worker"]
        with (lock.parent / "worker.log").open("ab") as log:
            _workers[lock] = subprocess.Popen(
                [*command, str(run.absolute()), lane],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )
