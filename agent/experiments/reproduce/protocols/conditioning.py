"""Roadmap paper, Fig. 5: the condition number of Broyden's estimate under three control laws."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ontogeny.agent.experiments.protocol import Protocol, Row, Subject
from ontogeny.agent.experiments.reproduce.protocols.bench import FROZEN, Bench, series
from ontogeny.agent.experiments.reproduce.protocols.image_servo import (
    LEAST,
    ImageServo,
    Look,
    teach,
)
from ontogeny.behaviours.engine.leaf import Failure
from ontogeny.skills.arrays import Array
from ontogeny.skills.methods.forward import slopes_of
from ontogeny.skills.methods.image_tasks import TASKS
from ontogeny.skills.methods.jacobians import Broyden, Estimator
from ontogeny.skills.methods.priority import Sequencer

Law = Literal["sequence", "at_once", "classical", "chain", "sequence_hasty", "classical_hasty"]
DONE = 2.0
"""[px] A task is done when its error is below this."""


class Conditioning(Protocol):
    """Servo all six degrees of freedom of the hand, from its three markers in the left image.

    `sequence` starts centring, rotation, zoom and perspective in turn, and `at_once` together.
    `classical` is one task of the markers' coordinates. `chain` is `sequence` with the learned
    chain's Jacobian. A `hasty` law has an alpha of 1.
    """

    name: ClassVar[str] = "conditioning"
    laws: list[Law] = Field(min_length=1)
    trials: int = Field(default=2, ge=1)
    off_px: float = Field(default=70, gt=0, le=100, description="The hand's start, from the goal.")
    turned_deg: float = Field(default=40, gt=0, le=90, description="How far it must be turned.")
    gain: float = Field(default=0.1, gt=0, le=1)
    alpha: float = Field(default=0.1, gt=0, le=1, description="Broyden's update rate.")
    offline: int = Field(default=250, ge=28, description="Simple motions to learn from at first.")
    iterations: int = Field(default=150, ge=1, description="The most that a trial may take.")

    def rows(self, subject: Subject) -> Iterator[Row]:
        servo = ImageServo(Bench(subject.wake(FROZEN), "open_floor"))
        chance = subject.chance("starts")
        elsewhere, *starts = (
            servo.start(chance, self.off_px, self.turned_deg) for _ in range(self.trials + 1)
        )
        motions = servo.simple_motions(elsewhere, self.offline)
        for trial, start in enumerate(starts):
            for law in self.laws:
                for row in self._servo(servo, start, law, motions):
                    yield {"group": law, "trial": trial} | row

    def _servo(
        self, servo: ImageServo, start: Array, law: Law, motions: list[tuple[Look, Look]]
    ) -> Iterator[Row]:
        classical = law.startswith("classical")
        features = np.asarray if classical else servo.tasks
        estimator: Estimator = servo.modelled(servo.chain)
        if law != "chain":
            estimator = Broyden(
                6, len(servo.arm), 1.0 if law.endswith("hasty") else self.alpha, LEAST
            )
            teach(estimator, features, motions)
        stack = Sequencer([DONE] * len(TASKS), at_once=classical or law == "at_once")
        look, conditions, done = servo.go(start), [], False
        for step in range(self.iterations + 1):
            piled = estimator.jacobian
            if classical:  # A condition number depends on the features, so use the same.
                piled = slopes_of(servo.tasks, look.pixels)[1] @ piled
            conditions.append(float(np.log10(np.linalg.cond(piled))))
            error = servo.tasks(servo.goal) - servo.tasks(look.pixels)
            done = stack.advance([error[rows] for rows in TASKS])
            if done or step == self.iterations:
                break
            tasks = [slice(None)] if classical else TASKS[: stack.active]
            try:
                look = servo.iterate(look, estimator, features, tasks, self.gain, online=True)
            except Failure:
                break
        yield from series("log10_condition", conditions, self.iterations)
        yield {"converged": done, "worst_log10_condition": max(conditions), "iterations": step}
