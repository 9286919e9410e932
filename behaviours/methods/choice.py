"""The methods that a mind is using, and what they have learned."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ontogeny.behaviours.engine.leaf import Failure
from ontogeny.behaviours.methods import kinds
from ontogeny.behaviours.methods.catalogue import chosen
from ontogeny.behaviours.methods.settings import MethodSettings
from ontogeny.skills.arrays import Array, length
from ontogeny.skills.control.mimic import ArmMap
from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.methods.samples import Samples, hand_features

if TYPE_CHECKING:
    from ontogeny.behaviours.mind import Mind, Situation


class Methods:
    """What they learn is a function of the brain alone, so none of it needs storing."""

    def __init__(self, mind: Mind) -> None:
        self._mind = mind
        self._learned: dict[str, tuple[tuple[object, ...], Any, Any]] = {}
        self._aimed: tuple[Situation, Array] | None = None
        self.choose(MethodSettings())

    def choose(self, settings: MethodSettings, plugins: Sequence[ModuleType] = ()) -> None:
        self.reach = cast(kinds.ReachMap, chosen("reach", settings.reach, plugins))
        self.servo = cast(kinds.Servo, chosen("servo", settings.servo, plugins))
        self.mimic = cast(kinds.GestureMap, chosen("mimic", settings.mimic, plugins))

    @property
    def samples(self) -> Samples:
        mind = self._mind
        samples = self._once(
            "samples", None, lambda: Samples.of(self._model, mind.anatomy, mind.brain.sightings)
        )
        if len(samples) <= len(mind.anatomy.arm) + 1:
            raise Failure(f"the hand has been seen in only {len(samples)} postures; babble more")
        return samples

    def reaching(self, planned: Array) -> Array:
        """Return the posture in which the chosen map would put the hand as `planned` does."""
        mind, anatomy, method = self._mind, self._mind.anatomy, self.reach
        features = hand_features(self._model, planned)
        self._aimed = mind.situation, features
        if type(method) is kinds.ChainReach:
            return planned
        arm, posture = anatomy.arm, planned.copy()
        reach = self._once("reach", method, lambda: method.learn(self.samples))
        joints = reach(kinds.Aim(features, mind.posture[arm], planned[arm]))
        posture[arm] = checked(method, joints, len(arm))
        return np.clip(posture, anatomy.low, anatomy.high)

    def wanted_at(self, point: Array) -> Array:
        """Return the features of a hand at a point, turned as the last reach for it was to be."""
        situation, features = self._aimed or (None, point)
        if situation is not self._mind.situation or length(features[:3] - point) > 0.1:
            features = hand_features(self._model, self._mind.posture)
        return np.concatenate([point, features[3:]])

    def mimicking(self, arm: ArmMap) -> Callable[[Array, Array], Array]:
        """Return the chosen map from a posture to stay near, and limb directions, to a posture."""
        method, anatomy = self.mimic, self._mind.anatomy
        if type(method) is kinds.ChainMimic:
            return arm.posture
        # What is learned outlasts this scene, so it must not depend on where the table is.
        bare = ArmMap(self._model, anatomy)
        mimic = self._once("mimic", method, lambda: method.learn(self.samples, bare))

        def posture(near: Array, limbs: Array) -> Array:
            answer = checked(method, mimic(near, limbs), len(near))
            return np.clip(answer, anatomy.low, anatomy.high)

        return posture

    @property
    def _model(self) -> BodyModel:
        assert self._mind.brain.model
        return self._mind.brain.model

    def _once(self, what: str, method: kinds.Method | None, learn: Callable[[], Any]) -> Any:
        """Learn anew only when the method, or the brain, has changed."""
        basis = self._model, self._mind.brain.sightings
        key = method, dict(self._mind.brain.seized)
        old = self._learned.get(what)
        if not old or old[1] != key or any(a is not b for a, b in zip(old[0], basis, strict=True)):
            old = self._learned[what] = basis, key, learn()
        return old[2]


def checked(method: kinds.Method, answer: Any, count: int) -> Array:
    """Let nothing reach the joints from a method but `count` finite numbers."""
    joints = np.asarray(answer, dtype=float)
    if joints.shape != (count,) or not np.isfinite(joints).all():
        raise Failure(
            f"the {method.role} method '{method.name}' gave {answer}, not {count} numbers"
        )
    return joints
