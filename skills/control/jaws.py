"""Fingers that swing, or of which only one moves, shift the point between them as they close."""

import numpy as np

from ontogeny.skills.arrays import UP, Array, length
from ontogeny.skills.control.inverse import hand_posture
from ontogeny.skills.maps.first_guess import Anatomy
from ontogeny.skills.maps.model import BodyModel

_SLIGHT = 0.002


def drift(model: BodyModel, anatomy: Anatomy, posture: Array, grip: float) -> Array:
    """Return how far [m] the grasp point moves as the gripper alone goes to a position."""
    after = posture.copy()
    after[anatomy.grip] = grip
    return model.hand_pose(after).grasp_point - model.hand_pose(posture).grasp_point


def depth(model: BodyModel, anatomy: Anatomy, posture: Array, grip: float) -> float:
    """Return how far [m] the finger markers come below the grasp point in closing to `grip`."""
    postures = np.tile(posture, (4, 1))
    postures[:, anatomy.grip] = np.linspace(posture[anatomy.grip], grip, 4)
    pose = model.hand_pose(postures)
    lowest = (pose.markers[:, :2, 2] - model.known_hand.radii[:2]).min()
    return float(pose.grasp_point[-1, 2] - lowest)


def about_a_toy(model: BodyModel, anatomy: Anatomy, posture: Array, grip: float) -> Array:
    """Return a posture with the gripper at `grip`, and the fingers still centred on the same toy.

    Otherwise one finger would push the toy across the table, or stay against it when it is let go.
    """
    after, shift = posture.copy(), drift(model, anatomy, posture, grip) * (1 - UP)
    after[anatomy.grip] = grip
    if length(shift) < _SLIGHT:
        return after
    pose = model.hand_pose(after)
    point = pose.grasp_point - shift
    return hand_posture(model, anatomy, after, point, pose.jaw, approach=pose.approach, comfort=0)


def on_the_way(start: Array, end: Array, joint: int, position: float) -> Array:
    """Return the posture between two others at which a joint has come as far as `position`."""
    share = (position - start[joint]) / (end[joint] - start[joint] or 1.0)
    return start + np.clip(share, 0, 1) * (end - start)
