"""Gestures that have been taught: doing one, and knowing one when it is seen."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ontogeny.behaviours.engine.leaf import Failure, Input, Output, Steps
from ontogeny.behaviours.leaves.gestures import FollowingLeaf
from ontogeny.behaviours.leaves.moving import RobotLeaf
from ontogeny.behaviours.library import FOLDER, UNKNOWN, Library
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput
from ontogeny.skills.control.mimic import ArmMap, likeness
from ontogeny.skills.people.recognition import Match, Recogniser
from ontogeny.skills.people.waving import WaveSpotter

_APPROACH_TICKS = 45
_SECOND_THOUGHTS_S = 1.5
"""How long a strange movement is given to turn out to be the first half of a known one."""


@contextmanager
def _failing() -> Iterator[None]:
    """A gesture that is missing or broken fails the leaf, and the tree can do something else."""
    try:
        yield
    except BadInput as error:
        raise Failure(str(error)) from None


class Perform(FollowingLeaf):
    """Do a gesture kept with `ontogeny imitate --save`, clear of the table and the body."""

    measures = ("error_deg",)
    gesture: str = Input("Its name. `wave` is there from the start.")
    speed: float = Input("How many times as fast as it was shown.", default=1.0, ge=0.05, le=10)
    library: str = Input("The folder of gestures.", default=FOLDER)

    def run(self) -> Steps:
        with _failing():
            gesture = self.mind.taught.get(self.gesture) or Library(self.library).load(self.gesture)
        if self.mind.situation.table and not self.mind.situation.near.things:
            yield from self.scan()  # to keep over the toys, it must know how tall they stand
        mind, follower, head = self.mind, self.follower(), self.raising_head()
        for _ in range(_APPROACH_TICKS):
            before = mind.commanded
            self.step(follower, gesture.limbs[0])
            next(head, None)
            yield
            if np.abs(mind.commanded - before).max() < 0.003:
                break
        shown, done = [], []
        for time in np.arange(0, gesture.seconds / self.speed + TICK_S, TICK_S):
            shown.append(gesture.at(time * self.speed))
            done.append(np.array(self.body.limb_directions(mind.observation.joints)))
            self.step(follower, shown[-1])
            yield
        yield from self.settle(mind.anatomy.arm)
        self.report("error_deg", np.degrees(likeness(shown, done)))


class Recognise(RobotLeaf):
    """Watch until the person has made a gesture, and name it. Fails if it is an unknown one.

    The person is shown by `ontogeny imitate --tree`, or by a `watch_arm` that runs beside it.
    """

    stage = "gesture"
    wanted: str | None = Input("Wait for this gesture, and let others pass.", default=None)
    seconds: float | None = Input("Give up after this long; null never does.", default=30.0, gt=0)
    library: str = Input("The folder of gestures.", default=FOLDER)
    gesture: str = Output("Its name, or `unknown`.")

    def run(self) -> Steps:
        mind, context, library = self.mind, self.context, Library(self.library)
        recogniser = Recogniser(ArmMap(self.body, mind.anatomy).feel)
        with _failing():
            names = [] if self.wanted and library.empty else library.names()
        untaught = list(dict.fromkeys(filter(None, [self.wanted, *names])))
        give_up = context.now + (self.seconds or math.inf)
        strange: Match | None = None
        while context.now < give_up:
            if untaught:  # one a tick, so that a large library does not stall the loop
                with _failing():
                    recogniser.teach(name := untaught.pop(0), library.load(name))
            match = recogniser.observe(context.now, mind.shown_arm)
            if match and match.name and self.wanted in (None, match.name):
                self.gesture = match.name
                self.note("recognised", gesture=match.name, doubt=round(match.doubt, 3))
                return
            strange = match or strange
            if (
                strange
                and not self.wanted
                and recogniser.still_for(context.now) > _SECOND_THOUGHTS_S
            ):
                self.gesture = UNKNOWN
                raise Failure(f"that gesture is unknown; it was most like '{strange.nearest}'")
            yield
        self.gesture = UNKNOWN
        raise Failure(f"nobody showed {self.wanted or 'a gesture'} within {self.seconds:g} s")


class NoticeWave(RobotLeaf):
    """Wait until the person waves, in whatever style. Nothing need have been taught."""

    stage = "gesture"

    def run(self) -> Steps:
        spotter = WaveSpotter()
        while not ((pose := self.mind.shown_arm) and spotter.observe(pose)):
            yield
        self.note("recognised", gesture="wave")
