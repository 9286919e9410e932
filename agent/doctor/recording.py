"""Writing a physical robot's body file, from what is sensed as its owner moves the limp arm."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ontogeny.agent.doctor import measuring
from ontogeny.agent.doctor.findings import Findings, colours_in, unseen_markers
from ontogeny.agent.doctor.owners import Owner
from ontogeny.agent.doctor.physical import find_servos, unanswered
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Array, Image
from ontogeny.hardware.real.body import Line, RealBody, Rehearsal
from ontogeny.hardware.real.cameras import thumbnail
from ontogeny.hardware.real.devices import Devices
from ontogeny.hardware.servos.bus import persistently

_END_STOP = 0.05
"""[rad] Kept from the farthest that a joint was moved."""
_LEAST_TRAVEL = 0.3
_ARM_SPEED, _GRIP_SPEED, _HEAD_SPEED = 1.5, 2.0, 1.5
_FACE = "With the arm at rest, turn the head to look at the hand. Then press Enter."
_POSTURES, _LEAST_FRAMES = 16, 90


class Recorder:
    """After the head's servos come the arm's, from the base outwards, and last the gripper's."""

    def __init__(
        self,
        devices: Devices,
        owner: Owner,
        ids: Sequence[int],
        findings: Findings,
        head: Sequence[int] = (),
        named: Sequence[int] = (),
    ) -> None:
        self._devices, self._owner, self._findings = devices, owner, findings
        self._servos, self._head = find_servos(devices.bus, ids), len(head)
        if silent := unanswered([*head, *named], self._servos):
            raise BadInput(silent[0])
        limb = [number for number in self._servos if number not in head]
        self._ids = [*head, *limb]
        if not 5 <= len(limb) <= 8:
            raise BadInput(
                f"servos {limb} answer, and an arm has 4 to 7 and a gripper; check their power "
                "and --baud, or list them with --ids, from the base to the gripper, and any that "
                "turn the cameras with --head"
            )
        for number, servo in self._servos.items():
            if servo.unfit:
                raise BadInput(f"servo {number} cannot be used: {servo.unfit}")

    def record(
        self,
        line: Line,
        cameras: Sequence[int | str],
        rehearsal: Rehearsal | None,
        stickers: bool = False,
    ) -> RealBody:
        owner = self._owner
        *joints, gripper = self._ids[self._head :]
        owner.do(
            "support",
            f"The arm is servos {', '.join(map(str, joints))}, and the gripper is servo {gripper}. "
            "If that is wrong, type no.\nThe arm is about to go limp. Support it, and press Enter.",
        )
        for number in self._ids:
            persistently(partial(self._devices.bus.release, number))
        colours = self._choose_colours(stickers)
        baseline = self._baseline()
        rest, images = self._rest(colours[:3])
        shut, wide = self._grip(rest)
        low, high = self._ranges(rest)
        postures, delay = self._postures(rest, colours[:3])
        for eye, image in zip(("left", "right"), images, strict=True):
            self._findings.show(f"{eye} camera", image)

        neck = self._head
        head = {
            f"head{n + 1}": self._joint(n, low[n], high[n], rest[n], _HEAD_SPEED)
            for n in range(neck)
        }
        arm = {
            f"joint{n - neck + 1}": self._joint(n, low[n], high[n], rest[n], _ARM_SPEED)
            for n in range(neck, len(rest) - 1)
        }
        holding = shut + 0.65 * (wide - shut)
        grip = self._joint(-1, min(shut, wide), max(shut, wide), holding, _GRIP_SPEED, wide < shut)
        eyes = {
            eye: {"device": device, "view": thumbnail(image)}
            for eye, device, image in zip(("left", "right"), cameras, images, strict=True)
        }
        postures = np.clip(postures[:, neck:-1], *np.transpose([j["range"] for j in arm.values()]))
        return RealBody.model_validate(
            {
                "bus": line,
                "rehearsal": rehearsal,
                "joints": {"head": head, "arm": arm, "gripper": {"gripper": grip}},
                "markers": dict(zip(colours, ("finger", "finger", "wrist"), strict=False)),
                "stickers": stickers,
                "caregiver": dict(
                    zip(("hand", "elbow", "other_shoulder", "shoulder"), colours[3:], strict=True)
                ),
                "cameras": eyes | {"baseline": baseline, "delay_s": delay},
                "postures": postures.round(3).tolist(),
            }
        )

    def _images(self) -> list[Image]:
        return [camera.latest().image for camera in self._devices.cameras]

    def _joints(self, near: Array | None = None) -> Array:
        """Return each servo's angle from its middle; past its zero, counted on from `near`."""
        readings = persistently(partial(self._devices.bus.read, self._ids))
        joints = np.array([reading.angle for reading in readings]) - np.pi
        return joints if near is None else near + (joints - near + np.pi) % math.tau - np.pi

    def _choose_colours(self, stickers: bool) -> list[str]:
        self._owner.do(
            "bare", "Take all toys and markers out of the cameras' view, and press Enter."
        )
        present = measuring.colours_present(self._images())
        colours = measuring.rarest_colours(present)
        for colour in (*colours[:4], *measuring.TOYS):
            if present[colour]:
                warning = f"something {colour} is in view; cover it, or it will mislead the robot"
                self._owner.tell(f"Warning: {warning}.")
                self._findings.problems.append(warning)
        kind = "round sticker" if stickers else "ball"
        tabs = " Put each on a tab of card that stands out and faces the cameras." * stickers
        self._owner.wear(
            colours[:3],
            f"Fix a {colours[0]} and a {colours[1]} {kind}, about 18 mm across, to the backs of "
            f"the two fingertips, and a {colours[2]} one to the side of the hand, 6 cm above them."
            f"{tabs} Then press Enter.",
        )
        return colours

    def _baseline(self) -> float:
        while True:
            answer = self._owner.do("baseline", "How far is it from lens to lens, in centimetres?")
            number = answer.lower().removesuffix("cm").strip().replace(",", ".")
            if number.replace(".", "", 1).isdecimal() and 3 <= float(number) <= 150:
                return round(float(number) / 100, 4)
            self._owner.do("again", "That is not a number from 3 to 150. Press Enter.")

    def _rest(self, markers: list[str]) -> tuple[Array, list[Image]]:
        turn = " Turn the head to where the toys will lie." if self._head else ""
        while True:
            self._owner.do(
                "rest",
                "Hold the arm in its rest posture: fingers down and half open, 13 cm above the "
                "table, over the near edge of where the toys will lie, with all markers facing the "
                f"cameras.{turn} Then press Enter.",
            )
            rest, images = self._joints(), self._images()
            if self._head:
                self._owner.do("face", _FACE)
            if not (troubles := unseen_markers(self._images(), markers)):
                return rest, images
            self._owner.do("again", "\n".join([*troubles, "Press Enter to try again."]))

    def _grip(self, rest: Array) -> tuple[float, float]:
        while True:
            self._owner.do("shut", "Shut the fingers until they just touch, and press Enter.")
            shut = float(self._joints(rest)[-1])
            self._owner.do("open", "Open them to 8 cm, or as far as they go, and press Enter.")
            wide = float(self._joints(rest)[-1])
            if abs(wide - shut) > _LEAST_TRAVEL / 2:
                return shut, wide
            self._owner.do(
                "again", f"Servo {self._ids[-1]} hardly moved. Press Enter to try again."
            )

    def _ranges(self, rest: Array) -> tuple[Array, Array]:
        low = high = now = rest
        while True:
            text = (
                "Move each joint slowly to both ends of where it may safely go. Then press Enter."
            )
            for _ in self._owner.move("ranges", text):
                now = self._joints(now)
                low, high = np.minimum(low, now), np.maximum(high, now)
            if not (stiff := np.flatnonzero((high - low)[:-1] < _LEAST_TRAVEL).tolist()):
                return np.minimum(low + _END_STOP, rest), np.maximum(high - _END_STOP, rest)
            self._owner.do("again", f"Servo {self._ids[stiff[0]]} has hardly moved. Press Enter.")

    def _postures(self, rest: Array, markers: list[str]) -> tuple[Array, float]:
        times, joints, sights = [], [], {}
        if self._head:
            self._owner.do("face", _FACE)
        while True:
            text = (
                "For 20 seconds, move the hand briskly about over the table, fingers down and "
                "markers in view of the cameras, never lower than 6 cm. Then press Enter."
            )
            for _ in self._owner.move("postures", text):
                joints.append(self._joints(rest))
                times.append(self._devices.clock.now())
                frame = self._devices.cameras[0].latest()
                seen = colours_in(frame.image)
                if all(colour in seen and not seen[colour].clipped for colour in markers):
                    sights[frame.time] = joints[-1], np.ravel([seen[c].centre for c in markers])
            if len(sights) >= _LEAST_FRAMES and np.ptp(joints, axis=0).max() > _LEAST_TRAVEL:
                break
            self._owner.do("again", "The markers were seldom seen to move. Press Enter to go on.")
        postures, pixels = (np.array(part) for part in zip(*sights.values(), strict=True))
        delay = measuring.camera_delay(
            np.array(times), np.array(joints), np.array(list(sights)), pixels
        )
        self._findings.facts.append(f"the cameras are {1000 * delay:.0f} ms late")
        postures[:, : self._head] = rest[: self._head]
        return measuring.spread_out(postures, rest, _POSTURES), delay

    def _joint(
        self,
        index: int,
        low: float,
        high: float,
        rest: float,
        speed: float,
        backwards: bool = False,
    ) -> dict[str, Any]:
        number = self._ids[index]
        servo = self._servos[number]
        if low < -np.pi or high > np.pi:
            # Sent across its zero, a servo would go the long way round.
            self._findings.problems.append(
                f"servo {number} passes its encoder's zero, so its range was cut there; centre it "
                "with its maker's tool or LeRobot's calibration, and record again"
            )
        ends = np.clip([low, high], servo.low - np.pi + 0.01, servo.high - np.pi - 0.01)
        if ends[0] == ends[1]:
            raise BadInput(
                f"servo {number} moves wholly outside the limits stored in it; calibrate it"
            )
        way = -1 if backwards else 1
        return {
            "id": number,
            "range": sorted((way * ends).round(3).tolist()),
            "rest": round(way * float(np.clip(rest, *ends)), 3),
            "max_speed": speed,
            "reversed": backwards,
            "calibration": servo.calibration,
        }
