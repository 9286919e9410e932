"""The gesture paper's own arm and its full-arm map: unit links, seen without perspective.

A limb at angles (a, b) heads along a in the picture, and tilts by b out of it, toward the camera.
The forearm's angles are taken in the upper arm's frame.
"""

import numpy as np

from ontogeny.skills.arrays import Array, rotations, turn
from ontogeny.skills.methods.regression import Fit, Predict

_, _Y, _Z = np.eye(3)


def limbs(angles: Array) -> Array:
    """Return (posture, limb, 3), with z toward the camera, for (posture, 4) angles [rad]."""
    shoulder = _frame(angles[:, :2])
    return np.stack([shoulder[..., 0], turn(shoulder, _frame(angles[:, 2:])[..., 0])], axis=1)


def full_arm(pictures: Array, angles: Array, fit: Fit) -> Predict:
    """Learn f1 to f4 in turn, from (posture, limb, 2): each limb's span in the picture."""
    shoulder = _limb(pictures[:, 0], angles[:, :2], fit)
    elbow = _limb(_unturned(pictures[:, 1], shoulder(pictures[:, 0])), angles[:, 2:], fit)

    def predict(seen: Array) -> Array:
        first = shoulder(seen[:, 0])
        return np.hstack([first, elbow(_unturned(seen[:, 1], first))])

    return predict


def _limb(spans: Array, angles: Array, fit: Fit) -> Predict:
    """The heading is learned from the limb's end, and the tilt from its length."""

    def lengths(spans: Array) -> Array:
        return np.linalg.norm(spans, axis=1, keepdims=True)

    heading, tilt = fit(spans, angles[:, :1]), fit(lengths(spans), angles[:, 1:])
    return lambda seen: np.hstack([heading(seen), tilt(lengths(seen))])


def _unturned(forearms: Array, shoulder: Array) -> Array:
    """Restore the forearm's depth, and undo the shoulder's turn (the paper's equation 2)."""
    depth = np.sqrt(np.maximum(1 - (forearms**2).sum(axis=1), 0))
    return turn(np.swapaxes(_frame(shoulder), 1, 2), np.column_stack([forearms, depth]))[:, :2]


def _frame(angles: Array) -> Array:
    return rotations(_Z, angles[:, 0]) @ rotations(_Y, -angles[:, 1])
