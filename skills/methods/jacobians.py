"""The roadmap paper's incremental maps: estimates of J in `moved features = J @ moved joints`."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from ontogeny.skills.arrays import Array

_LEAST = 0.01
"""[rad] A smaller move shows more noise than slope."""


class Estimator(Protocol):
    @property
    def jacobian(self) -> Array:
        """(feature, joint)"""

    def update(self, joints: Array, features: Array) -> None:
        """Take in one move of the joints, and how far the features moved with it."""


class Broyden:
    """J += rate (dy - J dq) dq' / (dq' dq), for each move longer than `least`."""

    def __init__(self, features: int, joints: int, rate: float, least: float = _LEAST) -> None:
        self.jacobian, self._rate, self._least = np.zeros((features, joints)), rate, least

    def update(self, joints: Array, features: Array) -> None:
        if (square := joints @ joints) > self._least**2:
            surprise = features - self.jacobian @ joints
            self.jacobian = self.jacobian + self._rate * np.outer(surprise, joints) / square


class Correlation:
    """Least squares, J = (sum dy dq') (sum dq dq')^-1, which forgets old moves at `rate`."""

    def __init__(self, features: int, joints: int, rate: float, rank: int | None = None) -> None:
        self._rank = rank or joints
        self._cross, self._own = np.zeros((features, joints)), np.zeros((joints, joints))
        self._kept = 1 - rate

    def update(self, joints: Array, features: Array) -> None:
        self._cross = self._kept * self._cross + np.outer(features, joints)
        self._own = self._kept * self._own + np.outer(joints, joints)

    @property
    def jacobian(self) -> Array:
        # Any direction beyond the map's rank holds nothing but noise.
        sizes, directions = np.linalg.eigh(self._own)
        real = (sizes > 1e-6 * sizes[-1]) & (np.arange(len(sizes))[::-1] < self._rank)
        return self._cross @ (directions[:, real] / sizes[real]) @ directions[:, real].T


class DirectInverse:
    """The same least squares with the roles exchanged, which estimates J's inverse."""

    def __init__(self, features: int, joints: int, rate: float) -> None:
        self._inverse = Correlation(joints, features, rate, rank=joints)

    def update(self, joints: Array, features: Array) -> None:
        self._inverse.update(features, joints)

    @property
    def jacobian(self) -> Array:
        return np.asarray(np.linalg.pinv(self._inverse.jacobian, rcond=1e-3), dtype=float)


class Piled:
    """An estimator for each task's rows, with their Jacobians piled up.

    It matters only to the direct inverse, since a pile's inverse is not made of its parts'.
    """

    def __init__(self, tasks: Sequence[slice], new: Callable[[int], Estimator]) -> None:
        self._parts = [(rows, new(rows.stop - rows.start)) for rows in tasks]

    def update(self, joints: Array, features: Array) -> None:
        for rows, estimator in self._parts:
            estimator.update(joints, features[rows])

    @property
    def jacobian(self) -> Array:
        return np.vstack([estimator.jacobian for _, estimator in self._parts])


def rehearse(estimator: Estimator, joints: Array, features: Array, moves: int = 250) -> None:
    """Learn offline, from moves between samples that are given the most relevant first.

    The moves are those from the first sample to each other one, over and over, the nearest last.
    """
    others = np.flatnonzero(np.linalg.norm(joints - joints[0], axis=1) > 5 * _LEAST)
    for other in np.resize(others, moves)[::-1] if len(others) else ():
        estimator.update(joints[other] - joints[0], features[other] - features[0])
