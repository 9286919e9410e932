"""From pixels to metres on the table, with the demonstrator's hand for a ruler.

The camera is taken to be far enough off for its rays to be parallel.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ontogeny.skills.arrays import Array, normalised
from ontogeny.skills.maps.near_space import Thing
from ontogeny.skills.tasks.video.footage import Footage, Mask, unlike
from ontogeny.skills.tasks.video.person import Person, closed, grown
from ontogeny.skills.tasks.video.rests import Rest

HAND = 0.08
"""[m] The breadth of a grown person's hand."""
TILT_DEG = 45.0


@dataclass(frozen=True)
class Table:
    metres: float
    """The length of a pixel, across the picture."""
    tilt: float
    """How far below the level the camera looks [rad]."""

    def thing(self, pixels: Array, flat: bool = False) -> Thing:
        """Return what an outline is if it stands on the table: x leads away, y to the left."""
        (left, top), (right, bottom) = pixels.min(axis=0), pixels.max(axis=0)
        width, deep = right - left + 1, np.sin(self.tilt)
        foot = (top + bottom) / 2 if flat else bottom - min(width * deep, bottom - top) / 2
        size = float(width * self.metres)
        centre = [
            -foot / deep * self.metres,
            -(left + right) / 2 * self.metres,
            0 if flat else size / 2,
        ]
        return Thing(np.array(centre), "mat" if flat else "cube", size, 0.0)

    def shift(self, pixels: Array) -> Array:
        """Return the displacement on the table that one in the picture stands for."""
        return np.array([-pixels[1] / np.sin(self.tilt), -pixels[0], 0]) * self.metres


@dataclass(frozen=True)
class Touch:
    """The demonstrator's hand as it takes or leaves an object."""

    breadth: float
    """[px]"""
    to_hand: Array
    """The unit direction from the object to the hand, in the picture."""
    to_arm: Array


def touch(footage: Footage, person: Person, rest: Rest, frame: int) -> Touch | None:
    own = rest.covers(footage.seen.shape)
    hand = _joined(closed(person.skin[frame], 2), grown(own, 4))
    if hand.sum() < 30:
        return None
    new = unlike(footage.tones[frame], footage.tones[rest.outline.without]) > 1
    arm = _joined(closed(new | hand, 3), hand)
    depth = cv2.distanceTransform(np.pad(hand, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    # The palm is the thickest part that is near; an elbow may be thicker.
    rows, columns = np.indices(hand.shape)
    far = np.hypot(columns - rest.centre[0], rows - rest.centre[1]) > rest.size / 2 + 3 * depth + 4
    row, column = np.unravel_index(np.where(far, 0, depth).argmax(), depth.shape)
    to_hand = normalised(np.array([column, row]) - rest.centre)
    to_arm = normalised(np.argwhere(arm).mean(axis=0)[::-1] - rest.centre)
    return Touch(2 * float(depth[row, column]), to_hand, to_arm) if depth[row, column] > 1 else None


def breadth(touches: Sequence[Touch]) -> float | None:
    return float(np.median([touch.breadth for touch in touches])) if touches else None


def _joined(mask: Mask, seeds: Mask) -> Mask:
    _, labels = cv2.connectedComponents(mask.view(np.uint8))
    counts = np.bincount(labels[seeds & mask], minlength=1)
    return mask & (labels == counts.argmax())
