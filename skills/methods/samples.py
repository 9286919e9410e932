"""The sightings as a regressor wants them: the arm's joints, and where the hand was seen."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from ontogeny.skills.arrays import Array, across, cross, normalised
from ontogeny.skills.maps.estimate import Estimate
from ontogeny.skills.maps.first_guess import Anatomy
from ontogeny.skills.maps.learning import unhidden
from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.maps.sightings import MARKERS, Sightings

TURN = 0.08
"""[m] What a radian of the hand's turn is worth beside its position."""
KEPT = 150
"""Samples come from this many of the earliest looks at the hand, and as many of the latest."""


@dataclass(frozen=True)
class Samples:
    joints: Array
    """(sample, arm joint), from the encoders."""
    features: Array
    """(sample, 6): the grasp point [m], then TURN times the hand's rotation vector from rest."""
    names: tuple[str, ...]
    low: Array
    high: Array
    rest: Array

    @classmethod
    def of(cls, model: BodyModel, anatomy: Anatomy, sightings: Sightings) -> Self:
        """Take one sample from each look in which both eyes saw a whole marker.

        Looks from before the body last changed are left out.
        """
        seen, _ = unhidden(Estimate(model, np.empty((0, 3))), sightings[sightings.of_hand])
        seen = seen[seen.in_stereo & (seen.look >= model.present.since)]
        points, looks = model.triangulate(seen.posture, seen.pixels), np.unique(seen.look)
        postures, features = [], []
        for look in np.union1d(looks[:KEPT], looks[-KEPT:]):
            rows = seen.look == look
            markers = np.full((MARKERS, 3), np.nan)
            markers[seen.thing[rows]] = points[rows]
            postures.append(posture := seen.posture[rows][0])
            features.append(hand_features(model, posture, markers))
        arm = anatomy.arm
        return cls(
            np.reshape(postures, (-1, len(anatomy.rest)))[:, arm],
            np.reshape(features, (-1, 6)),
            tuple(anatomy.names[joint] for joint in arm),
            anatomy.low[arm],
            anatomy.high[arm],
            anatomy.rest[arm],
        )

    def __len__(self) -> int:
        return len(self.joints)

    def nearest(self, joints: Array, count: int) -> np.ndarray:
        """Return the numbers of the samples nearest to a posture of the arm, the nearest first."""
        return np.linalg.norm(self.joints - joints, axis=1).argsort()[:count]


def hand_features(model: BodyModel, posture: Array, seen: Array | None = None) -> Array:
    """Return the hand's six features from its markers (marker, 3), as seen or else as predicted.

    A hidden marker (NaN) is placed beside the seen ones, by the hand's learned shape.
    """
    markers = model.hand_pose(posture).markers
    if seen is not None:
        markers = np.where(np.isnan(seen), markers + np.nanmean(seen - markers, axis=0), seen)
    turned, _ = cv2.Rodrigues(_frame(markers) @ _frame(model.known_hand.markers).T)
    return np.concatenate([markers[:2].mean(axis=0), TURN * turned.ravel()])


def _frame(markers: Array) -> Array:
    ahead = normalised(markers[:2].mean(axis=0) - markers[2])
    jaw = across(markers[0] - markers[1], ahead)
    return np.column_stack([ahead, jaw, cross(ahead, jaw)])
