"""Visual servos that know the arm only by an estimated Jacobian."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from ontogeny.behaviours.engine.leaf import Failure
from ontogeny.behaviours.leaves.moving import ARM_PACE
from ontogeny.behaviours.methods.choice import checked
from ontogeny.behaviours.methods.kinds import Servo
from ontogeny.skills.arrays import Array, length
from ontogeny.skills.control.grasping import marker_errors
from ontogeny.skills.methods import jacobians
from ontogeny.skills.methods.priority import Sequencer, prioritised
from ontogeny.skills.methods.samples import TURN, Samples, hand_features

if TYPE_CHECKING:
    from ontogeny.behaviours.leaves.moving import Eventually
    from ontogeny.behaviours.leaves.reaching import HandLeaf

_CENTRING, _ROTATION = slice(0, 3), slice(3, 6)
_NEAR, _TURNED = 0.003, 0.15 * TURN
"""How near is near enough: [m], and 0.15 rad in the features' unit."""
_STRIDE = 0.35
"""[rad] The most that a joint moves between two looks."""


class JacobianServo(Servo):
    """Repeats `dq = gain J+ (y* - y)`, for the tasks of centring the hand and of turning it."""

    online: bool = Field(default=True, description="Go on estimating while servoing.")
    around: Literal["rest", "here"] = Field(
        default="rest", description="Where the samples lie from which it first learns, offline."
    )
    samples: int = Field(default=20, ge=2, description="How many of them.")
    gain: float = Field(default=0.7, gt=0, le=2, description="The share of an error to correct.")
    tasks: Literal["sequence", "priority", "stacked", "centring"] = Field(
        default="sequence",
        description="Centring and then rotation; both at once, centring first; both as one task; "
        "or centring alone.",
    )
    iterations: int = Field(default=40, ge=1, le=10_000, description="The most, before it fails.")

    @abstractmethod
    def estimator(self, features: int, joints: int) -> jacobians.Estimator:
        """Return an estimator that knows nothing yet."""

    def close(self, leaf: HandLeaf, point: Array) -> Eventually:
        mind, arm = leaf.mind, leaf.mind.anatomy.arm
        wanted = mind.methods.wanted_at(point)
        estimator = self._rehearsed(mind.methods.samples, mind.posture[arm])
        tolerances = [_NEAR, np.inf if self.tasks == "centring" else _TURNED]
        stack = Sequencer(tolerances, at_once=self.tasks != "sequence")
        joints, seen = yield from _see(leaf)
        first = length(point - seen[:3])
        for iteration in range(self.iterations + 1):
            error = wanted - seen
            if stack.advance([error[_CENTRING], error[_ROTATION]]):
                return first
            if iteration == self.iterations:
                break
            jacobian = estimator.jacobian
            checked(self, jacobian.ravel(), len(error) * len(arm))
            tasks = [(jacobian[rows], error[rows]) for rows in self._rows(stack.active)]
            change = self.gain * prioritised(tasks)
            goal = mind.posture
            goal[arm] += change * _STRIDE / max(np.abs(change).max(), _STRIDE)
            goal = np.clip(goal, mind.anatomy.low, mind.anatomy.high)
            yield from leaf.follow([goal], arm, ARM_PACE, seconds=0.15)
            before = joints, seen
            joints, seen = yield from _see(leaf)
            if self.online:
                estimator.update(joints - before[0], seen - before[1])
            leaf.note(
                "corrected",
                centring_mm=1000 * length((wanted - seen)[_CENTRING]),
                rotation_deg=float(np.degrees(length((wanted - seen)[_ROTATION]) / TURN)),
                tasks=len(tasks),
                condition=min(float(np.linalg.cond(jacobian)), 1e12),
            )
        # An arm with few joints may be unable to turn the hand, and can still grasp.
        if (off := length(point - seen[:3])) > 2 * _NEAR:
            raise Failure(
                f"the {self.name} servo is still {1000 * off:.0f} mm off after "
                f"{self.iterations} iterations"
            )
        return first

    def _rehearsed(self, samples: Samples, here: Array) -> jacobians.Estimator:
        estimator = self.estimator(samples.features.shape[1], len(here))
        near = samples.nearest(samples.rest if self.around == "rest" else here, self.samples)
        jacobians.rehearse(estimator, samples.joints[near], samples.features[near])
        return estimator

    def _rows(self, active: int) -> list[slice]:
        if self.tasks == "stacked":
            return [slice(None)]
        return [_CENTRING, _ROTATION][: 1 if self.tasks == "centring" else active]


def _see(leaf: HandLeaf) -> Eventually:
    """Return the arm's joints and the hand's features, turning the head to the hand if need be."""
    mind, model = leaf.mind, leaf.body
    errors = marker_errors(model, mind.markers, mind.glimpse)
    if not errors:
        yield from leaf.look_at(model.hand_pose(mind.posture).grasp_point)
        errors = marker_errors(model, mind.markers, mind.glimpse)
    if not errors:
        raise Failure("the robot cannot see its hand, so it cannot guide it")
    posture = mind.glimpse.posture
    believed = model.hand_pose(posture)
    markers = np.full_like(believed.markers, np.nan)
    for marker, error in errors.items():
        markers[marker] = believed.markers[marker] + error
    features = hand_features(model, posture, markers)
    mind.situation.hand_error = features[:3] - believed.grasp_point
    return posture[mind.anatomy.arm], features


class Broyden(JacobianServo):
    name = "broyden"
    rate: float = Field(default=0.5, gt=0, le=1, description="The paper's update rate, alpha.")

    def estimator(self, features: int, joints: int) -> jacobians.Estimator:
        return jacobians.Broyden(features, joints, self.rate)


class _LeastSquares(JacobianServo):
    rate: float = Field(default=0.2, ge=0, lt=1, description="The share forgotten at each move.")


class Correlation(_LeastSquares):
    name = "correlation"

    def estimator(self, features: int, joints: int) -> jacobians.Estimator:
        return jacobians.Correlation(features, joints, self.rate)


class DirectInverse(_LeastSquares):
    name = "direct_inverse"

    def estimator(self, features: int, joints: int) -> jacobians.Estimator:
        return jacobians.DirectInverse(features, joints, self.rate)
