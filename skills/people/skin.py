"""The papers' skin classifier: hue and saturation into three hidden neurons."""

from __future__ import annotations

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

from ontogeny.skills.people.background import Mask, majority
from ontogeny.skills.people.keypoints import Image
from ontogeny.skills.people.pose import Array

_SAMPLES = 400
_STARTS = 4


class Skin:
    def __init__(self, picture: Image, skin: Mask, other: Mask) -> None:
        """Train on the pixels of one picture that are marked as skin, and as anything else."""
        rng = np.random.default_rng(0)
        colours = _hue_saturation(picture)
        inputs = _inputs(np.vstack([rng.choice(colours[mask], _SAMPLES) for mask in (skin, other)]))
        labels = np.repeat([1.0, 0.0], _SAMPLES)

        def errors(weights: Array) -> Array:
            return np.concatenate([_network(weights, inputs) - labels, 0.02 * weights])

        fits = [least_squares(errors, rng.normal(size=13), max_nfev=40) for _ in range(_STARTS)]
        weights = min(fits, key=lambda fit: fit.cost).x
        self._table = _network(weights, _inputs(np.moveaxis(np.mgrid[:256, :256], 0, -1))) > 0.5

    def find(self, picture: Image) -> Mask:
        colours = _hue_saturation(picture)
        return majority(self._table[colours[..., 0], colours[..., 1]], 3)


def _hue_saturation(picture: Image) -> Image:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2HSV_FULL)[..., :2], dtype=np.uint8)


def _inputs(colours: Array | Image) -> Array:
    """Skin's hue lies where the circle is cut, at red; so cut it at cyan instead."""
    hue, saturation = np.moveaxis(colours.astype(float), -1, 0)
    return np.stack([((hue + 128) % 256 - 140) / 16, (saturation - 96) / 48], axis=-1)


def _network(weights: Array, inputs: Array) -> Array:
    hidden = np.tanh(inputs @ weights[:6].reshape(2, 3) + weights[6:9])
    return expit(hidden @ weights[9:12] + weights[12])
