"""A gesture: an arm's poses over time, from one showing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ontogeny.skills.people.pose import ArmPose, Array, angle_between, unit

_STIR = np.radians(8)
"""A limb that has turned less than this has not yet begun to move."""
_LEAD_S = 0.3


@dataclass(frozen=True)
class Gesture:
    times: Array
    """[s], from zero."""
    limbs: Array
    """(upper, fore) at each time."""

    @classmethod
    def shown(cls, poses: Sequence[ArmPose]) -> Gesture | None:
        """Keep a showing without the waiting before and after it. None if the arm never moved."""
        if not poses:
            return None
        times, limbs = np.array([pose.time for pose in poses]), np.array([p.limbs for p in poses])
        begun, unfinished = (angle_between(limbs, limbs[end]).max(1) > _STIR for end in (0, -1))
        if not (begun.any() and unfinished.any()):
            return None
        first, last = sorted((times[begun][0], times[unfinished][-1]))
        kept = (times >= first - _LEAD_S) & (times <= last + _LEAD_S)
        return cls(times[kept] - times[kept][0], limbs[kept]) if kept.sum() > 1 else None

    @property
    def seconds(self) -> float:
        return float(self.times[-1])

    def at(self, time: float) -> Array:
        after = int(np.clip(np.searchsorted(self.times, time), 1, len(self.times) - 1))
        share = np.interp(time, self.times[after - 1 : after + 1], [0, 1])
        return blend(self.limbs[after - 1], self.limbs[after], float(share))


def blend(first: Array, second: Array, share: float) -> Array:
    """Return limbs a share of the way from the first to the second."""
    limbs = unit((1 - share) * first + share * second)
    return np.where(np.isnan(limbs), second, limbs)
