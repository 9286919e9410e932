"""What every robot leaf can do: move, look, and ask. Each method takes ticks; `yield from` it."""

from collections.abc import Generator, Sequence
from typing import Any, ClassVar

import numpy as np

from ontogeny.behaviours.engine.context import TICK_S
from ontogeny.behaviours.engine.leaf import Failure, Leaf, Steps
from ontogeny.hardware.interface import Request
from ontogeny.skills.arrays import UP, Array
from ontogeny.skills.control import paths
from ontogeny.skills.control.inverse import gaze_posture
from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.maps.near_space import Thing, locate

Eventually = Generator[None, None, Any]
_ARRIVED = 0.0015
"""A joint within this share of its range of its target has arrived."""
_PATIENCE = 15
"""Ticks to wait for that, since a joint under load stops short."""
ARM_PACE = 0.5
"""The share of its top speed at which the arm travels."""


class RobotLeaf(Leaf):
    abstract = True
    needs_robot = True
    measures: ClassVar[tuple[str, ...]] = ()

    @property
    def eyes(self) -> BodyModel:
        """The learned model, which knows at least the eyes."""
        if self.mind.brain.model is None:
            raise Failure("the robot has not learned how its eyes move; it needs foveation first")
        return self.mind.brain.model

    @property
    def body(self) -> BodyModel:
        """The learned model, which knows the arm too."""
        if not (self.mind.brain.model and self.mind.brain.model.hand):
            raise Failure("the robot has not learned how its arm moves; it needs exploration first")
        return self.mind.brain.model

    def send(self, posture: Array, joints: Sequence[int]) -> None:
        """Propose a posture's positions for some of its joints, for this tick."""
        self.command({joint: float(posture[joint]) for joint in joints})

    def follow(
        self, waypoints: Sequence[Array], joints: list[int], pace: float, seconds: float = 0.0
    ) -> Steps:
        """Move joints through postures at a share of their top speed, and let them settle."""
        for posture in self.trajectory(waypoints, joints, pace, seconds):
            self.send(posture, joints)
            yield
        yield from self.settle(joints)

    def trajectory(
        self, waypoints: Sequence[Array], joints: list[int], pace: float, seconds: float = 0.0
    ) -> Array:
        """Return a posture for each tick of a smooth movement of some joints."""
        start = self.mind.posture
        start[joints] = self.mind.commanded[joints]
        moves = np.isin(np.arange(len(start)), joints)
        points = [start, *(np.where(moves, waypoint, start) for waypoint in waypoints)]
        return paths.timed(points, self.mind.strides * pace, round(seconds / TICK_S))

    def settle(self, joints: list[int]) -> Steps:
        mind = self.mind
        near = _ARRIVED * (mind.anatomy.high - mind.anatomy.low)[joints]
        for _ in range(_PATIENCE):
            if (np.abs(mind.observation.joints - mind.commanded)[joints] < near + 1e-3).all():
                return
            yield

    def move_head(self, posture: Array) -> Steps:
        if head := self.mind.anatomy.head:
            yield from self.follow([posture], head, pace=1.0)

    def look_at(self, point: Array) -> Steps:
        """Turn the head to a point [m] in one saccade."""
        mind = self.mind
        if mind.anatomy.head:
            yield from self.move_head(gaze_posture(self.eyes, mind.anatomy, mind.posture, point))

    def travel(self, goal: Array, also: Sequence[int] = ()) -> Steps:
        """Take the arm, and the joints `also`, to a posture by a way that clears everything."""
        mind, situation = self.mind, self.mind.situation
        held = situation.held
        margin = situation.near.skyline() + (held.height if held else 0.0) + 0.02
        way = paths.route(self.body, mind.anatomy, mind.posture, goal, mind.table_height, margin)
        if way is None:
            raise Failure("the arm finds no way there that clears the table and the body")
        yield from self.follow(way, [*mind.anatomy.arm, *also], ARM_PACE, seconds=0.2)

    def shift_hand(self, shift: Array, speed: float = 0.2) -> Steps:
        """Move the hand by `shift` [m] in a straight line, at a mean `speed` [m/s]."""
        mind = self.mind
        way = paths.straight(self.body, mind.anatomy, mind.posture, shift)
        yield from self.follow(
            way, mind.anatomy.arm, ARM_PACE, float(np.linalg.norm(shift)) / speed
        )

    def at_rest(self) -> bool:
        anatomy = self.mind.anatomy
        return bool(np.allclose(self.mind.commanded[anatomy.arm], anatomy.rest[anatomy.arm]))

    def rest_arm(self) -> Steps:
        """Bring the arm to its rest posture, where it hides little of the table."""
        mind, anatomy = self.mind, self.mind.anatomy
        if self.at_rest():
            return
        goal = mind.posture
        goal[anatomy.arm] = anatomy.rest[anatomy.arm]
        if mind.brain.model and mind.brain.model.hand:
            yield from self.travel(goal)
        else:
            yield from self.follow([goal], anatomy.arm, ARM_PACE / 2)

    def request(self, what: str, **details: Any) -> Steps:
        """Ask the caregiver, and wait until it is done. Fails if it is refused."""
        caregiver = self.mind.caregiver
        caregiver.ask(Request(what, details))
        try:
            while (reply := caregiver.poll()).state == "pending":
                yield
        finally:
            caregiver.cancel()
        if reply.state == "refused":
            raise Failure(f"the caregiver will not {what.replace('_', ' ')}: {reply.reason}")

    def viewpoints(self) -> list[Array]:
        """Return the points to look at in turn, in order to have seen the whole near space."""
        middle = np.append(self.eyes.play_area.mean(axis=0), 0.0)
        if not self.mind.anatomy.head:
            return [middle]
        return [middle + np.array([0.02, side, 0]) for side in (-0.2, 0.2)] + [middle]

    def scan(self) -> Steps:
        """Look over the near space, and bring the memory of it up to date."""
        mind, glimpses = self.mind, []
        for point in self.viewpoints():
            yield from self.look_at(point)
            glimpses.append(mind.glimpse)
        held = mind.situation.held
        colours = dict.fromkeys(colour for seen in glimpses for colour in mind.toys_in(seen))
        found = {c: locate(self.eyes, c, glimpses) for c in colours if not held or c != held.colour}
        mind.situation.near.survey({colour: thing for colour, thing in found.items() if thing})

    def glance_at(self, colour: str) -> Eventually:
        """Look where a toy is remembered, or seen. Returns it as seen there, or None."""
        mind, near = self.mind, self.mind.situation.near
        thing = near.things.get(colour) or locate(self.eyes, colour, [mind.glimpse])
        if thing:
            yield from self.look_at(thing.centre)
            if thing := locate(self.eyes, colour, [mind.glimpse]):
                near.notice(colour, thing)
        return thing

    def find(self, colour: str) -> Eventually:
        """Return the toy of a colour, with the gaze on it, searching if need be."""
        mind, near = self.mind, self.mind.situation.near
        if colour not in mind.spec.hues or colour in mind.markers:
            known = ", ".join(c for c in mind.spec.hues if c not in mind.markers)
            raise Failure(f"toys go by their colours, and '{colour}' is not one of {known}")
        seen = yield from self.glance_at(colour)
        if not seen and not self._covered(colour):
            if not mind.situation.held:
                yield from self.rest_arm()
            yield from self.scan()
            yield from self.glance_at(colour)
        if colour not in near.things:
            others = ", ".join(near.things) or "nothing"
            raise Failure(f"there is no {colour} toy in sight; the robot sees {others}")
        return near.things[colour]

    def _covered(self, colour: str) -> bool:
        near = self.mind.situation.near
        return colour in near.things and near.on_top_of(colour) is not None


def above(thing: Thing, height: float) -> Array:
    return thing.centre + UP * height
