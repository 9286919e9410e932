"""What stops a physical arm."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from ontogeny.hardware.interface import Array, BodySpec
from ontogeny.hardware.real.body import Safety
from ontogeny.hardware.safety import SafetyError
from ontogeny.hardware.servos.bus import Reading

_STRAINING = 0.9
"""The share of its limit at which a servo is pushing against something."""
_ASTRAY, _LAG_TICKS = 0.12, 9
"""A joint this far [rad] from all of its last few targets is not following them."""
_JOLT_TICKS, _ONE_TICK = 4, 0.6
"""A jolt adds up over so many ticks. One wild reading counts for at most this share of it."""
_STALL_S, _BLIND_MOVING_S, _BLIND_STILL_S = 0.25, 0.5, 2.0


class Vigilance:
    """Each check raises SafetyError."""

    def __init__(self, spec: BodySpec, safety: Safety) -> None:
        self._names, self._safety = [joint.name for joint in spec.joints], safety
        self._limbs = np.array([joint.group != "gripper" for joint in spec.joints])
        self._targets: deque[Array] = deque(maxlen=_LAG_TICKS)
        self._suspected = np.zeros_like(self._limbs)
        self._goals: deque[Array] = deque(maxlen=_LAG_TICKS + 1)
        self._jolts = deque[Array](maxlen=_JOLT_TICKS)

    def sent(self, targets: Array, goals: Array | None = None) -> None:
        """`goals` are as the servos got them. Without them, no jolt is felt for a few ticks."""
        self._targets.append(targets)
        if goals is None:
            self._goals.clear()
        else:
            self._goals.append(goals)

    @property
    def pace(self) -> float:
        """The farthest [rad] that the last command moved a joint of the arm."""
        if len(self._targets) < 2:
            return 0.0
        return float(np.abs(self._targets[-1] - self._targets[-2])[self._limbs].max())

    def check_loop(self, pause: float) -> None:
        """A pause harms nothing while the arm is still: plans are made and runs saved then."""
        if pause > _STALL_S and self.pace > 0.005:
            raise SafetyError(
                "stall", f"the loop stalled for {pause:.2f} s while the arm was moving"
            )

    def can_see(self, ages: Sequence[float]) -> bool:
        """Say whether the frames are fresh enough to go on moving. Raises if they stay stale."""
        for eye, age in zip(("left", "right"), ages, strict=True):
            if age > (_BLIND_MOVING_S if self.pace else _BLIND_STILL_S):
                raise SafetyError("camera", f"the {eye} camera has sent nothing for {age:.2f} s")
        return not self.pace or max(ages) <= self._safety.stale_s

    def unwell(self, readings: Sequence[Reading]) -> bool:
        """If so, read again before `check_health`: servos send a wild temperature now and then."""
        return any(r.error or r.celsius > self._safety.celsius for r in readings)

    def check_health(self, readings: Sequence[Reading]) -> None:
        for name, reading in zip(self._names, readings, strict=True):
            if reading.celsius > self._safety.celsius:
                advice = "relax the arm and let it cool"
                raise SafetyError("heat", f"{name} is at {reading.celsius:.0f} C; {advice}")
            if reading.error:
                raise SafetyError("servo", f"{name} says that {reading.error}")

    def check_contact(self, readings: Sequence[Reading], joints: Array) -> None:
        """A joint must strain at two ticks running, since it also does for an instant to start."""
        recent = np.array(self._targets) if self._targets else joints[None]
        astray = np.maximum(recent.min(axis=0) - joints, joints - recent.max(axis=0))
        loads = np.array([reading.load for reading in readings])
        straining = loads >= _STRAINING * self._safety.load
        before, self._suspected = self._suspected, self._limbs & (straining | (astray > _ASTRAY))
        for joint in np.flatnonzero(before & self._suspected):
            what = f"is {np.degrees(astray[joint]):.0f} degrees off its course"
            if straining[joint]:
                what = f"met something, and pushed with {loads[joint]:.0%} of its strength"
            raise SafetyError("contact", f"{self._names[joint]} {what}")

    def check_jolt(self, travel: Array) -> None:
        """A joint that is stopped or pushed shows it at once, and its load only as it winds up.

        However late a servo follows, its `travel` in a tick lies among its goals' last few steps.
        """
        jolt = np.zeros(len(travel))
        if len(self._goals) == self._goals.maxlen:
            steps = np.diff(self._goals, axis=0)
            jolt = travel - np.clip(travel, steps.min(axis=0), steps.max(axis=0))
        most = _ONE_TICK * self._safety.jolt
        self._jolts.append(np.clip(jolt, -most, most))
        pushed = np.abs(np.sum(self._jolts, axis=0))
        for joint in np.flatnonzero(self._limbs & (pushed > self._safety.jolt)):
            what = f"met something, which moved it by {np.degrees(pushed[joint]):.1f} degrees"
            raise SafetyError("contact", f"{self._names[joint]} {what}")
