"""Redrawing what a simulated robot's eyes see, on a thread and within a small share of a core."""

import base64
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from ontogeny.agent.console.page.sights import Sight
from ontogeny.agent.runs.frames import to_jpeg
from ontogeny.hardware.sim.scenery import Puppet
from ontogeny.skills.vision.blobs import WIDTH

SHARE = 0.15
"""Of one core, at most."""
_STALE_TICKS = 6
_GLANCE_S = 0.12
"""After the robot's own pictures, how long to wait for more of them before redrawing."""


@dataclass(frozen=True, eq=False)
class Pair:
    pictures: list[str]
    """Left and right, as JPEG in base64."""
    moment: dict[str, Any]
    redrawn: bool

    @property
    def age(self) -> int | None:
        """How many ticks before these pictures the robot last looked."""
        looked = self.moment["detections_tick"]
        return None if looked is None else self.moment["tick"] - looked

    @property
    def detections(self) -> dict[str, list[list[float] | None]]:
        """Those that are recent enough to belong on these pictures."""
        stale = self.age is None or self.age > _STALE_TICKS
        return {} if stale else self.moment["detections"]

    def as_json(self) -> dict[str, Any]:
        """Marks are placed from the middle, in widths of the picture. A hand's have no names."""
        marks = [
            [
                {
                    "name": name * (not name.endswith(" marker")),
                    "x": at[0] / WIDTH,
                    "y": at[1] / WIDTH,
                }
                for name, places in self.detections.items()
                if (at := places[eye])
            ]
            for eye in range(len(self.pictures))
        ]
        return {"pictures": self.pictures, "marks": marks, "fresh": (self.age or 0) <= 2}


class Eyes:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "eyes")
        self._job: Future[Pair] | None = None
        self._puppet: tuple[str, Puppet] | None = None
        self._asked: Sight | None = None
        self._pair: Pair | None = None
        self._rested = 0.0

    def close(self) -> None:
        self._thread.shutdown(wait=False)

    def at(self, sight: Sight) -> Pair | None:
        """Return the pair nearest to a sight that there is so far. This never waits."""
        if sight.eyes:
            self._job, self._asked = None, sight
            if not self._pair or self._pair.moment is not sight.moment:
                self._pair = Pair(sight.eyes, sight.moment, redrawn=False)
                self._rested = time.monotonic() + _GLANCE_S
        elif not sight.scenery:
            self._job = self._pair = None
        elif self._job and self._job.done():
            job, self._job = self._job, None
            self._pair = job.result()
        elif not self._job and sight is not self._asked and time.monotonic() >= self._rested:
            self._job, self._asked = self._thread.submit(self._draw, sight), sight
        return self._pair

    def _draw(self, sight: Sight) -> Pair:
        assert sight.scenery
        if not self._puppet or self._puppet[0] != sight.robot:
            self._puppet = sight.robot, Puppet(sight.robot)
        puppet, started = self._puppet[1], time.thread_time()
        puppet.take(sight.before or sight.scenery)
        pictures = [base64.b64encode(to_jpeg(image)).decode() for image in puppet.eye_images()]
        self._rested = time.monotonic() + (time.thread_time() - started) * (1 / SHARE - 1)
        return Pair(pictures, sight.moment, redrawn=True)
