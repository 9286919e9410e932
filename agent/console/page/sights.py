"""One tick as the page shows it, whether it comes from the running robot or from its log."""

import base64
from dataclasses import dataclass
from typing import Any

import numpy as np

from ontogeny.agent.live.snapshot import Snapshot
from ontogeny.agent.runs.reader import Log
from ontogeny.agent.runs.scenery import SceneryReader
from ontogeny.hardware.sim.scenery import Scenery

_KEPT_TICKS = 60
"""A physical robot's kept pictures are shown for this long after they were taken."""


@dataclass(frozen=True, eq=False)
class Sight:
    moment: dict[str, Any]
    """As `Log.at` gives it."""
    robot: str = ""
    scenery: Scenery | None = None
    """The simulated world after the tick."""
    before: Scenery | None = None
    """And before it, which is what the robot's eyes saw."""
    eyes: list[str] | None = None
    """The robot's own pictures, as JPEG in base64."""

    @property
    def tick(self) -> int:
        return int(self.moment["tick"])


def present(snapshot: Snapshot) -> Sight:
    if not (told := snapshot.scenery):
        return Sight(snapshot.moment, eyes=snapshot.eyes)
    scenery = Scenery(told["setting"], np.array(told["pose"]))
    return Sight(snapshot.moment, told["robot"], scenery, eyes=snapshot.eyes)


class Past:
    def __init__(self, log: Log) -> None:
        self._log, self._scenery = log, SceneryReader(log)

    def at(self, tick: int) -> Sight:
        moment, found = self._log.at(tick), self._scenery.at(tick)
        if not found:
            return Sight(moment, eyes=self._kept(tick - _KEPT_TICKS, tick))
        earlier = self._scenery.at(tick - 1) or found
        return Sight(moment, *found, before=earlier[1], eyes=self._kept(tick, tick))

    def _kept(self, first: int, last: int) -> list[str] | None:
        rows = self._log.fetch(
            "SELECT left_jpeg, right_jpeg FROM frames WHERE aside = 0 AND tick BETWEEN ? AND ? "
            "ORDER BY tick DESC LIMIT 1",
            *(first, last),
        )
        return [base64.b64encode(jpeg).decode() for jpeg in rows[0].values()] if rows else None
