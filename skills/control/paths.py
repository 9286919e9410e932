"""Ways from one posture to another, and their timing."""

import itertools
from collections.abc import Sequence

import numpy as np

from ontogeny.skills.arrays import UP, Array, length, normalised
from ontogeny.skills.control.clearance import Clearance
from ontogeny.skills.control.inverse import hand_posture
from ontogeny.skills.maps.first_guess import Anatomy
from ontogeny.skills.maps.model import BodyModel

_ARRIVED = 0.001
_UPRIGHT, _BENT = np.cos(np.radians([2, 35]))
_PEAK = 1.875
"""A minimum-jerk movement's top speed over its mean."""


def timed(waypoints: Sequence[Array], strides: Array, least: int) -> Array:
    """Return one posture a tick through the waypoints, as a single minimum-jerk movement.

    No joint moves more than its stride in a tick, and the movement takes at least `least` ticks.
    """
    points = np.array(waypoints)
    spans = (np.abs(np.diff(points, axis=0)) / strides).max(axis=1) + 1e-9
    marks = np.concatenate([[0], np.cumsum(spans)])
    ticks = max(int(np.ceil(_PEAK * marks[-1])), least)
    t = np.arange(1, ticks + 1) / ticks
    progress = marks[-1] * t**3 * (10 - 15 * t + 6 * t**2)
    return np.column_stack([np.interp(progress, marks, joint) for joint in points.T])


def straight(
    model: BodyModel, anatomy: Anatomy, start: Array, shift: Array, approach: Array | None = None
) -> list[Array]:
    """Return waypoints that carry the hand straight by `shift` [m].

    It does not turn, but to point along `approach`, which it does early on the way.
    """
    pose = model.hand_pose(start)
    turn = np.zeros(3) if approach is None else approach - pose.approach
    waypoints = [start]
    for share in np.linspace(0, 1, int(length(shift) / 0.03) + 2)[1:]:
        point = pose.grasp_point + share * shift
        pointing = normalised(pose.approach + min(1.5 * share, 1) * turn)
        waypoints.append(
            hand_posture(
                model, anatomy, waypoints[-1], point, pose.jaw, approach=pointing, comfort=0
            )
        )
    return waypoints[1:]


def down(model: BodyModel, anatomy: Anatomy, start: Array, drop: float) -> list[Array]:
    """Return waypoints that lower the hand by `drop` [m], and bring it upright if it may be.

    A short arm must lean its hand to hold it high. Still leaning, one finger would meet a ball
    above its middle, and squeeze it out.
    """
    pose, leaning = model.hand_pose(start), straight(model, anatomy, start, -UP * drop)
    if -pose.approach[2] > _UPRIGHT:
        return leaning
    # From a straight elbow, the least move of the hand would be a large one of the joints.
    straightest = max(np.dot(*model.limb_directions(leaning[-1])), _BENT)
    for approach in (-UP, normalised(pose.approach - UP)):
        way = straight(model, anatomy, start, -UP * drop, approach)
        if (
            length(model.hand_pose(way[-1]).grasp_point - pose.grasp_point + UP * drop) < _ARRIVED
            and np.dot(*model.limb_directions(way[-1])) <= straightest
            and Clearance(model).gaps(np.array(way), None).min() > 0
        ):
            return way
    return leaning


def route(
    model: BodyModel,
    anatomy: Anatomy,
    start: Array,
    goal: Array,
    table: float | None,
    margin: float,
) -> list[Array] | None:
    """Return waypoints to `goal` that keep `margin` [m] clear, or None if none are found."""
    clearance = Clearance(model)

    def clear(*waypoints: Array) -> bool:
        legs = itertools.pairwise([start, *waypoints])
        return all(clearance.allows(a, b, table, margin) for a, b in legs)

    def raised(posture: Array) -> Array:
        """Lift the hand to a height at which it clears what is on the table."""
        if table is None:
            return posture
        lack = margin + 0.03 - clearance.gaps(posture, table)[0]
        return straight(model, anatomy, posture, UP * lack)[-1] if lack > 0.03 else posture

    out, back = raised(start), raised(goal)
    rest = goal.copy()
    rest[anatomy.arm] = anatomy.rest[anatomy.arm]
    chance = np.random.default_rng(0)
    detours = (
        np.clip(chance.normal((start + goal) / 2, 0.5), anatomy.low, anatomy.high)
        for _ in range(60)
    )
    is_arm = np.isin(np.arange(len(start)), anatomy.arm)
    for middle in itertools.chain([[], [rest]], ([np.where(is_arm, d, goal)] for d in detours)):
        floor = min(margin, float(clearance.gaps(np.array([out, back]), table).min()))
        if all(clearance.gaps(via, table).min() >= floor for via in middle) and clear(
            out, *middle, back, goal
        ):
            return [out, *middle, back, goal]
    return None
