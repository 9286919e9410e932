"""The raw samples that the robot learns from: encoders, pixels and times."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from ontogeny.skills.arrays import Array
from ontogeny.skills.vision.blobs import Blob

MARKERS = 3
"""Things numbered below this are the hand's markers; the rest are toys that lay still."""


@dataclass(frozen=True)
class Sightings:
    """One row for each thing in each look. What an eye did not see whole is NaN."""

    look: np.ndarray
    thing: np.ndarray
    time: Array
    posture: Array
    pixels: Array
    """(row, eye, 2)"""
    areas: Array
    """(row, eye)"""

    @classmethod
    def none(cls, joints: int) -> Self:
        numbers = np.empty(0, np.int64)
        shapes = [(0,), (0, joints), (0, 2, 2), (0, 2)]
        return cls(numbers, numbers, *(np.empty(shape) for shape in shapes))

    def __len__(self) -> int:
        return len(self.look)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    def with_look(
        self, time: float, posture: Array, blobs: Mapping[int, Sequence[Blob | None]]
    ) -> Self:
        """Return these sightings and one more look: each thing's blob in each eye."""
        look, rows = int(self.look.max(initial=-1)) + 1, []
        for thing, pair in blobs.items():
            whole = [None if blob is None or blob.clipped else blob for blob in pair]
            if any(whole):
                pixels = [blob.centre if blob else np.full(2, np.nan) for blob in whole]
                areas = [blob.area if blob else np.nan for blob in whole]
                rows.append((look, thing, time, posture, pixels, areas))
        if not rows:
            return self
        old = (getattr(self, column.name) for column in fields(self))
        new = zip(*rows, strict=True)
        return type(self)(
            *(np.concatenate([a, np.array(b)]) for a, b in zip(old, new, strict=True))
        )

    @property
    def seen(self) -> np.ndarray:
        """(row, eye)"""
        return np.isfinite(self.areas)

    @property
    def in_stereo(self) -> np.ndarray:
        return np.asarray(self.seen.all(axis=1))

    @property
    def of_hand(self) -> np.ndarray:
        return self.thing < MARKERS
