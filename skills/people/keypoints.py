"""A person's upper body as one picture shows it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ontogeny.skills.people.pose import Array, Side

Image = NDArray[np.uint8]

JOINTS = (
    *("right_shoulder", "right_elbow", "right_wrist", "right_hip"),
    *("left_shoulder", "left_elbow", "left_wrist", "left_hip"),
    "nose",
)
ARMS: dict[Side, list[int]] = {"right": [0, 1, 2], "left": [4, 5, 6]}
SHOULDERS, HIPS, NOSE = [0, 4], [3, 7], 8

# Rows of `bones`.
TRUNK = [0, 1]
LIMBS: dict[Side, list[int]] = {"right": [2, 3], "left": [4, 5]}


@dataclass(frozen=True)
class Keypoints:
    """A row for each of `JOINTS`. The axes are the camera's: x right, y down, z away."""

    pixels: Array
    """NaN where a joint is not seen."""
    guess: Array | None = None
    """A network's guess at the joints in space [m], seen or not."""
    colours: Array | None = None
    """The share of each colour on the trunk, to tell people apart."""

    @property
    def size(self) -> float:
        """How large the trunk looks [px], however it is turned; 0 without both shoulders."""
        across, spine = bones(self.pixels)[TRUNK]
        if not np.isfinite(across).all():
            return 0.0
        return float(np.fmax(np.linalg.norm(across) * 1.4, np.linalg.norm(spine)))

    def apart(self, other: Keypoints) -> float:
        """How far another's trunk and face are from these, in trunk sizes."""
        gaps = np.linalg.norm(self.pixels - other.pixels, axis=1)[[*SHOULDERS, *HIPS, NOSE]]
        size = min(self.size, other.size)
        return float(np.nanmean(gaps)) / size if size else np.inf


def bones(points: Array) -> Array:
    """Return right-to-left shoulder, hips-to-shoulders, then each arm's upper arm and forearm."""
    return np.vstack(
        [
            points[SHOULDERS[1]] - points[SHOULDERS[0]],
            points[SHOULDERS].mean(axis=0) - points[HIPS].mean(axis=0),
            *(np.diff(points[arm], axis=0) for arm in ARMS.values()),
        ]
    )
