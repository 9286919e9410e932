"""A second process for fits, so that they never stall a real-time loop."""

import os
import signal
import threading
from concurrent.futures import Executor, ProcessPoolExecutor
from multiprocessing import get_context, parent_process


def start_thinker() -> Executor:
    return ProcessPoolExecutor(1, get_context("spawn"), initializer=_follow_parent)


def _follow_parent() -> None:
    """Leave Ctrl-C to the robot's process, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def outlive() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=outlive, daemon=True).start()
