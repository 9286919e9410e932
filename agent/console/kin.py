"""A child process that does not outlive its parent, however that one ends."""

import multiprocessing
import os
import signal
import threading


def follow_parent() -> None:
    """Ctrl-C reaches every process of a terminal; what it means is the parent's to decide."""
    parent = multiprocessing.parent_process()
    assert parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        parent.join()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
