"""The radiometric map: how the hand should look from a posture.

It tells a marker from a toy of the same colour, and shows when the hand is not where it should be.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ontogeny.skills.arrays import Array, length
from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.vision.blobs import Blob

_ASTRAY = 80.0
"""[px] An injured robot's marker may be this far from where it is expected."""
_TOO_LARGE = 1.6
_MOSTLY_SEEN = 0.6


@dataclass(frozen=True)
class Look:
    """Each marker's disc in one eye: (marker, 2) centres and (marker,) areas, in pixels."""

    centres: Array
    areas: Array


def expected_looks(model: BodyModel, posture: Array) -> list[Look]:
    """Return the look of the hand in each eye."""
    markers, radii = model.hand_pose(posture).markers, model.known_hand.radii
    return [
        Look(camera.project(markers), (radii / camera.radius(markers, np.ones(len(radii)))) ** 2)
        for camera in model.cameras(posture)
    ]


def name_patches(
    patches: Mapping[str, Sequence[Blob]], markers: Mapping[str, str], look: Look | None
) -> dict[str, Blob]:
    """Name one eye's patches: a marker by its name, and the largest other one by its colour.

    `markers` maps each marker's name to its colour. Without a look to go by, the largest patch of
    a marker's colour is the marker.
    """
    named = {
        colour: blobs[0] for colour, blobs in patches.items() if colour not in markers.values()
    }
    for index, (name, colour) in enumerate(markers.items()):
        blobs = list(patches.get(colour, ()))
        if look is None:
            if blobs:
                named[name] = blobs[0]
            continue
        centre, area = look.centres[index], look.areas[index]
        fits = [
            b for b in blobs if b.area < _TOO_LARGE * area and length(b.centre - centre) < _ASTRAY
        ]
        if fits:
            # The larger, unless it is much the farther: a hidden marker may be cut in two.
            named[name] = min(fits, key=lambda b: (length(b.centre - centre) + 5) / b.area)
        toys = [
            b for b in blobs if b is not named.get(name) and b.area > _MOSTLY_SEEN * min(area, 80)
        ]
        if toys:
            named[colour] = toys[0]
    return named


def misplacement(
    looks: Sequence[Look], blobs: Sequence[Mapping[str, Blob]], markers: Sequence[str]
) -> float | None:
    """Return how far [px] the hand is from its expected look, or None if too little of it shows.

    It is the second largest error of any marker in either eye, so one odd view counts for nothing.
    """
    errors = [
        length(blob.centre - look.centres[index])
        for look, seen in zip(looks, blobs, strict=True)
        for index, name in enumerate(markers)
        if (blob := seen.get(name))
        and not blob.clipped
        and blob.area > _MOSTLY_SEEN * look.areas[index]
    ]
    return sorted(errors)[-2] if len(errors) >= 3 else None
