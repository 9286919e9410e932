"""Placing a ball by its rim, which whatever hides a part of the ball does not shift."""

from dataclasses import replace

import numpy as np

from ontogeny.skills.arrays import Array
from ontogeny.skills.vision.blobs import Blob

_ROUGH, _UNEVEN = 0.25, 0.7
"""[px] A corner so far inside the circle is off the rim; one so far outside shows no ball."""
_FEWEST, _ON_RIM = 6, 0.65
"""A round outline has at least so many corners, and this share of them on its rim."""


def by_rim(blob: Blob) -> Blob:
    """Centre a blob on its rim, unless it is too small or too uneven to have a round one.

    A finger hides a sliver of its own marker, and more from one eye than from the other. By the
    middle of what shows, the hand would seem 3 mm nearer than it is.
    """
    if len(blob.outline) < _FEWEST:
        return blob
    weights = np.ones(len(blob.outline))
    for _ in range(4):
        centre, beyond = _circle(blob.outline - blob.centre, weights)
        weights, before = np.where(beyond < -_ROUGH, 0.1, 1.0), weights
        if (weights == before).all():
            break
    is_round = beyond.max() < _UNEVEN and (weights == 1).mean() >= _ON_RIM
    return replace(blob, centre=blob.centre + centre) if is_round else blob


def ball_middle(outline: Array) -> Array:
    """Return the centre of a ball from the corners of its convex hull, which lie on its rim."""
    return _circle(outline, np.ones(len(outline)))[0]


def _circle(points: Array, weights: Array) -> tuple[Array, Array]:
    """Return the centre of the circle that best fits some points, and how far each is outside."""
    design = np.column_stack([2 * points, np.ones(len(points))]) * weights[:, None]
    fit = np.linalg.lstsq(design, (points**2).sum(axis=1) * weights, rcond=None)[0]
    centre = fit[:2]
    return centre, np.hypot(*(points - centre).T) - np.sqrt(abs(fit[2] + centre @ centre))
