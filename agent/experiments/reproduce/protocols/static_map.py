"""Roadmap paper, Fig. 2 and section III-B: where the minimum-order map puts the hand."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from ontogeny.agent.experiments.protocol import Protocol, Row, Subject
from ontogeny.agent.experiments.reproduce.protocols import gaps
from ontogeny.agent.experiments.reproduce.protocols.bench import FROZEN, Bench, series
from ontogeny.agent.experiments.reproduce.protocols.head_arm import TWIST, HeadArm
from ontogeny.behaviours.engine.leaf import Failure
from ontogeny.behaviours.leaves.moving import above
from ontogeny.behaviours.leaves.reaching import HOVER
from ontogeny.behaviours.methods.reaching import MinimumOrder
from ontogeny.skills.arrays import Array
from ontogeny.skills.methods.minimum_order import MinimumOrderMap
from ontogeny.skills.people.pose import angle_between

_HEIGHTS = 0.08, 0.16
"""[m] Of the targets, above the table."""


class _Mapping(Protocol):
    """The groups are `chain`, `minimum_order`, and `minimum_order_N`, from the first N samples."""

    samples: int = Field(default=200, ge=10, le=2000)
    fewer: list[Annotated[int, Field(ge=10)]] = Field(default=[], description="Samples, likewise.")
    width: float = Field(default=1.0, ge=0.1, description="Of LWPR's new fields.")
    steps: int = Field(default=20, ge=1, description="Of gradient descent on r.")
    trials: int = Field(default=10, ge=1)

    def learn(self, subject: Subject) -> tuple[HeadArm, dict[str, MinimumOrderMap]]:
        robot = HeadArm(Bench(subject.wake(FROZEN | {"reach": "chain"}), "toys"))
        joints, gazes = robot.babble(self.samples, subject.chance("babbling"))
        counts = {"minimum_order": self.samples} | {f"minimum_order_{n}": n for n in self.fewer}
        fit = MinimumOrder(width=self.width).fit
        return robot, {
            name: MinimumOrderMap(joints[:count], gazes[:count], [TWIST], fit, trim=0.1)
            for name, count in counts.items()
        }


class OpenLoop(_Mapping):
    """Fixate a point above a toy, and send the hand there without looking at it."""

    name: ClassVar[str] = "open_loop"

    def rows(self, subject: Subject) -> Iterator[Row]:
        robot, maps = self.learn(subject)
        bench = robot.bench
        for trial in range(self.trials):
            toy = gaps.find_toy(bench)
            gaze = robot.gaze(above(toy, HOVER))
            for group in (*maps, "chain"):
                try:
                    if learned := maps.get(group):
                        robot.move(learned.descent(gaze, robot.middle, robot.cost, self.steps)[-1])
                    else:
                        bench.do(bench.leaf.hover(gaps.TOY, toy, HOVER, square=True))
                    error = 1000 * gaps.true_gap(bench)
                except Failure:
                    error = None
                yield {"group": group, "trial": trial, "moved": bool(error), "error_mm": error}


class StaticMap(_Mapping):
    """Fixate a point, send the hand there open loop, and see how far from the fovea it is."""

    name: ClassVar[str] = "static_map"
    amplitude: float = Field(default=0.5, gt=0, description="The most that a joint moves [rad].")

    def rows(self, subject: Subject) -> Iterator[Row]:
        robot, maps = self.learn(subject)
        for trial in range(self.trials):
            box = np.column_stack([robot.model.play_area, _HEIGHTS])
            point = subject.chance("targets").uniform(*box)
            gaze = robot.gaze(point)
            for group, learned in maps.items():
                which = {"group": group, "trial": trial}
                best = learned.descent(gaze, robot.middle, robot.cost, self.steps)[-1]
                path = learned.descent(
                    gaze, self._start(learned, gaze, best, robot.middle), robot.cost, self.steps
                )
                costs = robot.cost(path)
                yield from (which | row for row in series("cost", costs, self.steps))
                yield (
                    which
                    | _ended(robot, path[-1], point)
                    | {
                        "cost_saved": float(costs[0] - costs[-1]),
                        "amplitude_rad": float(np.ptp(path, axis=0).max()),
                    }
                )
            yield {"group": "chain", "trial": trial} | _ended(robot, robot.by_chain(point), point)

    def _start(self, learned: MinimumOrderMap, gaze: Array, best: Array, middle: Array) -> Array:
        """Return the posture with this gaze whose furthest joint is `amplitude` from the best."""
        away = np.copysign(np.linspace(0, self.amplitude, 26), middle[TWIST] - best[TWIST])
        starts = learned.joints(gaze, best[TWIST] + away[:, None])
        return starts[np.abs(np.abs(starts - best).max(axis=1) - self.amplitude).argmin()]


def _ended(robot: HeadArm, joints: Array, point: Array) -> Row:
    """Move the arm. Return the angle at which the eyes see the hand from the fixated point."""
    try:
        robot.move(joints)
    except Failure:
        return {"in_view": False}
    if (hand := robot.bench.leaf.see_hand()) is None:
        return {"in_view": False}
    eyes = np.array([camera.position for camera in robot.model.cameras(robot.bench.mind.posture)])
    return {"in_view": True, "error_rad": float(angle_between(hand - eyes, point - eyes).mean())}
