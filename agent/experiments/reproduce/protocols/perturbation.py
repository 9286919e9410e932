"""Roadmap paper, Fig. 4: how far starting a second task throws the first, for each Jacobian."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ontogeny.agent.experiments.protocol import Protocol, Row, Subject
from ontogeny.agent.experiments.reproduce.protocols.bench import FROZEN, Bench
from ontogeny.agent.experiments.reproduce.protocols.image_servo import (
    LEAST,
    ImageServo,
    Look,
    Pixels,
    teach,
)
from ontogeny.agent.experiments.reproduce.protocols.nominal import Nominal
from ontogeny.behaviours.engine.leaf import Failure
from ontogeny.hardware.bodies.body import Body
from ontogeny.skills.arrays import Array, length
from ontogeny.skills.methods import jacobians
from ontogeny.skills.methods.image_tasks import CENTRING, ROTATION

Jacobian = Literal[
    "analytic", "analytic_miscalibrated", "chain", "broyden_online_slight",
    "broyden_offline", "correlation_offline", "direct_inverse_offline",
    "broyden_online", "correlation_online", "direct_inverse_online",
]  # fmt: skip
CENTRED = 1.0
"""[px] An error below this has been eliminated."""


class Perturbation(Protocol):
    """Centre the hand in the left image; then turn it too, in the null space of centring.

    Two groups are controls: an analytic Jacobian that is `miscalibrated`, and a `slight` turn.
    """

    name: ClassVar[str] = "perturbation"
    estimators: list[Jacobian] = Field(min_length=1)
    trials: int = Field(default=2, ge=1)
    off_px: float = Field(default=70, gt=0, le=100, description="The hand's start, from the goal.")
    turned_deg: float = Field(default=40, gt=0, le=90, description="How far it must be turned.")
    slight_deg: float = Field(default=20, gt=0, le=90, description="The same, for `slight`.")
    gain: float = Field(default=0.1, gt=0, le=1)
    alpha: float = Field(default=0.1, gt=0, le=1, description="Broyden's update rate.")
    forgetting: float = Field(default=0.1, ge=0, lt=1, description="Of the correlation, online.")
    inverse_forgetting: float = Field(default=0.03, ge=0, lt=1, description="Likewise.")
    miscalibrated_deg: float = Field(default=10, ge=0, description="Each arm joint's false zero.")
    offline: int = Field(default=250, ge=28, description="Simple motions to learn from at first.")
    switch: int = Field(default=50, ge=1, description="The iteration at which turning starts.")
    after: int = Field(default=100, ge=1, description="The most that follow.")

    def rows(self, subject: Subject) -> Iterator[Row]:
        bench = Bench(subject.wake(FROZEN), "open_floor")
        servo, chance = ImageServo(bench), subject.chance("starts")
        elsewhere, *starts = (
            servo.start(chance, self.off_px, self.turned_deg) for _ in range(self.trials + 1)
        )
        motions = servo.simple_motions(elsewhere, self.offline)
        nominal = Nominal(Body.model_validate(bench.being.brain()["body"]), bench.mind.spec)
        wrong = np.zeros(len(elsewhere))
        wrong[servo.arm] = np.radians(self.miscalibrated_deg) * chance.choice(
            [-1, 1], len(servo.arm)
        )
        models: dict[str, Pixels] = {
            "analytic": nominal.pixels,
            "analytic_miscalibrated": lambda postures: nominal.pixels(postures + wrong),
            "chain": servo.chain,
        }
        for trial, start in enumerate(starts):
            for group in self.estimators:
                estimator: jacobians.Estimator
                if group in models:
                    estimator = servo.modelled(models[group])
                else:
                    estimator = self._estimator(group, len(servo.arm))
                    teach(estimator, servo.tasks, motions)
                begin = start
                if group.endswith("slight"):
                    begin = servo.start(subject.chance("slight"), self.off_px, self.slight_deg)
                errors = self._servo(servo, begin, estimator, "online" in group)
                which = {"group": group, "trial": trial}
                for step, (centring, rotation) in enumerate(errors):
                    yield which | {"step": step, "centring_px": centring, "rotation_px": rotation}
                yield which | outcome(errors[:, 0], self.switch, self.after)

    def _estimator(self, group: str, joints: int) -> jacobians.Estimator:
        online = "online" in group

        def new(features: int) -> jacobians.Estimator:
            if group.startswith("broyden"):
                return jacobians.Broyden(features, joints, self.alpha, LEAST)
            if group.startswith("correlation"):
                return jacobians.Correlation(features, joints, online * self.forgetting)
            return jacobians.DirectInverse(features, joints, online * self.inverse_forgetting)

        return jacobians.Piled([CENTRING, ROTATION], new)

    def _servo(
        self, servo: ImageServo, start: Array, estimator: jacobians.Estimator, online: bool
    ) -> Array:
        """Return both tasks' errors at each iteration, for as long as the markers are in sight."""
        look = servo.go(start)
        errors = [_errors(servo, look)]
        for step in range(self.switch + self.after):
            if step > self.switch and max(errors[-1]) < CENTRED / 2:
                errors.append(errors[-1])  # Both tasks are done.
                continue
            tasks = [CENTRING] if step < self.switch else [CENTRING, ROTATION]
            try:
                look = servo.iterate(look, estimator, servo.tasks, tasks, self.gain, online)
            except Failure:
                break
            errors.append(_errors(servo, look))
        return np.array(errors)


def _errors(servo: ImageServo, look: Look) -> tuple[float, float]:
    error = servo.tasks(look.pixels) - servo.tasks(servo.goal)
    return length(error[CENTRING]), length(error[ROTATION])


def outcome(centring: Array, switch: int, after: int) -> Row:
    """Measure one trial. A time that ran out, or was cut short, counts as its whole phase."""
    first, second = centring[: switch + 1], centring[switch:]
    kept = len(second) == after + 1
    recovered = kept and second[-1] < CENTRED
    return {
        "kept_in_sight": kept,
        "centred_after": _settled(first) if len(second) else switch,
        "perturbation_px": float(second.max()) if len(second) else None,
        "recovered": bool(recovered),
        "recovered_after": _settled(second) if recovered else after,
    }


def _settled(errors: Array) -> int:
    """Return the iteration from which the error stays eliminated, or else the last."""
    return min(int(np.flatnonzero(errors >= CENTRED).max(initial=-1)) + 1, len(errors) - 1)
