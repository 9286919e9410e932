"""Roadmap paper, Fig. 7: closing by sight the gap that an open-loop reach leaves."""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from typing import ClassVar

import numpy as np
from pydantic import Field

from ontogeny.agent.experiments.protocol import Protocol, Row, Subject
from ontogeny.agent.experiments.reproduce.protocols import gaps
from ontogeny.agent.experiments.reproduce.protocols.bench import FROZEN, Bench, series
from ontogeny.agent.experiments.reproduce.protocols.head_arm import HeadArm
from ontogeny.agent.experiments.reproduce.protocols.image_servo import LEAST, Modelled
from ontogeny.behaviours.engine.leaf import Failure, Steps
from ontogeny.behaviours.leaves.moving import above
from ontogeny.behaviours.leaves.reaching import HOVER
from ontogeny.skills.arrays import Array, length
from ontogeny.skills.methods.image_tasks import stereo_features
from ontogeny.skills.methods.jacobians import Broyden, Estimator, rehearse

_WIGGLE, _STRIDE = 0.08, 0.1
"""[rad] How far a joint moves for the first estimate; and at most in an iteration."""


class Closing(Protocol):
    """Close a gap of 8 cm by sight.

    `broyden` is the paper's servo, with a fixed head, four joints and its features y. `paced_chain`
    is the same with the learned chain's Jacobian. `chain` is the default servo.
    """

    name: ClassVar[str] = "closing"
    trials: int = Field(default=4, ge=1)
    alpha: float = Field(default=0.1, gt=0, le=1, description="Broyden's update rate.")
    pace_px: float = Field(default=3, gt=0, description="The most that h(.) asks of an iteration.")
    iterations: int = Field(default=60, ge=1, description="The most that a trial may take.")

    def rows(self, subject: Subject) -> Iterator[Row]:
        bench = Bench(subject.wake(FROZEN | {"reach": "chain", "servo": "chain"}), "toys")
        robot = HeadArm(bench)
        first = self._first_estimate(robot)
        for trial in range(self.trials):
            toy, aside = gaps.find_toy(bench), gaps.step_aside(subject.chance("gaps"))
            point = above(toy, HOVER)
            for group, estimator in {"broyden": deepcopy(first), "paced_chain": None}.items():
                robot.gaze(point)
                robot.move(robot.by_chain(point + aside, comfortable=False))
                servo = self._servo(robot, estimator, point)
                yield from self._measured(bench, servo, {"group": group, "trial": trial})
            bench.do(gaps.displace(bench, toy, aside))
            servo = bench.leaf.servo(point)
            yield from self._measured(bench, servo, {"group": "chain", "trial": trial})

    def _measured(self, bench: Bench, servo: Steps, which: Row) -> Iterator[Row]:
        errors = gaps.closing(bench, servo)
        yield from (
            which | row for row in series("gap_mm", 1000 * np.array(errors), self.iterations)
        )
        closed = errors[-1] <= gaps.CLOSED
        yield which | {
            "closed": closed,
            "iterations": len(errors) - 1 if closed else self.iterations,
            "straightness": straightness(errors),
        }

    def _first_estimate(self, robot: HeadArm) -> Broyden:
        """Learn offline from small moves about rest, well away from the toys."""
        rest = robot.anatomy.rest[robot.arm]
        robot.move(rest, follow=True)
        looks = []
        for way in (np.zeros(len(rest)), *np.eye(len(rest)), *-np.eye(len(rest))):
            robot.move(rest + _WIGGLE * way)
            looks.append(_look(robot))
        estimator = Broyden(3, len(rest), self.alpha, LEAST)
        joints, features = (np.array(each) for each in zip(*looks, strict=True))
        rehearse(estimator, joints, features)
        return estimator

    def _servo(self, robot: HeadArm, estimator: Estimator | None, point: Array) -> Steps:
        """Repeat dq = h(J+ (y* - y)), where h keeps a steady pace until the goal is near."""
        bench, features = robot.bench, partial(_features, robot)
        estimator = estimator or Modelled(
            bench, robot.arm, lambda at: features(robot.model.hand_pose(at).grasp_point)
        )
        wanted, (joints, seen) = features(point), _look(robot)
        for _ in range(self.iterations):
            error = wanted - seen
            share = self.pace_px / max(length(error), 2 * self.pace_px)
            change = share * np.linalg.pinv(estimator.jacobian) @ error
            yield from bench.leaf.nudge(robot.arm, change, _STRIDE)
            before, (joints, seen) = (joints, seen), _look(robot)
            estimator.update(joints - before[0], seen - before[1])
            bench.leaf.note("corrected")


def _features(robot: HeadArm, points: Array) -> Array:
    cameras = robot.model.cameras(robot.bench.mind.posture)
    return stereo_features(np.stack([camera.project(points) for camera in cameras], axis=-2))


def _look(robot: HeadArm) -> tuple[Array, Array]:
    if (hand := robot.bench.leaf.see_hand()) is None:
        raise Failure("the robot cannot see its hand, so it cannot guide it")
    return robot.bench.mind.observation.joints[robot.arm], _features(robot, hand)


def straightness(errors: list[float]) -> float | None:
    """Return R squared of a straight line through the errors, if there are enough to bend."""
    return float(np.corrcoef(errors, range(len(errors)))[0, 1] ** 2) if len(errors) > 4 else None
