"""Gesture: watching a person's arm, and moving one's own as it does."""

import numpy as np

from ontogeny.behaviours.engine.leaf import Failure, Input, Steps
from ontogeny.behaviours.leaves.moving import ARM_PACE, RobotLeaf
from ontogeny.skills.arrays import Array
from ontogeny.skills.control.inverse import gaze_posture
from ontogeny.skills.control.mimic import ArmMap, Follower, likeness
from ontogeny.skills.people.metrics import Metric
from ontogeny.skills.vision.worn import WornArm

_UNSEEN = np.full((2, 3), np.nan)
_ACROSS_THE_ROOM = 1.5
"""[m] Where to look first for someone."""


class FacePerson(RobotLeaf):
    """Look up, find the caregiver, and fix the gaze on the shoulder of the arm to imitate."""

    stage = "gesture"

    def run(self) -> Steps:
        mind, colour = self.mind, self.mind.spec.worn["shoulder"]
        height = self.eyes.eyes[0].camera.position[2]
        for side in (0, 1, -1):
            yield from self.look_at(np.array([_ACROSS_THE_ROOM, side, height]))
            if (shoulder := mind.glimpse.point(self.eyes, colour)) is not None:
                yield from self.look_at(shoulder)
                return
        raise Failure(f"nobody with a {colour} shoulder is in sight")


class WatchArm(RobotLeaf):
    """See the caregiver's arm at every tick, as they would see it themselves. Runs until halted."""

    stage = "gesture"

    def run(self) -> Steps:
        mind, arm = self.mind, WornArm(self.mind.spec.worn)
        try:
            while True:
                mind.shown_arm = arm.see(self.eyes, mind.glimpse)
                yield
        finally:
            mind.shown_arm = None


class FollowingLeaf(RobotLeaf):
    """A leaf that moves the arm after a series of poses."""

    abstract = True
    stage = "gesture"

    def follower(self, metric: Metric = "arm") -> Follower:
        mind, floor = self.mind, self.mind.table_height
        if floor is not None:  # keep over the toys too, and so must one that is in the hand
            held = mind.situation.held
            floor += mind.situation.near.skyline() + (held.height if held else 0.0)
        arm_map = ArmMap(self.body, mind.anatomy, metric, floor)
        strides = mind.strides * (ARM_PACE if mind.spec.soft else 1.0)
        return Follower(arm_map, strides, mind.methods.mimicking(arm_map))

    def step(self, follower: Follower, limbs: Array) -> None:
        self.send(follower.step(self.mind.posture, limbs), self.mind.anatomy.arm)
        if follower.bound_by:
            self.note("bound", by=follower.bound_by)

    def raising_head(self) -> Steps:
        """Turn the head to look across the room, a tick for each step taken."""
        mind, head = self.mind, self.mind.anatomy.head
        ahead = np.array([_ACROSS_THE_ROOM, 0, self.eyes.eyes[0].camera.position[2]])
        goal = gaze_posture(self.eyes, mind.anatomy, mind.posture, ahead)
        for posture in self.trajectory([goal], head, pace=0.6) if head else ():
            self.send(posture, head)
            yield


class Mimic(FollowingLeaf):
    """Move as the watched one does, holding still while that is unseen. Runs until halted."""

    metric: Metric = Input(
        "What to match: the whole arm, the hand's place, or its place seen from the front.",
        default="arm",
    )
    look_up: bool = Input("Raise the head from the table once someone is seen.", default=False)

    def run(self) -> Steps:
        mind, follower = self.mind, self.follower(self.metric)
        shown, done = mind.situation.imitation = ([], [])
        head = self.raising_head() if self.look_up else iter(())
        while True:
            pose = mind.shown_arm
            shown.append(_UNSEEN if pose is None else pose.limbs)
            done.append(np.array(self.body.limb_directions(mind.observation.joints)))
            if pose:
                self.step(follower, pose.limbs)
                next(head, None)
            else:
                follower.wait()
            yield


class CheckImitation(RobotLeaf):
    """Compare the arm that was seen with the robot's own, over the last `mimic`."""

    stage = "gesture"
    measures = ("error_deg",)
    within_deg: float = Input("The worse limb's median error above which it fails.", default=8.0)

    def run(self) -> None:
        error = float(np.degrees(likeness(*self.mind.situation.imitation)))
        self.report("error_deg", error)
        if error > self.within_deg:
            raise Failure(
                f"the arm was a median {error:.0f} degrees from the one shown, or it was unseen"
            )
