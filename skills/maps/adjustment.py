"""Bundle adjustment of the whole body: one chain from marker, through arm and head, to pixel.

Levenberg-Marquardt with a Cauchy loss and analytic derivatives. The unknowns are stepped on their
manifold (axes stay unit, rotations stay rotations), which scipy's solvers do not offer.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ontogeny.skills.arrays import Array, length, normalised
from ontogeny.skills.maps.estimate import Estimate
from ontogeny.skills.maps.model import Hand
from ontogeny.skills.maps.sag import RIGID
from ontogeny.skills.maps.sightings import Sightings

USUAL_FOCAL = 280.0
"""[px] A 60 degree lens: where the search starts, and a faint prior."""
NOISE = 0.3
"""[px] Errors well above this are discounted."""
GIVES = (0.0001, 0.001, 0.003, 0.01)
"""[m] How far from its chain an arm may be taken to bend; the evidence chooses."""
SAGS = (RIGID, 0.03, 0.1, 0.5)
"""[rad/m] Likewise for how far its hinges give way."""
_BASELINE_WEIGHT = 1e4
_BEND = 0.02
"""[m] How far a swinging finger's path is expected to curve in a radian."""
_UNCHANGED = 0.002, 0.001
"""[rad], [m] Between eras, a difference well above this is taken for a real change."""


@dataclass(frozen=True)
class Linearised:
    """The cost [px2] near an estimate, as `cost + 2 gradient.step + step.curvature.step`."""

    cost: float
    gradient: Array
    curvature: Array
    count: int
    """How many numbers were seen."""

    def reduced(self, kept: np.ndarray) -> Self:
        """Return the cost in some of the unknowns, with all the others at their best."""
        rest = np.setdiff1d(np.arange(len(self.gradient)), kept)
        ties = np.column_stack([self.curvature[np.ix_(rest, kept)], self.gradient[rest]])
        eased = ties.T @ np.linalg.solve(self.curvature[np.ix_(rest, rest)], ties)
        return replace(
            self,
            cost=self.cost - float(eased[-1, -1]),
            gradient=self.gradient[kept] - eased[:-1, -1],
            curvature=self.curvature[np.ix_(kept, kept)] - eased[:-1, :-1],
        )


def adjust(
    estimate: Estimate, sightings: Sightings, baseline: float, steps: int, noise: float = NOISE
) -> Estimate:
    """Improve an estimate by at most `steps` steps."""

    def cost_of(candidate: Estimate) -> float:
        excess = (candidate.errors(sightings)[sightings.seen] ** 2).sum(axis=1) / noise**2
        return float(noise**2 * np.log1p(excess).sum()) + _priors(candidate, baseline)[2]

    cost, damping = cost_of(estimate), 1e-5
    for _ in range(steps):
        near = linearise(estimate, sightings, baseline, noise)
        while True:
            brake = np.diag(damping * np.diag(near.curvature))
            step = np.linalg.solve(near.curvature + brake, -near.gradient)
            candidate = estimate.stepped(step.astype(float))
            if (lower := cost_of(candidate)) < cost:
                break
            damping *= 10
            if damping > 1e3:
                return estimate
        gain, damping = 1 - lower / cost, max(damping / 10, 1e-9)
        estimate, cost = candidate, lower
        if gain < 1e-3 and damping < 1e-6:
            break
    return estimate


def linearise(
    estimate: Estimate, sightings: Sightings, baseline: float, noise: float = NOISE
) -> Linearised:
    blocks = [(*_priors(estimate, baseline)[:2], np.ones(1))]
    for rows in (sightings[sightings.of_hand], sightings[~sightings.of_hand]):
        errors, slopes = estimate.errors(rows)[rows.seen], estimate.derivatives(rows)[rows.seen]
        weights = 1 / np.sqrt(1 + (errors**2).sum(axis=1) / noise**2)
        blocks.append((errors.ravel(), slopes.reshape(-1, slopes.shape[-1]), weights.repeat(2)))
    count = estimate.columns.count
    free = ~np.isin(np.arange(count), estimate.columns.anchored)
    # Some unknowns change nothing, such as a point's place along its axis; this keeps them still.
    cost, gradient, curvature = 0.0, np.zeros(count), 1e-2 * np.eye(count)
    for errors, slopes, weights in blocks:
        # The hand says nothing of toys, nor they of the arm, so half of the columns are empty.
        used = np.flatnonzero(slopes.any(axis=0) & free)
        errors, slopes = errors * weights, slopes.take(used, axis=1) * weights[:, None]
        cost += float(errors @ errors)
        gradient[used] += errors @ slopes
        curvature[np.ix_(used, used)] += slopes.T @ slopes
    return Linearised(cost, gradient, curvature, 2 * int(sightings.seen.sum()))


def choose_give(
    estimate: Estimate, sightings: Sightings, baseline: float, sags: Sequence[float]
) -> Estimate:
    """Set how much residual and sag may explain, by the marginal likelihood of the sightings."""
    hand, columns = estimate.model.hand, estimate.columns
    if hand is None:
        return estimate
    near = linearise(estimate, sightings, baseline).reduced(columns.yielding)
    weights = hand.yielding
    present = _stiffness(hand, hand.residual.give, hand.sag.give) ** 2

    def evidence(gives: tuple[float, float]) -> float:
        stiffness = _stiffness(hand, *gives)
        change = stiffness**2 - present
        gradient, curvature = near.gradient + change * weights, near.curvature + np.diag(change)
        least = near.cost + change @ weights**2 - gradient @ np.linalg.solve(curvature, gradient)
        occam = np.linalg.slogdet(curvature)[1] - 2 * np.log(stiffness).sum()
        return float(-near.count * np.log(np.maximum(least, 1e-9)) - occam)

    give, sag = max(itertools.product(GIVES, sags), key=evidence)
    residual = replace(hand.residual, give=give)
    chosen = replace(hand, residual=residual, sag=replace(hand.sag, give=sag))
    return replace(estimate, model=replace(estimate.model, hand=chosen))


def _stiffness(hand: Hand, give: float, sag: float) -> Array:
    """Return the pixels of error that a unit of each of the hand's `yielding` weights is worth."""
    return NOISE / 2 / np.repeat([give, sag], [hand.residual.weights.size, hand.sag.weights.size])


def _priors(estimate: Estimate, baseline: float) -> tuple[Array, Array, float]:
    """Return the errors against what is told or presumed, their derivatives, and their cost."""
    model, columns = estimate.model, estimate.columns
    left, right = (eye.camera for eye in model.eyes)
    apart = right.position - left.position
    slopes = np.zeros((3, columns.count))
    slopes[0, columns.positions[1]] = _BASELINE_WEIGHT * normalised(apart)
    slopes[[1, 2], columns.focals] = 1
    errors = np.array([_BASELINE_WEIGHT * (length(apart) - baseline), 0, 0])
    errors[1:] = np.log(np.array([left.focal, right.focal]) / USUAL_FOCAL)
    if model.hand:
        stiffness = _stiffness(model.hand, model.hand.residual.give, model.hand.sag.give)
        errors = np.concatenate([errors, stiffness * model.hand.yielding])
        slopes = np.vstack([slopes, stiffness[:, None] * np.eye(columns.count)[columns.yielding]])
        errors = np.concatenate([errors, NOISE / _BEND * model.hand.bends.ravel()])
        slopes = np.vstack([slopes, NOISE / _BEND * np.eye(columns.count)[columns.bends.ravel()]])
    cost = float(errors @ errors)

    # An injury changes few things, so between eras each is held alike by a loss that lets go.
    eras = [*model.past, model.present]
    for index in range(len(model.past)):
        changes = eras[index + 1].less(eras[index])
        scales = np.where(np.arange(len(changes)) < len(changes) - 9, *_UNCHANGED)
        excess = (changes / scales) ** 2
        pull, rows = NOISE / scales / np.sqrt(1 + excess), np.arange(len(changes))
        block = np.zeros((len(changes), columns.count))
        block[rows, columns.eras[index + 1]], block[rows, columns.eras[index]] = pull, -pull
        errors, slopes = np.concatenate([errors, pull * changes]), np.vstack([slopes, block])
        cost += NOISE**2 * float(np.log1p(excess).sum())
    return errors, slopes, cost
