"""The imitation metrics: what it is for one arm to move like another."""

from __future__ import annotations

from typing import Literal

import numpy as np

from ontogeny.skills.people.pose import Array, angle_between

Metric = Literal["arm", "hand", "image"]
"""Both limbs' directions; the wrist's place in space; or its place as seen from the front."""

MOST_DELAY = 3
"""Imitation is scored after removing one constant delay of at most this many ticks."""


def errors(metric: Metric, shown: Array, done: Array, lengths: Array) -> Array:
    """Compare two series of (upper, fore), on an arm whose limbs have these lengths [m].

    Returns a row a tick: both limbs' angles [rad] for `arm`, or else the wrist's distance [m].
    """
    if metric == "arm":
        return angle_between(shown, done)
    offset = lengths @ (shown - done)
    return np.linalg.norm(offset[:, 1:] if metric == "image" else offset, axis=1, keepdims=True)


def kindest_delay(metric: Metric, shown: Array, done: Array, lengths: Array) -> tuple[int, Array]:
    """Return the delay [ticks] with the least median error, and the errors at the seen ticks."""
    options = []
    for delay in range(min(MOST_DELAY + 1, len(shown))):
        each = errors(metric, shown[: len(shown) - delay], done[delay:], lengths)
        if len(each := each[np.isfinite(each).all(axis=1)]):
            options.append((delay, each))
    none = 0, np.empty((0, 2 if metric == "arm" else 1))
    return min(options, key=lambda option: np.median(option[1], axis=0).max(), default=none)
