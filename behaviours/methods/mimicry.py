"""The gesture paper's sequential perceptrons, as maps for `mimic`."""

from collections.abc import Callable
from functools import partial

import numpy as np
from pydantic import Field

from ontogeny.behaviours.engine.leaf import Failure
from ontogeny.behaviours.methods.kinds import GestureMap
from ontogeny.skills.arrays import Array, normalised
from ontogeny.skills.control.mimic import ArmMap
from ontogeny.skills.methods.minimum_order import MinimumOrderMap
from ontogeny.skills.methods.redundancy import comfort
from ontogeny.skills.methods.regression import perceptron
from ontogeny.skills.methods.samples import Samples
from ontogeny.skills.methods.sequential import one_branch, sequential

_TWIST = 2
"""The paper's arm has two joints that point the upper arm, one that twists it, and the elbow."""


class _Perceptrons(GestureMap):
    needs = ("sklearn",)
    imagined: int = Field(
        default=1200,
        ge=0,
        le=100_000,
        description="Postures to imagine with the learned skeleton, beside those seen.",
    )
    hidden: int = Field(default=20, ge=1, le=1000, description="Units in each hidden layer.")
    epochs: int = Field(default=300, ge=1, le=100_000, description="Of training, for each joint.")

    def lessons(
        self, samples: Samples, arm: ArmMap, branch: Callable[[Array], np.ndarray]
    ) -> Array:
        """Return the postures to learn from: those seen, and more, all on one `branch`."""
        anatomy, shaping = arm.anatomy, arm.shaping
        if len(shaping) != 4:
            raise Failure(
                f"the {self.name} map is for three joints at the shoulder and one at the elbow, "
                f"and this arm has {len(shaping)} in all; use mimic.method=chain"
            )
        seen = np.tile(anatomy.rest, (len(samples), 1))
        seen[:, anatomy.arm] = samples.joints
        drawn = np.tile(anatomy.rest, (8 * self.imagined, 1))
        low, high = anatomy.low[shaping], anatomy.high[shaping]
        drawn[:, shaping] = np.random.default_rng(0).uniform(low, high, (len(drawn), 4))
        drawn = drawn[branch(drawn) & ~arm.intrusion(drawn)[:, 1:].any(axis=1)]
        return np.vstack([seen[branch(seen)], drawn[: self.imagined]])

    def in_turn(self, order: list[int]) -> Callable[[Array, Array], Callable[[Array], Array]]:
        fit = partial(perceptron, hidden=self.hidden, epochs=self.epochs)
        return partial(sequential, order=order, fit=fit)


class FullArm(_Perceptrons):
    """Points both limbs: the shoulder from the upper arm, then twist and elbow from the forearm."""

    name = "full_arm"

    def learn(self, samples: Samples, arm: ArmMap) -> Callable[[Array, Array], Array]:
        def branch(postures: Array) -> np.ndarray:
            rest = arm.anatomy.rest
            upper = one_branch(lambda at: arm.limbs(at)[..., 0, :], postures, rest, arm.shaping[:2])
            return upper & one_branch(
                lambda at: arm.limbs(at)[..., 1, :], postures, rest, arm.shaping[2:]
            )

        postures = self.lessons(samples, arm, branch)
        limbs, angles = arm.limbs(postures), postures[:, arm.shaping]
        shoulder = self.in_turn([0, 1])(limbs[:, 0], angles[:, :2])
        elbow = self.in_turn([0, 1])(_arm_frame(arm, postures, limbs[:, 1]), angles[:, 2:])

        def posture(near: Array, limbs: Array) -> Array:
            answer = near.copy()
            answer[arm.shaping[:2]] = shoulder(limbs[:1])[0]
            answer[arm.shaping[2:]] = elbow(_arm_frame(arm, answer[None], limbs[1:]))[0]
            return answer

        return posture


def _arm_frame(arm: ArmMap, postures: Array, forearms: Array) -> Array:
    """Undo the shoulder's first two turns on each forearm (the paper's equation 2)."""
    untwisted = postures.copy()
    untwisted[:, arm.shaping[2:]] = arm.anatomy.rest[arm.shaping[2:]]
    upper, fore = np.moveaxis(arm.limbs(untwisted), -2, 0)
    side = normalised(np.cross(upper, fore))
    return np.column_stack(
        [(forearms * axis).sum(axis=1) for axis in (upper, side, np.cross(side, upper))]
    )


class FreeElbow(_Perceptrons):
    """Places the wrist: the elbow's bend, then the shoulder, with the twist spent on comfort."""

    name = "free_elbow"
    imagined: int = Field(default=2000, ge=0, le=100_000, description="As for the full arm.")
    hidden: int = Field(default=48, ge=1, le=1000, description="Units in each hidden layer.")
    epochs: int = Field(default=2000, ge=1, le=100_000, description="Of training, for each joint.")

    def learn(self, samples: Samples, arm: ArmMap) -> Callable[[Array, Array], Array]:
        anatomy, shaping = arm.anatomy, arm.shaping
        needed = [joint for joint in shaping if joint != shaping[_TWIST]]

        def wrist(postures: Array) -> Array:
            return arm.lengths @ arm.limbs(postures)

        def features(wrists: Array) -> Array:
            return np.concatenate([wrists, np.linalg.norm(wrists, axis=-1, keepdims=True)], axis=-1)

        postures = self.lessons(
            samples, arm, lambda at: one_branch(wrist, at, anatomy.rest, needed)
        )
        learned = MinimumOrderMap(
            postures[:, shaping], features(wrist(postures)), [_TWIST], self.in_turn([2, 0, 1]), 0.05
        )
        cost = comfort(anatomy.low[shaping], anatomy.high[shaping])

        def posture(near: Array, limbs: Array) -> Array:
            answer, wanted = near.copy(), features(arm.lengths @ limbs)
            answer[shaping] = learned.descent(wanted, near[shaping], cost, steps=2)[-1]
            return answer

        return posture
