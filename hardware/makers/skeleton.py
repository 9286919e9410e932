"""A maker's arm, reduced to one link for each joint that moves.

A link is named after its joint. With every joint at zero its frame is parallel to the table's and
has its origin on the joint, so an MJCF and a URDF of one arm give the same skeleton.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from ontogeny.hardware.documents import BadInput, suggest
from ontogeny.hardware.interface import Array
from ontogeny.hardware.makers.shapes import Shape

Motion = tuple[Array, Array]
"""A rotation and a shift, which take a link's points from the zero posture to another."""


@dataclass(frozen=True)
class Link:
    """`anchor`, `axis` and `shapes` are where they stand with every joint at zero."""

    parent: str | None
    anchor: Array
    axis: Array
    slides: bool
    mass: float
    shapes: tuple[Shape, ...]

    @property
    def points(self) -> Array:
        return np.vstack([self.anchor, *(shape.points for shape in self.shapes)])


@dataclass(frozen=True)
class Skeleton:
    links: dict[str, Link]
    """Parents come before their children."""
    base: tuple[Shape, ...]

    @classmethod
    def of_model(cls, model: mujoco.MjModel, joints: Collection[str]) -> Self:
        """Keep the joints named. Others are frozen, and other robots and props left out."""
        known = movable_joints(model)
        for name in joints:
            if name not in known:
                raise BadInput(f"the model has no joint '{name}'; {suggest(name, known)}")
        data = mujoco.MjData(model)
        for name in joints:
            data.joint(name).qpos = 0
        mujoco.mj_kinematics(model, data)
        roots = {model.body_rootid[model.joint(name).bodyid[0]] for name in joints}
        carrier: dict[int, str | None] = {0: None}
        links: dict[str, Link] = {}
        base: list[Shape] = []
        for body in (body for body in range(1, model.nbody) if model.body_rootid[body] in roots):
            last = carrier[model.body_parentid[body]]
            for joint in np.flatnonzero(model.jnt_bodyid == body):
                if (name := model.joint(joint).name) in joints:
                    slides = model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_SLIDE
                    anchor, axis = data.xanchor[joint].copy(), data.xaxis[joint].copy()
                    links[name], last = Link(last, anchor, axis, bool(slides), 0.0, ()), name
            carrier[body], shapes = last, _shapes(model, data, body)
            if last is None:
                base += shapes
            else:
                link = links[last]
                mass = link.mass + float(model.body_mass[body])
                links[last] = replace(link, mass=mass, shapes=(*link.shapes, *shapes))
        return cls(links, tuple(base))

    def stood(self, origin: Array, facing: float) -> Self:
        """Return it in the frame that has this origin, and x at the angle `facing` [rad]."""
        turn = Rotation.from_rotvec([0, 0, -facing]).as_matrix()

        def moved(shapes: tuple[Shape, ...]) -> tuple[Shape, ...]:
            return tuple(shape.moved(turn, -turn @ origin) for shape in shapes)

        links = {
            name: replace(
                link,
                anchor=turn @ (link.anchor - origin),
                axis=turn @ link.axis,
                shapes=moved(link.shapes),
            )
            for name, link in self.links.items()
        }
        return type(self)(links, moved(self.base))

    def motions(self, positions: Mapping[str, Array | float]) -> dict[str, Motion]:
        """Return each link's motion, for one posture or many. A joint not given is at zero."""
        motions: dict[str, Motion] = {}
        for name, link in self.links.items():
            turn, shift = motions[link.parent] if link.parent else (np.eye(3), np.zeros(3))
            if name in positions:
                travel = np.asarray(positions[name])[..., None] * link.axis
                if not link.slides:
                    spin = Rotation.from_rotvec(travel).as_matrix()
                    travel = link.anchor - spin @ link.anchor
                shift = shift + (turn @ travel[..., None])[..., 0]
                turn = turn if link.slides else turn @ spin
            motions[name] = turn, shift
        return motions

    def beyond(self, name: str) -> list[str]:
        """Return the links that a link carries."""
        carried = [name]
        for other, link in self.links.items():
            if link.parent in carried:
                carried.append(other)
        return carried[1:]


def movable_joints(model: mujoco.MjModel) -> list[str]:
    kinds = (int(mujoco.mjtJoint.mjJNT_HINGE), int(mujoco.mjtJoint.mjJNT_SLIDE))
    joints = [model.joint(index) for index in range(model.njnt)]
    return [joint.name for joint in joints if joint.name and joint.type[0] in kinds]


def _shapes(model: mujoco.MjModel, data: mujoco.MjData, body: int) -> list[Shape]:
    """Return what a body collides with, or if nothing, what it is drawn with."""
    geoms = np.flatnonzero(model.geom_bodyid == body)
    solid = geoms[(model.geom_contype[geoms] | model.geom_conaffinity[geoms]) > 0]
    shapes = (Shape.of_geom(model, data, int(geom)) for geom in (solid if len(solid) else geoms))
    return [shape for shape in shapes if shape]
