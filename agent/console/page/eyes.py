"""What the robot's eyes see: its own pictures if it looked, and otherwise redrawn ones."""

import base64
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from ontogeny.agent.console.page.sights import Sight
from ontogeny.agent.runs.frames import to_jpeg
from ontogeny.hardware.sim.render import View
from ontogeny.hardware.sim.scenery import Puppet
from ontogeny.skills.vision.blobs import WIDTH

SHARE = 0.15
"""Of one core, at most, goes on redrawing."""
_REMEMBERED_TICKS = 30
"""For this long after a look, what it found is still marked."""
_FRESH_TICKS = 2
_ON_THE_HAND = " marker"
_GLANCE_S = 0.12
"""After the robot's own pictures, how long to wait for more of them before redrawing."""
Marks = dict[str, list[float]]
"""Each thing's place from the middle of a picture, in the picture's widths."""


@dataclass(frozen=True, eq=False)
class Pair:
    pictures: list[str]
    """Left and right, as JPEG in base64."""
    marks: list[Marks]
    age: int | None
    """How many ticks before these pictures the robot last looked."""

    @property
    def things(self) -> int:
        return len(set().union(*self.marks))

    def as_json(self) -> dict[str, Any]:
        """The markers on the robot's hand go unnamed, to leave room for the toys' names."""
        marks = [
            [
                {"name": "" if name.endswith(_ON_THE_HAND) else name, "at": at}
                for name, at in eye.items()
            ]
            for eye in self.marks
        ]
        return {"pictures": self.pictures, "marks": marks, "fresh": (self.age or 0) <= _FRESH_TICKS}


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
        if self._job and self._job.done():
            job, self._job = self._job, None
            self._pair = job.result()
        if sight is self._asked:
            return self._pair
        if sight.eyes or not sight.scenery:
            self._job, self._asked = None, sight
            self._pair = Pair(sight.eyes, _marks(sight), sight.age) if sight.eyes else None
            self._rested = time.monotonic() + _GLANCE_S
        elif not self._job and time.monotonic() >= self._rested:
            self._job, self._asked = self._thread.submit(self._redraw, sight), sight
        return self._pair

    def _redraw(self, sight: Sight) -> Pair:
        if not self._puppet or self._puppet[0] != sight.robot:
            self._puppet = sight.robot, Puppet(sight.robot)
        puppet, started = self._puppet[1], time.thread_time()
        scenery, looked = sight.before or sight.scenery, sight.looked
        assert scenery
        marks = _marks(sight) if looked and looked.setting == scenery.setting else [{}, {}]
        puppet.take(looked if looked and any(marks) else scenery)
        then = puppet.views()
        puppet.take(scenery)
        pictures = [base64.b64encode(to_jpeg(image)).decode() for image in puppet.eye_images()]
        self._rested = time.monotonic() + (time.thread_time() - started) * (1 / SHARE - 1)
        return Pair(pictures, list(map(_turned, marks, then, puppet.views())), sight.age)


def _marks(sight: Sight) -> list[Marks]:
    """Toys lie still for a while, but the hand soon moves on."""
    recent = sight.age is not None and sight.age <= _REMEMBERED_TICKS
    found = {
        name: places
        for name, places in (sight.moment["detections"] if recent else {}).items()
        if (sight.age or 0) <= _FRESH_TICKS or not name.endswith(_ON_THE_HAND)
    }
    return [
        {name: [at[eye][0] / WIDTH, at[eye][1] / WIDTH] for name, at in found.items() if at[eye]}
        for eye in (0, 1)
    ]


def _turned(marks: Marks, then: View, now: View) -> Marks:
    """Keep marks on their things, though the eye has turned since it looked."""
    focal = now.focal / now.width
    rays = {name: now.rotation.T @ then.rotation @ [*at, focal] for name, at in marks.items()}
    return {
        name: np.round(focal * ray[:2] / ray[2], 4).tolist()
        for name, ray in rays.items()
        if ray[2] > 0
    }
