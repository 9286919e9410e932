"""Telling whether some process is at work. The system frees a lock when its holder dies."""

from pathlib import Path

from filelock import FileLock, Timeout

LOCK = "lock"


def is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:
        return False  # a folder that cannot be written


def is_live(run: Path) -> bool:
    """Tell whether a process is working in a run."""
    return is_held(run / LOCK)
