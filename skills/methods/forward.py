"""Inverting a regressor that predicts the hand from the joints."""

import numpy as np

from ontogeny.skills.arrays import Array, length
from ontogeny.skills.methods.regression import Predict
from ontogeny.skills.methods.samples import Samples

_NUDGE = 1e-4
_STRIDE = 0.2


def slopes_of(predict: Predict, point: Array) -> tuple[Array, Array]:
    """Return a prediction at one point, and its Jacobian (output, input) there."""
    rows = predict(np.vstack([point, point + _NUDGE * np.eye(len(point))]))
    return rows[0], (rows[1:] - rows[0]).T / _NUDGE


def invert(predict: Predict, samples: Samples, wanted: Array, turn: float) -> Array:
    """Return the joints for which the prediction is nearest to the `wanted` features.

    It starts from the sample most like them and moves as little as it can, since a regressor is
    at its best near its samples. The hand's turn counts `turn` times its usual worth.
    """
    weights = np.repeat([1.0, turn], 3)
    joints = samples.joints[np.linalg.norm(weights * (samples.features - wanted), axis=1).argmin()]
    best, least = joints, np.inf
    # Position comes first: a turn that the arm cannot make gives way in the later steps.
    weights[3:] *= 0.2
    for _ in range(25):
        predicted, slopes = slopes_of(predict, joints)
        error, slopes = weights * (wanted - predicted), weights[:, None] * slopes
        if length(error) < least:
            best, least = joints, length(error)
        change = slopes.T @ np.linalg.solve(slopes @ slopes.T + 0.005**2 * np.eye(6), error)
        if least < 1e-4 or length(change) < 1e-4:
            break
        change *= _STRIDE / max(np.abs(change).max(), _STRIDE)
        joints = np.clip(joints + change, samples.low, samples.high)
    return best
