"""Reach: the near-space map, and open-loop reaching."""

import numpy as np

from ontogeny.behaviours.engine.leaf import Failure, Input, Output, Steps
from ontogeny.behaviours.leaves.moving import Eventually, RobotLeaf, above
from ontogeny.skills.arrays import UP, Array, length
from ontogeny.skills.control import jaws
from ontogeny.skills.control.grasping import OutOfReachError, hand_error, plan_hover
from ontogeny.skills.control.inverse import gaze_posture
from ontogeny.skills.maps.near_space import Thing

HOVER = 0.07
"""[m] How far above a toy's centre the hand waits."""


class Scan(RobotLeaf):
    """Look over the near space: remember the toys in it, and forget those that have gone."""

    stage = "foveation"
    toys: list[str] = Output("The colours of the toys that the robot now knows of.")

    def run(self) -> Steps:
        yield from self.scan()
        self.toys = sorted(self.mind.situation.near.things)


class Locate(RobotLeaf):
    """Find a toy, and give its place on the table."""

    stage = "foveation"
    target: str = Input("The toy's colour.")
    spot: list[float] = Output("Its x and y [m] in the robot's own frame.")

    def run(self) -> Steps:
        thing = self.mind.situation.near.things.get(self.target)
        thing = thing or (yield from self.find(self.target))
        self.spot = [round(float(value), 4) for value in thing.centre[:2]]


class HandLeaf(RobotLeaf):
    """A leaf that takes the hand over a place, and sees whether it got there."""

    abstract = True

    def hover(self, name: str, toy: Thing, height: float, square: bool) -> Steps:
        """Go open loop to `height` above a toy's place, gaze first. An empty hand opens."""
        mind, anatomy = self.mind, self.mind.anatomy
        others = [thing for colour, thing in mind.situation.near.things.items() if colour != name]
        try:
            struck = mind.situation.near.struck.get(name, [])
            goal = plan_hover(self.body, anatomy, toy, others, height, square, struck)
        except OutOfReachError as error:
            raise Failure(f"the place for {name} is {error}") from error
        if mind.situation.held:
            goal = jaws.about_a_toy(self.body, anatomy, goal, mind.posture[anatomy.grip])
        goal = mind.methods.reaching(goal)
        goal[anatomy.head] = mind.posture[anatomy.head]
        goal = gaze_posture(self.body, anatomy, goal, above(toy, height / 2))
        also = anatomy.head if mind.situation.held else [*anatomy.head, anatomy.grip]
        yield from self.travel(goal, also)

    def see_hand(self) -> Array | None:
        """Return where the grasp point is seen to be [m], or None if no marker is in full view."""
        mind = self.mind
        error = hand_error(self.body, mind.markers, mind.glimpse)
        if error is None:
            return None
        return self.body.hand_pose(mind.glimpse.posture).grasp_point + error

    def servo(self, point: Array) -> Eventually:
        """Bring the grasp point to a point by sight, by the method that the settings choose."""
        return self.mind.methods.servo.close(self, point)

    def servo_by_chain(self, point: Array) -> Eventually:
        """Bring the grasp point to a point by sight. Returns how far off it was at first [m].

        The point is a remembered one, because the hand hides what is under it. The model's own
        Jacobian turns each error into joint motion, so one correction is usually enough.
        """
        mind, first = self.mind, None
        for _ in range(5):
            seen = self.see_hand()
            if seen is None:
                yield from self._show_hand()
                seen = self.see_hand()
            if seen is None:
                raise Failure("the robot cannot see its hand, so it cannot guide it")
            first = length(point - seen) if first is None else first
            believed = self.body.hand_pose(mind.glimpse.posture).grasp_point
            mind.situation.hand_error = seen - believed
            if length(point - seen) < 0.003:
                break
            yield from self.shift_hand(point - seen)
            self.note("corrected")
        return first

    def _show_hand(self) -> Steps:
        yield from self.shift_hand(0.03 * UP)
        yield from self.look_at(self.body.hand_pose(self.mind.posture).grasp_point)


class Reach(HandLeaf):
    """Take the open hand to just above a toy, open loop, with the spare joints kept near rest."""

    stage = "reach"
    target: str = Input("The toy's colour.")
    above: float = Input(
        "How far above the toy's centre the grasp point ends [m].", default=HOVER, ge=0, le=0.5
    )

    def run(self) -> Steps:
        thing = yield from self.find(self.target)
        self.mind.situation.hand_error = np.zeros(3)
        yield from self.hover(self.target, thing, self.above, square=True)
        self.note("reached", toy=self.target, above=self.above)


class CheckReach(HandLeaf):
    """See how far the hand is from where it should be above a toy, and learn from the sight."""

    stage = "reach"
    measures = ("error_mm",)
    target: str = Input("The toy's colour.")
    above: float = Input(
        "How far above the toy's centre it should be [m].", default=HOVER, ge=0, le=0.5
    )
    within_mm: float = Input("The error above which it fails.", default=8.0, ge=0)

    def run(self) -> Steps:
        mind = self.mind
        thing, seen = mind.situation.near.things.get(self.target), self.see_hand()
        yield from self.watch_hand()
        if thing is None or seen is None:
            raise Failure(f"the robot has lost sight of its hand or of the {self.target} toy")
        error = 1000 * length(seen - above(thing, self.above))
        self.report("error_mm", error)
        if error > self.within_mm:
            raise Failure(f"the hand ended {error:.1f} mm from where it was sent")
