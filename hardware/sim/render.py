"""Pictures of the world by ray casting, which needs no OpenGL.

Rays dominate the cost of a simulated run, so they are cast only inside the projected bounding box
of each thing. The wall, the floor and the table's top are painted as polygons.
"""

import itertools
from dataclasses import dataclass
from functools import lru_cache

import cv2
import mujoco
import numpy as np

from ontogeny.hardware.interface import Array, Image
from ontogeny.hardware.sim.scene import Light
from ontogeny.hardware.sim.world import FLOOR, UNSEEN, World

WALL, GROUND, WOOD = (226, 229, 233), (190, 193, 198), (214, 199, 178)
LAMP = np.array([0.5, -0.5, 2.5])
NEAR = 0.012
_LIGHT = np.array([-0.1, -0.35, 0.93])
_SEEN = np.array([group != UNSEEN for group in range(6)], np.uint8)
_SIGNS = np.array(list(itertools.product((-1, 1), repeat=3)), float)
_SHIFT = 4
_DAYLIGHT = Light()


@dataclass(frozen=True)
class View:
    """A 4:3 pinhole camera. The columns of `rotation` are right, down and forward."""

    position: Array
    rotation: Array
    focal: float
    """[px]"""
    width: int

    @property
    def height(self) -> int:
        return self.width * 3 // 4

    def local(self, points: Array) -> Array:
        return (points - self.position) @ self.rotation

    def pixels(self, local: Array) -> Array:
        centre = np.array([self.width - 1, self.height - 1]) / 2
        return self.focal * local[..., :2] / local[..., 2:] + centre

    def rays(self, indices: np.ndarray) -> Array:
        """Return the world direction of each pixel, given by its place in the flattened image."""
        return (
            _bearings(self.focal, self.width, self.height).take(indices, axis=0) @ self.rotation.T
        )


def render(world: World, view: View, shadows: bool = False, ticks_ago: int = 0) -> Image:
    model, data = world.model, world.as_it_was(ticks_ago)
    image = np.empty((view.height, view.width, 3), np.uint8)
    cv2.rectangle(image, (0, 0), (view.width, view.height), WALL, cv2.FILLED)
    _fill(image, view, view.local(_rectangle((-3, 3), (-3, 3), FLOOR)), GROUND)
    top, corners = -1, None
    if world.table:
        top = model.geom("table/top").id
        corners = view.local(_rectangle(world.body.table.x, world.body.table.y, 0))
        _fill(image, view, corners, WOOD)
        if world.tablecloth:
            _lay_cloth(view, image, corners)
        if shadows:
            _shade_table(world, view, image, corners, top)

    indices = np.flatnonzero(_silhouettes(model, data, view, top, corners).view(bool))
    rays = view.rays(indices)
    geoms, distances, normals = _cast(model, data, view.position, rays)
    hit = np.flatnonzero((geoms >= 0) & (geoms != top))
    normals = normals.take(hit, axis=0)
    brightness = 150 + 65 * (normals @ _LIGHT) + 45 * np.abs(normals @ view.rotation[:, 2])
    colours = model.geom_rgba[:, :3].take(geoms[hit], axis=0)
    for name, piece in world.pieces.items():
        if len(piece.colours) > 1:
            link = data.body(f"toy/{name}")
            own = model.geom_bodyid[geoms[hit]] == link.id
            points = view.position + rays[hit[own]] * distances[hit[own], None]
            colours[own] = piece.painted((points - link.xpos) @ link.xmat.reshape(3, 3))
    colours = colours * brightness[:, None]
    image.reshape(-1, 3)[indices[hit]] = np.minimum(colours, 255).astype(np.uint8)
    if world.light != _DAYLIGHT:
        lit = image * _lighting(world.light, view)
        image = np.minimum(lit, 255).astype(np.uint8)
    return image


def _lighting(light: Light, view: View) -> np.ndarray:
    """Return each pixel's gain. The bands of shade are fixed in the room, and not in the image."""
    gain = light.brightness * np.array(light.tint, np.float32)
    if not light.unevenness:
        return gain
    rays = _bearings(view.focal / 8, view.width // 8, view.height // 8) @ view.rotation.T
    shade = (1 + np.sin(rays @ [5.0, 9.0, 2.0])).reshape(view.height // 8, -1).astype(
        np.float32
    ) / 2
    return gain * (1 - light.unevenness * cv2.resize(shade, (view.width, view.height)))[..., None]


@lru_cache(maxsize=1)
def _cloth() -> Image:
    """Return a square metre of patchwork with dots, in muted colours from black to white."""
    chance = np.random.default_rng(0)
    patches = chance.integers([0, 0, 30], [180, 110, 256], (25, 25, 3)).astype(np.uint8)
    cloth = np.repeat(np.repeat(cv2.cvtColor(patches, cv2.COLOR_HSV2RGB), 20, 0), 20, 1)
    for x, y, grey in chance.integers(0, [500, 500, 256], (900, 3)).tolist():
        cv2.circle(cloth, (x, y), 4, (grey, grey, grey), cv2.FILLED)
    return cloth.astype(np.uint8)


def _lay_cloth(view: View, image: Image, corners: Array) -> None:
    indices, points = _table_pixels(view, corners)
    cloth = _cloth()
    rows, columns = ((points[:, :2] % 1) * (len(cloth) - 1)).astype(int).T
    image.reshape(-1, 3)[indices] = cloth[rows, columns]


@lru_cache(maxsize=8)
def _bearings(focal: float, width: int, height: int) -> Array:
    rows, columns = np.indices((height, width)).reshape(2, -1)
    ahead = np.full(rows.shape, focal)
    rays = np.column_stack([columns - (width - 1) / 2, rows - (height - 1) / 2, ahead])
    return rays / np.linalg.norm(rays, axis=1, keepdims=True)


def _rectangle(x: tuple[float, float], y: tuple[float, float], z: float) -> Array:
    return np.array(list(itertools.product(x, y, [z])), float)


def _cast(
    model: mujoco.MjModel, data: mujoco.MjData, origin: Array, rays: Array
) -> tuple[np.ndarray, Array, Array]:
    count = len(rays)
    geoms, distances, normals = np.empty(count, np.int32), np.empty(count), np.empty(3 * count)
    if count:
        mujoco.mj_multiRay(
            model, data, origin, rays.ravel(), _SEEN, True, -1,
            geoms, distances, normals, count, mujoco.mjMAXVAL,
        )  # fmt: skip
    return geoms, distances, normals.reshape(-1, 3)


def _fill(image: Image, view: View, local: Array, colour: tuple[int, ...]) -> None:
    """Paint the convex hull of points in the camera's frame, cut off at the near plane."""
    local = _cut(local, local[:, 2] - NEAR)
    if not len(local):
        return
    corners = (view.pixels(local) * 2**_SHIFT).astype(np.int32)
    cv2.fillConvexPoly(image, cv2.convexHull(corners), colour, cv2.LINE_8, _SHIFT)


def _cut(points: Array, heights: Array) -> Array:
    """Return points with the same hull as these have above a plane, given their heights over it."""
    above = heights > 0
    if above.all():
        return points
    kept, lost = points[above][:, None], points[~above]
    share = heights[above][:, None] / (heights[above][:, None] - heights[~above])
    return np.vstack([points[above], (kept + share[..., None] * (lost - kept)).reshape(-1, 3)])


def _silhouettes(
    model: mujoco.MjModel, data: mujoco.MjData, view: View, top: int, table: Array | None
) -> Image:
    """Return a mask of the pixels that may show a thing. `table` has the corners of its top."""
    geoms = np.flatnonzero(model.geom_group != UNSEEN)
    geoms = geoms[geoms != top]
    boxes = model.geom_aabb[geoms]
    corners = boxes[:, None, :3] + _SIGNS * (boxes[:, None, 3:] + 0.001)
    turns = data.geom_xmat[geoms].reshape(-1, 3, 3).transpose(0, 2, 1)
    placed = corners @ turns + data.geom_xpos[geoms, None]
    local = view.local(placed)
    edges = local[..., 2:] * (np.array([view.width, view.height]) / 2 / view.focal)
    beyond = np.concatenate(
        [local[..., :2] > edges, local[..., :2] < -edges, local[..., 2:] < NEAR], axis=2
    )
    seen = ~np.any(np.all(beyond, axis=1), axis=1)
    heights = placed[..., 2]
    low = seen & (heights.min(axis=1) < 0)
    mask = np.zeros((view.height, view.width), np.uint8)
    for box in local[low]:
        _fill(mask, view, box, (1,))
    if table is not None and view.position[2] > 0:
        # The top hides whatever is lower than it.
        mask &= ~_inside(view, table)
        for box, height in zip(local[low], heights[low], strict=True):
            _fill(mask, view, _cut(box, height), (1,))
    for box in local[seen & ~low]:
        _fill(mask, view, box, (1,))
    return mask


def _inside(view: View, corners: Array) -> Image:
    """Return a mask of the pixels that a polygon surely covers."""
    mask = np.zeros((view.height, view.width), np.uint8)
    _fill(mask, view, corners, (1,))
    return np.asarray(cv2.erode(mask, np.ones((3, 3), np.uint8)), np.uint8)


def _table_pixels(view: View, corners: Array) -> tuple[np.ndarray, Array]:
    """Return the pixels that the table's top covers, and the point of it at each."""
    indices = np.flatnonzero(_inside(view, corners))
    rays = view.rays(indices)
    return indices, view.position - rays * (view.position[2] / rays[:, 2:])


def _shade_table(world: World, view: View, image: Image, corners: Array, top: int) -> None:
    indices, points = _table_pixels(view, corners)
    geoms, *_ = _cast(world.model, world.data, LAMP, points - LAMP)
    shaded = indices[(geoms != top) & (geoms >= 0)]
    image.reshape(-1, 3)[shaded] = image.reshape(-1, 3)[shaded] * 0.84
