"""Locally weighted projection regression (Vijayakumar, D'Souza and Schaal, 2005), in batch form.

Each output has Gaussian receptive fields. A field holds a partial-least-squares model, and shapes
its own metric to lessen its leave-one-out error. The original reaches these by recursion over a
stream; a brain keeps its samples, so here each field is solved exactly from them.

Arrays are indexed (field, sample, input) unless they say otherwise.
"""

from dataclasses import dataclass

import numpy as np

from ontogeny.skills.arrays import Array
from ontogeny.skills.methods.regression import Predict

_PENALTY = 1e-6
"""On the metric's size, so that fields do not shrink without end."""
_STEP = 0.1
"""The most by which the logarithm of a metric changes in a step."""
_TINY = 1e-10


@dataclass(frozen=True)
class _Planes:
    """The local model of each field."""

    middles: Array
    levels: Array
    slopes: Array
    blame: Array
    """(field, sample): how the field's leave-one-out error grows with the sample's weight."""


def lwpr(inputs: Array, outputs: Array, width: float, overlap: float, steps: int) -> Predict:
    """Fit fields that start `width` standard deviations of the inputs wide.

    A sample that activates no field by more than `overlap` starts a new one. The metrics take
    `steps` of gradient descent.
    """
    scale = inputs.std(axis=0) + 1e-6
    points = inputs / scale
    own = _centres(points, width, overlap)
    count = outputs.shape[1]
    centres, targets = np.tile(own, (count, 1)), np.repeat(outputs.T, len(own), axis=0)
    squares = (points - centres[:, None]) ** 2
    metrics = np.full(centres.shape, width**-2.0)
    variances = targets.var(axis=1, keepdims=True) + _TINY
    for step in range(steps + 1):
        weights = np.exp(-0.5 * (squares @ metrics[..., None])[..., 0])
        planes = _planes(points, targets, weights)
        if step < steps:
            # The gradient with respect to the logarithm of each diagonal of the metric.
            slopes = -0.5 * metrics * ((planes.blame * weights)[:, None] @ squares)[:, 0]
            slopes = slopes / variances + 2 * _PENALTY * metrics**2
            metrics *= np.exp(-_STEP * slopes / (np.abs(slopes).max(axis=1, keepdims=True) + _TINY))

    def predict(queries: Array) -> Array:
        at = queries[:, None] / scale
        shape = len(queries), count, len(own)
        closeness = (-0.5 * (metrics * (at - centres) ** 2).sum(axis=-1)).reshape(shape)
        shares = np.exp(closeness - closeness.max(axis=-1, keepdims=True))
        answers = planes.levels + (planes.slopes * (at - planes.middles)).sum(axis=-1)
        return (shares * answers.reshape(shape)).sum(axis=-1) / shares.sum(axis=-1)

    return predict


def _centres(points: Array, width: float, overlap: float) -> Array:
    centres = points[:1]
    for point in points[1:]:
        if np.exp(-0.5 * ((point - centres) ** 2).sum(axis=1).min() / width**2) < overlap:
            centres = np.vstack([centres, point])
    return centres


def _planes(points: Array, targets: Array, weights: Array) -> _Planes:
    """Fit weighted partial least squares, keeping the projections that help on left-out samples."""
    total = weights.sum(axis=1, keepdims=True)
    middles, levels = (
        weights @ points / total,
        (weights * targets).sum(axis=1, keepdims=True) / total,
    )
    left, errors = points - middles[:, None], targets - levels
    fields, size = middles.shape
    unwound = np.tile(np.eye(size), (fields, 1, 1))
    basis = [np.ones_like(weights) / np.sqrt(total)]
    slope, leverage = np.zeros_like(middles), weights / total
    stages = []
    for _ in range(size):
        direction = ((weights * errors)[:, None] @ left).transpose(0, 2, 1)
        direction /= np.linalg.norm(direction, axis=1, keepdims=True) + _TINY
        scores = (left @ direction)[..., 0]
        spread = (weights * scores**2).sum(axis=1, keepdims=True) + 1e-6
        gain = (weights * scores * errors).sum(axis=1, keepdims=True) / spread
        loading = (weights * scores / spread)[:, None] @ left
        slope = slope + gain * (unwound @ direction)[..., 0]
        unwound = unwound - unwound @ direction * loading
        left, errors = left - scores[..., None] * loading, errors - gain * scores
        leverage = leverage + weights * scores**2 / spread
        basis.append(scores / np.sqrt(spread))
        stages.append((slope, errors, np.maximum(1 - leverage, 1e-6)))

    slopes, residuals, rooms = (np.array(part) for part in zip(*stages, strict=True))
    best = (weights * (residuals / rooms) ** 2).sum(axis=-1).argmin(axis=0)
    kept = best, np.arange(fields)
    used = np.stack(basis, axis=-1) * (np.arange(size + 1) <= best[:, None, None] + 1)
    blame = _blame(used, weights, residuals[kept], rooms[kept])
    return _Planes(middles, levels[:, 0], slopes[kept], blame)


def _blame(basis: Array, weights: Array, errors: Array, room: Array) -> Array:
    """Differentiate J = sum(w c^2) / sum(w) by each w, where c = error / room is left out.

    The basis is orthonormal under the weights, and is taken as fixed, as in the original.
    """
    total, out = weights.sum(axis=1, keepdims=True), errors / room
    cost = (weights * out**2).sum(axis=1, keepdims=True) / total
    pull = 2 * weights * out / room
    by_errors = errors * (basis @ (pull[:, None] @ basis).transpose(0, 2, 1))[..., 0]
    moments = (basis * (pull * out * weights)[..., None]).transpose(0, 2, 1) @ basis
    by_room = (basis @ moments * basis).sum(axis=-1) - pull * out * (basis**2).sum(axis=-1)
    return (out**2 - cost - by_errors - by_room) / total
