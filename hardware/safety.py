"""The limits that every command passes on its way to the joints."""

import numpy as np

from ontogeny.hardware.interface import Array, BodySpec, Command


class SafetyError(Exception):
    """The arm has been stopped, and holds. `kind` is one word for why."""

    def __init__(self, kind: str, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


class Limits:
    """Keeps commands finite, within each joint's range, and no faster than its top speed."""

    def __init__(self, spec: BodySpec, period: float) -> None:
        self._names = [joint.name for joint in spec.joints]
        self._low, self._high = spec.column("low"), spec.column("high")
        self._stride = spec.column("max_speed") * period

    def apply(self, command: Command, previous: Array) -> Command:
        """Return the nearest safe command to send one period after the targets `previous`."""
        wanted = np.asarray(command.targets, dtype=float)
        if wanted.shape != previous.shape:
            return Command(previous, f"held: {wanted.size} targets for {previous.size} joints")
        finite = np.isfinite(wanted)
        if not finite.all():
            # Whatever produced one such number cannot be trusted with the other joints.
            return Command(previous, f"held: not a finite target for {self._list(~finite)}")
        in_range = np.clip(wanted, self._low, self._high)
        sent = np.clip(in_range, previous - self._stride, previous + self._stride)
        reasons = [command.limited] if command.limited else []
        for limit, bound in (("range", in_range != wanted), ("speed", sent != in_range)):
            if bound.any():
                reasons.append(f"{limit} of {self._list(bound)}")
        return Command(sent, "; ".join(reasons))

    def _list(self, chosen: np.ndarray) -> str:
        return ", ".join(self._names[index] for index in np.flatnonzero(chosen))
