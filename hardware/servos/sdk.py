"""What Feetech's and Robotis's SDKs have in common: a port class, and 4,096 counts to a turn."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ontogeny.hardware.servos.bus import BusError

COUNTS = 4096
STEP = math.tau / COUNTS


def counts(angle: float) -> int:
    return min(max(round(angle / STEP), 0), COUNTS - 1)


def open_port(port: Any, baud: int) -> None:
    name = port.getPortName()
    try:
        if not port.setBaudRate(baud):
            raise BusError(f"the maker's SDK cannot talk at {baud} baud; try 1000000")
        port.ser.exclusive = True
        port.ser.write_timeout = 0.2
    except OSError as error:
        raise BusError(
            f"cannot open {name}; check the cable, the name, your permission to use it, "
            f"and that no other program has it ({error})"
        ) from error


@contextmanager
def talking(port: Any) -> Iterator[None]:
    """Report a port that vanishes as a BusError: the SDKs pass on whatever the system raises."""
    try:
        yield
    except BusError:
        raise
    except Exception as error:
        raise BusError(f"{port.getPortName()} has gone; is its cable out? ({error})") from error
    finally:
        port.is_using = False


def flagged(bits: int, meanings: dict[int, str]) -> str:
    return ", ".join(meaning for bit, meaning in meanings.items() if bits & bit)
