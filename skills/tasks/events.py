"""Finding the grasps and releases in a demonstration, by the roadmap paper's state machine.

An object is at rest or moving. It is taken to be grasped when it shifts, or is hidden, with the
hand upon it; and released when it lies still and the hand has left.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from transitions import Machine

from ontogeny.skills.arrays import Array, length
from ontogeny.skills.maps.near_space import Thing

NEAR_HAND = 0.1
MOVED = 0.035
"""[m] An object that ends nearer than this to where it lay was only touched or passed over."""
_STILL = 0.012


@dataclass(frozen=True)
class Moment:
    """The hand and the objects that were in view at a time [s]."""

    time: float
    hand: Array | None
    things: Mapping[str, Thing]


@dataclass(frozen=True)
class Carry:
    """One object's grasp and release [s], and how it lay afterwards."""

    name: str
    grasped: float
    released: float
    end: Thing


@dataclass
class _Rest:
    start: float
    seen: list[Thing]
    end: float = np.inf

    @property
    def thing(self) -> Thing:
        best = [thing for thing in self.seen if thing.whole] or self.seen
        return replace(best[0], centre=np.median([thing.centre for thing in best], axis=0))


class _Tracker:
    state: str

    def __init__(self, time: float, first: Thing) -> None:
        self.rests = [_Rest(time, [first])]
        self._settling = _Rest(time, [first])
        self._machine = Machine(self, ["rest", "moving"], initial="rest", auto_transitions=False)
        self._machine.add_transition("see", "rest", "moving", "_taken", after="_lift")
        self._machine.add_transition("see", "moving", "rest", "_left", after="_land")

    def update(self, time: float, thing: Thing | None, hand: Array | None) -> None:
        if thing and length(thing.centre - self._settling.seen[-1].centre) < _STILL:
            self._settling.seen.append(thing)
        elif thing:
            self._settling = _Rest(time, [thing])
        self._machine.dispatch("see", time, thing, hand)
        if thing and self.state == "rest":
            self.rests[-1].seen.append(thing)

    def _taken(self, time: float, thing: Thing | None, hand: Array | None) -> bool:
        place = self.rests[-1].seen[0].centre
        if thing:
            return length(thing.centre - place) > MOVED
        return hand is not None and length(hand - place) < NEAR_HAND

    def _left(self, time: float, thing: Thing | None, hand: Array | None) -> bool:
        if thing is None or len(self._settling.seen) < 2:
            return False
        return hand is None or length(hand - thing.centre) > NEAR_HAND

    def _lift(self, time: float, thing: Thing | None, hand: Array | None) -> None:
        self.rests[-1].end = time

    def _land(self, time: float, thing: Thing, hand: Array | None) -> None:
        if length((thing.centre - self.rests[-1].thing.centre)[:2]) > MOVED:
            self.rests.append(_Rest(self._settling.start, [thing]))


def find_carries(moments: Sequence[Moment]) -> tuple[dict[str, Thing], list[Carry]]:
    """Return how the objects lay at first, and what was carried where, in order."""
    trackers: dict[str, _Tracker] = {}
    for moment in moments:
        for name, thing in moment.things.items():
            if name not in trackers:
                trackers[name] = _Tracker(moment.time, thing)
        for name, tracker in trackers.items():
            tracker.update(moment.time, moment.things.get(name), moment.hand)
    carries = [
        Carry(name, before.end, after.start, after.thing)
        for name, tracker in trackers.items()
        for before, after in zip(tracker.rests, tracker.rests[1:], strict=False)
    ]
    start = {name: tracker.rests[0].thing for name, tracker in trackers.items()}
    return start, sorted(carries, key=lambda carry: carry.released)
