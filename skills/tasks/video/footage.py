"""A video made comparable from frame to frame: small, steady, evenly exposed, and logarithmic.

A picture is kept as tones: log brightness and two log colour ratios. A shadow adds to the first
alone, and leaves every edge as it was.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ontogeny.skills.arrays import Array, Image
from ontogeny.skills.tasks.video.tripod import Tripod

Mask = NDArray[np.bool_]
Tones = NDArray[Any]
RATE = 10.0
"""Frames kept a second."""
PIXELS = 352 * 198
MAX_SECONDS = 300
MAX_DRIFT = 0.15
"""The share of the picture's longer side by which a fixed camera may wander."""
_LOST_S, _BLANK = 2.0, 30
_DARK, _STEPS = 24.0, 90.0
"""What is added before the logarithm, to calm the noise in dark places; tones to a unit of it."""
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [0.5, 0.5, -1]])
_ZERO = np.array([-_STEPS * np.log(_DARK), 128, 128])
_NOTICEABLE = np.array([1 / 45, 1 / 11, 1 / 11], np.float32) ** 2
"""Brightness must change by more than a shadow changes it; colour by more than a codec does."""


class UnwatchableError(Exception):
    """The pictures cannot be used. The message says why, and what to do."""


@dataclass(frozen=True)
class Footage:
    times: Array
    tones: Image
    """Frames x rows x columns x 3, all laid over the first frame."""
    seen: Mask
    """The pixels that the camera never drifted off."""
    warps: Array
    """For each frame, the 2 x 3 map from a steadied pixel to a share of the picture's sides."""

    @property
    def side(self) -> int:
        return max(self.seen.shape)

    @cached_property
    def usual(self) -> Image:
        """What each pixel shows for most of the time."""
        return np.median(self.tones[:: max(len(self.times) // 15, 1)], axis=0).astype(np.uint8)

    def frames(self, seconds: float) -> int:
        """Return how many frames last so long, at least one."""
        period = float(np.median(np.diff(self.times)))
        return max(round(seconds / period), 1)


def prepare(pictures: Iterable[tuple[float, Image]]) -> Footage:
    times: list[float] = []
    tones, warps = [], []
    for time, picture in pictures:
        if times and time - times[-1] < 0.9 / RATE:
            continue
        if not times and picture.max() < _BLANK:
            continue  # All is measured against the first frame, and many a video opens on black.
        if not times:
            shrink = np.sqrt(PIXELS / (picture.shape[0] * picture.shape[1]))
            size = (
                max(round(picture.shape[1] * shrink), 16),
                max(round(picture.shape[0] * shrink), 16),
            )
        elif time - times[0] > MAX_SECONDS:
            raise UnwatchableError(
                f"a demonstration lasts at most {MAX_SECONDS} s; cut it with --start and --end"
            )
        small = np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)
        if not times:
            tripod, exposure = Tripod(small), _Exposure(small)
            held = time
        warps.append(warp := tripod.follow(small))
        held = time if tripod.holds else held
        if time - held > _LOST_S or tripod.wander > MAX_DRIFT:
            raise UnwatchableError(
                f"the camera moves, or the view changes, by {held:.1f} s; fix the camera in "
                "place, or keep a steady part with --start and --end"
            )
        tones.append(exposure.even(_steadied(small, warp, cv2.BORDER_REPLICATE)))
        times.append(time)
    if len(times) < 5:
        raise UnwatchableError("it is too short or too dark to show a task; film at least a second")
    seen = np.ones(size[::-1], np.uint8)
    for warp in warps:
        seen &= _steadied(np.ones_like(seen), warp, cv2.BORDER_CONSTANT)
    shares = (np.array(warps) + np.array([0, 0, 0.5])) / np.array(size)[:, None]
    return Footage(np.array(times), np.array(tones), seen > 0, shares)


def unlike(first: Tones, second: Tones) -> Tones:
    """Return the squared difference of tones, in units of the least that counts as a change."""
    return summed_squares(np.subtract(first, second, dtype=np.float32), _NOTICEABLE)


def summed_squares(values: Tones, weights: Tones | None = None) -> Tones:
    """Sum over the last axis. So short a one is summed several times faster as a matrix product."""
    *shape, depth = values.shape
    weights = np.ones(depth, np.float32) if weights is None else weights
    return (np.square(values).reshape(-1, depth) @ weights).reshape(shape)


def slopes(tones: Tones) -> Tones:
    """Return rows x columns x (along x, along y) x 3 gradients, in tones a pixel."""
    both = [cv2.Sobel(tones, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (1, 0)]
    return cv2.merge(both).reshape(*tones.shape[:2], 2, 3)


def colours(tones: Tones) -> Image:
    """Return the RGB that tones stand for."""
    logs = (tones - _ZERO) / _STEPS @ np.linalg.inv(_OPPONENTS).T
    return np.clip(np.exp(logs) - _DARK, 0, 255).round().astype(np.uint8)


def _steadied(picture: Tones, warp: Array, border: int) -> Tones:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, warp, picture.shape[1::-1], flags=flags, borderMode=border)


class _Exposure:
    """Gives every frame the first one's exposure and white balance, going by most of its pixels."""

    def __init__(self, first: Image) -> None:
        self._gain = 210 / max(float(np.percentile(first.max(axis=2), 95)), 20)
        self._gains = np.full(3, self._gain)
        self._first = self._samples(first) * self._gain

    def even(self, picture: Tones) -> Tones:
        samples = self._samples(picture)
        lit = (self._first.min(axis=1) > 40) & (samples.min(axis=1) > 4)
        if lit.sum() > 50:
            self._gains = np.median(self._first[lit] / samples[lit], axis=0)
        table = np.log(np.arange(256)[:, None, None] * self._gains + _DARK).astype(np.float32)
        logs = cv2.GaussianBlur(cv2.LUT(picture, table), (3, 3), 0.7)
        tones = cv2.transform(logs, np.column_stack([_STEPS * _OPPONENTS, _ZERO]))
        return np.clip(tones + 0.5, 0, 255).astype(np.uint8)

    @staticmethod
    def _samples(picture: Tones) -> Array:
        coarse = cv2.resize(picture.astype(np.float32), (48, 27), interpolation=cv2.INTER_AREA)
        return coarse.reshape(-1, 3).astype(float)
