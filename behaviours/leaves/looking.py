"""Foveation: learning how the eyes move, saccades with vergence, and pursuit."""

import numpy as np

from ontogeny.behaviours.engine.leaf import Failure, Input, Steps
from ontogeny.behaviours.leaves.moving import RobotLeaf
from ontogeny.hardware.clock import TICK_S
from ontogeny.skills.arrays import Array
from ontogeny.skills.control.babbling import next_glance, wiggles
from ontogeny.skills.control.inverse import gaze_posture
from ontogeny.skills.maps.near_space import locate

_WIGGLE = 0.15
"""[rad] Enough to show an axis, and little enough to keep the toys in view."""
_LEAD = 2.0
"""Ticks by which the head follows its commands, so that pursuit must aim this far ahead."""


class WiggleHead(RobotLeaf):
    """Turn each head joint alone to either side, and note how the toys shift in each eye.

    Fixed cameras cannot turn, so the caregiver is asked to move the toys instead.
    """

    stage = "foveation"

    def run(self) -> Steps:
        mind, anatomy = self.mind, self.mind.anatomy
        yield from self.move_head(anatomy.rest)
        toys = mind.number_toys()
        if len(toys) < 3:
            raise Failure(f"both eyes see {len(toys)} toys, and need three to learn from")
        mind.note_toys(toys)
        if not anatomy.head:
            yield from self.request("set_out")
            mind.note_toys(mind.number_toys())
        for joint, position in wiggles(anatomy, anatomy.head, np.full(len(anatomy.head), _WIGGLE)):
            posture = anatomy.rest.copy()
            posture[joint] = position
            yield from self.move_head(posture)
            mind.note_toys(toys)
        yield from self.move_head(anatomy.rest)


class LookAround(RobotLeaf):
    """Glance this way and that with the toys in view, and note where they appear."""

    stage = "foveation"
    glances: int = Input("How many.", default=3, ge=0, le=1000)

    def run(self) -> Steps:
        mind = self.mind
        if not mind.anatomy.head:
            mind.note_toys(mind.number_toys())
            return
        yield from self.look_at(self.viewpoints()[-1])
        toys = mind.number_toys()
        if not toys:
            raise Failure("there are no toys in view to learn from")
        places = np.array([mind.glimpse.point(self.eyes, colour) for colour in toys])
        for _ in range(self.glances):
            mind.note_toys(toys)
            glance = next_glance(self.eyes, mind.anatomy, mind.posture, places, mind.chance("gaze"))
            yield from self.move_head(glance)
        mind.note_toys(toys)


class LookAway(RobotLeaf):
    """Turn the head at random, leaving a toy somewhere in the corner of both eyes."""

    stage = "foveation"
    target: str = Input("The toy's colour.")

    def run(self) -> Steps:
        mind = self.mind
        if mind.anatomy.head:
            thing = yield from self.find(self.target)
            place, chance = thing.centre[None], mind.chance("gaze")
            yield from self.move_head(
                next_glance(self.eyes, mind.anatomy, mind.posture, place, chance)
            )


class _Gazing(RobotLeaf):
    stage = "foveation"

    def off_centre(self, pixels: Array) -> float:
        """Return the worse eye's distance [px] from the centre of gaze to the toy."""
        return float(np.linalg.norm(pixels - self.mind.situation.window, axis=1).max())


class Foveate(_Gazing):
    """Bring a toy to the centre of gaze in both eyes, searching for it if it is out of view.

    With fixed cameras, the centre of gaze is a window that moves in the image.
    """

    measures = ("error_px", "saccades")
    target: str = Input("The toy's colour.")
    within_px: float = Input("How near the centre is near enough.", default=1.2, ge=0)
    saccades: int = Input(
        "The most that may be made once the toy is in view.", default=3, ge=0, le=1000
    )

    def run(self) -> Steps:
        mind, target = self.mind, self.target
        self.note("foveating", toy=target)
        if not mind.glimpse.pair(target):
            yield from self.find(target)
        for made in range(self.saccades + 1):
            pixels = mind.glimpse.pixels(target)
            if pixels is None:
                raise Failure(f"the {target} toy is hidden from one eye or both")
            error = self.off_centre(pixels)
            if error <= self.within_px or made == self.saccades:
                break
            if mind.anatomy.head:
                yield from self.look_at(self.eyes.triangulate(mind.glimpse.posture, pixels))
            else:
                mind.situation.window = pixels
                yield
        self.report("error_px", error)
        self.report("saccades", made)
        self.note("foveated", toy=target, centres=mind.situation.window.tolist())
        if error > self.within_px:
            raise Failure(f"{target} is still {error:.1f} px off centre after {made} saccades")
        if mind.brain.model and (thing := locate(self.eyes, target, [mind.glimpse])):
            mind.situation.near.notice(target, thing)


class Pursue(_Gazing):
    """Keep the gaze on a moving toy, aiming ahead of it.

    A head of cheap servos lags too much for that alone, so a window in the image does the rest.
    """

    measures = ("pursuit_px",)
    target: str = Input("The toy's colour.")
    seconds: float = Input("For how long.", default=2.0, ge=0)
    within_px: float = Input("The median error above which it fails.", default=5.0, ge=0)

    def run(self) -> Steps:
        situation = self.mind.situation
        try:
            yield from self._pursue()
        finally:
            if self.mind.anatomy.head:
                situation.window = np.zeros((2, 2))

    def _pursue(self) -> Steps:
        mind, anatomy, errors = self.mind, self.mind.anatomy, []
        last, then, velocity, before = None, 0.0, np.zeros(3), None
        for _ in range(max(round(self.seconds / TICK_S), 1)):
            pixels = mind.glimpse.pixels(self.target)
            errors.append(np.inf if pixels is None else self.off_centre(pixels))
            if pixels is None:
                last = None
            elif anatomy.head:
                point = self.eyes.triangulate(mind.glimpse.posture, pixels)
                if last is not None and (ticks := (mind.glimpse.time - then) / TICK_S) > 0.5:
                    velocity += 0.6 * ((point - last) / ticks - velocity)
                last, then = point, mind.glimpse.time
                ahead = point + (_LEAD + (mind.observation.time - then) / TICK_S) * velocity
                self.send(gaze_posture(self.eyes, anatomy, mind.posture, ahead), anatomy.head)
            if pixels is not None and (mind.spec.soft or not anatomy.head):
                mind.situation.window = pixels if before is None else 2 * pixels - before
            before = pixels
            yield
        error = float(np.median(errors))
        if np.isinf(error):
            raise Failure(f"the {self.target} toy was out of sight for most of the time")
        self.report("pursuit_px", error)
        if error > self.within_px:
            raise Failure(f"the gaze trailed the {self.target} toy by {error:.1f} px")
