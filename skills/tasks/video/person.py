"""What in each frame is moving, and what is the demonstrator's skin.

Everybody's skin lies in one broad band of colour ratios, but so does wood. So this person's own is
learned from the clip: it is the part of that band which is most often on the move.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from ontogeny.skills.arrays import Array
from ontogeny.skills.tasks.video.footage import Footage, Mask, Tones, unlike

_STILL_S = 0.2


@dataclass(frozen=True)
class Person:
    moving: Mask
    """Frames x rows x columns: what is unlike both the moment before and the moment after."""
    skin: Mask


@cache
def disc(radius: int) -> Tones:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def grown(mask: Mask, radius: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), disc(radius)) > 0


def opened(mask: Mask, radius: int) -> Mask:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, disc(radius)) > 0


def closed(mask: Mask, radius: int) -> Mask:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, disc(radius)) > 0


def find_person(footage: Footage) -> Person:
    tones, lag = footage.tones, min(footage.frames(_STILL_S), len(footage.times) // 2)
    changed = np.array([_changed(a, b) for a, b in zip(tones, tones[lag:], strict=False)])
    changed &= footage.seen
    before = np.concatenate([changed[:lag], changed])
    moving = before & np.concatenate([changed, changed[-lag:]])
    table = _skin_table(tones, moving)
    skin = np.array([opened(table[frame[..., 1], frame[..., 2]], 1) for frame in tones])
    return Person(moving, skin & footage.seen)


def _changed(first: Tones, second: Tones) -> Mask:
    return opened(unlike(first, second) > 0.5, 1)


def _hue_and_depth(red: Array, yellow: Array) -> tuple[Array, Array]:
    """Return the angle [rad] and the length of a pair of colour tones."""
    return np.arctan2(yellow - 128, red - 128), np.hypot(red - 128, yellow - 128)


def _skin_table(tones: Tones, moving: Mask) -> Mask:
    """Return, for each pair of colour tones, whether it is this person's skin."""
    hue, depth = _hue_and_depth(*np.indices((256, 256)).astype(float))
    band = (hue > 0.3) & (hue < 1.25) & (depth > 12) & (depth < 75)
    step = max(len(tones) // 150, 1)
    samples = tones[::step][moving[::step]]
    samples = samples[band[samples[:, 1], samples[:, 2]] & (samples[:, 0] > 50)]
    if len(samples) < 200:
        return np.zeros_like(band)
    for values, reach, least in ((hue, 1.5, 0.12), (depth, 2.0, 12)):
        own = values[samples[:, 1], samples[:, 2]]
        # The shortest span that holds half of them ignores a carried thing of a like colour.
        own, half = np.sort(own), len(own) // 2
        first = int((own[half : 2 * half] - own[:half]).argmin())
        low, high = own[first], own[first + half]
        band &= np.abs(values - (low + high) / 2) < max(reach * (high - low), least)
    return band
