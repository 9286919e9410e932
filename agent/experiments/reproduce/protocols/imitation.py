"""Gesture paper, section 5.2: imitation by the 3D and by the 2D viewpoint transform."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from ontogeny.agent.experiments.protocol import Protocol, Row, Subject
from ontogeny.agent.experiments.reproduce.protocols.bench import FROZEN, Bench
from ontogeny.behaviours.engine.leaf import Failure, Steps
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import Place, override
from ontogeny.hardware.extras import require
from ontogeny.hardware.sim import figure
from ontogeny.hardware.sim.routines import Stance
from ontogeny.skills.arrays import UP, Array, length, rotations
from ontogeny.skills.control.mimic import ArmMap, Follower
from ontogeny.skills.methods.viewpoints import transformed
from ontogeny.skills.people.metrics import errors
from ontogeny.skills.vision.rims import ball_middle
from ontogeny.skills.vision.worn import WornArm

MAPS = {"3d": "full_arm", "2d": "free_elbow", "chain": "chain"}
"""Each group's map. The first two see with the left eye alone, and `chain` with both."""
_PARTS = "other_shoulder", "shoulder", "elbow", "hand"
_BUILD = np.array([figure.SHOULDERS, figure.UPPER_ARM, figure.FOREARM])
_ARM_OUT = np.radians([60, 90, 0, 30])
_TICKS, _DRAWS = 30, 50


@dataclass(frozen=True)
class _Pose:
    setting: str
    trial: int
    shown: Array
    seen: dict[str, Array]


class Imitation(Protocol):
    """The caregiver holds poses, and the robot copies each.

    A group is a way of imitating and a setting: `flat` poses lie in the plane of a caregiver who
    faces the robot, and `turned` ones come toward it from a caregiver who does not.
    """

    name: ClassVar[str] = "imitation"
    trials: int = Field(default=8, ge=1, description="Poses in each setting.")
    turned_deg: float = Field(default=35, ge=0, le=60)
    distance: float = Field(default=1.6, ge=1.4, le=3, description="Of the caregiver [m].")

    def prepared(self, registry: Registry, place: Place) -> Self:
        require("sklearn", "the gesture paper's map", place)
        return self

    def rows(self, subject: Subject) -> Iterator[Row]:
        bench = Bench(subject.wake(FROZEN), "open_floor")
        poses = list(self._watch(bench, subject.chance("poses")))
        lengths = ArmMap(bench.leaf.body, bench.mind.anatomy).lengths
        for way, method in MAPS.items():
            bench.being.apply(override(subject.settings, FROZEN | {"mimic": method}))
            for pose in poses:
                bench.do(_hold(bench, bench.leaf.follower(), pose.seen[way]))
                shown, done = pose.shown[None], np.array([bench.referee.limbs()])
                yield {
                    "group": f"{way}_{pose.setting}",
                    "trial": pose.trial,
                    "hand_from_front_cm": 100 * errors("image", shown, done, lengths).item(),
                    "hand_cm": 100 * errors("hand", shown, done, lengths).item(),
                    "elbow_cm": 100 * lengths[0] * length((shown - done)[0, 0]),
                }

    def _watch(self, bench: Bench, chance: np.random.Generator) -> Iterator[_Pose]:
        """Yield poses in which every way sees the whole arm. The shoulders are found once."""
        model, stance, scale = bench.leaf.body, Stance(chance), 0.0
        chest = np.array([self.distance, 0, model.eyes[0].camera.position[2] + 0.05])
        bench.do(bench.leaf.look_at(chest))
        for setting, turned in (("flat", 0), ("turned", self.turned_deg)):
            # One picture does not show which shoulder is nearer. The paper's rule takes the left.
            stance.yaw = np.pi - np.radians(turned)
            stance.shoulder = chest - rotations(UP, np.array(stance.yaw))[:, 1] * _BUILD[0] / 2
            stereo, first = WornArm(bench.mind.spec.worn), _show(bench, stance, _ARM_OUT)
            if np.isnan(first).any():
                raise Failure("the caregiver is not all in view")
            stereo.see(model, bench.mind.glimpse)
            scale = scale or length(first[0] - first[1]) / _BUILD[0]
            trial = 0
            for _ in range(_DRAWS * self.trials):
                stance.angles = Stance.draw(chance)
                if not turned:
                    stance.angles[1:3] = np.pi / 2, 0
                if max(limb[0] for limb in stance.in_world()[2:]) > 1e-9:
                    continue  # The paper's working volume has no limb pointing away.
                pixels = np.vstack([first[:2], _show(bench, stance, stance.angles)[2:]])
                both = stereo.see(model, bench.mind.glimpse)
                if both is None or np.isnan(pixels).any():
                    continue
                seen = {
                    way: transformed(pixels, scale, _BUILD, way == "2d") for way in ("3d", "2d")
                }
                yield _Pose(setting, trial, np.array(stance.limbs()), seen | {"chain": both.limbs})
                if (trial := trial + 1) == self.trials:
                    break


def _show(bench: Bench, stance: Stance, angles: Array) -> Array:
    """Pose the caregiver. Return where the left eye sees each of _PARTS, or NaN."""
    stance.angles = angles
    bench.being.caregiver.world.show_figure(*stance.in_world())
    bench.do(bench.leaf.pause(0.1))
    blobs = (bench.mind.glimpse.blobs[0].get(bench.mind.spec.worn[part]) for part in _PARTS)
    return np.array(
        [ball_middle(b.outline) if b and not b.clipped else np.full(2, np.nan) for b in blobs]
    )


def _hold(bench: Bench, follower: Follower, limbs: Array) -> Steps:
    for _ in range(_TICKS):
        bench.leaf.step(follower, limbs)
        yield
