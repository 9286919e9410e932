"""Stays with one person while others come and go."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ontogeny.skills.people.keypoints import SHOULDERS, Keypoints
from ontogeny.skills.people.pose import Array

Which = Literal["main", "left", "right"]
"""Whom to start with: the largest, with a preference for facing the camera, or by place in it."""

FORGET_S = 5.0
"""Someone who has been gone this long is given up, and another person may take over."""

_STRIDE = 0.5  # how far the trunk may seem to jump between frames, in trunk sizes
_WALK = 2.5  # and how many it may cover in a second while out of sight
_ALIKE = 0.55


class Attention:
    def __init__(self, which: Which = "main") -> None:
        self._which = which
        self._last: Keypoints | None = None
        self._when = 0.0
        self._colours: Array | None = None

    def pick(self, time: float, people: Sequence[Keypoints]) -> int | None:
        """Return which of the people in a frame is the one being followed, if any."""
        if time - self._when > FORGET_S:
            self._last = self._colours = None
        costs = [self._cost(time, person) if person.size else np.inf for person in people]
        if not np.isfinite(costs).any():
            return None
        index = int(np.argmin(costs))
        self._last, elapsed, self._when = people[index], time - self._when, time
        if (colours := self._last.colours) is not None:
            # A person's back need not look like their front, so the memory follows, slowly.
            known = colours if self._colours is None else self._colours
            self._colours = known + min(elapsed, 0.1) * (colours - known)
        return index

    def _cost(self, time: float, person: Keypoints) -> float:
        if self._last is None:
            right, left = person.pixels[SHOULDERS, 0]
            prominence = person.size * (1.0 if right < left else 0.5)
            return {"main": -prominence, "left": right + left, "right": -right - left}[self._which]
        elapsed = time - self._when
        if abs(np.log(person.size / self._last.size)) > 0.4 + 0.1 * elapsed:
            return np.inf
        if person.colours is not None and self._colours is not None:
            if np.sqrt(person.colours * self._colours).sum() < _ALIKE:
                return np.inf
        else:  # with nothing to know them by, only someone near the same spot will do
            elapsed = min(elapsed, 0.3)
        apart = person.apart(self._last)
        return apart if apart < _STRIDE + _WALK * elapsed else np.inf
