"""How a robot leaf moves, turns its head and asks. Each method takes ticks: `yield from` it."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, ClassVar

import numpy as np

from ontogeny.behaviours.engine.leaf import Failure, Leaf, Steps
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.interface import Request
from ontogeny.skills.arrays import Array
from ontogeny.skills.control import paths
from ontogeny.skills.control.inverse import gaze_posture
from ontogeny.skills.maps.model import BodyModel

Eventually = Generator[None, None, Any]
_STILL, _PATIENCE = 0.002, 10
"""A joint has settled when it moves less than this in a tick; or after this many ticks."""
_BACKLASH = 0.015
"""[rad] The most play that ending a move from one side takes up."""
_UNHEEDED, _LAG = 0.1, 4
"""A joint that has not begun a move of this much [rad] after this many ticks is not following."""
_BLIND = 2.0
EXPERIENCE_KEPT = 32
"""How many babbled postures the knowledge of a body is worth after that body has changed."""
ARM_PACE = 0.5
"""The share of its top speed at which the arm travels."""


class MovingLeaf(Leaf):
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

    def think(self, job: Callable[..., Any], *arguments: Any) -> Eventually:
        """Return the result of a slow, pure job.

        Simulation waits for it and has it at the next tick. A real-time body goes on ticking.
        """
        if self.mind.thinker is None:
            result = job(*arguments)
            yield
            return result
        future = self.mind.thinker.submit(job, *arguments)
        while not future.done():
            yield
        return future.result()

    def follow(
        self, waypoints: Sequence[Array], joints: list[int], pace: float, seconds: float = 0.0
    ) -> Steps:
        """Move joints through postures at a share of their top speed, and let them settle."""
        yield from self.play(self.trajectory(waypoints, joints, pace, seconds), joints)
        yield from self.settle(joints)

    def arrive(
        self, waypoints: Sequence[Array], joints: list[int], pace: float, seconds: float = 0.0
    ) -> Steps:
        """Follow postures, and end every hinge's move from below, so that backlash is constant."""
        anatomy, (*way, goal) = self.mind.anatomy, waypoints
        hinges = ~anatomy.slides & (np.arange(len(goal)) != anatomy.grip)
        short = np.maximum(goal - _BACKLASH * hinges, anatomy.low)
        yield from self.play(self.trajectory([*way, short], joints, pace, seconds), joints)
        yield from self.play(np.linspace(short, goal, 3)[1:], joints)
        yield from self.settle(joints)

    def play(self, postures: Array, joints: list[int]) -> Steps:
        """Send one posture a tick. Fails if an arm joint does not follow."""
        mind = self.mind
        arm = [joint for joint in joints if joint in mind.anatomy.arm]
        start, sent = mind.observation.joints, [mind.commanded] * _LAG
        moved = np.zeros(len(start))
        for posture in postures:
            asked = sent[-_LAG] - start
            moved = np.maximum(moved, np.abs(mind.observation.joints - start))
            for joint in arm:
                if abs(asked[joint]) > _UNHEEDED and moved[joint] < _UNHEEDED / 10:
                    yield from self._try_joint(joint, -np.sign(asked[joint]))
            self.send(posture, joints)
            yield
            # What was really sent: a step that the clearance check held back was never asked.
            sent.append(mind.commanded)

    def _try_joint(self, joint: int, way: float) -> Steps:
        """Tell a seized joint from a blocked one, which can still go back the other way."""
        mind = self.mind
        name, posture = mind.anatomy.names[joint], mind.posture
        stuck = float(mind.observation.joints[joint])
        for travel in (way * _UNHEEDED, 0.0):
            posture[joint] = stuck + travel
            for step in self.trajectory([posture], [joint], ARM_PACE, seconds=0.4):
                self.send(step, [joint])
                yield
            untried = abs(mind.commanded[joint] - posture[joint]) > _UNHEEDED / 2
            if untried or abs(mind.observation.joints[joint] - stuck) > _UNHEEDED / 4:
                raise Failure(f"something is in the way of {name}")
        mind.brain.seized[name] = stuck
        self.body_changed(f"{name} no longer moves")
        raise Failure(f"{name} has seized; the robot will do without it")

    def body_changed(self, why: str) -> None:
        """Discount what was learned of the body, and ask the curriculum to go back to it."""
        brain = self.mind.brain
        brain.experience = min(brain.experience, EXPERIENCE_KEPT)
        self.note("relapse", stage="exploration", why=f"the body has changed: {why}")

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
        """Wait until joints are still, and the cameras show what is so now."""
        mind = self.mind
        for _ in range(_PATIENCE):
            before = mind.observation.joints
            yield
            if np.abs(mind.observation.joints - before)[joints].max() < _STILL:
                break
        yield from self.await_frame()

    def await_frame(self) -> Steps:
        mind = self.mind
        since = mind.observation.time
        while mind.frame_time < since:
            if mind.observation.time > since + _BLIND:
                raise Failure(f"the cameras have given no new picture for {_BLIND:g} s")
            yield

    def move_head(self, posture: Array) -> Steps:
        if head := self.mind.anatomy.head:
            yield from self.arrive([posture], head, pace=1.0)

    def look_at(self, point: Array) -> Steps:
        """Turn the head to a point [m] in one saccade."""
        mind = self.mind
        goal = gaze_posture(self.eyes, mind.anatomy, mind.posture, point)
        if np.abs(goal - mind.posture).max() > 1e-3:
            yield from self.move_head(goal)

    def travel(self, goal: Array, also: Sequence[int] = ()) -> Steps:
        """Take the arm, and the joints `also`, to a posture by a way that clears everything."""
        mind, situation = self.mind, self.mind.situation
        held = situation.held
        margin = situation.near.skyline() + (held.height if held else 0.0) + 0.02
        way = paths.route(self.body, mind.anatomy, mind.posture, goal, mind.table_height, margin)
        if way is None:
            raise Failure("the arm finds no way there that clears the table and the body")
        yield from self.arrive(way, [*mind.anatomy.arm, *also], ARM_PACE, seconds=0.2)

    def shift_hand(self, shift: Array, speed: float = 0.2) -> Steps:
        """Move the hand by `shift` [m] in a straight line, at a mean `speed` [m/s]."""
        mind = self.mind
        way = paths.straight(self.body, mind.anatomy, mind.posture, shift)
        yield from self.follow(
            way, mind.anatomy.arm, ARM_PACE, float(np.linalg.norm(shift)) / speed
        )

    def at_rest(self) -> bool:
        anatomy = self.mind.anatomy
        return bool(
            np.allclose(self.mind.commanded[anatomy.arm], anatomy.rest[anatomy.arm], atol=1e-4)
        )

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
        yield from self.await_frame()
