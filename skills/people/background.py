"""Tells a person from the room: each pixel of the empty room is a Gaussian."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from ontogeny.skills.people.keypoints import Image

Mask = NDArray[np.bool_]

# Red and green over blue ignore the light's strength, as in the papers. Lightness is kept too, but
# with room for shadows, or black clothes against a white wall would be invisible.
_LEAST_SPREAD = np.array([0.025, 0.025, 0.11], dtype=np.float32)
_FAR = 4.0


class Background:
    def __init__(self, pictures: Sequence[Image]) -> None:
        """The fit is by medians, so someone who walks through the pictures does no harm."""
        features = np.array([_features(picture) for picture in pictures])
        self._mean = np.median(features, axis=0)
        self._spread = np.maximum(1.48 * np.median(abs(features - self._mean), 0), _LEAST_SPREAD)

    def foreground(self, picture: Image) -> Mask:
        change = _features(picture) - self._mean
        # Automatic exposure and white balance shift the whole picture when someone steps in.
        change -= np.median(change[::8, ::8], axis=(0, 1))
        return majority(((change / self._spread) ** 2).sum(axis=-1) > _FAR**2)


def majority(mask: Mask, size: int = 5) -> Mask:
    """Give each pixel the value of most of its neighbours."""
    return np.asarray(cv2.medianBlur(mask.astype(np.uint8), size) > 0)


def _features(picture: Image) -> NDArray[np.float32]:
    red, green, blue = np.moveaxis(np.log(picture.astype(np.float32) + 16), -1, 0)
    return np.stack([red - blue, green - blue, (red + green + blue) / 3], axis=-1)
