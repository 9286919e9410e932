"""The roadmap paper's head-arm map: from the gaze's pan, tilt and vergence to four arm joints."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ontogeny.agent.experiments.reproduce.protocols.bench import Bench
from ontogeny.behaviours.engine.leaf import Failure
from ontogeny.skills.arrays import Array
from ontogeny.skills.control.clearance import Clearance
from ontogeny.skills.control.inverse import descend, gaze_posture
from ontogeny.skills.methods.redundancy import comfort

ARM = "shoulder_swing", "shoulder_spread", "shoulder_twist", "elbow"
TWIST = 2
"""The redundant one."""
SWING = 0.5
"""[rad] How far each joint is babbled to either side."""
_HEIGHT, _CLEAR = 0.12, 0.03
"""[m] Of the hand at the middle of the babbling; and what the arm keeps from anything."""
_TRIES = 30


class HeadArm:
    """The wrist stays at rest, and the head follows the point between the fingers."""

    def __init__(self, bench: Bench) -> None:
        self.bench, self.model, self.anatomy = bench, bench.leaf.body, bench.mind.anatomy
        self.arm = bench.joints(*ARM)
        self._head = bench.joints("neck_pan", "neck_tilt", "right_eye_pan", "left_eye_pan")
        self.cost = comfort(self.anatomy.low[self.arm], self.anatomy.high[self.arm])

    def gaze(self, point: Array) -> Array:
        """Fixate a point. Return the pan, tilt and vergence [rad] that the encoders then read."""
        mind, leaf = self.bench.mind, self.bench.leaf
        # From rest each time, so that neck and eyes always share the same gaze in the same way.
        self.bench.do(
            leaf.move_head(gaze_posture(self.model, self.anatomy, self.anatomy.rest, point))
        )
        pan, tilt, right, left = mind.observation.joints[self._head]
        return np.array([pan, tilt, right - left])

    def move(self, joints: Array, follow: bool = False) -> None:
        """Send the four joints somewhere; and the head after the hand, if it is to `follow`."""
        goal, anatomy = self.posture(joints), self.anatomy
        if follow:
            goal = gaze_posture(self.model, anatomy, goal, self.model.hand_pose(goal).grasp_point)
        self.bench.do(self.bench.leaf.travel(goal, anatomy.head if follow else ()))

    def posture(self, joints: Array) -> Array:
        posture = self.anatomy.rest.copy()
        posture[self.arm] = np.clip(joints, self.anatomy.low[self.arm], self.anatomy.high[self.arm])
        return posture

    def babble(self, count: int, chance: np.random.Generator) -> tuple[Array, Array]:
        """Return the joints and the gaze at `count` postures in which the hand was fixated.

        The learned chain only keeps the arm safe and brings the hand into view.
        """
        bench, clearance, joints, gazes = self.bench, Clearance(self.model), [], []
        bench.do(bench.leaf.request("clear_table"))
        for _ in range(_TRIES * count):
            drawn = self.middle + chance.uniform(-SWING, SWING, len(self.arm))
            if clearance.gaps(self.posture(drawn), 0.0).min() < _CLEAR:
                continue
            try:
                self.move(drawn, follow=True)
            except Failure:
                continue
            if (hand := bench.leaf.see_hand()) is not None:
                gazes.append(self.gaze(hand))
                joints.append(bench.mind.observation.joints[self.arm])
                if len(joints) == count:
                    return np.array(joints), np.array(gazes)
        raise Failure(f"the hand was seen in only {len(joints)} of {count} postures")

    @cached_property
    def middle(self) -> Array:
        """The joints that hold the hand over the middle of the play area."""
        point = np.append(self.model.play_area.mean(axis=0), _HEIGHT)
        return self.by_chain(point, comfortable=False)

    def by_chain(self, point: Array, comfortable: bool = True) -> Array:
        """Return the four joints with which the learned chain puts the hand at a point."""

        def task(posture: Array) -> tuple[Array, Array]:
            pose = self.model.hand_pose(posture)
            return point - pose.grasp_point, pose.arm.velocities(pose.grasp_point)[: len(self.arm)]

        anatomy = self.anatomy
        easy = replace(anatomy, rest=(anatomy.low + anatomy.high) / 2) if comfortable else anatomy
        return descend(task, anatomy.rest, self.arm, easy, steps=30, comfort=0.3)[self.arm]
