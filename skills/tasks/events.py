"""Finding the grasps and releases in a demonstration, by the roadmap paper's state machine.

Each object is at rest or moving. It is taken to be grasped when it shifts, or is hidden, with the
hand upon it; and released when it lies still and the hand has left. So a pause in mid-air is no
release, and a hand that only passes over leaves the object where it was.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from transitions import Machine

from ontogeny.skills.arrays import Array, length
from ontogeny.skills.maps.near_space import Thing
from ontogeny.skills.vision.looks import Look

MOVED = 0.85
"""An object that shifts by less than this share of its size was only nudged."""
MOVED_AT_MOST = 0.05
"""[m] But no object is so large that more than this is a nudge."""
_STILL = 0.3
_FOLLOW_THROUGH_S = 0.5
"""An object that is seen to have shifted so soon after the hand was on it was shifted by it."""


@dataclass(frozen=True)
class Moment:
    """One instant [s] of a demonstration, from any source. A run of them holds every track."""

    time: float
    things: Mapping[str, Thing]
    """The objects in view, in metres on the table."""
    touched: Mapping[str, Array] = field(default_factory=dict)
    """For each object that the hand is upon, seen or not, the way from it to the hand."""


@dataclass(frozen=True)
class Demonstration:
    """What any source gives of a task that was shown."""

    moments: Sequence[Moment]
    looks: Mapping[str, Look]
    """Of the objects that do not go by a listed colour."""
    pixels: Mapping[str, Array]
    """Where each object is in each moment's picture, as shares of its width and height; or NaN."""
    to_person: Array
    """The way from the table to the demonstrator."""


@dataclass(frozen=True)
class Carry:
    """One object's grasp and release [s]. One that came into view, or left it, lacks a half."""

    name: str
    grasped: float | None
    released: float | None
    start: Thing | None
    end: Thing | None
    hand: Array | None = None
    """The way from the object to the hand as it was taken."""
    rolled: bool = False
    """Whether it went on moving with no hand upon it."""


def apart(a: Thing, b: Thing) -> bool:
    """Say whether two sightings of one object are in different places."""
    return length(a.centre - b.centre) > min(MOVED * a.size, MOVED_AT_MOST)


@dataclass
class _Rest:
    start: float
    seen: list[Thing]
    end: float | None = None
    hand: Array | None = None
    rolled: bool = False

    @property
    def thing(self) -> Thing:
        best = [thing for thing in self.seen if thing.whole] or self.seen
        usual = sorted(best, key=lambda thing: thing.size)[len(best) // 2]
        return replace(usual, centre=np.median([thing.centre for thing in best], axis=0))


class _Watcher:
    """The paper's two states, for one object."""

    state: str

    def __init__(self, name: str, carried_in: bool) -> None:
        self.name, self.carried_in = name, carried_in
        self.rests: list[_Rest] = []
        self._place: Thing | None = None
        self._settling: _Rest | None = None
        self._strayed, self._touched = carried_in, -np.inf
        self._hand: Array | None = None
        self._coasting = 0
        self._machine = Machine(self, ["rest", "moving"], initial="moving", auto_transitions=False)
        self._machine.add_transition("see", "rest", "moving", "_taken", after="_lift")
        self._machine.add_transition("see", "moving", "rest", "_left", after="_land")

    def update(self, moment: Moment) -> None:
        time, thing, hand = moment.time, moment.things.get(self.name), moment.touched.get(self.name)
        if hand is not None:
            self._touched, self._hand = time, hand
        if thing:
            settling = self._settling
            if settling and length(thing.centre - settling.seen[0].centre) < _STILL * thing.size:
                settling.seen.append(thing)
            else:
                self._settling = _Rest(time, [thing])
                self._coasting = self._coasting + 1 if thing.whole and hand is None else 0
        self._machine.dispatch("see", time, thing, hand is not None)
        if not (thing and self._place):
            return
        if apart(self._place, thing):
            self._strayed |= self.state == "moving" and thing.whole
        elif self.state == "rest":
            self.rests[-1].seen.append(thing)
            self._place = self._place if self._place.whole else thing
            if length(thing.centre - self._place.centre) < _STILL * thing.size:
                self.rests[-1].end, self.rests[-1].hand = time, hand

    def finish(self, last: Moment) -> None:
        """A demonstration may end with the hand still on what it has set down."""
        if self.state == "moving" and self._settling and self.name in last.things:
            self._land()
        elif self.state == "moving" and not (self._strayed or self.name in last.touched):
            self.state = "rest"

    def _taken(self, time: float, thing: Thing | None, touched: bool) -> bool:
        assert self._place
        if thing is None:
            return touched
        # Half an object seems to be elsewhere, so that needs the hand to bear it out.
        return apart(self._place, thing) and (
            thing.whole or time - self._touched < _FOLLOW_THROUGH_S
        )

    def _left(self, time: float, thing: Thing | None, touched: bool) -> bool:
        if thing is None or touched or not self._settling:
            return False
        return len(self._settling.seen) >= 2 or not (self.rests or self.carried_in)

    def _lift(self, *_: object) -> None:
        self._strayed, self._coasting = False, 0
        if self.rests[-1].hand is None:
            self.rests[-1].hand = self._hand

    def _land(self, *_: object) -> None:
        assert self._settling
        self.state, landing = "rest", replace(self._settling, seen=list(self._settling.seen))
        if self._strayed or not self._place or apart(self._place, landing.thing):
            self.rests.append(replace(landing, end=landing.start, rolled=self._coasting >= 3))
            self._place = landing.thing


def find_carries(moments: Sequence[Moment]) -> tuple[dict[str, Thing], list[Carry]]:
    """Return how the objects lay at first, and what was carried where, in order."""
    watchers: dict[str, _Watcher] = {}
    for moment in moments:
        for name in {**moment.things, **moment.touched}.keys() - watchers.keys():
            watchers[name] = _Watcher(name, name not in moment.things)
        for watcher in watchers.values():
            watcher.update(moment)
    start, carries = {}, []
    for name, watcher in sorted(watchers.items()):
        watcher.finish(moments[-1])
        if not (rests := watcher.rests):
            continue
        if watcher.carried_in:
            carries.append(Carry(name, None, rests[0].start, None, rests[0].thing))
        else:
            start[name] = rests[0].thing
        for before, after in pairwise(rests):
            carries.append(
                Carry(
                    name,
                    before.end,
                    after.start,
                    before.thing,
                    after.thing,
                    before.hand,
                    after.rolled,
                )
            )
        if watcher.state == "moving":
            carries.append(Carry(name, rests[-1].end, None, rests[-1].thing, None, rests[-1].hand))
    return start, sorted(carries, key=lambda carry: carry.released or carry.grasped or 0.0)
