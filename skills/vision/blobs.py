"""Colour segmentation: the largest patches of each known colour in an image."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from ontogeny.skills.arrays import Array, Image

WIDTH = 320
"""Pixels are counted from the image's middle, as if it were this wide, at any resolution."""
_VIVID = (0, 140, 50), (255, 255, 255)
_GRAIN = 22
"""A pixel whose channels differ by less than this, of 255, may be grey and noisy."""
_SMALLEST = 6
"""Fewer pixels than this are noise."""
_PATCHES = 3
_WHITE, _MOST_GAIN, _DIM = 225, 6.0, 1.5


@dataclass(frozen=True)
class Blob:
    centre: Array
    area: float
    outline: Array
    """The corners of its convex hull."""
    clipped: bool
    """Whether it touches the edge of the image."""


def white_balance(image: Image) -> Array:
    """Return the gain of each channel that undoes the light's colour and dimness.

    The light is taken to be between the image's mean colour and its brightest. The first alone is
    misled by a wooden table, and the second by a view with nothing white in it.
    """
    small = cv2.resize(image[::2, ::2], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    channels = np.ascontiguousarray(small.reshape(-1, 3).T)
    mean, brightest = channels.mean(axis=1) + 1, channels.max(axis=1) + 1.0
    light = np.sqrt(mean * brightest)
    return np.minimum(_WHITE / brightest.max() * light.max() / light, _MOST_GAIN)


class Palette:
    def __init__(self, hues: Mapping[str, float]) -> None:
        """Take each colour's hue [degrees]; a vivid pixel has the colour whose hue is nearest."""
        self._names = list(hues)
        apart = np.arange(256)[:, None] * 360 / 256 - np.array(list(hues.values()))
        self._by_hue = np.abs((apart + 180) % 360 - 180).argmin(axis=1)

    def find(self, image: Image) -> dict[str, list[Blob]]:
        """Return each colour's patches, the largest first."""
        gains = white_balance(image)
        balanced = cv2.transform(image, np.diag(gains))
        hsv = cv2.cvtColor(balanced, cv2.COLOR_RGB2HSV_FULL)
        vivid = np.flatnonzero(cv2.inRange(hsv, *_VIVID) > 0)
        hue, saturation, value = hsv.reshape(-1, 3)[vivid].T
        coloured = saturation * (value / 255) > _GRAIN * gains.mean()
        if gains.mean() > _DIM or np.mean(value[coloured] < 90 if coloured.any() else 0) > 0.02:
            # In the dark, noise would scatter a patch's pixels among the neighbouring hues.
            smooth = cv2.cvtColor(cv2.medianBlur(balanced, 3), cv2.COLOR_RGB2HSV_FULL)
            calm, steady, _ = smooth.reshape(-1, 3)[vivid].T
            hue = np.where(steady >= _VIVID[0][1], calm, hue)
        vivid, labels = vivid[coloured], self._by_hue[hue[coloured]]
        found = {
            self._names[label]: list(_patches(vivid[labels == label], image.shape[1], len(image)))
            for label in np.flatnonzero(np.bincount(labels) >= _SMALLEST)
        }
        return {colour: blobs for colour, blobs in found.items() if blobs}


def _patches(indices: np.ndarray, width: int, height: int) -> Iterator[Blob]:
    everything = np.column_stack(np.divmod(indices, width)[::-1])
    columns, rows = (everything - everything.min(axis=0)).T
    mask = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
    mask[rows, columns] = 1
    numbers = cv2.connectedComponents(mask)[1][rows, columns]
    sizes = np.bincount(numbers)
    for number in np.argsort(-sizes, kind="stable")[:_PATCHES]:
        if sizes[number] >= _SMALLEST:
            yield blob_of(everything[numbers == number], width, height)


def blob_of(pixels: np.ndarray, width: int, height: int) -> Blob:
    """Return the blob of some pixels (column, row) of an image."""
    middle, scale = np.array([width - 1, height - 1]) / 2, WIDTH / width
    hull = cv2.convexHull(pixels.astype(np.int32)).reshape(-1, 2)
    return Blob(
        centre=(pixels.mean(axis=0) - middle) * scale,
        area=len(pixels) * scale**2,
        outline=(hull - middle) * scale,
        clipped=bool((np.abs(hull - middle) >= middle).any()),
    )
