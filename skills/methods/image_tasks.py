"""The roadmap paper's image features. All are in pixels, so that their Jacobians can be piled."""

import numpy as np

from ontogeny.skills.arrays import Array

CENTRING, ROTATION, ZOOM, PERSPECTIVE = slice(0, 2), slice(2, 3), slice(3, 4), slice(4, 6)
TASKS = CENTRING, ROTATION, ZOOM, PERSPECTIVE


def task_features(pixels: Array, goal: Array) -> Array:
    """Return the four tasks' six features, from (..., 6): finger, finger and wrist in one image.

    Centring is the markers' mean. Rotation is the arc through which a finger has turned from
    where it is in `goal`, about the point between the fingers. Zoom is half their distance, and
    perspective is the wrist's place along and across the line that joins them.
    """
    first, second, wrist = np.moveaxis(pixels[..., ::2] + 1j * pixels[..., 1::2], -1, 0)
    half, wanted = (second - first) / 2, complex(*(goal[2:4] - goal[:2])) / 2
    middle = (first + second + wrist) / 3
    offset = (wrist - (first + second) / 2) * abs(half) / half
    arc = np.angle(half / wanted) * abs(wanted)
    return np.stack([middle.real, middle.imag, arc, abs(half), offset.real, offset.imag], axis=-1)


def stereo_features(pixels: Array) -> Array:
    """Return section III-B's y from a dot's (..., eye, 2): its mean place, and its disparity."""
    disparity = pixels[..., 0, :1] - pixels[..., 1, :1]
    return np.concatenate([pixels.mean(axis=-2), disparity], axis=-1)
