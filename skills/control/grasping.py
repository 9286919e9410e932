"""Planning a grasp from above, and seeing where the hand really is."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from ontogeny.skills.arrays import UP, Array, length, rotations
from ontogeny.skills.control.clearance import Clearance
from ontogeny.skills.control.inverse import facing_jaw, hand_posture
from ontogeny.skills.maps.first_guess import Anatomy
from ontogeny.skills.maps.learning import WHOLE
from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.maps.near_space import Glimpse, Thing

SLACK = 0.015
"""[m] How far each open finger stands from the toy."""
_TIGHT = 0.006
_SHUNNED = 5.0
"""[rad] The turn of the hand that is worth making, not to repeat an approach that failed."""
_LEVEL = 10.0
"""[rad] Likewise, for each radian by which the jaw would be off the level."""
_REACHED = 0.002
_LEANS = np.radians([0, 30, -30])
"""The hand leans about its jaw only if it cannot come straight down."""
_TILT = np.cos(np.radians(35))


class OutOfReachError(Exception):
    """No posture serves. The message says by how much, or what is in the way."""


def opening(model: BodyModel, anatomy: Anatomy, gap: float) -> float:
    """Return the gripper position that parts the fingers by `gap` [m], or as wide as they go."""
    positions = np.linspace(anatomy.low[anatomy.grip], anatomy.high[anatomy.grip], 16)
    markers = model.known_hand.opened(positions - model.screws.rest[anatomy.grip])
    apart = markers[:, 0] - markers[:, 1]
    widths = (apart - apart[0]) @ apart[0] / length(apart[0])
    return float(np.interp(gap, np.maximum.accumulate(widths), positions))


def plan_hover(
    model: BodyModel,
    anatomy: Anatomy,
    toy: Thing,
    others: Iterable[Thing],
    height: float,
    square: bool,
    struck: Sequence[Array] = (),
) -> Array:
    """Return the posture `height` above a toy's place from which the open hand can come down.

    The jaw keeps off the other toys and shows the eyes its markers. If `square`, it also meets
    a cube's faces. After fingers have `struck` something, with the jaw in those directions, it
    takes another; and among other toys it opens less.
    """
    facing = facing_jaw(model, toy.centre)
    turns = np.radians(np.arange(-90, 91, 15.0))
    if square and toy.shape == "cube":
        off = (toy.yaw - np.arctan2(facing[1], facing[0])) % (np.pi / 2)
        turns = np.array([off, off - np.pi / 2])
    jaws = rotations(UP, turns) @ facing
    beside = [other for other in others if other.top > toy.centre[2] - toy.height / 4]
    costs = np.abs(turns) + 100 * _crowding(model, toy, jaws, beside)
    costs += sum(_SHUNNED * (jaws @ jaw) ** 4 for jaw in struck)
    cramped = struck and _crowding(model, toy, np.array(struck), beside).any()

    start = anatomy.rest.copy()
    start[anatomy.grip] = opening(model, anatomy, toy.size + 2 * (_TIGHT if cramped else SLACK))
    # A hand that has to lean should do so about its jaw, or one finger would be the higher.
    overhead = hand_posture(model, anatomy, start, toy.centre + UP * height, facing)
    costs += _LEVEL * np.abs(jaws @ model.hand_pose(overhead).approach)
    clearance, short = Clearance(model), np.inf
    for lean, jaw in itertools.product(_LEANS, jaws[np.argsort(costs)[:3]]):
        approach = rotations(jaw, np.array(lean)) @ -UP
        low = hand_posture(model, anatomy, start, toy.centre, jaw, approach=approach)
        pose = model.hand_pose(low)
        short = min(short, miss := length(pose.grasp_point - toy.centre))
        if miss < _REACHED and -pose.approach[2] > _TILT and clearance.gaps(low, None).min() > 0:
            point = toy.centre + UP * height
            high = hand_posture(
                model, anatomy, low, point, pose.jaw, approach=pose.approach, comfort=0
            )
            if length(model.hand_pose(high).grasp_point - point) < _REACHED:
                return high
    away = length(toy.centre - model.screws.points[anatomy.arm[0]])
    why = (
        f"the hand stops {short:.2f} m short"
        if short > 0.005
        else "the hand cannot come down on it"
    )
    raise OutOfReachError(f"{away:.2f} m from the shoulder, where {why}")


def _crowding(model: BodyModel, toy: Thing, jaws: Array, others: Sequence[Thing]) -> Array:
    """Return, for each jaw direction, how deep [m] the open fingers would press on other toys."""
    bulk = float(model.known_hand.radii[:2].max())
    reach = toy.size / 2 + SLACK + 1.7 * bulk
    fingers = toy.centre + reach * np.array([jaws, -jaws])
    depth = np.zeros(len(jaws))
    for other in others:
        apart = np.linalg.norm((fingers - other.centre)[..., :2], axis=-1).min(axis=0)
        radius = other.size * (0.71 if other.shape == "cube" else 0.5)
        depth += np.maximum(radius + bulk + 0.006 - apart, 0)
    return depth


def marker_errors(
    model: BodyModel, markers: Sequence[str], glimpse: Glimpse, share: float = WHOLE
) -> dict[int, Array]:
    """Return seen minus predicted position [m] for each marker that shows `share` of its area."""
    predicted, cameras = model.hand_pose(glimpse.posture).markers, model.cameras(glimpse.posture)
    errors = {}
    for index, colour in enumerate(markers):
        if not (pair := glimpse.pair(colour)):
            continue
        pixels, areas = np.array([b.centre for b in pair]), np.array([b.area for b in pair])
        point = model.triangulate(glimpse.posture, pixels)
        sizes = np.array([c.radius(point, area) for c, area in zip(cameras, areas, strict=True)])
        if sizes.min() ** 2 < share * model.known_hand.radii[index] ** 2:
            continue
        errors[index] = point - predicted[index]
    return errors


def hand_error(model: BodyModel, markers: Sequence[str], glimpse: Glimpse) -> Array | None:
    """Return how far [m] the grasp point is seen to be from where the model puts it."""
    errors = marker_errors(model, markers, glimpse) or marker_errors(model, markers, glimpse, 0.65)
    if not errors:
        return None
    # The wrist's marker is far from the grasp point, so a turned hand misleads it more.
    weights = [1.0 if index < 2 else 0.3 for index in errors]
    return np.average(list(errors.values()), axis=0, weights=weights)


def free_spot(model: BodyModel, near: Array, taken: Sequence[Array]) -> Array:
    """Return a spot (x, y) in the play area with room for a hand, as close to `near` as may be."""
    low, high = model.play_area
    grid = np.stack(np.meshgrid(*np.linspace(low, high, 20).T), axis=-1).reshape(-1, 2)
    room = np.linalg.norm(grid[:, None] - np.array([spot[:2] for spot in taken]), axis=2).min(
        axis=1
    )
    return grid[np.argmax(10 * np.minimum(room, 0.1) - np.linalg.norm(grid - near[:2], axis=1))]
