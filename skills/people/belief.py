"""A belief, carried through time, about how far two joined bones tilt out of the picture."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ontogeny.skills.people.pose import Array, unit

TILTS = np.radians(np.arange(-87.0, 88.0, 6.0))
"""The tilts that are weighed [rad]. Positive is away from the camera."""

# A tracker repeats its mistakes from frame to frame, so a fast camera brings no more evidence.
_FRESH_EVIDENCE_S = 0.06
_JUMP = 1e-6  # the chance of any leap at all, which lets a wrong belief recover

Tag = TypeVar("Tag")


@dataclass(frozen=True)
class Evidence:
    """What one frame says of two bones."""

    time: float
    directions: Array
    """Each bone's direction at each of `TILTS`."""
    cost: Array
    """The negative log likelihood of each pair of tilts."""


@dataclass(frozen=True)
class _Step:
    evidence: Evidence
    moves: Array
    likelihood: Array
    belief: Array


def believe(
    frames: Iterable[tuple[Tag, Evidence | None]], agility: float, hindsight: int
) -> Iterator[tuple[Tag, Array | None]]:
    """Yield both bones' expected directions, by a hidden Markov model's forward-backward pass.

    Bones wander at `agility` [rad/sqrt(s)]. Each answer waits for at least `hindsight` frames more.
    """
    waiting: list[tuple[Tag, _Step | None]] = []
    last = None
    for tag, evidence in frames:
        step = _forward(last, evidence, agility) if evidence else None
        last = step or last
        waiting.append((tag, step))
        if len(waiting) > 2 * hindsight:
            yield from _backward(waiting)[: hindsight + 1]
            del waiting[: hindsight + 1]
    yield from _backward(waiting)


def _forward(last: _Step | None, evidence: Evidence, agility: float) -> _Step:
    moves = np.ones((2, len(TILTS), len(TILTS)))
    prior, weight = moves[0], 1.0
    if last:
        elapsed = max(evidence.time - last.evidence.time, 1e-3)
        cosines = last.evidence.directions @ evidence.directions.transpose(0, 2, 1)
        cosines -= cosines.max(axis=(1, 2), keepdims=True)
        moves = np.exp(cosines / (agility**2 * elapsed)) + _JUMP
        prior = moves[0].T @ last.belief @ moves[1]
        weight = min(1.0, elapsed / _FRESH_EVIDENCE_S)
    likelihood = np.exp(weight * (evidence.cost.min() - evidence.cost)) + 1e-12
    belief = prior * likelihood
    return _Step(evidence, moves, likelihood, belief / belief.sum())


def _backward(steps: list[tuple[Tag, _Step | None]]) -> list[tuple[Tag, Array | None]]:
    answers: list[tuple[Tag, Array | None]] = []
    later = np.ones((len(TILTS), len(TILTS)))
    for tag, step in reversed(steps):
        if step is None:
            answers.append((tag, None))
            continue
        belief, (first, second) = step.belief * later, step.evidence.directions
        answers.append((tag, unit([belief.sum(axis=1) @ first, belief.sum(axis=0) @ second])))
        later = step.moves[0] @ (step.likelihood * later) @ step.moves[1].T
        later /= later.mean()
    return answers[::-1]
