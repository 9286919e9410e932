"""Toys: how they are made, and where a scene's are set out."""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from ontogeny.hardware.bodies.body import Area
from ontogeny.hardware.colours import paint
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Array
from ontogeny.hardware.sim.scene import FLAT, Pattern, Scene, Shape, Toy

SOLIDS: tuple[Shape, ...] = ("cube", "ball", "cylinder")
MAT_THICKNESS = 0.002
TRAY = 0.16
"""[m] A tray's width, if the scene gives none."""
_RIM, _RIM_PARTS = 0.005, 12


@dataclass(frozen=True)
class Piece:
    """A toy as set out. A cylinder is as tall as it is wide."""

    colour: str
    """Its name, which is also its colour unless it has `colours`."""
    shape: Shape
    size: float
    centre: tuple[float, float, float]
    yaw: float
    colours: Sequence[str] = ()
    pattern: Pattern = "checks"

    @property
    def flat(self) -> bool:
        return self.shape in FLAT

    @property
    def height(self) -> float:
        return MAT_THICKNESS if self.flat else self.size

    def painted(self, points: Array) -> Array:
        """Return the RGB, from 0 to 1, at points of its surface, given in its own frame."""
        # A little under three cells a side, so that no face lies on the border between two.
        cells = points / self.size * (8 if self.flat else 2.9) + 0.5
        whole = np.floor(cells).astype(int)
        index = {
            "checks": whole.sum(axis=1),
            "stripes": np.floor(cells.sum(axis=1)).astype(int),
            "dots": (np.linalg.norm(cells - whole - 0.5, axis=1) < 0.62)
            * (1 + whole.sum(axis=1) % max(len(self.colours) - 1, 1)),
        }[self.pattern]
        return np.array([paint(colour)[:3] for colour in self.colours])[index % len(self.colours)]


def add_piece(blueprint: mujoco.MjSpec, piece: Piece) -> None:
    half = piece.size / 2
    kind, size = {
        "cube": (mujoco.mjtGeom.mjGEOM_BOX, [half] * 3),
        "ball": (mujoco.mjtGeom.mjGEOM_SPHERE, [half, 0, 0]),
        "cylinder": (mujoco.mjtGeom.mjGEOM_CYLINDER, [half, half, 0]),
        "mat": (mujoco.mjtGeom.mjGEOM_CYLINDER, [half, MAT_THICKNESS / 2, 0]),
    }["mat" if piece.flat else piece.shape]
    solid, rgba = not piece.flat, paint(piece.colours[0] if piece.colours else piece.colour)
    link = blueprint.worldbody.add_body(name=f"toy/{piece.colour}", mocap=not solid)
    link.pos, link.quat = piece.centre, upright(piece.yaw)
    if solid:
        link.add_freejoint(name=f"toy/{piece.colour}")
    link.add_geom(
        type=kind,
        size=size,
        rgba=rgba,
        density=600,
        # Only a ball needs rolling friction, without which it never comes to rest.
        condim=6 if piece.shape == "ball" else 4,
        friction=[0.8, 0.005, 0.001],
        solref=[0.01, 1],
        contype=int(solid),
        conaffinity=int(solid),
    )
    for part in range(_RIM_PARTS if piece.shape == "tray" else 0):
        turns = 2 * np.pi * np.array([part, part + 1]) / _RIM_PARTS
        ends = np.column_stack([np.cos(turns), np.sin(turns), [0, 0]]) * (half - _RIM / 2)
        rim = link.add_geom(type=mujoco.mjtGeom.mjGEOM_CAPSULE, size=[_RIM / 2, 0, 0], rgba=rgba)
        rim.fromto = (ends + np.array([0, 0, _RIM / 3])).ravel()


def upright(yaw: float) -> Array:
    """Return the quaternion of a toy that stands turned by `yaw` [rad]."""
    return np.array([np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)])


def free_spots(
    count: int,
    area: Area,
    taken: Sequence[Array],
    apart: float,
    chance: np.random.Generator,
    trays: Sequence[Piece] = (),
) -> list[Array]:
    """Draw spots (x, y) `apart` [m] from each other and those taken, closer only in a crowd."""
    low, high = np.transpose([area.x, area.y])
    for spacing in np.linspace(apart, apart * 0.6, 9):
        for _ in range(30):
            spots = [np.asarray(spot)[:2] for spot in taken]
            candidates = chance.uniform(low, high, (100, 2))
            for tray in trays:
                off = np.linalg.norm(candidates - tray.centre[:2], axis=1)
                candidates = candidates[off > tray.size / 2 + 0.035]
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
    area = scene.area or area
    trays = _trays(scene, area, chance)
    others = {name: toy for name, toy in scene.toys.items() if name not in trays}
    fixed = [np.array(toy.at) for toy in others.values() if toy.at]
    loose = sum(not toy.at and not toy.on for toy in others.values())
    spots = iter(
        free_spots(loose, area, [*taken, *fixed], scene.spacing, chance, [*trays.values()])
    )
    pieces = dict(trays)
    for name, toy in others.items():
        shape = toy.shape or SOLIDS[chance.integers(len(SOLIDS))]
        width = _width(toy, size, chance)
        if toy.on:
            x, y, floor = pieces[toy.on].centre
            floor += pieces[toy.on].height / 2
        else:
            (x, y), floor = toy.at or next(spots), 0.0
        z = floor + (MAT_THICKNESS if shape == "mat" else width) / 2
        yaw = chance.uniform(0, np.pi / 2) if toy.yaw_deg is None else np.radians(toy.yaw_deg)
        centre = (float(x), float(y), z)
        pieces[name] = Piece(name, shape, width, centre, float(yaw), toy.colours, toy.pattern)
    return list(pieces.values())


def _width(toy: Toy, usual: float, chance: np.random.Generator) -> float:
    return chance.uniform(*toy.size) if isinstance(toy.size, tuple) else toy.size or usual


def _trays(scene: Scene, area: Area, chance: np.random.Generator) -> dict[str, Piece]:
    """Trays go towards the ends of the area, by turns, which leaves the most room for toys."""
    trays: dict[str, Piece] = {}
    end = 0
    for name, toy in scene.toys.items():
        if toy.shape != "tray":
            continue
        width = _width(toy, TRAY, chance)
        end = 1 - end if trays else int(chance.integers(2))
        inset = (width / 2 - chance.uniform(0.01, 0.035)) * (1 - 2 * end)
        slack = max(np.ptp(area.x) - width, 0.02) / 2
        x, y = toy.at or (np.mean(area.x) + chance.uniform(-slack, slack), area.y[end] + inset)
        centre = (float(x), float(y), MAT_THICKNESS / 2)
        trays[name] = Piece(name, "tray", width, centre, 0.0, toy.colours, toy.pattern)
    return trays
