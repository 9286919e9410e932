"""The gesture paper's maps: one perceptron for each joint, each helped by the joints before it."""

from collections.abc import Callable, Sequence

import numpy as np

from ontogeny.skills.arrays import Array
from ontogeny.skills.methods.regression import Fit, Predict

_NUDGE = 1e-4
_CLEAR = 0.15
"""A posture whose determinant is below this share of the usual one is too near a singularity."""


def sequential(inputs: Array, angles: Array, order: Sequence[int], fit: Fit) -> Predict:
    """Learn the columns of `angles` in `order`, each from the inputs and the earlier columns.

    Angles pass in and out as sine and cosine, which have no seam however wide a joint's range.
    """
    middle = (angles.min(axis=0) + angles.max(axis=0)) / 2
    known, stages = inputs, []
    for joint in order:
        circle = _circle(angles[:, joint] - middle[joint])
        stages.append(fit(known, circle))
        known = np.hstack([known, circle])

    def predict(known: Array) -> Array:
        turned = np.empty((len(known), len(middle)))
        for joint, stage in zip(order, stages, strict=True):
            turned[:, joint] = np.arctan2(*stage(known).T)
            known = np.hstack([known, _circle(turned[:, joint])])
        return middle + turned

    return predict


def one_branch(
    features: Callable[[Array], Array], postures: Array, home: Array, joints: Sequence[int]
) -> np.ndarray:
    """Say which postures hold the arm the same way round as `home`.

    An arm has two ways to most poses, and a regressor taught both would answer their mean. They
    differ in the sign of the Jacobian's determinant. `features` gives (..., 3): a point for three
    joints, or a unit direction for two.
    """
    points = np.vstack([home, postures])
    nudged = points[:, None] + _NUDGE * np.eye(len(home))[list(joints)]
    values = features(points)[:, None]
    rows = np.concatenate([(features(nudged) - values) / _NUDGE, values], axis=1)
    determinants = np.linalg.det(rows[:, :3])
    signed = determinants[1:] * np.sign(determinants[0])
    return signed > _CLEAR * np.median(np.abs(signed))


def _circle(angles: Array) -> Array:
    return np.column_stack([np.sin(angles), np.cos(angles)])
