"""A person's drags, carried out by the simulated caregiver's hand.

A pointer jumps and jerks, and a whole drag may be over in a tenth of a second. The hand does each
in turn at its own pace, and pauses as it takes and leaves a toy, so that cameras can follow it.
"""

from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.interface import Array, Request
from ontogeny.hardware.sim.caregiver import SimulatedCaregiver, Steps
from ontogeny.hardware.sim.routines import AtTable

_EMPTY, _LADEN, _LOWERING = 0.9, 0.55, 0.35
"""[m/s] The hand's speeds."""
_LIFT, _CLEAR = 0.03, 0.012
"""[m] How high a toy is carried over the others, and how far from them it is set down."""
_OVER = 0.75
"""A toy dropped within this share of the distance at which two touch goes on top of the other."""
_QUIET_TICKS, _LET_GO_TICKS = 12, 900
"""How long the hand lingers for another drag, and holds a toy for a pointer that has vanished."""
MAX_DRAGS = 64


@dataclass
class _Drag:
    key: str
    toy: str
    to: list[float] | None
    held: bool


class Mouse(AtTable):
    def __init__(self, caregiver: SimulatedCaregiver) -> None:
        super().__init__(caregiver, Request("drag"))
        self.remark = ""
        """Why the last drag came to nothing, if it did."""
        self.untouched = 0
        """Ticks of a showing since the last drag."""
        self._drags: deque[_Drag] = deque()
        self._doing: Steps | None = None
        self.finished = False
        """Whether the person has said that their showing is over."""

    @property
    def busy(self) -> bool:
        return bool(self._drags or self._doing)

    def told(self, key: str, toy: str, to: list[float] | None, held: bool) -> None:
        """Take note of a new drag, or of where one now leads."""
        self.untouched = 0
        if drag := next((drag for drag in self._drags if drag.key == key), None):
            drag.to, drag.held = to, held
        elif len(self._drags) < MAX_DRAGS:
            for earlier in self._drags:
                earlier.held = False
            self._drags.append(_Drag(key, toy, to, held))

    def step(self) -> None:
        """Do a tick's worth of the drags, outside any showing."""
        if self._drags and not self._doing:
            self._doing = self._work()
        if self._doing and next(self._doing, True):
            self._doing = None

    def withdraw(self, keep_drags: bool = False) -> None:
        """Take the hand away at once, and forget what it was doing."""
        if self._doing:
            self._doing.close()
        if self._doing or not keep_drags:
            self._drags.clear()
        self._doing, self.remark = None, ""

    def show(self) -> Steps:
        """Do the drags as they come, until `finished`."""
        self.untouched = quiet = 0
        while self._drags or quiet <= _QUIET_TICKS:
            if self._drags:
                yield from self._work()
            self.untouched += 1
            quiet += self.finished
            yield

    def described(self) -> dict[str, Any]:
        """Return a scene document of the toys about as they lie, each base before what is on it."""
        world, toys = self.world, dict[str, Any]()
        for name in sorted(world.pieces, key=lambda name: world.toy_centre(name)[2]):
            piece, centre = world.pieces[name], world.toy_centre(name)
            under = [
                other
                for other in toys
                if not world.pieces[other].flat
                and _apart(world.toy_centre(other), centre) < piece.size / 2
            ]
            place = {"on": under[-1]} if under else {"at": centre[:2].round(3).tolist()}
            paint = (
                {"colours": list(piece.colours), "pattern": piece.pattern} if piece.colours else {}
            )
            if centre[2] > 0:
                toys[name] = {"shape": piece.shape, "size": round(piece.size, 4), **paint, **place}
        return {
            "description": "The toys of a task, about as they lay when it was shown.",
            "toys": toys,
        }

    def _work(self) -> Steps:
        """Come, do every drag that there is, and leave."""
        self.come()
        model = self.world.model
        try:
            for _ in self._chores():
                yield
                if self.world.model is not model:  # the toys have been set out afresh
                    self._drags.clear()
                    return
        finally:
            self.world.hide_figure()

    def _chores(self) -> Steps:
        while self._drags:
            drag = self._drags[0]
            self.remark = self._objection(drag.toy)
            if not self.remark:
                yield from self._carry(drag)
            self._drags.popleft()
            while not self._drags and self._towards(self.home, _EMPTY):
                yield

    def _objection(self, toy: str) -> str:
        world = self.world
        if toy not in world.pieces:
            return f"there is no {toy} toy"
        if (piece := world.pieces[toy]).flat:
            return f"the {toy} {piece.shape} stays where it is, since the robot could not move it"
        centre = world.toy_centre(toy)
        if world.touch.min() > 0 and np.linalg.norm(world.grasp_point() - centre) < piece.size:
            return f"the robot is holding {toy}"
        for name, other, touching in self._others(toy):
            if other[2] > centre[2] + piece.height / 2 and _apart(other, centre) < touching:
                return f"{name} stands on {toy}; move {name} first"
        return ""

    def _carry(self, drag: _Drag) -> Steps:
        toy, world = drag.toy, self.world
        for rise, speed in ((0.04, _EMPTY), (0.0, _LADEN)):
            while self._towards(world.toy_centre(toy) + self.grip + [0, 0, rise], speed):
                yield
        start = world.toy_centre(toy)
        yield from self.pause(toy)
        tops = [at[2] + world.pieces[name].height / 2 for name, at, _ in self._others(toy)]
        height = max(max(tops, default=0.0) + world.pieces[toy].height / 2, start[2]) + _LIFT
        while self._towards(np.append(start[:2], height) + self.grip, _LADEN, toy):
            yield
        still = 0
        while True:
            spot = self._within_reach(np.array(drag.to)) if drag.to else start[:2]
            end = np.append(spot, 0.0) if drag.held else self._resting_place(toy, spot)
            moving = self._towards(np.append(end[:2], height) + self.grip, _LADEN, toy)
            if not (moving or drag.held):
                break
            still = 0 if moving else still + 1
            drag.held &= still < _LET_GO_TICKS
            yield
        while self._towards(end + self.grip, _LOWERING, toy):
            yield
        yield from self.pause(toy)
        # Long enough away for the robot to see that the toy has been left, if it is taken again.
        away = self.hand + np.array([0, 0, 0.11])
        while self._towards(away, _LOWERING):
            yield

    def _towards(self, goal: Array, speed: float, toy: str | None = None) -> bool:
        """Move the hand for one tick. Return whether it had any way to go."""
        way = goal - self.hand
        distance = float(np.linalg.norm(way))
        self.hold(self.hand + way * min(1.0, speed * TICK_S / max(distance, 1e-9)), toy)
        return distance > 1e-3

    def _others(self, toy: str) -> list[tuple[str, Array, float]]:
        """Return each other solid toy, its centre, and how near the two are when they touch."""
        pieces = self.world.pieces
        return [
            (name, self.world.toy_centre(name), (piece.size + pieces[toy].size) / 2)
            for name, piece in pieces.items()
            if name != toy and not piece.flat
        ]

    def _within_reach(self, spot: Array) -> Array:
        low, high = np.transpose([self.area.x, self.area.y])
        return np.clip(spot, low, high)

    def _resting_place(self, toy: str, spot: Array) -> Array:
        """Return a dropped toy's centre: squarely on what it is over, or else clear of all."""
        pieces, others = self.world.pieces, self._others(toy)
        half = pieces[toy].height / 2
        below = [(at[2], name, at) for name, at, near in others if _apart(at, spot) < _OVER * near]
        if below and pieces[(top := max(below))[1]].shape != "ball":
            return top[2] + [0, 0, pieces[top[1]].height / 2 + half]
        turns = np.linspace(0, 2 * np.pi, 24, endpoint=False)
        ring = np.column_stack([np.cos(turns), np.sin(turns)])
        for radius in np.arange(0, 0.3, 0.004):
            for place in map(self._within_reach, spot + radius * ring):
                if all(_apart(at, place) > 1.2 * near + _CLEAR for _, at, near in others):
                    return np.append(place, half)
        return np.append(spot, half)


def _apart(a: Array, b: Array) -> float:
    return float(np.linalg.norm(a[:2] - b[:2]))
