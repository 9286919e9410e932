"""MuJoCo's geoms as triangles, few enough to draw without a graphics card."""

import itertools
from dataclasses import dataclass

import mujoco
import numpy as np

from ontogeny.hardware.interface import Array

MOST_FACES = 1500
"""A finer mesh is coarsened to about this."""
_CELL = 0.15
"""[m] A box is cut into cells, since a triangle that reaches behind the viewer is dropped."""
_Kind = mujoco.mjtGeom


@dataclass(frozen=True)
class Shape:
    """Faces run anticlockwise, seen from outside."""

    points: Array
    normals: Array
    faces: np.ndarray

    def as_json(self) -> dict[str, list[float]]:
        return {
            "points": self.points.round(5).ravel().tolist(),
            "normals": self.normals.round(3).ravel().tolist(),
            "faces": self.faces.ravel().tolist(),
        }


def name_of(model: mujoco.MjModel, geom: int) -> str:
    """Geoms of one shape have one name, so that the browser is sent it once."""
    numbers = [model.geom_type[geom], model.geom_dataid[geom], *model.geom_size[geom].round(5)]
    return " ".join(map(str, numbers))


def shape_of(model: mujoco.MjModel, geom: int) -> Shape | None:
    """Return a geom's surface in its own frame, or None for planes and the like."""
    kind, size = _Kind(model.geom_type[geom]), model.geom_size[geom]
    radius, half = size[:2]
    quarter = 5 if size.max() > 0.015 else 3
    sides = 4 * quarter if radius < 0.06 else 32
    angles = np.linspace(-np.pi / 2, np.pi / 2, 2 * quarter + 1)
    arc = np.column_stack([np.cos(angles), np.sin(angles)])
    if kind in (_Kind.mjGEOM_SPHERE, _Kind.mjGEOM_ELLIPSOID):
        ball = _turned(arc, arc, sides)
        axes = size if kind == _Kind.mjGEOM_ELLIPSOID else radius
        return Shape(ball.points * axes, _unit(ball.normals / axes), ball.faces)
    if kind == _Kind.mjGEOM_CAPSULE:
        arc = np.insert(arc, quarter, arc[quarter], axis=0)
        return _turned(
            arc * radius + np.repeat([[0, -half], [0, half]], quarter + 1, 0), arc, sides
        )
    if kind == _Kind.mjGEOM_CYLINDER:
        outline = np.array([[0, -1], [1, -1], [1, -1], [1, 1], [1, 1], [0, 1]]) * [radius, half]
        return _turned(outline, np.repeat([[0, -1], [1, 0], [0, 1]], 2, axis=0), sides + 8)
    if kind == _Kind.mjGEOM_BOX:
        return _box(size)
    if kind == _Kind.mjGEOM_MESH:
        mesh = model.mesh(model.geom_dataid[geom])
        points = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]].astype(float)
        faces = model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]]
        return _faceted(_coarsened(points, faces))
    return None


def _turned(outline: Array, outwards: Array, sides: int) -> Shape:
    """Spin an outline, given as (radius, height) from bottom to top, about z."""
    turns = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    spin = np.column_stack([np.cos(turns), np.sin(turns), np.ones(sides)])
    points, normals = (
        (each[:, None, [0, 0, 1]] * spin).reshape(-1, 3) for each in (outline, outwards)
    )
    grid = np.arange(len(points)).reshape(-1, sides)
    faces = _quilt(np.column_stack([grid, grid[:, 0]]))
    return Shape(points, normals, faces[_areas(points[faces]).any(axis=1)])


def _quilt(grid: np.ndarray) -> np.ndarray:
    """Return two triangles for each cell of a grid of points' numbers."""
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def _box(half: Array) -> Shape:
    sides = []
    for axis, sign in itertools.product(range(3), (1, -1)):
        across, along = ((axis + 1) % 3, (axis + 2) % 3)[::sign]
        rows, columns = (
            np.linspace(-half[way], half[way], min(2 + int(2 * half[way] / _CELL), 12))
            for way in (along, across)
        )
        points = np.empty((len(rows), len(columns), 3))
        points[..., axis], points[..., across] = sign * half[axis], columns
        points[..., along] = rows[:, None]
        grid = np.arange(points.size // 3).reshape(points.shape[:2])
        sides.append(points.reshape(-1, 3)[_quilt(grid)])
    return _faceted(np.concatenate(sides))


def _coarsened(points: Array, faces: np.ndarray) -> Array:
    """Merge the points in each cell of an ever coarser grid, and return the faces' corners."""
    corners, cells = points[faces], 64.0
    while len(corners) > MOST_FACES:
        cell = np.floor(points / np.ptp(points, axis=0).max() * cells)
        _, group, counts = np.unique(cell, axis=0, return_inverse=True, return_counts=True)
        sums = np.column_stack([np.bincount(group, column) for column in points.T])
        merged = np.unique(group[faces], axis=0)
        whole = (merged != np.roll(merged, 1, axis=1)).all(axis=1)
        corners, cells = (sums / counts[:, None])[merged[whole]], cells * 0.75
    return corners


def _faceted(corners: Array) -> Shape:
    corners = corners[_areas(corners).any(axis=1)]
    normals = np.repeat(_unit(_areas(corners)), 3, axis=0)
    return Shape(corners.reshape(-1, 3), normals, np.arange(len(normals)).reshape(-1, 3))


def _areas(corners: Array) -> Array:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).round(12)


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
