"""The link: one small file in a run's folder, through which the newest of everything passes.

It is a row of slots. A write replaces what its slot held, and a checksum tells a whole message from
one that is being written, so neither end ever waits for the other.
"""

import json
import os
import struct
import threading
import weakref
import zlib
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal

LINK = "link"
Slot = Literal["stop", "heartbeat", "controls", "arm", "hand", "snapshot"]
_ROOM: dict[Slot, int] = {
    "stop": 256,
    "heartbeat": 256,
    "arm": 1024,
    "hand": 2**14,
    "controls": 2**16,
    "snapshot": 2**23,
}
"""[bytes] The robot writes the last, and reads the others."""
_START = dict(zip(_ROOM, accumulate(_ROOM.values(), initial=0), strict=False))
_HEAD = struct.Struct("<II")
"""A message's length and checksum."""
_TRIES = 3


class Link:
    def __init__(self, run: Path) -> None:
        self._file = open(run / LINK, "r+b", buffering=0, opener=_privately)  # noqa: SIM115
        self.close = weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()

    def write(self, slot: Slot, value: Any) -> bool:
        """Put plain data in a slot. Return whether it fitted."""
        message = json.dumps(value, separators=(",", ":")).encode()
        if _HEAD.size + len(message) > _ROOM[slot]:
            return False
        with self._lock:
            self._file.seek(_START[slot])
            self._file.write(_HEAD.pack(len(message), zlib.crc32(message)) + message)
        return True

    def read(self, slot: Slot) -> Any:
        """Return what a slot holds, or None if it holds nothing whole."""
        for _ in range(_TRIES):
            with self._lock:
                self._file.seek(_START[slot])
                size, checksum = _HEAD.unpack(self._file.read(_HEAD.size).ljust(_HEAD.size, b"\0"))
                message = self._file.read(min(size, _ROOM[slot]))
            if not size:
                return None
            if zlib.crc32(message) == checksum:
                return json.loads(message)
        return None

    def clear(self) -> None:
        """Empty every slot, so that nothing meant for an earlier process reaches this one."""
        with self._lock:
            self._file.truncate(0)


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o600)
