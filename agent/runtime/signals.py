"""Ctrl-C and SIGTERM as a request to stop, honoured between ticks."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
_received: list[str] = []


class Stopped(BaseException):
    """The run was asked to stop. Like KeyboardInterrupt, it passes through `except Exception`."""


def check() -> None:
    if _received:
        raise Stopped(f"stopped by {_received[0]}")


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
    check()
    _received.append("Ctrl-C" if number == signal.SIGINT else signal.Signals(number).name)
