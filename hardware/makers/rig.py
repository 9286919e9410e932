"""The model that is simulated in place of a maker's own.

Makers' meshes are too fine to cast rays at, their colours clash with toys', and their motors,
where they have any, are tuned for other time steps. The rig keeps their geometry and masses.
"""

import itertools
from collections.abc import Iterator

import mujoco
import numpy as np

from ontogeny.hardware.bodies.body import Adaptation, Body
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Array
from ontogeny.hardware.makers.hand import PAD, Hand
from ontogeny.hardware.makers.reading import read_model
from ontogeny.hardware.makers.shapes import Shape, hull
from ontogeny.hardware.makers.skeleton import Skeleton

_LIGHT, _DARK = (0.93, 0.93, 0.95, 1), (0.2, 0.21, 0.23, 1)
_PARTS = 3
"""The most hulls that stand for one link."""
_QUICKNESS = 55.0
"""[rad/s] Each joint's natural frequency."""
_STRENGTH = 4.0
"""A motor's stall torque, over the most that gravity asks of it."""
_GIVE = 0.008
"""[m] How far into a toy the fingers must be sent to grip with their full force."""
_PADDING = {
    "condim": 4,
    "friction": [1.2, 0.01, 0.001],
    "solref": [0.01, 1],
    # A contact's softness goes by the toy's mass. With the default, a light ball creeps out from
    # between swinging fingers at millimetres a second, well inside its friction cone.
    "solimp": [0.98, 0.997, 0.001, 0.5, 2],
    "priority": 1,
}


def build_rig(body: Body, adapt: Adaptation) -> str:
    """Return the rig as MJCF text, which needs no other file."""
    ((gripper, grip),) = body.joints.gripper.items()
    driven = {**body.joints.head, **body.joints.arm}
    gearing = {gripper: 1.0, **adapt.gearing}
    skeleton = Skeleton.of_model(read_model(body.model_file), [*driven, *gearing])
    skeleton = skeleton.stood(np.array(adapt.origin), np.radians(adapt.facing_deg))
    if abs(gearing[gripper]) != 1:
        raise BadInput(f"`gearing` gives the gripper's own joint, '{gripper}', 1 or -1")
    palm = list(body.joints.arm)[-1]
    if stray := [name for name in gearing if name not in skeleton.beyond(palm)]:
        raise BadInput(f"'{stray[0]}' is not in the hand; list the arm's joints from the base out")
    hand = Hand.find(skeleton, palm, gearing, grip.range)

    spec = mujoco.MjSpec()
    spec.modelname, spec.compiler.degree = body.model_file.stem, False
    for corners, dark in _hulls(skeleton.base):
        _add_hull(spec, spec.worldbody, corners, dark).contype = 0
    for name in skeleton.links:
        _add_link(spec, hand, name)
    _add_stands(spec, body)

    rate = float(np.diff(hand.gaps(np.array(grip.range)))[0] / np.ptp(grip.range))
    if rate <= 0:
        raise BadInput(f"'{gripper}' shuts as it rises; negate its range, its rest and `gearing`")
    for name, ratio in gearing.items():
        spec.joint(name).armature = 0.25 * rate**2 / ratio**2 / len(gearing)
        if name != gripper:
            coupling = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=gripper)
            coupling.data[:5], coupling.solref = [0, ratio, 0, 0, 0], [0.01, 1]
    _add_motors(spec, body)
    force = adapt.grip_force * rate
    _add_motor(spec, gripper, force * rate / _GIVE, force, damping=1.4)
    spec.compile()
    return str(spec.to_xml())


def _hulls(shapes: tuple[Shape, ...]) -> list[tuple[Array, bool]]:
    parts = sorted(shapes, key=lambda shape: -shape.bulk)
    if len(parts) > _PARTS:
        parts[_PARTS - 1 :] = [Shape.joined(parts[_PARTS - 1 :])]
    return [(hull(part.points), part.dark) for part in parts]


def _finger_hulls(hand: Hand, name: str) -> Iterator[tuple[Array, bool]]:
    """Slice a finger along its length, since one hull would fill the space that a toy needs."""
    shape = hand.shape(name, hand.straight)
    depths = shape.points @ hand.approach
    cuts = [depths.max() - PAD * count for count in (0, 1, 2, 3.2)]
    cuts = [cut for cut in cuts if cut > depths.min() + PAD / 3] + [depths.min()]
    for high, low in itertools.pairwise(cuts):
        if len(corners := shape.slab(hand.approach, low, high)):
            tip, corners = high == cuts[0], hull(corners, hand.frame)
            if tip:
                # So few corners can leave a ridge on a flat pad, off which a ball would creep.
                side = hand.frame[1]
                across = corners @ side
                profile = corners - np.outer(across, side)
                corners = np.vstack([profile + end * side for end in (across.min(), across.max())])
            yield hand.unmoved(name, hand.straight, corners), tip


def _add_link(spec: mujoco.MjSpec, hand: Hand, name: str) -> None:
    links = hand.skeleton.links
    link = links[name]
    parent = spec.body(link.parent) if link.parent else spec.worldbody
    offset = link.anchor - (links[link.parent].anchor if link.parent else 0)
    added = parent.add_body(name=name, pos=offset, gravcomp=1, explicitinertial=True)
    low, high = link.points.min(axis=0), link.points.max(axis=0)
    added.mass, added.ipos = max(link.mass, 0.01), (low + high) / 2 - link.anchor
    added.inertia = np.full(3, added.mass * max(((high - low) ** 2).sum() / 18, 1e-5))
    kind = mujoco.mjtJoint.mjJNT_SLIDE if link.slides else mujoco.mjtJoint.mjJNT_HINGE
    # The gripper's position is its joint's, but for the sign: it must open as it rises.
    backwards = next(iter(hand.gearing)) == name and hand.gearing[name] < 0
    axis = -link.axis if backwards else link.axis
    added.add_joint(name=name, type=kind, axis=axis)
    finger = name in hand.fingers
    for corners, dark in _finger_hulls(hand, name) if finger else _hulls(link.shapes):
        geom = _add_hull(spec, added, corners - link.anchor, dark)
        for key, value in _PADDING.items() if finger else ():
            setattr(geom, key, value)


def _add_hull(
    spec: mujoco.MjSpec, link: mujoco.MjsBody, corners: Array, dark: bool
) -> mujoco.MjsGeom:
    mesh = spec.add_mesh(name=f"hull{len(spec.meshes)}", uservert=corners.round(5).ravel())
    return link.add_geom(
        type=mujoco.mjtGeom.mjGEOM_MESH,
        meshname=mesh.name,
        rgba=_DARK if dark else _LIGHT,
        conaffinity=0,
    )


def _add_stands(spec: mujoco.MjSpec, body: Body) -> None:
    """Show where the fixed cameras are."""
    look = {"rgba": _DARK, "contype": 0, "conaffinity": 0}
    for camera in (body.cameras.left, body.cameras.right):
        if camera.link == "world":
            x, y, z = camera.at - 0.035 * np.array(camera.towards) / np.linalg.norm(camera.towards)
            sphere, capsule = mujoco.mjtGeom.mjGEOM_SPHERE, mujoco.mjtGeom.mjGEOM_CAPSULE
            spec.worldbody.add_geom(type=sphere, size=[0.018, 0, 0], pos=[x, y, z], **look)
            spec.worldbody.add_geom(
                type=capsule, size=[0.004, 0, 0], fromto=[x, y, -0.02, x, y, z], **look
            )


def _add_motors(spec: mujoco.MjSpec, body: Body) -> None:
    """Size each joint's motor by the inertia and the weight that it meets over its range."""
    joints = {**body.joints.head, **body.joints.arm}
    model = spec.compile()
    data, chance = mujoco.MjData(model), np.random.default_rng(0)
    dofs = [model.joint(name).dofadr[0] for name in joints]
    inertias, weights = [], []
    for _ in range(100):
        data.qpos[dofs] = [chance.uniform(*joint.range) for joint in joints.values()]
        mujoco.mj_forward(model, data)
        pushed = np.zeros((len(dofs), model.nv))
        for row, dof in zip(pushed, dofs, strict=True):
            mujoco.mj_mulM(model, data, row, np.eye(model.nv)[dof])
        inertias.append(pushed[range(len(dofs)), dofs])
        weights.append(np.abs(data.qfrc_bias[dofs]))
    inertia, weight = np.mean(inertias, axis=0), np.max(weights, axis=0)
    for index, name in enumerate(joints):
        spec.joint(name).armature = armature = max(inertia[index], 0.3 * inertia.max(), 0.02)
        moved = inertia[index] + armature
        force = max(_STRENGTH * max(weight[index], weight.max() / 2), 60 * moved)
        _add_motor(spec, name, moved * _QUICKNESS**2, force, damping=1.0)


def _add_motor(spec: mujoco.MjSpec, joint: str, gain: float, force: float, damping: float) -> None:
    motor = spec.add_actuator(name=joint, target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    motor.set_to_position(kp=gain, dampratio=damping)
    motor.forcerange, motor.forcelimited = [-force, force], mujoco.mjtLimited.mjLIMITED_TRUE
