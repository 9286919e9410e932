"""What neither the chain nor its sag explains: a smooth shift of the hand with the posture.

It is a Gaussian process in random Fourier features, so that it is fitted together with the chain.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ontogeny.skills.arrays import Array

_FEATURES = 32
_SMOOTHNESS = 1.2
"""[rad] The distance between postures over which the shift changes."""


@dataclass(frozen=True)
class Residual:
    frequencies: Array
    phases: Array
    weights: Array
    """(feature, 3) [m]"""
    give: float
    """The shift's expected size [m]."""

    @classmethod
    def none(cls, joints: int, give: float) -> Self:
        chance = np.random.default_rng(joints)
        frequencies = chance.normal(0, 1 / _SMOOTHNESS, (joints, _FEATURES))
        return cls(
            frequencies, chance.uniform(0, 2 * np.pi, _FEATURES), np.zeros((_FEATURES, 3)), give
        )

    def features(self, travel: Array) -> Array:
        return np.sqrt(2 / len(self.phases)) * np.cos(travel @ self.frequencies + self.phases)
