"""Where a run's console is, and the token that opens it."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

LOOPBACK = "127.0.0.1"
ADDRESS, _LOCK = "console.json", "console.lock"


@dataclass(frozen=True)
class Address:
    port: int
    token: str

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    @property
    def link(self) -> str:
        return f"{self.url}/?token={self.token}"

    def written(self) -> dict[str, str]:
        return {"url": self.url, "token": self.token, "link": self.link}


@contextmanager
def published(address: Address, run: Path) -> Iterator[None]:
    """Leave the address in the run for its owner's scripts, unless another console has.

    A token is never read from there: a run that someone else made would come with theirs.
    """
    with ExitStack() as stack:
        with suppress(OSError):  # a lock's Timeout, or a run that can only be read
            stack.enter_context(FileLock(run / _LOCK, timeout=0, thread_local=False))
            (path := run / ADDRESS).unlink(missing_ok=True)
            handle = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            stack.callback(path.unlink, missing_ok=True)
            with os.fdopen(handle, "w", encoding="utf-8") as file:
                json.dump(address.written(), file)
        yield
