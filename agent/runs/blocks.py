"""Blocks: up to 256 consecutive ticks of one tree, compressed together and readable alone."""

import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontogeny.agent.runs.changes import FAILURE, Changes, Failure, Standing
from ontogeny.agent.runs.database import explained
from ontogeny.hardware.clock import TICK_S

BLOCK_TICKS = 256
STRIDE = 16
FULL_BYTES = 2**19
"""A block of busy ticks closes early, at this much text, so that any one is quick to read."""
MAX_UNPACKED = 2**28
OVERRUN_US = round(TICK_S * 1e6)
to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Tick(NamedTuple):
    changes: Changes
    motion: bytes
    """Joints, commands and contact, as little-endian doubles; empty with no robot."""
    wall_us: int


class OpenBlock:
    """The block being filled. Its row is rewritten at each commit, so where commits happen to fall
    leaves no trace in the log."""

    def __init__(self, first_tick: int, standing: Standing) -> None:
        self.next_tick = self._first_tick = first_tick
        self._standing = standing
        self._opening = zlib.compress(to_json(standing.to_json()).encode(), 3)
        self._changes, self._motion = _Stream(), _Stream()
        self._wall_us: list[int] = []
        self._touched: set[int] = set()
        self._last_failure: int | None = None
        self._last_root_failure: int | None = None

    @property
    def room(self) -> int:
        """How many more ticks it takes before its size is next looked at."""
        held = len(self._wall_us)
        if held >= BLOCK_TICKS or (held % STRIDE == 0 and self._changes.size >= FULL_BYTES):
            return 0
        return STRIDE - held % STRIDE

    def extend(self, ticks: Sequence[Tick]) -> Iterator[list[Failure]]:
        """Add ticks, bringing the standing forward, and yield the failures of each in turn."""
        text = to_json([tick.changes for tick in ticks])[1:-1]
        self._changes.write((("," if self._wall_us else "[") + text).encode())
        self._motion.write(b"".join([tick.motion for tick in ticks]))
        self._wall_us += [tick.wall_us for tick in ticks]
        for changes, _, _ in ticks:
            failures = self._standing.apply(self.next_tick, changes)
            self._touched.update(changes.get("status", ()))
            if failures:
                self._touched.update([4 * failure.node + FAILURE for failure in failures])
                self._last_failure = self.next_tick
                if failures[-1].node == self._standing.layout[0]:
                    self._last_root_failure = self.next_tick
            self.next_tick += 1
            yield failures

    def columns(self) -> dict[str, Any]:
        wall_us = np.array(self._wall_us).clip(0, 2**32 - 1).astype("<u4")
        touched = np.zeros(max(self._touched, default=0) + 1, bool)
        touched[list(self._touched)] = True
        return {
            "first_tick": self._first_tick,
            "last_tick": self.next_tick - 1,
            "last_failure": self._last_failure,
            "last_root_failure": self._last_root_failure,
            "wall_us": int(wall_us.sum()),
            "slowest_us": int(wall_us.max()),
            "overruns": int((wall_us > OVERRUN_US).sum()),
            "touched": np.packbits(touched, bitorder="little").tobytes(),
            "timing": zlib.compress(wall_us.tobytes(), 3),
            "opening": self._opening,
            "changes": self._changes.closed(b"]"),
            "motion": self._motion.closed(b""),
        }


class _Stream:
    """A zlib stream that can be read as it stands, and then be added to."""

    def __init__(self) -> None:
        self._compressor = zlib.compressobj(3)
        self._written = bytearray()
        self.size = 0

    def write(self, data: bytes) -> None:
        self._written += self._compressor.compress(data)
        self.size += len(data)

    def closed(self, ending: bytes) -> bytes:
        last = self._compressor.copy()
        return bytes(self._written) + last.compress(ending) + last.flush()


@dataclass(frozen=True)
class Block:
    """A stored block. Each part is unpacked when first read."""

    source: Path
    execution: int
    first_tick: int
    last_tick: int
    packed_timing: bytes
    packed_opening: bytes
    packed_changes: bytes
    packed_motion: bytes

    @property
    def ticks(self) -> range:
        return range(self.first_tick, self.last_tick + 1)

    def opening(self) -> Standing:
        """Return how things stood before the first tick."""
        return Standing.from_json(json.loads(self._unpack(self.packed_opening)))

    @cached_property
    def changes(self) -> list[Changes]:
        return json.loads(self._unpack(self.packed_changes))

    @cached_property
    def failures(self) -> dict[int, list[Failure]]:
        """The failures of each tick."""
        standing, ticks = self.opening(), zip(self.ticks, self.changes, strict=True)
        return {tick: standing.apply(tick, changes) for tick, changes in ticks}

    @cached_property
    def motion(self) -> NDArray[np.float64]:
        numbers = np.frombuffer(self._unpack(self.packed_motion), "<f8")
        return numbers.reshape(len(self.ticks), len(numbers) // len(self.ticks))

    @cached_property
    def wall_us(self) -> NDArray[np.uint32]:
        return np.frombuffer(self._unpack(self.packed_timing), "<u4")

    def standing(self, tick: int) -> Standing:
        """Return how things stood after a tick."""
        standing = self.opening()
        for at, changes in zip(range(self.first_tick, tick + 1), self.changes, strict=False):
            standing.apply(at, changes)
        return standing

    def _unpack(self, packed: bytes) -> bytes:
        return unpack(packed, self.source, f"the block at tick {self.first_tick}")


def unpack(packed: bytes, source: Path, what: str) -> bytes:
    with explained(source):
        unpacker = zlib.decompressobj()
        content = unpacker.decompress(packed, MAX_UNPACKED)
        if not unpacker.eof:
            raise zlib.error(f"{what} has no end")
    return content
