"""Toys: how they are made, and where a scene's are set out."""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from ontogeny.hardware.bodies.body import Area
from ontogeny.hardware.colours import paint
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Array
from ontogeny.hardware.sim.scene import Scene, Shape

SOLIDS: tuple[Shape, ...] = ("cube", "ball", "cylinder")
MAT_THICKNESS = 0.002


@dataclass(frozen=True)
class Piece:
    """A toy as set out. A cylinder is as tall as it is wide."""

    colour: str
    shape: Shape
    size: float
    centre: tuple[float, float, float]
    yaw: float

    @property
    def height(self) -> float:
        return MAT_THICKNESS if self.shape == "mat" else self.size


def add_piece(blueprint: mujoco.MjSpec, piece: Piece) -> None:
    half = piece.size / 2
    kind, size = {
        "cube": (mujoco.mjtGeom.mjGEOM_BOX, [half] * 3),
        "ball": (mujoco.mjtGeom.mjGEOM_SPHERE, [half, 0, 0]),
        "cylinder": (mujoco.mjtGeom.mjGEOM_CYLINDER, [half, half, 0]),
        "mat": (mujoco.mjtGeom.mjGEOM_CYLINDER, [half, MAT_THICKNESS / 2, 0]),
    }[piece.shape]
    solid = piece.shape != "mat"
    link = blueprint.worldbody.add_body(name=f"toy/{piece.colour}", mocap=not solid)
    link.pos, link.quat = piece.centre, upright(piece.yaw)
    if solid:
        link.add_freejoint(name=f"toy/{piece.colour}")
    link.add_geom(
        type=kind,
        size=size,
        rgba=paint(piece.colour),
        density=600,
        # Only a ball needs rolling friction, without which it never comes to rest.
        condim=6 if piece.shape == "ball" else 4,
        friction=[0.8, 0.005, 0.001],
        solref=[0.01, 1],
        contype=int(solid),
        conaffinity=int(solid),
    )


def upright(yaw: float) -> Array:
    """Return the quaternion of a toy that stands turned by `yaw` [rad]."""
    return np.array([np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)])


def free_spots(
    count: int, area: Area, taken: Sequence[Array], apart: float, chance: np.random.Generator
) -> list[Array]:
    """Draw spots (x, y) `apart` [m] from each other and those taken, closer only in a crowd."""
    low, high = np.transpose([area.x, area.y])
    for spacing in np.linspace(apart, apart * 0.6, 9):
        for _ in range(30):
            spots = [np.asarray(spot)[:2] for spot in taken]
            candidates = chance.uniform(low, high, (100, 2))
            for spot in spots:
                candidates = candidates[np.linalg.norm(candidates - spot, axis=1) >= spacing]
            while len(candidates) and len(spots) < len(taken) + count:
                spots.append(candidates[0])
                candidates = candidates[np.linalg.norm(candidates - spots[-1], axis=1) >= spacing]
            if len(spots) == len(taken) + count:
                return spots[len(taken) :]
    raise BadInput(f"the play area has no room for {count} more toys; give them places with `at`")


def lay_out(
    scene: Scene, area: Area, size: float, taken: Sequence[Array], chance: np.random.Generator
) -> list[Piece]:
    """Decide all that a scene leaves open, with `size` [m] for toys that have none."""
    fixed = [np.array(toy.at) for toy in scene.toys.values() if toy.at]
    loose = sum(not toy.at and not toy.on for toy in scene.toys.values())
    spots = iter(free_spots(loose, scene.area or area, [*taken, *fixed], scene.spacing, chance))
    pieces: dict[str, Piece] = {}
    for colour, toy in scene.toys.items():
        shape = toy.shape or SOLIDS[chance.integers(len(SOLIDS))]
        width = chance.uniform(*toy.size) if isinstance(toy.size, tuple) else toy.size or size
        if toy.on:
            x, y, floor = pieces[toy.on].centre
            floor += pieces[toy.on].height / 2
        else:
            (x, y), floor = toy.at or next(spots), 0.0
        z = floor + (MAT_THICKNESS if shape == "mat" else width) / 2
        yaw = chance.uniform(0, np.pi / 2) if toy.yaw_deg is None else np.radians(toy.yaw_deg)
        pieces[colour] = Piece(colour, shape, width, (float(x), float(y), z), float(yaw))
    return list(pieces.values())
