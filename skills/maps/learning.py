"""One lesson: from the sightings so far to a better model. A pure function of its arguments."""

import itertools
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from ontogeny.skills.arrays import Array, nudges, turn
from ontogeny.skills.maps.adjustment import SAGS, adjust, choose_give
from ontogeny.skills.maps.base_frame import upright
from ontogeny.skills.maps.estimate import Estimate, by_era
from ontogeny.skills.maps.first_guess import Anatomy, TooLittleSeenError, guess_arm, guess_eyes
from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.maps.sightings import MARKERS, Sightings

WHOLE = 0.89
"""A ball that shows less than this share of its usual area is partly hidden."""
DIVERGED = 0.6
"""[px] A fit whose median error is above this has not found the body."""
_STARTS = 6
_GROSS = 3.0
"""[px] After a change, errors above this may be the change, and are not dismissed as outliers."""
_TOYS_KEPT, _LOOKS_KEPT = 40, 100
"""A fit reads this many of the earliest toys and looks at the hand, and as many of the latest."""


@dataclass(frozen=True)
class Lesson:
    """A new model and its median error [px]; or no model, and the reason."""

    model: BodyModel | None
    error_px: float | None = None
    trouble: str = ""


def learn(model: BodyModel | None, anatomy: Anatomy, sightings: Sightings, seed: int) -> Lesson:
    with one_thread():
        try:
            return _learn(
                model, anatomy, working_set(model, sightings), np.random.default_rng(seed)
            )
        except TooLittleSeenError as error:
            return Lesson(None, trouble=str(error))
        except np.linalg.LinAlgError as error:
            return Lesson(None, trouble=f"the fit diverged ({error})")


def one_thread() -> AbstractContextManager[object]:
    """More threads would only slow matrices this small, and change the order of their sums."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _learn(
    model: BodyModel | None, anatomy: Anatomy, sightings: Sightings, chance: np.random.Generator
) -> Lesson:
    toys = sightings[~sightings.of_hand]
    if len(set(toys.thing)) < 3:
        raise TooLittleSeenError("fewer than three toys have been seen by both eyes")
    # Toys on a table leave fixed cameras ill determined, so they start afresh until the hand has
    # shown them points above it.
    if model is None or not (anatomy.head or model.hand):
        estimate = with_toys(guess_eyes(anatomy, sightings), toys)
        if anatomy.head:
            estimate = _from_afar(estimate, toys, anatomy)
    else:
        estimate = with_toys(model, toys)
    if estimate.model.hand is None and sightings.of_hand.any():
        estimate = _find_arm(estimate, sightings, anatomy, chance)
    if estimate.model.past:
        mostly, _ = unhidden(estimate, sightings, 0.6)
        lately = mostly[mostly.look >= estimate.model.present.since]
        errors = np.linalg.norm(estimate.errors(lately)[lately.seen], axis=1)
        if (errors > _GROSS).sum() > len(errors) / 20:
            estimate = _from_afar(estimate, mostly, anatomy)

    whole, _ = unhidden(estimate, sightings)
    # Until a lesson has stood the arm upright, its model may not know which way is down.
    sags = SAGS if model and model.hand else SAGS[:1]
    estimate = adjust(estimate, whole, anatomy.baseline, 2)
    estimate = choose_give(estimate, whole, anatomy.baseline, sags)
    whole, radii = unhidden(estimate, sightings)
    estimate = adjust(estimate, whole, anatomy.baseline, 10)
    error = _median_error(estimate, whole)
    if not error <= DIVERGED:
        return Lesson(None, error, f"the best fit still misses what was seen by {error:.1f} px")
    return Lesson(upright(estimate, radii), error)


def working_set(model: BodyModel | None, sightings: Sightings) -> Sightings:
    """Bound the cost of a fit however long the robot lives, and number its toys without gaps."""

    def ends(numbers: np.ndarray, count: int) -> np.ndarray:
        numbers = np.unique(numbers)
        return np.union1d(numbers[:count], numbers[-count:])

    for before, after in itertools.pairwise(model.past if model else ()):
        sightings = sightings[(sightings.look < before.until) | (sightings.look >= after.since)]
    hand = sightings.of_hand
    toys = ends(sightings.thing[~hand & sightings.in_stereo], _TOYS_KEPT)
    looks = ends(sightings.look[hand], _LOOKS_KEPT)
    kept = sightings[np.where(hand, np.isin(sightings.look, looks), np.isin(sightings.thing, toys))]
    numbers = np.where(kept.of_hand, kept.thing, MARKERS + np.searchsorted(toys, kept.thing))
    return replace(kept, thing=numbers)


def with_toys(model: BodyModel, toys: Sightings) -> Estimate:
    toys = toys[toys.in_stereo]
    places = np.empty((len(toys), 3))
    for _, rows, then in by_era(model, toys):
        posture, pixels = toys.posture[rows], toys.pixels[rows]
        camera = then.cameras(posture)[0]
        rays = camera.rays(pixels[:, 0])
        distances = ((then.triangulate(posture, pixels) - camera.position) * rays).sum(axis=1)
        # Before the eyes' vergence is known, a toy may triangulate behind them or at infinity.
        distances = np.where((distances > 0.1) & (distances < 2), distances, 1.0)
        places[rows] = camera.position + rays * distances[:, None]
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
        whole, _ = unhidden(estimate, sightings[sightings.of_hand])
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


def unhidden(
    estimate: Estimate, sightings: Sightings, share: float = WHOLE
) -> tuple[Sightings, Array]:
    """Drop the views of balls that were partly hidden; also return each thing's radius [m]."""
    sizes = estimate.radii(sightings)
    radii = np.zeros(MARKERS + len(estimate.toys))
    for thing in np.unique(sightings.thing):
        own = np.sort(sizes[sightings.seen & (sightings.thing == thing)[:, None]])
        own = own[np.searchsorted(own, WHOLE**0.5 * own[round(0.8 * (len(own) - 1))]) :]
        radii[thing] = np.median(own)
    whole = sizes**2 >= share * radii[sightings.thing, None] ** 2

    # Off the optical axis a ball is seen as an ellipse, whose centre lies a little farther out.
    focals = np.array([eye.camera.focal for eye in estimate.model.eyes])
    pixels = sightings.pixels / (1 + sightings.areas / (np.pi * focals**2))[..., None]
    return replace(sightings, pixels=pixels, areas=np.where(whole, sightings.areas, np.nan)), radii
