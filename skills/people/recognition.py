"""Names a movement after the taught gesture that it most resembles, from one showing of each.

A movement is reduced to its path: the limbs' directions, sampled each time that they have turned by
a fixed amount. That removes speed and pauses. Paths are then compared by dynamic time warping.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ontogeny.skills.people.gesture import Gesture
from ontogeny.skills.people.pose import ArmPose, Array

Feel = Callable[[Array], Array]
"""From limbs that were seen to the limbs that the observer's own arm would take."""

PAUSE_S = 0.6
"""A gesture ends when the arm has rested, or been out of sight, for this long."""

_STEP = 0.2
_AXES = np.array([0.55, 0.8, 1.1] * 2)  # a camera is least sure of depth, and surest of height
_PLACE, _HEADING = 0.12, 0.25  # the weights, beside a path's shape, of where it is and which way
_WARP = 0.022
_SAME_PHASE = 0.3
_TOLERANCE, _RIVAL_AT_MOST, _CLEAR_LEAD = 0.213, 0.7, 0.85
_FEWEST, _MOST = 4, 400
_STARTS = 6


@dataclass(frozen=True)
class Match:
    name: str | None
    """None if it is like no gesture, or too like two."""
    nearest: str
    doubt: float
    """Its distance from the nearest, over what can be tolerated: above 1 it is unknown."""
    start: float
    end: float


class _Path:
    def __init__(self, feel: Feel) -> None:
        self._feel = feel
        self._seen: Array | None = None
        self.points: list[Array] = []
        self.times: list[float] = []

    def add(self, time: float, limbs: Array) -> None:
        if self._seen is not None and np.linalg.norm(limbs - self._seen) < _STEP / 4:
            return
        self._seen, point = limbs, self._feel(limbs).ravel() * _AXES
        if not self.points:
            self.points, self.times = [point], [time]
        while (gap := np.linalg.norm(point - self.points[-1])) > _STEP:
            self.points.append(self.points[-1] + (point - self.points[-1]) * _STEP / gap)
            self.times.append(time)


class _Shape:
    def __init__(self, points: list[Array]) -> None:
        self.length = len(points)
        path = np.array(points)[:: -(-len(points) // _MOST)]
        middle = path.mean(axis=0)
        self.spread = float(np.sqrt(((path - middle) ** 2).sum(axis=1).mean()))
        heading = np.gradient(path, axis=0)
        heading /= max(np.linalg.norm(heading, axis=1).max(), 1e-9)
        self.features = np.hstack([path - (1 - _PLACE) * middle, _HEADING * heading])
        # Nearly every gesture leaves from rest and returns to it, so those parts say least.
        from_ends = ((path[:, None] - path[[0, -1]]) ** 2).sum(axis=-1).min(axis=1)
        weights = 1 - 0.5 * np.exp(-from_ends / self.spread**2)
        self.weights = weights / weights.mean()
        # Where the path comes round to the same place and heading, a repeat may be added.
        self.again = _squared_gaps(self.features, self.features)
        self.again[np.triu(np.ones_like(self.again, bool), -5)] = np.inf
        self.later, self.earlier = np.nonzero(self.again < _SAME_PHASE**2)

    def distance(self, other: _Shape) -> float:
        long, short = (self, other) if self.length >= other.length else (other, self)
        costs = _squared_gaps(long.features, short.features)
        costs *= np.maximum(long.weights[:, None], short.weights)
        repeat = 0.3 + 4 * short.again[short.later, short.earlier]
        best = np.cumsum(costs[0] + _WARP)
        for row in costs[1:]:
            np.minimum.at(best, short.earlier, best[short.later] + repeat)
            entered = best + row + _WARP
            entered[1:] = np.minimum(entered[1:], best[:-1] + 2 * row[1:])
            along = np.cumsum(row + _WARP)
            best = along + np.minimum.accumulate(entered - along)
        mean = float(np.sqrt(max(best[-1], 0) / sum(costs.shape)))
        unequal = 1 + 0.3 * float(np.log(long.length / short.length))
        # Large movements are seen, and done again, with larger errors.
        return mean * unequal / (long.spread * short.spread / 0.45) ** 0.25

    def tolerance(self, other: _Shape, rival: float) -> float:
        """Return the distance within which two paths are one gesture, given the runner-up's.

        An intricate path is unlikely to be met by chance, so it is allowed more. The powers were
        fitted to rendered performances, separate from those of the benchmark.
        """
        intricacy = min(self.length, other.length, 60) / np.sqrt(self.spread * other.spread)
        unequal = max(self.spread / other.spread, other.spread / self.spread)
        return float(_TOLERANCE * np.sqrt(rival) * intricacy**0.25 / unequal**0.4)


class Recogniser:
    """Teach it gestures, then `observe` a person at every frame."""

    def __init__(self, feel: Feel) -> None:
        self._feel = feel
        self._taught: dict[str, _Shape] = {}
        self._path = _Path(feel)
        self._pauses = [0]
        """The places in the path at which the arm has rested."""

    def teach(self, name: str, gesture: Gesture) -> bool:
        """Return whether the gesture moves enough to be told from keeping still."""
        path = _Path(self._feel)
        for time, limbs in zip(gesture.times, gesture.limbs, strict=True):
            path.add(time, limbs)
        if len(path.points) >= _FEWEST:
            self._taught[name] = _Shape(path.points)
        return name in self._taught

    def observe(self, time: float, pose: ArmPose | None) -> Match | None:
        """Return a verdict on the movement that has just ended, if one has."""
        path = self._path
        if pose:
            path.add(time, pose.limbs)
        last = len(path.points) - 1
        if last <= self._pauses[-1] or self.still_for(time) < PAUSE_S:
            return None
        starts = self._pauses[-_STARTS:]
        self._pauses.append(last)
        matches = [match for start in starts if (match := self._match(start, last))]
        if named := next((match for match in matches if match.name), None):
            self._pauses = [last]
        return named or (matches[-1] if matches else None)

    def still_for(self, time: float) -> float:
        """Return how long [s] it is since the arm was last seen to move."""
        return time - self._path.times[-1] if self._path.times else 0.0

    def finish(self) -> Match | None:
        """Return a verdict on a movement that the end of the source has cut off."""
        return self.observe(np.inf, None)

    def survey(self, poses: Iterable[ArmPose]) -> list[Match]:
        """Name a recording as a whole or, failing that, each movement between its pauses."""
        self._path, self._pauses = _Path(self._feel), [0]
        parts = [match for pose in poses if (match := self.observe(pose.time, pose))]
        parts += filter(None, [self.finish()])
        whole = self._match(0, len(self._path.points) - 1)
        named = [match for match in parts if match.name]
        if whole and (not named or (whole.name and len(named) == 1)):
            return [whole]
        # A movement that was not yet known may have turned out to be the start of one that is.
        return [p for p in parts if p.name or not any(n.start <= p.start < n.end for n in named)]

    def _match(self, first: int, last: int) -> Match | None:
        if last - first + 1 < _FEWEST or not self._taught:
            return None
        shape = _Shape(self._path.points[first : last + 1])
        ranked = sorted((shape.distance(taught), name) for name, taught in self._taught.items())
        distance, nearest = ranked[0]
        rival = min(ranked[1][0] if len(ranked) > 1 else np.inf, _RIVAL_AT_MOST)
        doubt = distance / max(shape.tolerance(self._taught[nearest], rival), 1e-9)
        clear = doubt <= 1 and distance <= _CLEAR_LEAD * rival
        times = self._path.times
        return Match(nearest if clear else None, nearest, doubt, times[first + 1], times[last])


def _squared_gaps(first: Array, second: Array) -> Array:
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1)
    return np.maximum(squares - 2 * first @ second.T, 0)
