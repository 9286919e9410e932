"""From an arm's pose, as its owner would see it, to the robot's own joints."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ontogeny.skills.arrays import Array, cross, length, normalised
from ontogeny.skills.control.clearance import Clearance
from ontogeny.skills.control.inverse import Task, descend
from ontogeny.skills.maps.first_guess import Anatomy
from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.people.metrics import Metric, kindest_delay

MARGIN = 0.008
"""[m] Kept from obstacles, beyond what the clearance check insists on."""
_REPULSION = 60.0
"""What a metre inside the margin is worth beside a radian of error."""
_GOOD = 0.1
"""An error [rad] below which no other way of holding the arm is looked for."""
_FAR = 0.4
"""[rad] With a goal further off than this, an obstacle is gone round and not slid along."""
_NUDGE = 1e-4


class ArmMap:
    """The papers' sensory-motor maps, on the learned chain.

    The `arm` metric takes the full-arm map, which points both limbs. The others take the free-elbow
    map, which places the wrist and leaves the elbow wherever is comfortable.
    """

    def __init__(
        self, model: BodyModel, anatomy: Anatomy, metric: Metric = "arm", table: float | None = None
    ) -> None:
        self._model, self.anatomy, self._metric, self._table = model, anatomy, metric, table
        self._clearance = Clearance(model)
        self.shaping = anatomy.arm[: model.limbs[1] + 1]
        """The joints that move the upper arm and forearm."""
        spans = np.diff(model.screws.points[anatomy.arm], axis=0)[list(model.limbs)]
        self.lengths = np.linalg.norm(spans, axis=1)
        self.neutral = self._straight_wrist()
        """The rest posture, with the hand in line with the forearm."""
        self._felt = self.neutral

    def limbs(self, postures: Array) -> Array:
        """Return (..., limb, 3): the directions of upper arm and forearm."""
        return np.stack(self._model.limb_directions(postures), axis=-2)

    def intrusion(self, postures: Array) -> Array:
        """Return (..., obstacle): how far [m] the arm is inside the margin."""
        return np.maximum(MARGIN - self._clearance.gaps(postures, self._table), 0)

    def posture(self, near: Array, limbs: Array) -> Array:
        """Return the clear posture that is most like `limbs`, close to `near` if one will do."""
        wanted = self._features(limbs)

        def unlike(postures: Array) -> Array:
            return wanted - self._features(self.limbs(postures))

        def settle(start: Array, steps: int) -> tuple[Array, float]:
            # A nearly straight arm can twist at no cost, and would follow the tracker's noise.
            hold = 0.1 if self._metric == "arm" else 0.0
            task = self.task(unlike, start, hold)
            comfort = 0.0 if hold else 0.04
            found = descend(
                task, start, self.shaping, self.anatomy, steps=steps, damping=0.1, comfort=comfort
            )
            return found, length(unlike(found))

        posture, error = settle(near, 6)
        if error > _GOOD:
            postures, features = self._repertoire
            distance = np.linalg.norm(postures - near, axis=1)
            start = postures[(np.linalg.norm(features - wanted, axis=1) + 0.05 * distance).argmin()]
            other, other_error = settle(start, 8)
            if other_error < error - _GOOD * (0.5 + 0.3 * length(other - near)):
                return other
        return posture

    def open_between(self, start: Array, end: Array) -> NDArray[np.bool_]:
        """Say whether each straight move goes no nearer to an obstacle than its ends are."""
        inside = self.intrusion(np.linspace(start, end, 10)).max(axis=-1)
        return inside.max(axis=0) <= np.maximum(inside[[0, -1]].max(axis=0), MARGIN / 2)

    def way_round(self, start: Array, goal: Array) -> Array | None:
        """Return a posture by way of which the goal can be reached, at little extra cost."""
        postures = self._repertoire[0]
        cost = sum(abs(postures - end)[:, self.shaping].max(axis=1) for end in (start, goal))
        vias = postures[np.argsort(cost)[:240:4]]
        works = self.open_between(start, vias) & self.open_between(vias, goal)
        return vias[works.argmax()] if works.any() else None

    def feel(self, limbs: Array) -> Array:
        """Return the limbs as this arm would hold them, having come from the last that it felt."""
        self._felt = self.posture(self._felt, limbs)
        return self.limbs(self._felt)

    def task(self, errors: Callable[[Array], Array], start: Array, hold: float = 0.0) -> Task:
        """Make a task of cancelling `errors`, while keeping clear and, by `hold`, near `start`."""
        nudges = np.vstack([np.zeros(len(start)), _NUDGE * np.eye(len(start))[self.shaping]])

        def task(posture: Array) -> tuple[Array, Array]:
            trials = posture + nudges
            moved = hold * (start - trials)[:, self.shaping]
            rows = np.hstack([errors(trials), _REPULSION * self.intrusion(trials), moved])
            return rows[0], (rows[0] - rows[1:]) / _NUDGE

        return task

    def _features(self, limbs: Array) -> Array:
        if self._metric == "arm":
            return limbs.reshape(*limbs.shape[:-2], 6)
        # Depth counts a little even in the image, so that the hand stays in front.
        weights = np.array([0.1 if self._metric == "image" else 1.0, 1.0, 1.0])
        return weights * (self.lengths @ limbs) / self.lengths.mean()

    @cached_property
    def _repertoire(self) -> tuple[Array, Array]:
        """Clear postures from all over the joints' ranges, to start from when a descent sticks."""
        low, high = self.anatomy.low[self.shaping], self.anatomy.high[self.shaping]
        postures = np.tile(self.neutral, (2500, 1))
        postures[:, self.shaping] = np.random.default_rng(0).uniform(low, high, (2500, len(low)))
        postures = np.vstack([self.neutral, postures[~self.intrusion(postures).any(axis=1)]])
        return postures, self._features(self.limbs(postures))

    def _straight_wrist(self) -> Array:
        rest, wrist = self.anatomy.rest, self.anatomy.arm[len(self.shaping) :]
        forearm = self.limbs(rest)[1]

        def task(posture: Array) -> tuple[Array, Array]:
            hand = self._model.hand_pose(posture)
            slopes = cross(hand.arm.spins()[len(self.shaping) :], hand.approach)
            return forearm - normalised(hand.approach), slopes

        return descend(task, rest, wrist, self.anatomy, steps=12, damping=0.3) if wrist else rest


class Follower:
    """Chases a moving pose, a tick at a time, within limits of speed and acceleration."""

    EASE_IN = 12
    """Ticks over which it gathers speed after standing still, so that it never lunges."""
    SPURT = 0.6
    """The share of its top speed that a joint may gain or lose in a tick."""

    def __init__(
        self, arm_map: ArmMap, strides: Array, aim: Callable[[Array, Array], Array] | None = None
    ) -> None:
        """`aim` takes the place of `arm_map.posture`, for a map that was learned another way."""
        self._map, self._strides, self._aim = arm_map, strides, aim or arm_map.posture
        self._goal: Array | None = None
        self._via: Array | None = None
        self._velocity = np.zeros_like(strides)
        self._eased = 0.0
        self.bound_by = ""
        """What kept the last step from its pose: range, clearance, speed, or nothing."""

    def wait(self) -> None:
        """Let a tick pass in which the arm holds still."""
        self._velocity[:] = 0
        self._eased = max(self._eased - 2 / self.EASE_IN, 0.0)
        self._goal, self._via, self.bound_by = None, None, ""

    def step(self, posture: Array, limbs: Array) -> Array:
        arm_map, anatomy = self._map, self._map.anatomy
        near = arm_map.neutral.copy()
        near[arm_map.shaping] = (posture if self._goal is None else self._goal)[arm_map.shaping]
        goal = self._aim(near, limbs)
        self._eased = min(self._eased + 1 / self.EASE_IN, 1.0)
        strides = self._strides * self._eased
        if self._via is not None and (
            arm_map.open_between(posture, goal) or abs(self._via - posture)[anatomy.arm].max() < 0.1
        ):
            self._via = None
        step = self._towards(posture, goal, strides)
        self.bound_by = self._binding(goal, abs(goal - step)[arm_map.shaping].max() > 0.035)
        if arm_map.intrusion(step).max() > MARGIN / 2:
            step = self._skirt(posture, step, strides)
            if self._via is None and abs(goal - step)[arm_map.shaping].max() > _FAR:
                self._via = arm_map.way_round(step, goal)
        self._goal, self._velocity = goal, step - posture
        return step

    def _towards(self, posture: Array, goal: Array, strides: Array) -> Array:
        anatomy, spurt = self._map.anatomy, self.SPURT * strides
        moves = np.isin(np.arange(len(goal)), anatomy.arm)
        gap = moves * ((goal if self._via is None else self._via) - posture)
        if self._via is not None:
            # Only the straight way is known to be open, so the joints must keep in step.
            wish = gap / max((abs(gap) / strides).max(), 1.0)
        else:
            # Brake in time to meet the goal at its own speed, and not to overshoot it.
            drift = 0.0 if self._goal is None else np.clip(goal - self._goal, -strides, strides)
            gap -= drift
            wish = drift + np.sign(gap) * np.minimum(abs(gap), (abs(gap) + spurt) / 2)
        slowest = np.maximum(self._velocity - spurt, -strides)
        fastest = np.minimum(self._velocity + spurt, strides)
        return np.clip(posture + np.clip(wish, slowest, fastest), anatomy.low, anatomy.high)

    def _skirt(self, posture: Array, step: Array, strides: Array) -> Array:
        """Slide along an obstacle that lies between here and the goal."""
        arm_map, anatomy = self._map, self._map.anatomy
        low = np.maximum(anatomy.low, posture - strides)
        high = np.minimum(anatomy.high, posture + strides)
        task = arm_map.task(lambda trials: (step - trials)[:, arm_map.shaping], step)
        within = replace(anatomy, low=low, high=high)
        self.bound_by = "clearance"
        return descend(task, step, arm_map.shaping, within, steps=8)

    def _binding(self, goal: Array, hurried: bool) -> str:
        anatomy = self._map.anatomy
        if ((goal <= anatomy.low) | (goal >= anatomy.high))[self._map.shaping].any():
            return "range"
        if self._via is not None or self._map.intrusion(goal).any():
            return "clearance"
        return "speed" if hurried else ""


def likeness(shown: Sequence[Array], done: Sequence[Array]) -> float:
    """Return the worse limb's median angle [rad] between two series, at the kindest delay.

    Each holds (upper, fore) at every tick. A tick at which the arm was not seen (NaN) counts as
    wholly wrong.
    """
    _, angles = kindest_delay("arm", np.array(shown), np.array(done), np.ones(2))
    unseen = sum(bool(np.isnan(limbs).any()) for limbs in shown)
    angles = np.vstack([angles, np.full((unseen, 2), np.pi)])
    return float(np.median(angles, axis=0).max()) if len(angles) else np.pi
