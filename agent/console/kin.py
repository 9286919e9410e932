"""A child process that does not outlive its parent, however that one ends."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any


def follow_parent() -> None:
    """Ctrl-C reaches every process of a terminal; what it means is the parent's to decide."""
    parent = multiprocessing.parent_process()
    assert parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        parent.join()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


class Parting:
    """Hears the parent close its end of a pipe. Until `then` is set, that ends this process."""

    def __init__(self, pipe: Any) -> None:
        self.then: Callable[[], None] = lambda: os._exit(0)
        threading.Thread(target=self._listen, args=(pipe,), daemon=True).start()

    def _listen(self, pipe: Any) -> None:
        with suppress(EOFError, OSError):
            pipe.recv_bytes()
        self.then()
