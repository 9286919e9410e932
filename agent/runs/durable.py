"""Replacing a file so that a crash leaves the old one or the new one, and what to say otherwise."""

import contextlib
import errno
import os
import time
from contextvars import ContextVar
from pathlib import Path

from ontogeny.hardware.documents import BadInput

PARTIAL = ".partial"
lasting: ContextVar[bool] = ContextVar("lasting", default=True)
"""False in a scratch folder, which nobody will read after a power cut."""


def replace(path: Path, content: bytes) -> None:
    partial = path.with_name(path.name + PARTIAL)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            if lasting.get():
                os.fsync(file.fileno())
        _rename(partial, path)
    except OSError as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise disk_full(path) from error
        raise BadInput(f"{path}: cannot be written: {error.strerror}") from error


def _rename(partial: Path, path: Path) -> None:
    """Windows refuses while a reader has the file open, which is never for long."""
    for _ in range(20):
        with contextlib.suppress(PermissionError):
            partial.replace(path)
            return
        time.sleep(0.05)
    partial.replace(path)


def disk_full(path: Path, otherwise: str = "") -> BadInput:
    return BadInput(
        f"{path}: the disk is full{otherwise}; all that was saved before is intact, "
        "so free some space and try again (`ontogeny run --resume` continues a run)"
    )


class Damaged(BadInput):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(
            f"{path}: the file is truncated or corrupt ({cause}); it was left as it is, "
            "so restore it from a copy or start a new run"
        )
        self.cause = cause


def require_format(path: Path, found: object, known: int) -> None:
    """Refuse a stored format that this release cannot read."""
    if not isinstance(found, int) or found < 1:
        raise Damaged(path, "it names no format")
    if found > known:
        raise BadInput(
            f"{path}: written by a newer Ontogeny (format {found}; this one reads up to {known}); "
            "upgrade Ontogeny to open it"
        )
