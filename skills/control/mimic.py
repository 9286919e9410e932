"""From an arm's pose, as its owner would see it, to the robot's own joints."""

from collections.abc import Sequence

import numpy as np

from ontogeny.skills.arrays import Array, cross, length
from ontogeny.skills.control.inverse import descend
from ontogeny.skills.maps.first_guess import Anatomy
from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.people.pose import ArmPose, angle_between

MOST_DELAY = 3
"""Imitation is scored after removing one constant delay of at most this many ticks."""


def mimic_posture(model: BodyModel, anatomy: Anatomy, start: Array, pose: ArmPose) -> Array:
    """Return the posture near `start` whose upper arm and forearm point as in `pose`."""
    shaping = anatomy.arm[: model.limbs[1] + 1]

    def task(posture: Array) -> tuple[Array, Array]:
        arm = model.screws.carry(posture, anatomy.arm)
        errors, slopes = [], []
        for link, wanted in zip(model.limbs, (pose.upper, pose.fore), strict=True):
            span = arm.points[link + 1] - arm.points[link]
            direction = span / length(span)
            errors.append(wanted - direction)
            moves = np.arange(len(shaping))[:, None] <= link
            slopes.append(moves * cross(arm.spins()[: len(shaping)], direction))
        return np.concatenate(errors), np.hstack(slopes)

    return descend(task, start, shaping, anatomy, steps=6, damping=0.1)


def likeness(shown: Sequence[Array], done: Sequence[Array]) -> float:
    """Return the worse limb's median angle [rad] between two series, at the kindest delay.

    Each holds (upper, fore) at every tick, NaN where the arm was not seen.
    """
    first, second = np.array(shown), np.array(done)
    medians = []
    for delay in range(min(MOST_DELAY + 1, len(first))):
        angles = angle_between(first[: len(first) - delay], second[delay:])
        # A tick at which the arm was not seen counts as wholly wrong.
        medians.append(np.median(np.nan_to_num(angles, nan=np.pi), axis=0).max())
    return float(min(medians, default=np.pi))
