"""What a human arm can do: soft joint limits, in the torso frame of a right arm."""

from __future__ import annotations

import numpy as np

from ontogeny.skills.people.pose import Array, unit

LENGTHS = np.array([0.34, 0.50, 0.27, 0.25, 0.27, 0.25])
"""An adult's bones [m], in the order of `keypoints.bones`."""

# The middle of the upper arm's range, and the way that the elbow bends there with no twist.
_MIDDLE = unit([0.6, -0.6, -0.5])
_BEND = unit(np.cross(_MIDDLE, np.cross([0.7, 0.6, 0.6], _MIDDLE)))


def strain(upper: Array, fore: Array) -> Array:
    """Return how unlikely a posture is, as a negative log probability. Arguments broadcast."""
    along = (upper * fore).sum(axis=-1)
    swing = upper @ _MIDDLE
    # Carrying _BEND along the shortest arc from _MIDDLE gives the untwisted bend at `upper`.
    bend = _BEND - (upper @ _BEND / (1.001 + swing))[..., None] * (upper + _MIDDLE)
    wrist = LENGTHS[2] * upper + LENGTHS[3] * fore
    x, y, z = np.moveaxis(wrist, -1, 0)
    in_trunk = np.hypot(x / 0.13, (y - LENGTHS[0] / 2) / 0.17)
    return (
        _beyond(-swing, 0.0, 0.15)  # the shoulder swings about 90 degrees from the middle
        + _beyond(-upper[..., 0], 0.25 - 0.25 * upper[..., 2], 0.25)  # and little way back
        + _beyond(-along, 0.85, 0.08)  # the elbow folds to about 150 degrees
        + _beyond(-(fore * bend).sum(axis=-1), 0.05, 0.25)  # it never bends backwards
        + _beyond(-in_trunk, -1.0, 0.3) * (z < 0.3)
        + _beyond(-x, 0.0, 0.15)  # hands are mostly in front
    )


def _beyond(value: Array, limit: Array | float, softness: float) -> Array:
    return np.minimum(0.5 * (np.maximum(value - limit, 0) / softness) ** 2, 8.0)
