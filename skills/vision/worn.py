"""Seeing the arm of a caregiver who wears a coloured ball on each shoulder, the elbow and hand."""

from collections.abc import Mapping

import numpy as np

from ontogeny.skills.arrays import UP, Array, length
from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.maps.near_space import Glimpse
from ontogeny.skills.people.pose import ArmPose, arm_pose, torso_frame
from ontogeny.skills.vision.rims import ball_middle

_SHOULDER_GAIN = 0.2
_LIMB = (0.12, 0.5)
"""[m] No person's upper arm or forearm is shorter or longer."""


class WornArm:
    """Follows one person. The shoulders move little and are often hidden, so they are averaged."""

    def __init__(self, worn: Mapping[str, str]) -> None:
        self._worn = worn
        self._shoulders: dict[str, Array] = {}

    def see(self, model: BodyModel, glimpse: Glimpse) -> ArmPose | None:
        points = {part: worn_ball(model, glimpse, colour) for part, colour in self._worn.items()}
        for part in ("shoulder", "other_shoulder"):
            if (point := points[part]) is not None:
                old = self._shoulders.get(part, point)
                self._shoulders[part] = old + _SHOULDER_GAIN * (point - old)
        elbow, hand = points["elbow"], points["hand"]
        if elbow is None or hand is None or len(self._shoulders) < 2:
            return None
        shoulder = self._shoulders["shoulder"]
        if not all(_LIMB[0] < length(limb) < _LIMB[1] for limb in (elbow - shoulder, hand - elbow)):
            return None
        torso = torso_frame(shoulder, self._shoulders["other_shoulder"], UP)
        return arm_pose(glimpse.time, torso, shoulder, elbow, hand)


def worn_ball(model: BodyModel, glimpse: Glimpse, colour: str) -> Array | None:
    """Return the centre [m] of a ball that the caregiver wears, if both eyes see it."""
    pair = glimpse.pair(colour)
    if pair is None:
        return None
    return model.triangulate(glimpse.posture, np.array([ball_middle(b.outline) for b in pair]))
