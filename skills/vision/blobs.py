"""Colour segmentation: the largest patch of each known colour in an image."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from ontogeny.skills.arrays import Array, Image

WIDTH = 320
"""Pixels are counted from the image's middle, as if it were this wide, at any resolution."""
_VIVID = (0, 140, 70), (255, 255, 255)
_SMALLEST = 6
"""Fewer pixels than this are noise."""


@dataclass(frozen=True)
class Blob:
    centre: Array
    area: float
    outline: Array
    """The corners of its convex hull."""
    clipped: bool
    """Whether it touches the edge of the image."""


class Palette:
    def __init__(self, hues: Mapping[str, float]) -> None:
        """Take each colour's hue [degrees]; a vivid pixel has the colour whose hue is nearest."""
        self._names = list(hues)
        apart = np.arange(256)[:, None] * 360 / 256 - np.array(list(hues.values()))
        self._by_hue = np.abs((apart + 180) % 360 - 180).argmin(axis=1)

    def find(self, image: Image) -> dict[str, Blob]:
        height, width = image.shape[:2]
        hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL)
        vivid = np.flatnonzero(cv2.inRange(hsv, *_VIVID) > 0)
        labels = self._by_hue[hsv.reshape(-1, 3)[vivid, 0]]
        blobs = {}
        for label in np.flatnonzero(np.bincount(labels) >= _SMALLEST):
            pixels = _largest_patch(np.column_stack(np.divmod(vivid[labels == label], width)[::-1]))
            if len(pixels) < _SMALLEST:
                continue
            hull = cv2.convexHull(pixels.astype(np.int32)).reshape(-1, 2)
            middle, scale = np.array([width - 1, height - 1]) / 2, WIDTH / width
            blobs[self._names[label]] = Blob(
                centre=(pixels.mean(axis=0) - middle) * scale,
                area=len(pixels) * scale**2,
                outline=(hull - middle) * scale,
                clipped=bool((np.abs(hull - middle) >= middle).any()),
            )
        return blobs


def _largest_patch(pixels: np.ndarray) -> np.ndarray:
    columns, rows = (pixels - pixels.min(axis=0)).T
    mask = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
    mask[rows, columns] = 1
    count, patches = cv2.connectedComponents(mask)
    if count == 2:
        return pixels
    patch = patches[rows, columns]
    return pixels[patch == np.bincount(patch).argmax()]
