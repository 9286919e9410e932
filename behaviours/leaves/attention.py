"""Joint attention: following the caregiver's hand, and its pointing, to the object meant."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from ontogeny.behaviours.engine.leaf import Failure, Input, Output, Steps
from ontogeny.behaviours.leaves.moving import Eventually
from ontogeny.behaviours.leaves.objects import ObjectLeaf
from ontogeny.skills.arrays import UP, Array, length, normalised
from ontogeny.skills.control.inverse import gaze_posture
from ontogeny.skills.tasks.pointing import pointed_at
from ontogeny.skills.vision.worn import worn_ball

_FOREARM, _NEAR = 0.28, 0.35
"""[m] How long a forearm is likely to be; and how far off a thing that only one eye sees."""
_STEADY, _LOOKS = 0.008, 8
"""A hand that keeps within so much [m] for so many looks is pointing."""


class FollowPointing(ObjectLeaf):
    """Ask the caregiver to point, look at the arm, and then at the object that it points to."""

    stage = "foveation"
    wanted: str | None = Input("What the caregiver is to point at; else any toy.", default=None)
    toy: str = Output("The object meant.")

    def run(self) -> Steps:
        situation, arm = self.mind.situation, dict[str, Array]()
        yield from self.meet()
        looking = self._look_along(arm)
        for _ in self.request("point_at", toy=self.wanted):
            next(looking, None)
            yield
        if len(arm) < 2:
            raise Failure(
                f"the robot did not see the caregiver's {'elbow' if arm else 'hand'} held still"
            )
        if (meant := pointed_at(arm["elbow"], arm["hand"], situation.near.things)) is None:
            raise Failure("the arm points at nothing that the robot knows of")
        yield from self.look_at(situation.near.things[meant].centre)
        self.note("attended", toy=meant)
        self.toy = meant

    def _look_along(self, arm: dict[str, Array]) -> Steps:
        """A forearm so near does not fit in one view, so the gaze goes to each end in turn."""
        middle = self.viewpoints()[-1]
        arm["hand"] = hand = yield from self._fixate(
            "hand", [p + 0.12 * UP for p in self.viewpoints()]
        )
        outwards = normalised((hand - middle) * (1 - UP))
        guesses = [hand + _FOREARM * normalised(UP + way * outwards) for way in (1, 0, 3, -1)]
        arm["elbow"] = yield from self._fixate("elbow", guesses)

    def _fixate(self, part: str, guesses: Sequence[Array]) -> Eventually:
        """Return where a part of the caregiver is held still, searching from guess to guess."""
        mind, colour = self.mind, self.mind.spec.worn[part]
        seen: list[Array] = []
        for guess in cycle(guesses):
            yield from self.look_at(guess)
            yield
            while views := [
                camera.position + _NEAR * camera.rays(blobs[colour].centre)
                for camera, blobs in zip(
                    self.eyes.cameras(mind.glimpse.posture), mind.glimpse.blobs, strict=True
                )
                if colour in blobs
            ]:
                if (point := worn_ball(self.eyes, mind.glimpse, colour)) is None:
                    yield from self.look_at(views[0])
                else:
                    seen = [*(each for each in seen if length(each - point) < _STEADY), point]
                    if len(seen) >= _LOOKS:
                        return np.median(seen, axis=0)
                    self.send(
                        gaze_posture(self.eyes, mind.anatomy, mind.posture, point),
                        mind.anatomy.head,
                    )
                yield
