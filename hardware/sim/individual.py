"""One seed's individual of a body: no two have the same limbs, zeros or eyes."""

import re
from dataclasses import dataclass
from pathlib import Path

import cv2
import mujoco
import numpy as np

from ontogeny.hardware.bodies.body import Body, Camera
from ontogeny.hardware.colours import HUES, paint
from ontogeny.hardware.documents import BadInput, disk
from ontogeny.hardware.interface import Array, BodySpec, Group, JointSpec, MarkerSpec

LENGTH_SPREAD = 0.1
FOCAL_SPREAD = 0.1
ZERO_SPREAD = np.radians(3)
MOUNT_SPREAD = np.radians(2)
_STICKER = 0.0006
"""[m] How thick one is."""
EYES = ("left", "right")


@dataclass(frozen=True)
class Individual:
    blueprint: mujoco.MjSpec
    spec: BodySpec
    zeros: Array
    """Each joint's true position when its encoder reads zero."""
    focals: Array
    """Each camera's focal length, in image widths."""


def rigged(body: Body, model: str | None = None) -> Body:
    """Return a body that can be grown. `model` is another file, or folder, for its model."""
    name = f"{body.model_file.stem}.xml"
    if model:
        file = Path(model).expanduser().absolute()
        file = file / body.model_file.name if file.is_dir() else file
        body = body.model_copy(update={"model": str(file), "rig": ""})
    shipped = body.model == body.model_file.name and body.model_file.is_file()
    if body.rig or (shipped and not body.adapt):
        return body
    return body.model_copy(update={"rig": disk.get().kept(name, lambda: _rig(body, bool(model)))})


def _rig(body: Body, named: bool) -> str:
    """Return MJCF text that needs no other file."""
    if not body.model_file.is_file():
        raise BadInput(
            f"there is no model file '{body.model_file}'; check the path"
            if named
            else f"the body needs its maker's model, {body.model_file.name}; "
            "say where your copy is with --set body.model=FILE"
        )
    if body.adapt:
        from ontogeny.hardware.makers.rig import build_rig

        return build_rig(body, body.adapt)
    text = body.model_file.read_text(encoding="utf-8-sig", errors="replace")
    return _in_one_piece(body.model_file) if re.search(r"\sfile\w*\s*=", text) else text


def _in_one_piece(model: Path) -> str:
    """Write a model's includes and meshes into it. Its pictures are only for show."""
    from ontogeny.hardware.makers.meshes import load_meshes

    try:
        spec = mujoco.MjSpec.from_file(str(model))
        inertias = {mesh.name or Path(mesh.file).stem: mesh.inertia for mesh in spec.meshes}
        load_meshes(spec, model)
        for mesh in spec.meshes:
            mesh.inertia = inertias[mesh.name]
        for texture in spec.textures:
            if texture.file or any(texture.cubefiles):
                texture.file, texture.cubefiles = "", [""] * 6
                texture.builtin, texture.width, texture.height = (
                    mujoco.mjtBuiltin.mjBUILTIN_FLAT,
                    1,
                    1,
                )
        spec.compile()
        return str(spec.to_xml())
    except ValueError as error:
        raise _unreadable(model, error) from error


def _unreadable(model: Path, error: ValueError) -> BadInput:
    reason = str(error).strip().splitlines()[0]
    return BadInput(f"{model}: cannot be read as a MuJoCo model: {reason}")


def grow(body: Body, chance: np.random.Generator) -> Individual:
    body = rigged(body)
    try:
        if body.rig:
            blueprint = mujoco.MjSpec.from_string(body.rig)
        else:
            blueprint = mujoco.MjSpec.from_file(str(body.model_file))
    except ValueError as error:
        raise _unreadable(body.model_file, error) from error
    for name in body.varied_links:
        _stretch(blueprint, name, 1 + chance.uniform(-LENGTH_SPREAD, LENGTH_SPREAD))
    for colour, marker in body.markers.items():
        geom = _link(blueprint, marker.link).add_geom(
            name=f"marker/{colour}",
            type=mujoco.mjtGeom.mjGEOM_SPHERE,
            size=[marker.radius, 0, 0],
            pos=marker.at,
            rgba=paint(colour),
            mass=0.001,
            contype=1,
            conaffinity=0,
        )
        if marker.facing:
            geom.type, geom.size[1] = mujoco.mjtGeom.mjGEOM_CYLINDER, _STICKER / 2
            mujoco.mju_quatZ2Vec(geom.quat, np.array(marker.facing))
    cameras = [body.cameras.left, body.cameras.right]
    for eye, camera in zip(EYES, cameras, strict=True):
        _mount(blueprint, eye, camera, chance.uniform(-MOUNT_SPREAD, MOUNT_SPREAD, 3))
    focals = np.array([0.5 / np.tan(np.radians(camera.view_deg) / 2) for camera in cameras])
    focals *= 1 + chance.uniform(-FOCAL_SPREAD, FOCAL_SPREAD, 2)

    model = blueprint.compile()
    joints = _joints(body, model)
    hinges = np.array([joint.kind == "hinge" and joint.group != "gripper" for joint in joints])
    zeros = hinges * chance.uniform(-ZERO_SPREAD, ZERO_SPREAD, len(joints))
    markers = tuple(
        MarkerSpec(colour, marker.part, bool(marker.facing))
        for colour, marker in body.markers.items()
    )
    baseline = _measure_baseline(model, joints, zeros)
    name = blueprint.modelname
    spec = BodySpec(name, joints, markers, baseline, HUES, body.caregiver.model_dump())
    return Individual(blueprint, spec, zeros, focals)


def looking(towards: Array) -> Array:
    """Return the rotation of an upright camera: its columns are right, down and forward."""
    forward = towards / np.linalg.norm(towards)
    right = np.cross(forward, [0.0, 0.0, 1.0] if abs(forward[2]) < 0.999 else [1.0, 0.0, 0.0])
    right /= np.linalg.norm(right)
    return np.column_stack([right, np.cross(forward, right), forward])


def _link(blueprint: mujoco.MjSpec, name: str) -> mujoco.MjsBody:
    link = blueprint.body(name)
    if link is None:
        names = ", ".join(link.name for link in blueprint.bodies)
        raise BadInput(f"the body file names the link '{name}'; its model has only {names}")
    return link


def _stretch(blueprint: mujoco.MjSpec, name: str, factor: float) -> None:
    link = _link(blueprint, name)
    for geom in link.geoms:
        if geom.meshname:
            blueprint.mesh(geom.meshname).scale *= factor
        geom.pos = geom.pos * factor
        geom.fromto = geom.fromto * factor
    for child in link.bodies:
        child.pos = child.pos * factor


def _mount(blueprint: mujoco.MjSpec, eye: str, camera: Camera, error: Array) -> None:
    quat = np.empty(4)
    rotation = looking(np.array(camera.towards)) @ cv2.Rodrigues(error)[0]
    mujoco.mju_mat2Quat(quat, rotation.ravel())
    _link(blueprint, camera.link).add_site(name=f"eye/{eye}", pos=camera.at, quat=quat)


def _joints(body: Body, model: mujoco.MjModel) -> tuple[JointSpec, ...]:
    driven = {model.joint(index).name for index in model.actuator_trnid[:, 0]}
    groups: tuple[Group, ...] = ("head", "arm", "gripper")
    joints = []
    for group in groups:
        for name, joint in getattr(body.joints, group).items():
            if name not in driven:
                raise BadInput(
                    f"the body file names the joint '{name}'; "
                    f"its model has actuators only on {', '.join(sorted(driven))}"
                )
            slides = model.joint(name).type[0] == mujoco.mjtJoint.mjJNT_SLIDE
            low, high = joint.range
            joints.append(
                JointSpec(
                    name,
                    "slide" if slides else "hinge",
                    group,
                    low,
                    high,
                    joint.rest,
                    joint.max_speed,
                )
            )
    return tuple(joints)


def _measure_baseline(model: mujoco.MjModel, joints: tuple[JointSpec, ...], zeros: Array) -> float:
    """Measure between the cameras at rest as an owner would with a ruler, to half a millimetre."""
    data = mujoco.MjData(model)
    for joint, zero in zip(joints, zeros, strict=True):
        data.joint(joint.name).qpos = joint.rest + zero
    mujoco.mj_kinematics(model, data)
    apart = np.linalg.norm(data.site("eye/left").xpos - data.site("eye/right").xpos)
    return round(float(apart) * 2000) / 2000
