"""Gesture paper, Table 1: the squared error of each joint in the learned full-arm map."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from ontogeny.agent.experiments.protocol import Protocol, Row, Subject
from ontogeny.agent.experiments.reproduce.protocols.bench import FROZEN, Bench
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import Place
from ontogeny.hardware.extras import require
from ontogeny.hardware.sim.routines import Stance
from ontogeny.skills.arrays import Array
from ontogeny.skills.control.mimic import ArmMap
from ontogeny.skills.methods import orthographic
from ontogeny.skills.methods.regression import perceptron

_WIDEST = 80
"""[deg] The most by which a limb of the paper's arm heads to either side."""
_TILTS = {"papers_arm": (0, 80), "papers_arm_tilted": (15, 60)}
"""[deg] The least and the most by which it tilts out of the picture."""


class JointErrors(Protocol):
    """Learn the map from limbs to joints, and test it on fresh postures.

    `papers_arm` is the paper's own simulated arm, and `papers_arm_tilted` the same kept away from
    the picture's plane and the line of sight. `full_arm` and `chain` are the robot's maps, given
    its true limbs.
    """

    name: ClassVar[str] = "joint_errors"
    samples: int = Field(default=1000, ge=20, description="That the paper's arm learns from.")
    hidden: int = Field(default=20, ge=1, description="Units in each of its perceptrons.")
    epochs: int = Field(default=3000, ge=1)
    trials: int = Field(default=40, ge=0, description="Postures of the robot.")

    def prepared(self, registry: Registry, place: Place) -> Self:
        require("sklearn", "the gesture paper's map", place)
        return self

    def rows(self, subject: Subject) -> Iterator[Row]:
        fit = partial(perceptron, hidden=self.hidden, epochs=self.epochs)
        for group, tilts in _TILTS.items():
            lessons, tests = (_draw(subject.chance(group), self.samples, *tilts) for _ in range(2))
            learned = orthographic.full_arm(orthographic.limbs(lessons)[..., :2], lessons, fit)
            yield _squares(group, learned(orthographic.limbs(tests)[..., :2]) - tests)
        if self.trials:
            yield from self._on_the_robot(subject)

    def _on_the_robot(self, subject: Subject) -> Iterator[Row]:
        bench = Bench(subject.wake(FROZEN | {"mimic": "full_arm"}), "open_floor")
        arm = ArmMap(bench.leaf.body, bench.mind.anatomy)
        postures, limbs = [], []
        for _ in range(self.trials):
            wanted = np.array(Stance(subject.chance("gestures")).limbs())
            bench.do(bench.leaf.travel(arm.posture(arm.neutral, wanted)))
            postures.append(bench.mind.observation.joints)
            limbs.append(np.array(bench.referee.limbs()))
        for group, learned in (
            ("full_arm", bench.mind.methods.mimicking(arm)),
            ("chain", arm.posture),
        ):
            answers = np.array([learned(arm.neutral, seen) for seen in limbs])
            yield _squares(group, (answers - postures)[:, arm.shaping])


def _draw(chance: np.random.Generator, count: int, least_deg: float, most_deg: float) -> Array:
    """Draw postures in the paper's working volume, where the forearm too points at the camera."""
    low, high = np.radians([[-_WIDEST, least_deg] * 2, [_WIDEST, most_deg] * 2])
    angles = chance.uniform(low, high, (10 * count, 4))
    return angles[orthographic.limbs(angles)[:, 1, 2] > np.sin(low[1])][:count]


def _squares(group: str, errors: Array) -> Row:
    means = (np.degrees(errors) ** 2).mean(axis=0)
    return {"group": group} | {f"joint_{n}_deg2": float(mean) for n, mean in enumerate(means, 1)}
