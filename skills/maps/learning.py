"""One lesson: from the sightings so far to a better model. A pure function of its arguments."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from ontogeny.skills.arrays import Array, across, cross, length, nudges, turn
from ontogeny.skills.maps.adjustment import Estimate, adjust
from ontogeny.skills.maps.first_guess import Anatomy, TooLittleSeenError, guess_arm, guess_eyes
from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.maps.sightings import MARKERS, Sightings

WHOLE = 0.89
"""A ball that shows less than this share of its usual area is partly hidden."""
DIVERGED = 0.6
"""[px] A fit whose median error is above this has not found the body."""
_STARTS = 6
_TOYS_KEPT, _LOOKS_KEPT = 15, 100
"""A fit reads this many of the earliest toys and looks at the hand, and as many of the latest."""


@dataclass(frozen=True)
class Lesson:
    """A new model and its median error [px]; or no model, and the reason."""

    model: BodyModel | None
    error_px: float | None = None
    trouble: str = ""


def learn(model: BodyModel | None, anatomy: Anatomy, sightings: Sightings, seed: int) -> Lesson:
    # More threads would only slow matrices this small, and change the order of their sums.
    with _thread_pools().limit(limits=1, user_api="blas"):
        try:
            return _learn(model, anatomy, _working_set(sightings), np.random.default_rng(seed))
        except TooLittleSeenError as error:
            return Lesson(None, trouble=str(error))
        except np.linalg.LinAlgError as error:
            return Lesson(None, trouble=f"the fit diverged ({error})")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _learn(
    model: BodyModel | None, anatomy: Anatomy, sightings: Sightings, chance: np.random.Generator
) -> Lesson:
    toys = sightings[~sightings.of_hand]
    if len(set(toys.thing)) < 3:
        raise TooLittleSeenError("fewer than three toys have been seen by both eyes")
    if model is None:
        estimate = _with_toys(guess_eyes(anatomy, sightings), toys)
        if anatomy.head:
            estimate = _from_afar(estimate, toys, anatomy)
    else:
        estimate = _with_toys(model, toys)
    if estimate.model.hand is None and sightings.of_hand.any():
        estimate = _find_arm(estimate, sightings, anatomy, chance)

    for steps in (3, 12):
        whole, radii = _unhidden(estimate, sightings)
        estimate = adjust(estimate, whole, anatomy.baseline, steps)
    error = _median_error(estimate, whole)
    if not error <= DIVERGED:
        return Lesson(None, error, f"the best fit still misses what was seen by {error:.1f} px")
    return Lesson(_upright(estimate, radii), error)


def _working_set(sightings: Sightings) -> Sightings:
    """Bound the cost of a fit however long the robot lives, and number its toys without gaps."""

    def ends(numbers: np.ndarray, count: int) -> np.ndarray:
        numbers = np.unique(numbers)
        return np.union1d(numbers[:count], numbers[-count:])

    hand = sightings.of_hand
    toys = ends(sightings.thing[~hand & sightings.in_stereo], _TOYS_KEPT)
    looks = ends(sightings.look[hand], _LOOKS_KEPT)
    kept = sightings[np.where(hand, np.isin(sightings.look, looks), np.isin(sightings.thing, toys))]
    numbers = np.where(kept.of_hand, kept.thing, MARKERS + np.searchsorted(toys, kept.thing))
    return replace(kept, thing=numbers)


def _with_toys(model: BodyModel, toys: Sightings) -> Estimate:
    toys = toys[toys.in_stereo]
    # Before the eyes' vergence is known, a toy may triangulate behind them or at infinity.
    camera = model.cameras(toys.posture)[0]
    rays = camera.rays(toys.pixels[:, 0])
    distances = ((model.triangulate(toys.posture, toys.pixels) - camera.position) * rays).sum(
        axis=1
    )
    distances = np.where((distances > 0.1) & (distances < 2), distances, 1.0)
    places = camera.position + rays * distances[:, None]
    medians = [np.median(places[toys.thing == toy], axis=0) for toy in np.unique(toys.thing)]
    return Estimate(model, np.array(medians))


def _from_afar(estimate: Estimate, sightings: Sightings, anatomy: Anatomy) -> Estimate:
    """Adjust a rough guess, at first forgiving errors that would later count as outliers."""
    for noise in (10.0, 1.0):
        estimate = adjust(estimate, sightings, anatomy.baseline, 30, noise)
    return estimate


def _find_arm(
    eyes: Estimate, sightings: Sightings, anatomy: Anatomy, chance: np.random.Generator
) -> Estimate:
    guess = guess_arm(eyes.model, anatomy, sightings)
    tries = []
    for start in range(_STARTS):
        axes = guess.screws.axes.copy()
        shake = chance.normal(0, 0.15 * start, (len(anatomy.arm), 3))
        axes[anatomy.arm] = turn(nudges(shake), axes[anatomy.arm])
        model = replace(guess, screws=replace(guess.screws, axes=axes))
        estimate = _from_afar(Estimate(model, eyes.toys), sightings, anatomy)
        whole, _ = _unhidden(estimate, sightings[sightings.of_hand])
        errors = np.linalg.norm(estimate.errors(whole)[whole.seen], axis=1)
        tries.append((float(np.quantile(errors, 0.95)), estimate))
        if tries[-1][0] < 2 * DIVERGED:
            break
    return min(tries, key=lambda outcome: outcome[0])[1]


def _median_error(estimate: Estimate, sightings: Sightings) -> float:
    """Return the median error [px] of the hand or of the toys, whichever is worse."""
    errors = np.linalg.norm(estimate.errors(sightings), axis=2)
    parts = [
        errors[sightings.seen & (sightings.of_hand == hand)[:, None]] for hand in (False, True)
    ]
    return max(float(np.median(part)) for part in parts if len(part))


def _unhidden(estimate: Estimate, sightings: Sightings) -> tuple[Sightings, Array]:
    """Drop the views of balls that were partly hidden; also return each thing's radius [m]."""
    points, cameras = estimate.points(sightings), estimate.model.cameras(sightings.posture)
    sizes = np.column_stack(
        [c.radius(points, sightings.areas[:, e]) for e, c in enumerate(cameras)]
    )
    radii = np.zeros(MARKERS + len(estimate.toys))
    for thing in np.unique(sightings.thing):
        own = sizes[sightings.thing == thing]
        radii[thing] = np.median(own[own**2 >= WHOLE * np.nanquantile(own, 0.8) ** 2])
    whole = sizes**2 >= WHOLE * radii[sightings.thing, None] ** 2
    return replace(sightings, areas=np.where(whole, sightings.areas, np.nan)), radii


def _upright(estimate: Estimate, radii: Array) -> BodyModel:
    """Re-express a model in the base frame, which the table and the body itself define."""
    model = estimate.model
    eyes = np.mean([eye.camera.position for eye in model.eyes], axis=0)
    up, level = _table(estimate.toys, radii[MARKERS:], eyes)
    origin, forward = eyes, estimate.toys.mean(axis=0) - eyes
    if model.hand:
        model = _with_skeleton(replace(model, hand=replace(model.hand, radii=radii[:MARKERS])))
        origin = shoulder = model.screws.points[model.known_hand.chain[0]]
        forward = estimate.toys.mean(axis=0) - shoulder
        if (neck := _neck(model, up, shoulder)) is not None:
            square = cross(neck - shoulder, up)
            origin, forward = neck, square * np.sign(square @ forward)
    forward = across(forward, up)
    rotation = np.column_stack([forward, cross(up, forward), up])
    origin = origin + up * (level - origin @ up)
    spots = ((estimate.toys - origin) @ rotation)[:, :2]
    area = np.array([spots.min(axis=0), spots.max(axis=0)])
    return replace(model.rebased(rotation, origin), play_area=area)


def _table(centres: Array, radii: Array, eyes: Array) -> tuple[Array, float]:
    """Return the normal and the height of the plane that balls rest on, despite a stray one."""
    up, weights = np.zeros(3), np.ones(len(centres))
    for _ in range(8):
        feet = centres - radii[:, None] * up
        middle = np.average(feet, axis=0, weights=weights)
        up = np.linalg.svd((feet - middle) * np.sqrt(weights)[:, None])[2][2]
        up *= np.sign(up @ (eyes - middle))
        off = (feet - middle) @ up
        weights = 1 / (1 + (off / max(2 * np.median(np.abs(off)), 1e-3)) ** 2)
    return up, float(middle @ up)


def _with_skeleton(model: BodyModel) -> BodyModel:
    """Slide each arm joint's point along its axis to the foot of the next one's.

    Starting from between the fingers, that finds the wrist, the elbow and the shoulder, which
    therefore need no markers.
    """
    axes, points = model.screws.axes, model.screws.points.copy()
    tip = model.known_hand.markers[:2].mean(axis=0)
    for joint in reversed(model.known_hand.chain):
        points[joint] = tip = points[joint] + axes[joint] * ((tip - points[joint]) @ axes[joint])
    return replace(model, screws=replace(model.screws, points=points))


def _neck(model: BodyModel, up: Array, shoulder: Array) -> Array | None:
    """Return the point level with the shoulder on an upright neck beside it, if there is one."""
    for joint in model.eyes[0].chain[:1]:
        axis, point = model.screws.axes[joint], model.screws.points[joint]
        if abs(axis @ up) > 0.9:
            neck = point + axis * ((shoulder - point) @ up) / (axis @ up)
            if length(neck - shoulder) > 0.05:
                return neck
    return None
