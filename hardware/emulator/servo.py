"""An emulated servo: a table of registers over a motor."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self


@dataclass
class Motor:
    """What the registers command and report. Positions are encoder counts."""

    position: int = 2048
    load: float = 0.0
    """A share of the stall torque, signed."""
    celsius: int = 35
    overloaded: bool = False
    on: bool = False
    goal: int = 0
    speed: float = float("inf")
    """The most counts a second."""
    limit: float = 1.0
    """The most load."""


class EmulatedServo(ABC):
    STORED: ClassVar[int]
    """The registers below this address are kept when the power is off."""

    def __init__(self, number: int, motor: Motor, low: int, high: int) -> None:
        self.number, self.motor, self.low, self.high = number, motor, low, high
        self.memory = bytearray(256)
        self.stored_writes = 0
        """How often the stored registers have been written to."""

    @classmethod
    @abstractmethod
    def take(cls, received: bytearray) -> bytes | None:
        """Remove the first whole, undamaged packet from the bytes received, and return it."""

    @classmethod
    @abstractmethod
    def answer(cls, packet: bytes, servos: Mapping[int, Self]) -> list[bytes]:
        """Carry out a packet's instruction, and return the replies."""

    def get(self, address: int, size: int, signed: bool = False) -> int:
        return int.from_bytes(self.memory[address : address + size], "little", signed=signed)

    def put(self, address: int, size: int, value: int) -> None:
        self.memory[address : address + size] = value.to_bytes(size, "little", signed=value < 0)


def shares(data: bytes, size: int) -> list[tuple[int, bytes]]:
    """Split a synchronous write's data into each servo's id and its own `size` bytes."""
    starts = range(0, len(data) - size, size + 1)
    return [(data[start], data[start + 1 : start + 1 + size]) for start in starts]
