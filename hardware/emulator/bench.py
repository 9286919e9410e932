"""A simulated body as a physical one would be met: a port, two cameras, and a clock."""

from dataclasses import dataclass

import numpy as np

from ontogeny.hardware.bodies.body import Body
from ontogeny.hardware.bodies.settings import BodySettings, CameraSettings
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput, suggest
from ontogeny.hardware.emulator.servo import Motor
from ontogeny.hardware.emulator.wire import MAKES, Wire
from ontogeny.hardware.interface import Array, Command, Frame
from ontogeny.hardware.real.body import Rehearsal
from ontogeny.hardware.servos.sdk import COUNTS, STEP
from ontogeny.hardware.sim.individual import Individual, grow
from ontogeny.hardware.sim.robot import SimulatedRobot
from ontogeny.hardware.sim.world import World

_BAND = 0.1
"""[rad] The error at which a servo pulls with its stall torque."""
_FREE_SPEED = 5.0
"""[rad/s] The speed at which it has no torque left."""
_GRIP_SHARE = 0.3
"""The share of the gripper's stall torque that gives the simulated body's own grip."""
_STROKE = 1.6
"""[rad] How far a servo turns to drive sliding fingers from shut to open."""


class Bench:
    """Its time passes only in `wait_until`, so a rehearsal runs as fast as it can.

    The arm has weight: a servo sags under it, and a limp arm falls unless someone holds it.
    """

    def __init__(self, body: Body, driver: str, rehearsal: Rehearsal, seed: int = 0) -> None:
        if driver not in MAKES:
            raise BadInput(f"no '{driver}' servos are emulated; {suggest(driver, list(MAKES))}")
        chance = np.random.default_rng(rehearsal.seed)
        individual = grow(body, chance)
        spec = individual.spec
        if any(joint.kind == "slide" and joint.group != "gripper" for joint in spec.joints):
            raise BadInput("only an arm of hinges can be emulated, and this one has a slide")
        self._stall = _fit_servos(individual)
        self.world = World(body, individual)
        self.robot = SimulatedRobot(self.world, seed)
        self.robot.configure(
            BodySettings(backlash_deg=rehearsal.backlash_deg),
            CameraSettings(late_s=rehearsal.camera_delay_s, dropped=rehearsal.lost),
        )
        self.cameras = [BenchCamera(self, eye) for eye in (0, 1)]
        self.held: Array | None = spec.column("rest")
        """Where a person holds the joints that are limp, if anyone does."""

        low, high = spec.column("low"), spec.column("high")
        slides = np.array([joint.kind == "slide" for joint in spec.joints])
        # A servo may be mounted either way round.
        ways = chance.choice([-1, 1], len(low))
        self._gears, self._middle = (
            ways * np.where(slides, _STROKE / (high - low), 1),
            (low + high) / 2,
        )
        ends = np.clip(np.sort([self.encoders(low), self.encoders(high)], axis=0), 0, COUNTS - 1)
        self.motors = [Motor() for _ in low]
        servos = [
            MAKES[driver](
                index + 1, motor, max(int(least) - 20, 0), min(int(most) + 20, COUNTS - 1)
            )
            for index, (motor, least, most) in enumerate(zip(self.motors, *ends, strict=True))
        ]
        self._aims = self._under_way = self.encoders(self.held)
        self._sense()
        self.wire = Wire(servos, rehearsal.lost, seed)

    def now(self) -> float:
        return self.world.ticks * TICK_S

    def wait_until(self, moment: float) -> None:
        while self.now() < moment - TICK_S / 2:
            self.step()

    def close(self) -> None:
        self.wire.unplug()

    def step(self) -> None:
        """Let one period pass. A goal takes effect in the period after the one that it came in."""
        self.wire.deliver()
        goals, on, speeds, limits, positions = np.transpose(
            [(m.goal, m.on, m.speed, m.limit, m.position) for m in self.motors]
        )
        free = positions if self.held is None else self.encoders(self.held)
        ramp = np.clip(goals, self._aims - speeds * TICK_S, self._aims + speeds * TICK_S)
        due = np.where(on, self._under_way, free)
        self._aims = self._under_way = np.where(on, ramp, positions)
        force = self._stall * np.where(on, limits, float(self.held is not None))
        self.world.model.actuator_forcerange[self._actuators] = np.outer(force + 1e-9, [-1, 1])
        # A motor that is switched off no longer brakes its joint.
        hinges = self.world.model.jnt_dofadr[self.world.model.actuator_trnid[self._actuators, 0]]
        braking = np.where(on, 1.0, 0.05) * self._stall / _FREE_SPEED
        self.world.model.dof_damping[hinges[:-1]] = braking[:-1]
        self.robot.act(Command((due - COUNTS / 2) * STEP / self._gears + self._middle))
        self._sense()

    @property
    def _actuators(self) -> list[int]:
        model = self.world.model
        driven = model.actuator_trnid[:, 0].tolist()
        return [driven.index(model.joint(joint.name).id) for joint in self.robot.spec.joints]

    def encoders(self, joints: Array) -> Array:
        """Return the counts that the servos read in a posture."""
        return COUNTS / 2 + self._gears * (joints - self._middle) / STEP

    def _sense(self) -> None:
        positions = self.encoders(self.robot.observe().joints)
        loads = self.world.data.actuator_force[self._actuators] / self._stall * np.sign(self._gears)
        for motor, position, load in zip(self.motors, positions, loads, strict=True):
            motor.position, motor.load = round(position), float(load) * motor.on


@dataclass
class BenchCamera:
    bench: Bench
    eye: int
    frozen: Frame | None = None
    """Set this to the latest frame, and the camera sends no more."""

    def latest(self) -> Frame:
        if self.frozen:
            return self.frozen
        robot = self.bench.robot
        frame = robot.observe().frames[self.eye]
        return Frame(min(frame.time + robot.camera.late_s, self.bench.now()), frame.capture)

    def close(self) -> None:
        """It holds nothing."""


def _fit_servos(individual: Individual) -> Array:
    """Make each motor as soft as a cheap servo, and return its stall torque."""
    blueprint, stall = individual.blueprint, []
    motors = {motor.target: motor for motor in blueprint.actuators}
    for link in blueprint.bodies:
        link.gravcomp = 0
    for joint in individual.spec.joints:
        motor = motors[joint.name]
        torque = float(motor.forcerange[1])
        if joint.group == "gripper":
            torque /= _GRIP_SHARE
        else:
            motor.set_to_position(kp=torque / _BAND, dampratio=0.6)
        stall.append(torque)
    return np.array(stall)
