"""Ctrl-C, SIGTERM and the stop button as a request to stop, honoured between ticks."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
_received: list[str] = []
_REMOTE = "a stop request"
deciding = False
"""Whether a tree is being ticked, which unlike acting and logging can be broken off anywhere."""
_nudged = False


class Stopped(BaseException):
    """The run was asked to stop. Like KeyboardInterrupt, it passes through `except Exception`."""


def check() -> None:
    if _received:
        raise Stopped(f"stopped by {_received[0]}")


def check_remote() -> None:
    """Unlike a signal, `request` does not let the tick under way send its command."""
    if _REMOTE in _received:
        check()


def request() -> None:
    """Ask for a stop, from any thread. Asking again breaks into a tree that is still deciding."""
    global _nudged
    if _REMOTE not in _received:
        _received.append(_REMOTE)
    elif deciding and not _nudged and signal.getsignal(signal.SIGINT) is _receive:
        _nudged = True
        if hasattr(signal, "pthread_kill"):  # only this wakes a main thread that sleeps
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        else:
            signal.raise_signal(signal.SIGINT)


def withdraw() -> None:
    """Forget a `request`, once the run that it was meant for has ended."""
    if _REMOTE in _received:
        _received.remove(_REMOTE)


@contextmanager
def stop_on_signals() -> Iterator[None]:
    """Make the next `check` raise after a signal. A second one interrupts a tick that hangs."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # A hang-up that `nohup` chose to ignore stays ignored.
    wanted = [s for s in _SIGNALS if s.name != "SIGHUP" or signal.getsignal(s) != signal.SIG_IGN]
    before = {number: signal.signal(number, _receive) for number in wanted}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        _received.clear()


def _receive(number: int, _: FrameType | None) -> None:
    global _nudged
    if _nudged:
        _nudged = False
        if deciding:
            check()
        return
    check()
    _received.append("Ctrl-C" if number == signal.SIGINT else signal.Signals(number).name)
