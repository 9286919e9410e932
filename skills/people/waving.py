"""Notices anyone's wave, which no single showing could stand for: people's differ too much."""

from __future__ import annotations

from ontogeny.skills.people.pose import ArmPose

_RAISED = 0.25  # the forearm's upward component
_SWING = 0.25  # how far its sideways component must come back to count as a turn: about 15 degrees
_TURNS, _WITHIN_S = 3, 2.5


class WaveSpotter:
    """A wave is a raised forearm that swings from side to side."""

    def __init__(self) -> None:
        self._turns: list[float] = []
        self._furthest: float | None = None
        self._heading = 0.0

    def observe(self, pose: ArmPose) -> bool:
        _, sideways, up = pose.fore
        if up < _RAISED or self._furthest is None:
            self._turns, self._heading = [], 0.0
            self._furthest = sideways if up >= _RAISED else None
            return False
        moved = sideways - self._furthest
        if moved * self._heading > 0:
            self._furthest = sideways
        elif abs(moved) > _SWING:
            self._furthest, self._heading = sideways, moved
            self._turns = [*self._turns, pose.time][-_TURNS:]
        return len(self._turns) == _TURNS and pose.time - self._turns[0] < _WITHIN_S
