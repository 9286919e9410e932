"""A physical robot, behind the same interface as a simulated one.

A goal is never more than one tick's travel ahead, and nothing here turns a servo's torque off. So
whatever ends the stream of goals, a killed process or a pulled cable included, leaves the arm
holding within a step of where it was.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import numpy as np

from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Array, Command, Frame, Observation
from ontogeny.hardware.real.body import RealBody
from ontogeny.hardware.real.cameras import refuse_swapped
from ontogeny.hardware.real.devices import Devices
from ontogeny.hardware.real.vigilance import Vigilance
from ontogeny.hardware.safety import Limits, SafetyError
from ontogeny.hardware.servos.bus import BusError, Reading, persistently

_CREEP = 0.3
"""[rad/s] The speed of the first move, from wherever the arm is to its rest."""
_NEAR_REST = 0.6
"""[rad] From farther off than this, a blind move to rest could sweep the table."""
_TRIM_RATE, _TRIM_MOST, _TRIM_WAIT = 0.3, 0.035, 3
_COAST = 1.5
"""Ticks for which a moving joint runs on. A goal short of that would pull it back."""
_LATE = 1.35
_BRISK = 0.01
"""[rad] In a tick."""
_GRIP_FORCE = 10.0
"""[N] What is reported of a gripper at its limit. A servo's load tells little more than that."""


class RealRobot:
    def __init__(self, body: RealBody, devices: Devices) -> None:
        """Check that the devices are the body's own. Nothing is written to them."""
        self.body, self.spec, self._devices = body, body.spec, devices
        servos = [joint for _, _, joint in body.joints.listed]
        self._ids = [joint.id for joint in servos]
        self._ways = np.array([-1 if joint.reversed else 1 for joint in servos])
        self._grip = self.spec.indices("gripper")[0]
        self._limits, self._vigilance = Limits(self.spec, TICK_S), Vigilance(self.spec, body.safety)
        self._trim, self._still, self._travel = np.zeros((3, len(servos)))
        self._engaged, self._remark, self._force = False, "", 0.0
        self._steady = False
        """Whether this tick's reading came on time. After a late one, joints catch up and wait."""
        self._stop: SafetyError | None = None
        self._born = self._due = self._acted = self._read_at = devices.clock.now()
        self._ends = np.transpose(
            [self._recognise(name, j.id, j.calibration) for name, _, j in body.joints.listed]
        )
        if not body.joints.head:
            self._know_cameras()
        self._sent = self._joints = self.spec.column("rest")

    def engage(self) -> None:
        """Take hold of the present posture. Call this only once a person has agreed."""
        with self._guarded():
            self._read()
            angles, rest = self._angles(self._joints), self.spec.column("rest")
            for index, joint in enumerate(self.spec.joints):
                if not self._ends[0, index] <= angles[index] <= self._ends[1, index]:
                    raise BadInput(
                        f"{joint.name} is beyond the limits stored in its servo; ease it back"
                    )
                if (
                    joint.group == "arm"
                    and abs(off := self._joints[index] - rest[index]) > _NEAR_REST
                ):
                    raise BadInput(
                        f"{joint.name} is {abs(np.degrees(off)):.0f} degrees from its rest; hold "
                        "the arm near its rest (`ontogeny body relax` lets a stiff one go)"
                    )
            safety, bus = self.body.safety, self._devices.bus
            for servo, joint, angle in zip(self._ids, self.spec.joints, angles, strict=True):
                load = safety.grip if joint.group == "gripper" else safety.load
                persistently(partial(bus.engage, servo, float(angle), 1.2 * joint.max_speed, load))
        self._sent, self._engaged = self._joints, True
        self._acted = self._devices.clock.now()

    def creep_to_rest(self) -> Iterator[None]:
        """Move slowly to the rest posture, yielding after each tick."""
        start, rest = self._sent, self.spec.column("rest")
        ticks = round(max(np.pi / 2 * np.abs(rest - start).max() / _CREEP, 0.5) / TICK_S)
        for share in (1 - np.cos(np.pi * np.arange(1, ticks + 1) / ticks)) / 2:
            self.observe()
            self.act(Command(start + share * (rest - start)))
            yield
        # Cameras on a head show what they did in the recording only now.
        if self.body.joints.head:
            self._know_cameras()

    def observe(self) -> Observation:
        """Wait for the next tick, and sense."""
        clock = self._devices.clock
        with self._guarded():
            # Lost time is not made up for: hurried ticks would be a faster arm.
            self._due = max(self._due + TICK_S, clock.now())
            clock.wait_until(self._due)
            before, readings = self._read_at, self._read()
            self._steady = 0 < self._read_at - before < _LATE * TICK_S
            self._vigilance.check_loop(clock.now() - self._acted)
            if self._vigilance.unwell(readings):
                readings = self._read()
                self._vigilance.check_health(readings)
            self._vigilance.check_contact(readings, self._joints)
            if self._steady:
                self._vigilance.check_jolt(self._travel)
            frames = self._frames()
        now = self._acted = clock.now()
        self._force = self._pinch(readings[self._grip])
        late = self._born + self.body.cameras.delay_s
        return Observation(
            now - self._born,
            self._joints,
            np.full(2, self._force),
            tuple(Frame(frame.time - late, frame.capture) for frame in frames),
        )

    def act(self, command: Command) -> Command:
        if not self._engaged:
            raise RuntimeError("a physical robot was commanded before anyone agreed to its moving")
        with self._guarded():
            self._vigilance.check_loop(self._devices.clock.now() - self._acted)
            sent = self._limits.apply(command, self._sent)
            self._still = np.where(sent.targets == self._sent, self._still + 1, 0)
            self._sent = sent.targets
            # A cheap servo stops short under the arm's weight. Ask for as much more as it lacks;
            # but not with a toy in the hand, which may be resting on the table.
            free = (self._still > _TRIM_WAIT) & (not self._force)
            lack = np.where(free, self._sent - self._joints, 0.0)
            lack[(np.abs(lack) < 0.002) | (np.arange(len(lack)) == self._grip)] = 0
            self._trim = np.clip(self._trim + _TRIM_RATE * lack, -_TRIM_MOST, _TRIM_MOST)
            # The write has no reply, and one that was lost at speed would be felt as a jolt.
            for _ in range(2 if self._vigilance.pace > _BRISK else 1):
                self._write(self._sent + self._trim)
        steady = self._steady and self._devices.clock.now() - self._read_at < _LATE * TICK_S
        alert = steady and not command.feeling
        self._vigilance.sent(self._sent, self._sent + self._trim if alert else None)
        self._acted, remark, self._remark = self._devices.clock.now(), self._remark, ""
        return Command(sent.targets, "; ".join(filter(None, [sent.limited, remark])))

    def halt(self) -> None:
        """Send no more: the servos hold their last goals, and the fingers their toy."""
        self._vigilance.sent(self._sent)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Stop for good at the first fault."""
        if self._stop:
            raise self._stop
        try:
            yield
        except BusError as error:
            self._stop = SafetyError("bus", f"the bus timed out: {error}")
            raise self._stop from error
        except SafetyError as error:
            self._stop = error
            if self._engaged and error.kind in ("heat", "servo", "contact"):
                self._brake(yielding=error.kind == "contact")
            raise

    def _frames(self) -> list[Frame]:
        """Return the latest frames. A moving arm whose cameras falter stops, and waits for them."""
        clock, waited = self._devices.clock, False
        while True:
            frames = [camera.latest() for camera in self._devices.cameras]
            if self._vigilance.can_see([clock.now() - frame.time for frame in frames]):
                return frames
            if not waited:
                self._brake()
                self._remark, waited = "paused: a camera's frames were late", True
            clock.wait_until(clock.now() + TICK_S)

    def _brake(self, yielding: bool = False) -> None:
        """Take back the goals that the joints have not reached, but for the way that they coast.

        A `yielding` joint that is pushed off its course stays there, and so stops pressing.
        """
        coast = _COAST * self._travel
        ahead = np.sort([np.zeros_like(self._sent), self._sent - self._joints], axis=0)
        goals = self._joints + self._trim + (coast if yielding else np.clip(coast, *ahead))
        goals[self._grip] = self._sent[self._grip]
        # The write has no reply, so it is repeated in case it is lost.
        for _ in range(3):
            with suppress(BusError):
                self._write(goals)

    def _know_cameras(self) -> None:
        images = [camera.latest().image for camera in self._devices.cameras]
        refuse_swapped(images, [self.body.cameras.left.view, self.body.cameras.right.view])

    def _recognise(self, name: str, number: int, calibration: str) -> tuple[float, float]:
        """Return the angles between which a servo lets itself be sent."""
        try:
            answers = (self._devices.bus.describe(number) for _ in range(4))
            servo = next(filter(None, answers), None)
        except BusError as error:
            raise BadInput(str(error)) from error
        if servo is None:
            raise BadInput(
                f"servo {number} ({name}) does not answer; check its power and its cable"
            )
        if servo.unfit:
            raise BadInput(f"servo {number} ({name}) cannot be used: {servo.unfit}")
        if servo.calibration != calibration:
            raise BadInput(
                f"servo {number} ({name}) has {servo.calibration}, not {calibration or 'none'}: "
                "this is another arm, or it has been calibrated since; record the body again"
            )
        return servo.low, servo.high

    def _read(self) -> list[Reading]:
        readings = persistently(partial(self._devices.bus.read, self._ids))
        joints = self._ways * (np.array([reading.angle for reading in readings]) - np.pi)
        if (now := self._devices.clock.now()) > self._read_at + TICK_S / 2:
            self._travel, self._read_at = joints - self._joints, now
        self._joints = joints
        return readings

    def _angles(self, joints: Array) -> Array:
        return self._ways * joints + np.pi

    def _write(self, joints: Array) -> None:
        angles = np.clip(self._angles(joints), *self._ends)
        goals = dict(zip(self._ids, angles.tolist(), strict=True))
        persistently(partial(self._devices.bus.write, goals))

    def _pinch(self, reading: Reading) -> float:
        """Return the fingers' force [N]: none unless they push, and have stopped short."""
        position, share = self._joints[self._grip], reading.load / self.body.safety.grip
        stopped = position - self._sent[self._grip] > 0.03 and self._travel[self._grip] > -0.01
        return _GRIP_FORCE * min(share, 1.0) if stopped and share > 0.3 else 0.0
