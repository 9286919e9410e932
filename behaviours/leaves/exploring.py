"""Exploration: babbling with the arm while the head watches the hand."""

import numpy as np

from ontogeny.behaviours.engine.leaf import Failure, Input, Steps
from ontogeny.behaviours.leaves.motion import EXPERIENCE_KEPT
from ontogeny.behaviours.leaves.moving import ARM_PACE, RobotLeaf
from ontogeny.skills.arrays import Array
from ontogeny.skills.control.babbling import next_posture, wiggles
from ontogeny.skills.control.grasping import marker_errors
from ontogeny.skills.control.inverse import gaze_posture
from ontogeny.skills.maps.uncertainty import Uncertainty

_NEAR_JOINT, _FAR_JOINT, _SLIDE = 0.3, 0.14, 0.03
"""How far a newborn dares move a hinge near the hand, one far from it [rad], and a slide [m]."""
_WIDE = 40
"""The experience, in postures, at which the range of babbling is full."""
_SEARCH = [(0, -0.3), (0, 0.3), (0, 0), (-0.2, -0.4), (-0.2, 0.4), (0.25, -0.3), (0.25, 0.3)]


class _Exploring(RobotLeaf):
    stage = "exploration"

    def count_posture(self) -> None:
        brain = self.mind.brain
        brain.postures, brain.experience = brain.postures + 1, brain.experience + 1
        self.report("postures", brain.postures)
        self.report("experience", brain.experience)


class WiggleArm(_Exploring):
    """Find the resting hand, then move each arm joint alone to either side and watch the markers.

    These are the only moves that are made without a model to check them, so they are small.
    """

    measures = ("postures", "experience")

    def run(self) -> Steps:
        anatomy = self.mind.anatomy
        joints = [*anatomy.arm, anatomy.grip]
        yield from self.arrive([anatomy.rest], joints, ARM_PACE / 2)
        yield from self._find_hand()
        self._note()

        near_hand = np.arange(len(anatomy.arm)) > len(anatomy.arm) / 2
        travels = np.where(near_hand, _NEAR_JOINT, _FAR_JOINT)
        moves = wiggles(
            anatomy, anatomy.arm, np.where(anatomy.slides[anatomy.arm], _SLIDE, travels)
        )
        grip = anatomy.grip
        moves.append((grip, 0.75 * anatomy.low[grip] + 0.25 * anatomy.rest[grip]))
        if not anatomy.slides[grip]:
            # A finger that swings takes a third point to show its curve.
            moves.append((grip, 0.75 * anatomy.high[grip] + 0.25 * anatomy.rest[grip]))
        for joint, position in moves:
            posture = anatomy.rest.copy()
            posture[joint] = position
            yield from self.arrive([posture], joints, ARM_PACE / 2)
            if (hand := self._hand()) is not None:
                yield from self.look_at(hand)
            self._note()

    def _note(self) -> None:
        self.mind.note_hand()
        self.count_posture()

    def _hand(self) -> Array | None:
        mind = self.mind
        if not mind.anatomy.head:
            return None
        points = [mind.glimpse.point(self.eyes, colour) for colour in mind.markers]
        seen = [point for point in points if point is not None]
        return np.mean(seen, axis=0) if seen else None

    def _find_hand(self) -> Steps:
        mind = self.mind
        for offset in _SEARCH if mind.anatomy.head else []:
            yield from self.look_at(np.append(self.eyes.play_area.mean(axis=0) + offset, 0.1))
            if (hand := self._hand()) is not None:
                yield from self.look_at(hand)
                break
        if unseen := [colour for colour in mind.markers if not mind.glimpse.pair(colour)]:
            raise Failure(f"both eyes must see the resting hand's {' and '.join(unseen)}")


class Babble(_Exploring):
    """Move the arm to a new, safe posture with the head following the hand, and note what is seen.

    Succeeds if the model foresaw where the hand would be, before it could learn from this posture.
    """

    measures = ("error_mm", "expected_mm", "postures", "experience")
    within_mm: float = Input("How near the prediction must be.", default=6.0, ge=0)

    def run(self) -> Steps:
        mind, anatomy, model, brain = self.mind, self.mind.anatomy, self.body, self.mind.brain
        # A newborn starts from its wiggles; a changed body has less to learn, and widens sooner.
        first = EXPERIENCE_KEPT if model.past else 2 * len(anatomy.arm) + 2
        trust = float(np.clip((brain.experience - first) / (_WIDE - first), 0, 1))
        goal = yield from self.think(
            next_posture, model, anatomy, brain.sightings, mind.posture, trust,
            mind.learning.babbling, int(mind.chance("babbling").integers(2**32)),
        )  # fmt: skip
        if goal is None:
            yield from self.rest_arm()
            raise Failure("no posture from here is both safe and in view")
        limb = [*anatomy.arm, anatomy.grip]
        postures, gaze = self.trajectory([goal], limb, ARM_PACE, seconds=0.4), mind.posture
        for posture in postures:
            gaze = gaze_posture(model, anatomy, gaze, model.hand_pose(posture).markers.mean(axis=0))
            posture[anatomy.head] = gaze[anatomy.head]
        yield from self.play(postures, [*anatomy.head, *limb])
        yield from self.arrive([goal], [*anatomy.head, *limb], ARM_PACE)

        sure = yield from self.think(Uncertainty, model, brain.sightings, anatomy.baseline)
        self.report("expected_mm", 1000 * sure.hand(goal))
        errors = marker_errors(model, mind.markers, mind.glimpse)
        yield from self.watch_hand()
        self.count_posture()
        if not errors:
            raise Failure("no marker was in full view of both eyes")
        error = 1000 * float(np.linalg.norm(np.mean(list(errors.values()), axis=0)))
        self.report("error_mm", error)
        if error > self.within_mm:
            raise Failure(f"the hand was {error:.1f} mm from where the model put it")
