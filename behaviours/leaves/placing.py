"""Grasp: setting a toy down, and seeing whether it is where it should be."""

from dataclasses import replace

import numpy as np

from ontogeny.behaviours.engine.leaf import Failure, Input, Steps
from ontogeny.behaviours.leaves.grasping import GripLeaf
from ontogeny.behaviours.leaves.moving import Eventually, above
from ontogeny.behaviours.leaves.reaching import HOVER
from ontogeny.skills.arrays import Array, length
from ontogeny.skills.control import jaws, paths
from ontogeny.skills.control.grasping import free_spot
from ontogeny.skills.maps.near_space import Thing
from ontogeny.skills.tasks.relations import SIDES

_SETTING_DOWN = 0.15
"""[m/s] The mean speed."""


class Place(GripLeaf):
    """Set the held toy down, and look whether it stayed. With no place given, on any free spot."""

    measures = ("error_mm",)
    on: str | None = Input("On top of the toy or mat of this colour.", default=None)
    at: list[float] | None = Input(
        "At x and y [m]: forward and left of the robot.", default=None, min_length=2, max_length=2
    )
    left_of: str | None = Input("Beside this toy, on the robot's left.", default=None)
    right_of: str | None = Input("Beside this toy, on the robot's right.", default=None)
    in_front_of: str | None = Input("Beside this toy, nearer the robot.", default=None)
    behind: str | None = Input("Beside this toy, farther from the robot.", default=None)
    gap: float = Input("Between toys side by side [m].", default=0.035, ge=0, le=0.5)
    within_mm: float = Input("How far from the spot still counts.", default=15.0, ge=0)

    def destination(self, colour: str, toy: Thing) -> Eventually:
        """Return where the toy's centre should be, or None if no place is given."""
        given = [how for how in ("on", "at", *SIDES) if getattr(self, how) is not None]
        if len(given) > 1:
            raise Failure(f"a toy has one place, not both {given[0]} and {given[1]}")
        if not given:
            return None
        if self.at is not None:
            return np.array([*self.at, toy.height / 2])
        name = getattr(self, given[0])
        if name == colour:
            raise Failure(f"{colour} cannot be placed by reference to itself")
        other = self.mind.situation.near.things.get(name) or (yield from self.find(name))
        if self.on:
            return np.array([*other.centre[:2], other.top + toy.height / 2])
        offset = np.multiply(SIDES[given[0]], (toy.size + other.size) / 2 + self.gap)
        return np.array([*(other.centre[:2] + offset), toy.height / 2])

    def judge(self, colour: str, toy: Thing, goal: Array) -> None:
        error = 1000 * length(toy.centre - goal)
        self.report("error_mm", error)
        if error > self.within_mm:
            raise Failure(f"the {colour} toy is {error:.0f} mm from where it should be")

    def run(self) -> Steps:
        mind, near = self.mind, self.mind.situation.near
        held = self.keep_hold()
        colour, toy = held.colour, held.thing
        goal = yield from self._clear_destination(colour, toy)
        place = replace(toy, centre=goal)
        yield from self.hover(colour, place, HOVER, square=False)
        self.keep_hold()
        if mind.grasp.servo:
            yield from self.servo(above(place, HOVER))
        drop = HOVER - (held.height - toy.height / 2) - 0.001
        top, low = (
            self.height_of_hand(),
            paths.down(self.body, mind.anatomy, mind.posture, drop)[-1],
        )
        # A hand that leans more here than where it grasped has one finger lower.
        depth = jaws.depth(self.body, mind.anatomy, low, low[mind.anatomy.grip])
        drop = min(drop, goal[2] + HOVER - depth - 0.006)
        way = paths.down(self.body, mind.anatomy, mind.posture, drop)
        # A toy that touches early is down all the same.
        yield from self.lower(way, drop / _SETTING_DOWN, lambda: not self.gripping())
        self.keep_hold()
        yield from self.withdraw(toy.size, top)

        near.things[colour] = replace(place, whole=False)
        seen = yield from self.glance_at(colour)
        if not seen or not seen.whole:
            yield from self.rest_arm()
            seen = yield from self.find(colour)
        if self.on and (base := near.things.get(self.on)) and seen.whole:
            self.learn_of(base, "supports", seen.stands_on(base))
        self.judge(colour, seen, goal)

    def _clear_destination(self, colour: str, toy: Thing) -> Eventually:
        near = self.mind.situation.near
        goal = yield from self.destination(colour, toy)
        if goal is None:
            taken = [toy.centre, *(thing.centre for thing in near.things.values())]
            return np.append(free_spot(self.body, toy.centre, taken), toy.height / 2)
        for name, other in near.things.items():
            apart = length((other.centre - goal)[:2])
            if other.top > goal[2] - toy.height / 4 and apart < (toy.size + other.size) / 2:
                raise Failure(f"the {name} toy is in the place meant for {colour}")
        return goal
