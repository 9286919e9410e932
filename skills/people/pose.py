"""An arm's pose in its owner's torso frame: what is the same from every viewpoint."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Side = Literal["right", "left"]

MIRROR = np.array([1.0, -1.0, 1.0])


@dataclass(frozen=True)
class ArmPose:
    """Unit directions shoulder-to-elbow and elbow-to-wrist at a time [s].

    They are in the torso frame (x forward, y left, z up), and always those of a right arm: a left
    one has been mirrored.
    """

    time: float
    upper: Array
    fore: Array

    @property
    def limbs(self) -> Array:
        return np.array([self.upper, self.fore])


def unit(vectors: ArrayLike) -> Array:
    """Normalise along the last axis. A vector of no length has no direction, and gives NaN."""
    vectors = np.asarray(vectors, dtype=float)
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(length > 1e-12, length, np.nan)


def angle_between(a: ArrayLike, b: ArrayLike) -> Array:
    """Return the angle [rad] between directions, along the last axis."""
    a, b = unit(a), unit(b)
    return 2 * np.arctan2(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1))


def torso_frame(right_shoulder: Array, left_shoulder: Array, up: Array) -> Array:
    """Return the rotation whose rows are the torso's x, y and z in the points' own frame.

    `up` runs from mid-hips to mid-shoulders, and the points' frame must be right-handed.
    """
    y = unit(left_shoulder - right_shoulder)
    z = unit(up - (up @ y) * y)
    return np.array([np.cross(y, z), y, z])


def arm_pose(
    time: float, torso: Array, shoulder: Array, elbow: Array, wrist: Array, side: Side = "right"
) -> ArmPose | None:
    """The 3D viewpoint transform: three joints seen from anywhere become the owner's own view.

    Returns None if a point is missing (NaN) or two coincide.
    """
    limbs = unit([elbow - shoulder, wrist - elbow]) @ torso.T
    if not np.isfinite(limbs).all():
        return None
    upper, fore = limbs * MIRROR if side == "left" else limbs
    return ArmPose(time, upper, fore)
