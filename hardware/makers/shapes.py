"""A link's parts as wire frames, and the few-cornered convex hulls that stand in for them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from ontogeny.hardware.interface import Array

_LATTICE = np.array([way for way in itertools.product((-1, 0, 1), repeat=3) if any(way)], float)
_WAYS = _LATTICE / np.linalg.norm(_LATTICE, axis=1, keepdims=True)
_THINNEST = 0.001


@dataclass(frozen=True)
class Shape:
    points: Array
    edges: np.ndarray
    dark: bool

    @classmethod
    def of_geom(cls, model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Self | None:
        """Return a geom where it stands, or None if it is ground."""
        kinds, size = mujoco.mjtGeom, model.geom_size[geom]
        kind = kinds(model.geom_type[geom])
        if kind == kinds.mjGEOM_MESH:
            mesh = model.mesh(model.geom_dataid[geom])
            points = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
            faces = model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]]
        else:
            rim = _LATTICE[:, :2] / np.maximum(np.hypot(*_LATTICE[:, :2].T), 1)[:, None]
            points = {
                kinds.mjGEOM_BOX: _LATTICE * size,
                kinds.mjGEOM_SPHERE: _WAYS * size[0],
                kinds.mjGEOM_ELLIPSOID: _WAYS * size,
                kinds.mjGEOM_CAPSULE: _WAYS * size[0] + _LATTICE * [0, 0, size[1]],
                kinds.mjGEOM_CYLINDER: np.column_stack([rim * size[0], _LATTICE[:, 2] * size[1]]),
            }.get(kind)
            if points is None:
                return None
            faces = ConvexHull(points, qhull_options="QJ").simplices
        material = model.geom_matid[geom]
        colour = model.mat_rgba[material] if material >= 0 else model.geom_rgba[geom]
        edges = np.vstack([faces[:, :2], faces[:, 1:], faces[:, ::2]])
        placed = points @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
        return cls(placed, edges, bool(colour[:3].max() < 0.35))

    @classmethod
    def joined(cls, shapes: Sequence[Self]) -> Self:
        starts = np.cumsum([0, *(len(shape.points) for shape in shapes)])
        edges = [shape.edges + start for shape, start in zip(shapes, starts, strict=False)]
        points = np.vstack([shape.points for shape in shapes])
        return cls(points, np.vstack(edges), all(shape.dark for shape in shapes))

    @property
    def bulk(self) -> float:
        return float(np.ptp(self.points, axis=0).prod())

    def moved(self, turn: Array, shift: Array) -> Self:
        return replace(self, points=self.points @ turn.T + shift)

    def slab(self, direction: Array, low: float, high: float) -> Array:
        """Return the corners of what lies between two planes."""
        depths = self.points @ direction
        corners = [self.points[(depths >= low) & (depths <= high)]]
        for level in (low, high):
            a, b = self.edges[np.not_equal(*(depths[self.edges] < level).T)].T
            share = ((level - depths[a]) / (depths[b] - depths[a]))[:, None]
            corners.append(self.points[a] * (1 - share) + self.points[b] * share)
        return np.vstack(corners)


def hull(points: Array, frame: Array | None = None) -> Array:
    """Return at most 26 of the points: the outermost along the axes and diagonals of a frame.

    The frame's rows are its axes, by default the points' own principal ones.
    """
    middle = points.mean(axis=0)
    if frame is None:
        frame = np.linalg.eigh((points - middle).T @ (points - middle))[1].T
    local = (points - middle) @ frame.T
    extent = np.ptp(local, axis=0)
    corners = points[np.unique((local / (extent + 1e-9) @ _WAYS.T).argmax(axis=0))]
    if len(corners) < 4 or np.linalg.svd(corners - corners.mean(axis=0))[1][2] < _THINNEST:
        # MuJoCo refuses a flat mesh.
        return np.vstack([corners + _THINNEST * way for way in (*np.eye(3), -np.ones(3) / 2)])
    return corners
