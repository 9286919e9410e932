"""How far the arm's own weight turns each hinge from where its encoder says it is.

The moment about a hinge is a sum over the links beyond it, each by its level reach across the axis.
So the turn is linear in those levers, and a few weights learn what a general residual needs many
postures for.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ontogeny.skills.arrays import UP, Array, cross
from ontogeny.skills.maps.screws import Carried

RIGID = 1e-6
"""[rad/m] The give of an arm that is taken not to sag at all."""
_UNLIKE = 0.3
"""How much one arm's hinges are expected to differ in softness, as a share of it."""


@dataclass(frozen=True)
class Sag:
    weights: Array
    """[rad/m] For each link, what all hinges share; then each hinge's own, for the links beyond."""
    give: float
    """Their expected size [rad/m]."""

    @classmethod
    def none(cls, joints: int) -> Self:
        return cls(np.zeros(joints * (joints + 3) // 2), RIGID)


def levers(arm: Carried, tip: Array) -> Array:
    """Return (..., joint, weight) [m]: what multiplies a sag's weights, for each joint's turn."""
    count = len(arm.slides)
    links = np.diff(arm.points, axis=-2, append=tip[..., None, :])
    across = cross(arm.axes, UP) * ~arm.slides[:, None]
    shared = np.triu(across @ np.swapaxes(links, -1, -2))
    joint, link = np.triu_indices(count)
    own = _UNLIKE * shared[..., link] * (np.arange(count)[:, None] == joint)
    return np.concatenate([shared, own], axis=-1)
