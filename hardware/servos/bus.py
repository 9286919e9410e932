"""What a servo driver does, and how one is found by name."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from typing import Protocol, TypeVar

from ontogeny.hardware.documents import BadInput, suggest
from ontogeny.hardware.extras import EXTRAS, require

Result = TypeVar("Result")
GROUP = "ontogeny.drivers"
_SHIPPED = {
    "feetech": "ontogeny.hardware.servos.feetech:FeetechBus",
    "dynamixel": "ontogeny.hardware.servos.dynamixel:DynamixelBus",
}


class BusError(Exception):
    """A servo did not answer, or refused. The message says which."""


@dataclass(frozen=True)
class Servo:
    """What a servo says of itself. Angles are in radians, from 0 to one turn."""

    model: str
    low: float
    high: float
    """The limits stored in it."""
    calibration: str = ""
    """Whatever is stored in it that decides what its angles mean, to notice a change by."""
    unfit: str = ""
    """Why it cannot be driven by position as it is set up, if it cannot."""


@dataclass(frozen=True)
class Reading:
    angle: float
    load: float
    """How hard its motor is driven, either way, as a share of the most that it can be."""
    celsius: float
    error: str = ""


class Bus(Protocol):
    """Servos go by their ids. No method may change what a servo keeps when its power is off.

    Each raises BusError within about 50 ms if it gets no answer; the caller tries again.
    """

    def describe(self, servo: int) -> Servo | None:
        """Return None if no servo has this id."""

    def read(self, servos: Sequence[int]) -> list[Reading]: ...

    def engage(self, servo: int, angle: float, speed: float, load: float) -> None:
        """Limit a servo's speed [rad/s] and load, and have it hold `angle`, where it now is."""

    def write(self, angles: Mapping[int, float]) -> None:
        """Send engaged servos their next goals."""

    def release(self, servo: int) -> None:
        """Let a servo go limp."""

    def close(self) -> None:
        """Give the port up, and leave the servos holding."""


def find_driver(driver: str) -> EntryPoint:
    found = {point.name: point for point in entry_points(group=GROUP)}
    found |= {name: EntryPoint(name, value, GROUP) for name, value in _SHIPPED.items()}
    if driver not in found:
        raise BadInput(f"there is no driver '{driver}'; {suggest(driver, list(found))}")
    return found[driver]


def open_bus(driver: str, port: str, baud: int) -> Bus:
    if driver in _SHIPPED:
        require(EXTRAS[driver], f"the {driver} driver")
    try:
        connect: Callable[[str, int], Bus] = find_driver(driver).load()
    except ImportError as error:
        raise BadInput(f"the {driver} driver needs {error.name}; reinstall it") from error
    try:
        return connect(port, baud)
    except BusError as error:
        raise BadInput(str(error)) from error


def persistently(attempt: Callable[[], Result], tries: int = 4) -> Result:
    """Try again, since a bus loses a packet now and then."""
    for _ in range(tries - 1):
        with suppress(BusError):
            return attempt()
    return attempt()
