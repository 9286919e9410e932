"""Which joints a task leaves free, and the criteria that the roadmap paper spends them on."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from ontogeny.skills.arrays import Array

Criterion = Literal["comfort", "energy", "minimum_motion"]
Cost = Callable[[Array], Array]
"""From (..., joint) to (...)."""
_RANK = 0.02


def mean_jacobian(joints: Array, features: Array) -> Array:
    """Return (feature, joint), from the correlation of the features with the joints."""
    moves, effects = joints - joints.mean(axis=0), features - features.mean(axis=0)
    return np.linalg.lstsq(moves, effects, rcond=1e-6)[0].T


def redundant_joints(joints: Array, features: Array) -> list[int]:
    """Return the joints that are left when those that best span the features have been taken.

    QR with column pivoting takes at each step the joint that adds the most new motion.
    """
    from scipy.linalg import qr

    triangle, order = qr(mean_jacobian(joints, features), mode="r", pivoting=True)
    gains = np.abs(np.diag(triangle))
    return sorted(order[(gains > _RANK * gains[0]).sum() :].tolist())


def comfort(low: Array, high: Array) -> Cost:
    """The squared distance from the middle of the joints' ranges (the paper's equation 5)."""
    return _squares((low + high) / 2, 1.0)


def minimum_motion(start: Array) -> Cost:
    """The squared distance from where the joints are."""
    return _squares(start, 1.0)


def energy(start: Array, jacobian: Array) -> Cost:
    """The kinetic energy of the move, in which each joint weighs as its lever on the hand squared.

    The robot is told no masses, so it takes them all to be in the hand.
    """
    inertias = (jacobian[:3] ** 2).sum(axis=0)
    return _squares(start, inertias / inertias.mean())


def _squares(centre: Array, weights: Array | float) -> Cost:
    return lambda joints: (weights * (joints - centre) ** 2).sum(axis=-1)
