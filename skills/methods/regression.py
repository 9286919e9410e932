"""Regressors. Each takes (sample, input) and (sample, output), and returns its predictor."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ontogeny.skills.arrays import Array

Predict = Callable[[Array], Array]
"""From (query, input) to (query, output)."""
Fit = Callable[[Array, Array], Predict]


def lwlr(inputs: Array, outputs: Array, neighbours: int, width: float) -> Predict:
    """Locally weighted linear regression, as in explauto: a plane through each query's neighbours.

    Each residual is scaled by a Gaussian of its distance, whose deviation is `width`.
    """

    def predict(queries: Array) -> Array:
        offsets = inputs - queries[:, None]
        squares = (offsets**2).sum(axis=-1)
        near = squares.argsort(axis=1)[:, :neighbours]
        rows = np.arange(len(queries))[:, None]
        squares, offsets = squares[rows, near], offsets[rows, near]
        weights = np.exp((squares[:, :1] - squares) / (2 * width**2))[..., None]
        design = weights * np.concatenate([np.ones_like(weights), offsets], axis=-1)
        return (np.linalg.pinv(design, rcond=1e-7)[:, :1] @ (weights * outputs[near]))[:, 0]

    return predict


def gaussian_process(inputs: Array, outputs: Array, periodic: bool, per_input: bool) -> Predict:
    """A squared-exponential kernel and white noise, fitted by marginal likelihood.

    If `periodic`, the inputs are angles, and the kernel sees their sines and cosines.
    """
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    def embedded(angles: Array) -> Array:
        return np.hstack([np.sin(angles), np.cos(angles)]) if periodic else angles

    points = embedded(inputs)
    scales = np.full(points.shape[1], 2.0) if per_input else 2.0
    kernel = kernels.ConstantKernel(10.0, (1e-2, 1e4)) * kernels.RBF(scales, (0.1, 1e3))
    kernel += kernels.WhiteKernel(1e-3, (1e-7, 1.0))
    # One scale for all the outputs, since they share a unit and so a level of noise.
    middle, scale = outputs.mean(axis=0), outputs.std(axis=0).max() or 1.0
    with _patiently():
        process = GaussianProcessRegressor(kernel).fit(points, (outputs - middle) / scale)

    def predict(queries: Array) -> Array:
        return middle + scale * process.predict(embedded(queries)).reshape(len(queries), -1)

    return predict


def perceptron(inputs: Array, outputs: Array, hidden: int, epochs: int) -> Predict:
    """A multi-layer perceptron with one hidden layer of tanh units."""
    from sklearn.neural_network import MLPRegressor

    middle, scale = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    network: Any = MLPRegressor(
        hidden_layer_sizes=(hidden,),
        activation="tanh",
        solver="lbfgs",
        max_iter=epochs,
        tol=1e-7,
        random_state=0,
    )
    with _patiently():
        network.fit(
            (inputs - middle) / scale, outputs.squeeze(1) if outputs.shape[1] == 1 else outputs
        )
    (first, second), (bias, offset) = network.coefs_, network.intercepts_
    # `network.predict` spends ten times this on checking its input, at every tick.
    return lambda queries: np.tanh((queries - middle) / scale @ first + bias) @ second + offset


@contextmanager
def _patiently() -> Iterator[None]:
    """A fit that ends at a bound, or at its last epoch, is still the fit that was asked for."""
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    # With one thread, the order of sums, and so the fit, is the same on every run.
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield
