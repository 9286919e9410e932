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
    looked: Scenery | None = None
    """And when it last looked."""
    eyes: list[str] | None = None
    """The robot's own pictures, as JPEG in base64."""

    @property
    def tick(self) -> int:
        return int(self.moment["tick"])

    @property
    def age(self) -> int | None:
        """How many ticks ago the robot last looked."""
        looked = self.moment["detections_tick"]
        return None if looked is None else self.tick - looked


def present(snapshot: Snapshot, last: Sight | None) -> Sight:
    """Return the `last` sight itself if nothing in it has changed, as in a pause."""
    moment, told = snapshot.moment, snapshot.scenery
    if last and last.tick == snapshot.tick and (told or last.eyes == snapshot.eyes):
        return last
    if not told:
        return Sight(moment, eyes=snapshot.eyes)
    scenery = Scenery(told["setting"], np.array(told["pose"]))
    looked: Scenery | None = scenery
    if last and last.moment["detections_tick"] == moment["detections_tick"]:
        looked = last.looked
    elif last and last.tick + 1 == moment["detections_tick"]:
        looked = last.scenery
    return Sight(moment, told["robot"], scenery, looked=looked, eyes=snapshot.eyes)


class Past:
    def __init__(self, log: Log) -> None:
        self._log, self._scenery = log, SceneryReader(log)

    def at(self, tick: int) -> Sight:
        moment, found = self._log.at(tick), self._scenery.at(tick)
        if not found:
            return Sight(moment, eyes=self._kept(tick - _KEPT_TICKS, tick))
        before, looked = (
            (self._scenery.at((at or 0) - 1) or found)[1]
            for at in (tick, moment["detections_tick"])
        )
        return Sight(moment, *found, before, looked, self._kept(tick, tick))

    def _kept(self, first: int, last: int) -> list[str] | None:
        rows = self._log.fetch(
            "SELECT left_jpeg, right_jpeg FROM frames WHERE aside = 0 AND tick BETWEEN ? AND ? "
            "ORDER BY tick DESC LIMIT 1",
            *(first, last),
        )
        return [base64.b64encode(jpeg).decode() for jpeg in rows[0].values()] if rows else None
