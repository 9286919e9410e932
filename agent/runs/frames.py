"""Keeping what the cameras saw around each failure, within a fixed size."""

import sqlite3
from collections import deque

import numpy as np

from ontogeny.hardware.interface import Image

MAX_BYTES = 20 * 10**6
BEFORE, AFTER = 3, 1
"""How many of the pairs that the robot looked at are kept on each side of a failure."""
SPACING = 30
"""Ticks within which a further failure keeps no more frames, unless it ends the trial."""
Pair = tuple[Image, Image]


class FrameKeeper:
    """Holds only pictures that the robot read anyway, so keeping them never changes a run."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._recent: deque[tuple[int, Pair]] = deque(maxlen=BEFORE)
        self._chosen: list[tuple[int, int, Pair]] = []
        self._failure_tick = -SPACING
        self._owed = 0

    def saw(self, tick: int, pair: Pair) -> None:
        if self._owed:
            self._owed -= 1
            self._chosen.append((tick, self._failure_tick, pair))
        else:
            self._recent.append((tick, pair))

    def failed(self, tick: int, final: bool = False) -> None:
        if self._recent and (final or tick - self._failure_tick >= SPACING):
            self._failure_tick, self._owed = tick, AFTER
            self._chosen += [(at, tick, pair) for at, pair in self._recent]
            self._recent.clear()

    def forget(self) -> None:
        """Begin a new tree, whose failures owe nothing to what an earlier one saw."""
        self._recent.clear()
        self._failure_tick, self._owed = -SPACING, 0

    def store(self) -> None:
        """Write the chosen frames, and drop the oldest that no longer fit."""
        if not self._chosen:
            return
        for tick, failure_tick, pair in self._chosen:
            self._database.execute(
                "INSERT INTO frames (tick, failure_tick, left_jpeg, right_jpeg) VALUES (?,?,?,?)",
                (tick, failure_tick, *map(to_jpeg, pair)),
            )
        self._chosen.clear()
        self._database.execute(
            "DELETE FROM frames WHERE id <= (SELECT max(id) FROM (SELECT id, "
            "sum(length(left_jpeg) + length(right_jpeg)) OVER (ORDER BY id DESC) AS size "
            "FROM frames) WHERE size > ?)",
            (MAX_BYTES,),
        )


def to_jpeg(image: Image) -> bytes:
    import cv2

    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, 85))[1].tobytes()


def from_jpeg(content: bytes) -> Image:
    import cv2

    return np.asarray(cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB))
