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
_STALL_S, _BLIND_S = 0.25, 2.0


class Vigilance:
    """Each check raises SafetyError. A reading counts only when the next confirms it."""

    def __init__(self, spec: BodySpec, safety: Safety) -> None:
        self._names, self._safety = [joint.name for joint in spec.joints], safety
        self._limbs = np.array([joint.group != "gripper" for joint in spec.joints])
        self._targets: deque[Array] = deque(maxlen=_LAG_TICKS)
        self._suspected: set[tuple[str, str]] = set()

    def sent(self, targets: Array) -> None:
        self._targets.append(targets)

    @property
    def _pace(self) -> float:
        """The farthest [rad] that the last command moved a joint of the arm."""
        if len(self._targets) < 2:
            return 0.0
        return float(np.abs(self._targets[-1] - self._targets[-2])[self._limbs].max())

    def check_loop(self, pause: float) -> None:
        """A pause harms nothing while the arm is still: plans are made and runs saved then."""
        if pause > _STALL_S and self._pace > 0.005:
            raise SafetyError(
                "stall", f"the loop stalled for {pause:.2f} s while the arm was moving"
            )

    def check_cameras(self, ages: Sequence[float]) -> None:
        for eye, age in zip(("left", "right"), ages, strict=True):
            if age > (self._safety.stale_s if self._pace else _BLIND_S):
                raise SafetyError("camera", f"the {eye} camera has sent nothing for {age:.2f} s")

    def check_servos(self, readings: Sequence[Reading], joints: Array) -> None:
        recent = np.array(self._targets) if self._targets else joints[None]
        astray = np.maximum(recent.min(axis=0) - joints, joints - recent.max(axis=0))
        troubles = {}
        for name, reading, limb, off in zip(
            self._names, readings, self._limbs, astray, strict=True
        ):
            if reading.celsius > self._safety.celsius:
                troubles["heat", name] = (
                    f"{name} is at {reading.celsius:.0f} C; relax the arm and let it cool"
                )
            elif reading.error:
                troubles["servo", name] = f"{name} says that {reading.error}"
            elif limb and reading.load >= _STRAINING * self._safety.load:
                troubles["contact", name] = (
                    f"{name} met something, and pushed with {reading.load:.0%} of its strength"
                )
            elif limb and off > _ASTRAY:
                troubles["contact", name] = (
                    f"{name} is {np.degrees(off):.0f} degrees off its course"
                )
        confirmed = [trouble for trouble in troubles if trouble in self._suspected]
        self._suspected = set(troubles)
        if confirmed:
            raise SafetyError(confirmed[0][0], troubles[confirmed[0]])
