"""The physical world: one robot, a table, toys and the caregiver's figure, in MuJoCo."""

from collections import deque
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import mujoco
import numpy as np

from ontogeny.hardware.bodies.body import Body
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.interface import Array
from ontogeny.hardware.sim.figure import PARTS, add_figure, pose_figure
from ontogeny.hardware.sim.individual import Individual
from ontogeny.hardware.sim.scene import Light
from ontogeny.hardware.sim.toys import Piece, add_piece, upright

SUBSTEPS = 8
FLOOR = -0.7
UNSEEN = 5
"""The geom group that no camera sees."""
_MEMORY = 45
_SOLID = {"contype": 1, "conaffinity": 1, "friction": [0.8, 0.005, 0.001], "solref": [0.01, 1]}
_STATE = mujoco.mjtState.mjSTATE_INTEGRATION


class World:
    """Holds the truth. Joint positions here are true ones, in the order of the body's spec."""

    _positions: np.ndarray
    _actuators: np.ndarray
    _scratch: mujoco.MjData | None

    def __init__(self, body: Body, individual: Individual) -> None:
        self.body, self.individual = body, individual
        self.ticks = 0
        self.touch, self.load = np.zeros(2), np.zeros(len(individual.spec.joints))
        """The force on each finger [N], and gravity's on each joint [N m]."""
        self.light, self.tablecloth = Light(), False
        self.finger_growth, self.camera_turns = 0.0, np.zeros((2, 3))
        """Injuries: how much longer the fingers are [m]; each camera's rotation vector."""
        self._build(True, [])
        rest = individual.spec.column("rest") + individual.zeros
        self.data.qpos[self._positions] = self.data.ctrl[self._actuators] = rest
        # Let coupled joints, such as a second finger, take their places before birth.
        mujoco.mj_step(self.model, self.data, 15 * SUBSTEPS)
        mujoco.mj_kinematics(self.model, self.data)
        self.load = -self.data.qfrc_gravcomp[self._positions]

    @property
    def joints(self) -> Array:
        return self.data.qpos[self._positions]

    def step(self, targets: Array) -> None:
        """Run one period, in which the servos' set points move evenly to the targets."""
        model, data = self.model, self.data
        self._past.append((data.qpos.copy(), data.mocap_pos.copy(), data.mocap_quat.copy()))
        for ctrl in np.linspace(data.ctrl[self._actuators], targets, SUBSTEPS + 1)[1:]:
            data.ctrl[self._actuators] = ctrl
            mujoco.mj_step(model, data)
        contacts = data.contact
        forces = np.where(contacts.efc_address >= 0, data.efc_force[contacts.efc_address], 0.0)
        links = model.geom_bodyid[contacts.geom]
        self.touch = np.array([forces[(links == link).any(axis=1)].sum() for link in self._fingers])
        self.load = -data.qfrc_gravcomp[self._positions]
        mujoco.mj_kinematics(model, data)
        self.ticks += 1

    @property
    def memory(self) -> int:
        """For how many ticks back `as_it_was` can answer."""
        return len(self._past)

    def as_it_was(self, ticks_ago: int) -> mujoco.MjData:
        """Return where everything stood, for a late frame."""
        if not ticks_ago:
            return self.data
        data = self._scratch = self._scratch or mujoco.MjData(self.model)
        data.qpos, data.mocap_pos, data.mocap_quat = self._past[-ticks_ago]
        mujoco.mj_kinematics(self.model, data)
        return data

    def furnish(self, table: bool, pieces: Sequence[Piece]) -> None:
        """Replace the table and the toys, and leave the robot as it is."""
        old, dofs = self.data, self._robot_dofs
        self._build(table, pieces)
        self.data.qpos[:dofs], self.data.qvel[:dofs] = old.qpos[:dofs], old.qvel[:dofs]
        self.data.ctrl[:] = old.ctrl
        mujoco.mj_kinematics(self.model, self.data)

    def toy_centre(self, colour: str) -> Array:
        return self.data.body(f"toy/{colour}").xpos.copy()

    def put_toy(self, colour: str, centre: Array) -> None:
        """Hold a toy still and upright at a point, as a person's hand does."""
        if self.pieces[colour].flat:
            self.data.mocap_pos[self.model.body(f"toy/{colour}").mocapid[0]] = centre
        else:
            joint = self.data.joint(f"toy/{colour}")
            joint.qpos, joint.qvel = [*centre, *upright(self.pieces[colour].yaw)], 0
        mujoco.mj_kinematics(self.model, self.data)

    def push_toy(self, colour: str, velocity: Array) -> None:
        """Give a toy a flick along the table [m/s]."""
        self.data.joint(f"toy/{colour}").qvel[:3] = velocity

    def rebuild(self, without: str | None = None) -> None:
        """Take a toy away, or let an injury take effect, and leave the other toys as they lie."""
        old = self.data
        self.furnish(self.table, [piece for name, piece in self.pieces.items() if name != without])
        for name, piece in self.pieces.items():
            self.put_toy(name, old.body(f"toy/{name}").xpos)
            if not piece.flat:
                self.data.joint(f"toy/{name}").qpos = old.joint(f"toy/{name}").qpos
        mujoco.mj_kinematics(self.model, self.data)

    def show_figure(self, shoulder: Array, yaw: float, upper: Array, fore: Array) -> None:
        pose_figure(self.data, shoulder, yaw, upper, fore)
        self.model.geom_group[self._figure] = 0
        mujoco.mj_kinematics(self.model, self.data)

    def hide_figure(self) -> None:
        self.model.geom_group[self._figure] = UNSEEN

    @property
    def figure_shown(self) -> bool:
        return bool(self.model.geom_group[self._figure][0] != UNSEEN)

    def marker_centres(self) -> Array:
        return np.array([self.data.geom(f"marker/{colour}").xpos for colour in self.body.markers])

    def grasp_point(self) -> Array:
        parts = [marker.part == "finger" for marker in self.body.markers.values()]
        return self.marker_centres()[parts].mean(axis=0)

    def state(self) -> dict[str, Any]:
        physics = np.empty(mujoco.mj_stateSize(self.model, _STATE))
        mujoco.mj_getState(self.model, self.data, physics, _STATE)
        return {
            "ticks": self.ticks,
            "table": self.table,
            "pieces": [asdict(piece) for piece in self.pieces.values()],
            "physics": physics,
            "touch": self.touch,
            "load": self.load,
            "finger_growth": self.finger_growth,
            "camera_turns": self.camera_turns,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.finger_growth, self.camera_turns = state["finger_growth"], state["camera_turns"]
        self._build(state["table"], [Piece(**piece) for piece in state["pieces"]])
        mujoco.mj_setState(self.model, self.data, np.array(state["physics"]), _STATE)
        mujoco.mj_kinematics(self.model, self.data)
        self.ticks, self.touch, self.load = state["ticks"], state["touch"], state["load"]

    def _build(self, table: bool, pieces: Sequence[Piece]) -> None:
        blueprint = self.individual.blueprint.copy()
        # With MuJoCo's defaults a ball slips out of any friction grasp.
        blueprint.option.timestep = TICK_S / SUBSTEPS
        blueprint.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        blueprint.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        blueprint.option.impratio = 10
        plane = mujoco.mjtGeom.mjGEOM_PLANE
        blueprint.worldbody.add_geom(
            type=plane, size=[0, 0, 1], pos=[0, 0, FLOOR], group=UNSEEN, **_SOLID
        )
        if self.finger_growth:
            self._lengthen_fingers(blueprint)
        if table:
            self._add_table(blueprint)
        add_figure(blueprint, self.body.caregiver)
        for piece in pieces:
            add_piece(blueprint, piece)
        self.table, self.pieces = table, {piece.colour: piece for piece in pieces}
        self.model = model = blueprint.compile()
        self.data = mujoco.MjData(model)
        self._past: deque[tuple[Array, Array, Array]] = deque(maxlen=_MEMORY)
        self._scratch = None

        joints = [model.joint(joint.name) for joint in self.individual.spec.joints]
        self._positions = np.array([joint.qposadr[0] for joint in joints])
        driven = model.actuator_trnid[:, 0].tolist()
        self._actuators = np.array([driven.index(joint.id) for joint in joints])
        self._robot_dofs = len(self.individual.blueprint.joints)
        markers = self.body.markers.values()
        self._fingers = [
            model.body(marker.link).id for marker in markers if marker.part == "finger"
        ]
        self._figure = np.isin(model.geom_bodyid, [model.body(name).id for name in PARTS])
        self.hide_figure()

    def _lengthen_fingers(self, blueprint: mujoco.MjSpec) -> None:
        """Move each finger's tip and marker outwards, on a thin shaft."""
        data = mujoco.MjData(model := self.individual.blueprint.compile())
        mujoco.mj_kinematics(model, data)
        spec, markers = self.individual.spec, self.body.markers
        fingers = [colour for colour, marker in markers.items() if marker.part == "finger"]
        tip = np.mean([data.geom(f"marker/{colour}").xpos for colour in fingers], axis=0)
        outwards = tip - data.joint(spec.joints[spec.indices("arm")[-1]].name).xanchor
        outwards *= self.finger_growth / np.linalg.norm(outwards)
        for name in (markers[colour].link for colour in fingers):
            link, shift = blueprint.body(name), outwards @ data.body(name).xmat.reshape(3, 3)
            for geom in link.geoms:
                geom.pos = geom.pos + shift
            shaft = link.add_geom(type=mujoco.mjtGeom.mjGEOM_CAPSULE, size=[0.003, 0, 0])
            shaft.fromto, shaft.rgba = [*-1.3 * shift, 0, 0, 0], (0.2, 0.21, 0.23, 1)

    def _add_table(self, blueprint: mujoco.MjSpec) -> None:
        low, high = np.transpose([self.body.table.x, self.body.table.y])
        (x, y), (depth, width) = (low + high) / 2, (high - low) / 2
        table = blueprint.worldbody.add_body(name="table", pos=[x, y, 0])
        box = mujoco.mjtGeom.mjGEOM_BOX
        table.add_geom(
            name="table/top", type=box, size=[depth, width, 0.015], pos=[0, 0, -0.015], **_SOLID
        )
        # The rim is separate so that a camera can paint the top without casting rays at it.
        trim = {"type": box, "rgba": (0.62, 0.56, 0.49, 1), "contype": 0, "conaffinity": 0}
        for side in (-1, 1):
            table.add_geom(size=[0.005, width, 0.02], pos=[side * depth, 0, -0.0199], **trim)
            table.add_geom(size=[depth, 0.005, 0.02], pos=[0, side * width, -0.0199], **trim)
            for end in (-1, 1):
                leg = [side * (depth - 0.04), end * (width - 0.04), FLOOR / 2 - 0.01]
                table.add_geom(size=[0.018, 0.018, -FLOOR / 2 - 0.01], pos=leg, **trim)
