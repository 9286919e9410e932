"""Array types, and the little geometry that every skill needs."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Image = NDArray[np.uint8]
UP = np.array([0.0, 0.0, 1.0])

_GENERATORS = np.cross(np.eye(3)[:, None], np.eye(3)).transpose(0, 2, 1).reshape(3, 9)


def skew(vectors: Array) -> Array:
    """Return the matrix of `v x` for each vector v."""
    return (vectors @ _GENERATORS).reshape(*vectors.shape, 3)


def turn(matrices: Array, vectors: Array) -> Array:
    """Multiply each vector by its matrix."""
    return (matrices @ vectors[..., None])[..., 0]


def cross(a: Array, b: Array) -> Array:
    """Like `numpy.cross`, at a fifth of its cost on a handful of vectors."""
    return turn(skew(a), b)


def length(vector: Array) -> float:
    return float(np.sqrt(vector @ vector))


def normalised(vectors: Array) -> Array:
    return vectors / np.maximum(np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)), 1e-12)


def across(vector: Array, axis: Array) -> Array:
    """Return the unit direction of what is left of a vector without its part along a unit axis."""
    return normalised(vector - axis * (vector @ axis))


def rotations(axes: Array, angles: Array) -> Array:
    """Return the rotation by each angle [rad] about its unit axis (Rodrigues' formula)."""
    k = skew(axes)
    angles = angles[..., None, None]
    return np.eye(3) + np.sin(angles) * k + (1 - np.cos(angles)) * (k @ k)


def nudges(vectors: Array) -> Array:
    """Return the rotation that each rotation vector stands for."""
    return rotations(normalised(vectors), np.linalg.norm(vectors, axis=-1))
