"""Inverting the learned model: the posture that looks at a point, or puts the hand there."""

from collections.abc import Callable, Sequence

import numpy as np

from ontogeny.skills.arrays import UP, Array, cross, length, normalised
from ontogeny.skills.maps.first_guess import Anatomy
from ontogeny.skills.maps.model import BodyModel

Task = Callable[[Array], tuple[Array, Array]]
"""From a posture to an error, and (joint, error) its rate of decrease with each moved joint."""
_STRIDE = 0.4
_TURN_WEIGHT = 0.08
"""[m] What a radian of the hand's orientation is worth beside its position."""


def descend(
    task: Task,
    start: Array,
    joints: Sequence[int],
    anatomy: Anatomy,
    *,
    steps: int,
    damping: float = 0.01,
    comfort: float = 0.0,
    ease: Array | None = None,
) -> Array:
    """Move `joints` within their ranges to cancel a task's error, by damped least squares.

    Motion that leaves the error alone is spent, at the rate `comfort`, on nearing rest. `ease`
    says how freely each joint moves.
    """
    posture, index = start.copy(), list(joints)
    low, high, rest = anatomy.low[index], anatomy.high[index], anatomy.rest[index]
    for step in range(steps):
        error, slopes = task(posture)
        now = posture[index]
        # The pull stops before the end, so that it leaves no error of its own.
        pull = (rest - now) * (comfort if step < steps - 4 else 0.0)
        free = np.ones(len(index)) if ease is None else ease
        for _ in range(3):
            usable, pull = slopes * free[:, None], pull * (free > 0)
            normal = slopes.T @ usable + damping**2 * np.eye(len(error))
            change = pull + usable @ np.linalg.solve(normal, error - pull @ slopes)
            blocked = ((now <= low) & (change < 0)) | ((now >= high) & (change > 0))
            if not blocked.any():
                break
            free = free * ~blocked
        largest = float(np.abs(change).max())
        posture[index] = np.clip(now + change * _STRIDE / max(largest, _STRIDE), low, high)
        if largest < 2e-4:
            break
    return posture


def gaze_posture(model: BodyModel, anatomy: Anatomy, start: Array, point: Array) -> Array:
    """Return `start` with the head turned so that a point is in the middle of both images."""
    if not anatomy.head:
        return start

    def task(posture: Array) -> tuple[Array, Array]:
        errors, slopes = [], np.zeros((len(posture), 2, 2))
        for side, eye in enumerate(model.eyes):
            head = model.screws.carry(posture, eye.chain)
            camera = eye.on(head)
            # A point to the side or behind is turned to as if it were well in front.
            local, distance = camera.local(point), length(point - camera.position)
            local[2] = max(local[2], length(local[:2]))
            aim = camera.position + distance * camera.rotation @ normalised(local)
            errors.append(normalised(local)[:2])
            slopes[list(eye.chain), side] = head.velocities(aim) @ camera.rotation[:, :2] / distance
        return np.concatenate(errors), slopes[anatomy.head].reshape(-1, 4)

    # The neck, which carries both eyes, does most of the turning, and the eyes the vergence.
    shared = [all(joint in eye.chain for eye in model.eyes) for joint in anatomy.head]
    centred = start.copy()
    centred[anatomy.head] = np.where(shared, start[anatomy.head], anatomy.rest[anatomy.head])
    ease = np.where(shared, 1.0, 0.1)
    return descend(task, centred, anatomy.head, anatomy, steps=16, damping=0.003, ease=ease)


def hand_posture(
    model: BodyModel,
    anatomy: Anatomy,
    start: Array,
    point: Array,
    jaw: Array | None = None,
    *,
    approach: Array = -UP,
    comfort: float = 0.3,
) -> Array:
    """Return `start` with the grasp point at `point`, or as near as the arm comes.

    Position comes first. The fingers point along `approach` as nearly as that allows, and open
    along `jaw`, or as they do in `start`.
    """
    wanted_jaw = model.hand_pose(start).jaw if jaw is None else jaw

    def task(weight: float) -> Task:
        def errors(posture: Array) -> tuple[Array, Array]:
            pose = model.hand_pose(posture)
            twist = np.arctan2(cross(pose.jaw, wanted_jaw) @ pose.approach, pose.jaw @ wanted_jaw)
            turning = cross(pose.approach, approach) + twist * pose.approach
            error = np.concatenate([point - pose.grasp_point, weight * turning])
            return error, np.hstack(
                [pose.arm.velocities(pose.grasp_point), weight * pose.arm.spins()]
            )

        return errors

    posture = descend(task(_TURN_WEIGHT), start, anatomy.arm, anatomy, steps=16, comfort=comfort)
    if length(model.hand_pose(posture).grasp_point - point) > 3e-4:
        posture = descend(task(_TURN_WEIGHT / 10), posture, anatomy.arm, anatomy, steps=8)
    return posture


def facing_jaw(model: BodyModel, point: Array) -> Array:
    """Return the level jaw direction with which a hand over a point shows the eyes its markers."""
    eyes = np.mean([eye.camera.position for eye in model.eyes], axis=0)
    pose = model.hand_pose(model.screws.rest)
    side = np.sign(cross(pose.jaw, -pose.approach) @ (pose.markers[2] - pose.grasp_point))
    return side * normalised(cross(UP, eyes - point))
