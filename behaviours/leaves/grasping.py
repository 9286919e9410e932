"""Grasp: taking a toy under visual guidance, and holding it."""

from collections.abc import Callable

import numpy as np

from ontogeny.behaviours.engine.leaf import Failure, Input, Steps
from ontogeny.behaviours.leaves.moving import ARM_PACE, Eventually, above
from ontogeny.behaviours.leaves.reaching import HOVER, HandLeaf
from ontogeny.behaviours.mind import Held
from ontogeny.hardware.clock import TICK_S
from ontogeny.skills.arrays import UP, Array, length
from ontogeny.skills.control import jaws, paths, touch
from ontogeny.skills.control.grasping import SLACK, opening
from ontogeny.skills.maps.near_space import Thing, locate
from ontogeny.skills.tasks.affordances import Affordances, Question

TOUCH = 1.0
"""[N] A finger that feels more than this is touching something."""


_MOVED = 0.012


class GripLeaf(HandLeaf):
    """A leaf that uses the fingers."""

    abstract = True
    stage = "grasp"

    def gripping(self) -> bool:
        return bool(self.mind.observation.contact.min() > TOUCH)

    def keep_hold(self) -> Held:
        """Return what is in the hand. Fails if there is nothing, or nothing any more."""
        situation = self.mind.situation
        if situation.held is None:
            raise Failure("the hand is empty; grasp something first")
        held = situation.held
        if not self.gripping():
            situation.held = None
            raise Failure(f"the {held.colour} toy slipped out of the hand")
        return held

    def learn_of(self, thing: Thing, question: Question, answer: bool) -> None:
        """Note what a try has shown about things of its kind."""
        if self.mind.learns("grasp") and thing.whole:
            Affordances(self.mind.brain.extras).note(thing, question, "tried", answer)

    def open_hand(self, size: float) -> Steps:
        """Part the fingers enough to clear a toy of a size [m]."""
        mind, grip = self.mind, self.mind.anatomy.grip
        goal = mind.posture
        # A closed hand's target lies inside the toy; ramp from where the fingers really are.
        self.send(goal, [grip])
        yield
        wide = opening(self.body, mind.anatomy, size + 2 * SLACK)
        loose, goal = goal, jaws.about_a_toy(self.body, mind.anatomy, goal, wide)
        if (goal != loose)[mind.anatomy.arm].any():
            # An arm that moved before the toy was free would drag it, and set a ball rolling.
            loose[grip] += 0.15 * (wide - loose[grip])
            yield from self.follow([loose], [grip], pace=0.5)
        yield from self.follow([goal], [*mind.anatomy.arm, grip], pace=1.0)
        mind.situation.held = None

    def lower(self, way: list[Array], seconds: float, alarm: Callable[[], bool]) -> Eventually:
        """Take the hand down through postures. Returns whether it got to the last.

        At an `alarm`, or if something stops the hand, it stays where it is and does not press on.
        """
        situation = self.mind.situation
        situation.feeling = True
        try:
            postures = self.trajectory(way, self.mind.anatomy.arm, ARM_PACE, seconds)
            return (yield from self._feel_along(postures, alarm))
        finally:
            situation.feeling = False

    def _feel_along(self, postures: Array, alarm: Callable[[], bool]) -> Eventually:
        mind, arm = self.mind, self.mind.anatomy.arm
        sent, felt = list[float](), list[float]()
        for posture in postures:
            now = mind.posture
            now[arm] = mind.observation.joints[arm]
            heights = self.body.hand_pose(np.array([mind.posture, now])).grasp_point[:, 2]
            sent.append(heights[0])
            felt.append(heights[1])
            if alarm() or touch.is_stopped(sent, felt):
                yield from self.follow([now], arm, pace=1.0)
                return False
            self.send(posture, arm)
            yield
        yield from self.settle(arm)
        return True

    def height_of_hand(self) -> float:
        return float(self.body.hand_pose(self.mind.posture).grasp_point[2])

    def withdraw(self, size: float, top: float) -> Steps:
        """Let go, and lift the hand straight up to the height `top` [m]."""
        yield from self.open_hand(size)
        yield from self.shift_hand(UP * max(top - self.height_of_hand(), 0.0))


class ServoGrasp(GripLeaf):
    """Pick a toy up, by the roadmap paper's four steps, and lift it.

    Gaze at it; go above it open loop; correct the hand by sight; come down and close on contact.
    After a miss the hand draws back, so that a `retry` sees the toy afresh.
    """

    measures = ("attempts",)
    target: str = Input("The toy's colour.")
    lift: float = Input("How far to lift it [m].", default=HOVER, ge=0, le=0.5)

    def run(self) -> Steps:
        mind, target = self.mind, self.target
        if held := mind.situation.held if self.gripping() else None:
            if held.colour == target:
                return
            raise Failure(f"the hand is holding {held.colour}; place that first")
        mind.situation.held = None
        self.note("grasping", toy=target)
        thing = yield from self._approach()
        self.report("attempts", self.context.measures.get("attempts", 0) + 1)

        holding = opening(self.body, mind.anatomy, thing.size)
        top = self.height_of_hand()
        low = paths.down(self.body, mind.anatomy, mind.posture, HOVER)[-1]
        # The fingertips' markers must stay off the table, however low a small toy's centre is.
        height = max(thing.height / 2, jaws.depth(self.body, mind.anatomy, low, holding) + 0.006)
        drop = HOVER - (height - thing.height / 2)
        # Fingers that swing come lower as they close.
        drop += jaws.drift(self.body, mind.anatomy, low, holding)[2]
        trouble = yield from self._come_down(drop)
        trouble = trouble or (yield from self._close(holding))
        if not trouble:
            yield from self.shift_hand(UP * self.lift)
            if self.gripping():
                self.learn_of(thing, "grasp_above", True)
                mind.situation.held = Held(target, thing, height)
                mind.situation.near.things.pop(target, None)
                mind.situation.near.struck.pop(target, None)
                return
            trouble = "it slipped as it was lifted"
        self.learn_of(thing, "grasp_above", False)
        yield from self.withdraw(thing.size, top)
        yield from self.rest_arm()
        mind.situation.near.things.pop(target, None)
        raise Failure(f"missed the {target} toy: {trouble}")

    def _approach(self) -> Eventually:
        mind, target, near = self.mind, self.target, self.mind.situation.near
        for _ in range(3):
            thing: Thing = yield from self.find(target)
            if thing.shape == "mat":
                raise Failure(f"{target} is a flat mat, which fingers cannot take")
            if cover := near.on_top_of(target):
                raise Failure(f"{cover} stands on {target}; move {cover} first")
            yield from self.hover(target, thing, HOVER, square=True)
            yield from self.watch_hand()
            if mind.grasp.servo:
                yield from self.servo(above(thing, HOVER))
            else:
                mind.situation.hand_error = np.zeros(3)
            if not self.has_moved(target, thing):
                return thing
        raise Failure(f"the {target} toy keeps moving")

    def has_moved(self, colour: str, thing: Thing) -> bool:
        """Say whether a toy is seen to have left its place, and if so remember the new one."""
        seen = locate(self.body, colour, [self.mind.glimpse])
        if not seen or length((seen.centre - thing.centre)[:2]) < (
            _MOVED if seen.whole else thing.size
        ):
            return False
        self.mind.situation.near.things[colour] = seen
        return True

    def _come_down(self, drop: float) -> Eventually:
        mind = self.mind
        way = paths.down(self.body, mind.anatomy, mind.posture, drop)
        if (yield from self.lower(way, 0.45, lambda: mind.observation.contact.max() > 5 * TOUCH)):
            return ""
        jaw = self.body.hand_pose(mind.posture).jaw
        mind.situation.near.struck.setdefault(self.target, []).append(jaw)
        return "a finger struck something on the way down"

    def _close(self, holding: float) -> Eventually:
        mind, anatomy = self.mind, self.mind.anatomy
        grip, firm = anatomy.grip, 0
        span = anatomy.high[grip] - anatomy.low[grip]
        start = mind.posture
        end = jaws.about_a_toy(self.body, anatomy, start, holding)
        for _ in range(int(span / mind.strides[grip]) + 15):
            self.send(anatomy.low, [grip])
            coming = mind.commanded[grip] - mind.strides[grip]
            self.send(jaws.on_the_way(start, end, grip, coming), anatomy.arm)
            yield
            firm = firm + 1 if self.gripping() else 0
            if firm == 3:
                return ""
        return "the fingers closed on nothing"


class Hold(GripLeaf):
    """Keep a grasped toy in the air for a time. Fails if it slips out."""

    seconds: float = Input("For how long.", default=2.0, ge=0)

    def run(self) -> Steps:
        for _ in range(round(self.seconds / TICK_S)):
            self.keep_hold()
            yield
        self.keep_hold()
