"""The caregiver's body: a puppet that cameras see and physics does not feel."""

import mujoco
import numpy as np

from ontogeny.hardware.bodies.body import Worn
from ontogeny.hardware.colours import paint
from ontogeny.hardware.interface import Array

UPPER_ARM, FOREARM = 0.3, 0.3
SHOULDERS = 0.38
PARTS = ("figure/trunk", "figure/upper_arm", "figure/forearm")
_SHIRT, _TROUSERS = (0.36, 0.38, 0.42, 1), (0.2, 0.21, 0.24, 1)
_SKIN, _HAIR = (0.85, 0.74, 0.67, 1), (0.23, 0.2, 0.19, 1)


def add_figure(blueprint: mujoco.MjSpec, worn: Worn) -> None:
    """The trunk's origin is the right shoulder, x forward; each limb lies along its own z."""
    trunk, upper, fore = (blueprint.worldbody.add_body(name=name, mocap=True) for name in PARTS)
    mid, left = SHOULDERS / 2, SHOULDERS
    shapes = [
        (trunk, (-0.06, mid - 0.03, -0.09), (-0.06, mid - 0.03, -0.42), 0.095, _SHIRT),
        (trunk, (-0.06, mid + 0.03, -0.09), (-0.06, mid + 0.03, -0.42), 0.095, _SHIRT),
        (trunk, (-0.02, 0.05, -0.01), (-0.02, left - 0.05, -0.01), 0.028, _SHIRT),
        (trunk, (-0.04, mid, 0), (-0.04, mid, 0.1), 0.036, _SKIN),
        (trunk, (-0.03, mid, 0.16), (-0.03, mid, 0.19), 0.078, _SKIN),
        (trunk, (-0.045, mid, 0.18), (-0.04, mid, 0.205), 0.08, _HAIR),
        (trunk, (0.04, mid - 0.028, 0.175), None, 0.009, _HAIR),
        (trunk, (0.04, mid + 0.028, 0.175), None, 0.009, _HAIR),
        (trunk, (-0.06, mid - 0.065, -0.5), (-0.06, mid - 0.08, -1.05), 0.062, _TROUSERS),
        (trunk, (-0.06, mid + 0.065, -0.5), (-0.06, mid + 0.08, -1.05), 0.062, _TROUSERS),
        (trunk, (-0.01, left, -0.05), (-0.03, left + 0.02, -0.3), 0.026, _SHIRT),
        (trunk, (-0.03, left + 0.02, -0.3), (0, left + 0.01, -0.56), 0.023, _SKIN),
        (trunk, (0, 0, 0), None, 0.05, paint(worn.shoulder)),
        (trunk, (0, left, 0), None, 0.05, paint(worn.other_shoulder)),
        (upper, (0, 0, 0), (0, 0, UPPER_ARM), 0.026, _SHIRT),
        (fore, (0, 0, 0), None, 0.045, paint(worn.elbow)),
        (fore, (0, 0, 0), (0, 0, FOREARM - 0.02), 0.021, _SKIN),
        (fore, (0, 0, FOREARM), None, 0.035, paint(worn.hand)),
    ]
    for link, start, end, radius, rgba in shapes:
        geom = link.add_geom(size=[radius, 0, 0], rgba=rgba, contype=0, conaffinity=0)
        if end is None:
            geom.type, geom.pos = mujoco.mjtGeom.mjGEOM_SPHERE, start
        else:
            geom.type, geom.fromto = mujoco.mjtGeom.mjGEOM_CAPSULE, [*start, *end]


def pose_figure(
    data: mujoco.MjData, shoulder: Array, yaw: float, upper: Array, fore: Array
) -> None:
    """Stand the figure facing `yaw`, its right arm along unit directions of the world."""
    trunk_id, upper_id, fore_id = (data.model.body(name).mocapid[0] for name in PARTS)
    data.mocap_pos[[trunk_id, upper_id, fore_id]] = shoulder, shoulder, shoulder + UPPER_ARM * upper
    mujoco.mju_axisAngle2Quat(data.mocap_quat[trunk_id], np.array([0.0, 0.0, 1.0]), yaw)
    mujoco.mju_quatZ2Vec(data.mocap_quat[upper_id], upper)
    mujoco.mju_quatZ2Vec(data.mocap_quat[fore_id], fore)


def arm_towards(shoulder: Array, hand: Array, elbow_side: Array) -> tuple[Array, Array]:
    """Return the limb directions that bring the hand nearest a point, the elbow to one side."""
    apart = float(np.linalg.norm(hand - shoulder))
    along = (hand - shoulder) / apart
    aside = elbow_side - along * (elbow_side @ along)
    aside /= np.linalg.norm(aside)
    cosine = min(apart / (UPPER_ARM + FOREARM), 1.0)
    sine = np.sqrt(1 - cosine**2)
    return cosine * along + sine * aside, cosine * along - sine * aside
