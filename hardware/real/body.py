"""The body file of a physical robot. It needs no model: `ontogeny doctor --record` writes it."""

import math
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from ontogeny.hardware import documents
from ontogeny.hardware.bodies.body import SHIPPED, Body, Joint, Worn, check_markers, load_body
from ontogeny.hardware.colours import HUES, Colour
from ontogeny.hardware.documents import BadInput, Disk, Strict, disk
from ontogeny.hardware.documents.files import locate, read_extended
from ontogeny.hardware.interface import BodySpec, Group, JointSpec, MarkerSpec


class Line(Strict):
    driver: str = Field(description="feetech, dynamixel, or one that a package adds.")
    port: str = Field(default="", description="Such as /dev/ttyACM0 or COM3.")
    baud: int = Field(default=1_000_000, gt=0)


class ServoJoint(Joint):
    """Its position [rad] is the servo's angle from the middle of its turn."""

    id: int = Field(ge=0, le=252)
    reversed: bool = Field(default=False, description="Count the other way.")
    calibration: str = Field(default="", description="What the servo had stored when recorded.")
    max_speed: float = Field(gt=0, le=6, description="[rad/s]")

    @field_validator("range")
    @classmethod
    def _within_one_turn(cls, ends: tuple[float, float]) -> tuple[float, float]:
        """A range that is narrowed in degrees would free the joint of all limits."""
        if max(map(abs, ends)) > math.pi:
            raise ValueError("a servo's range is from -3.14 to 3.14 at most; give it in radians")
        return ends


class ServoJoints(Strict):
    head: dict[str, ServoJoint] = Field(default_factory=dict)
    arm: dict[str, ServoJoint] = Field(min_length=3)
    gripper: dict[str, ServoJoint] = Field(min_length=1, max_length=1)

    @property
    def listed(self) -> list[tuple[str, Group, ServoJoint]]:
        groups: tuple[Group, ...] = ("head", "arm", "gripper")
        return [(n, group, joint) for group in groups for n, joint in getattr(self, group).items()]


class Webcam(Strict):
    device: int | str = Field(description="OpenCV's number for it, or its path.")
    view: str = Field(
        default="", pattern="^([0-9a-f]{192})?$", description="A thumbnail, to know it again by."
    )


class Webcams(Strict):
    left: Webcam
    right: Webcam
    baseline: float = Field(ge=0.03, le=1.5, description="From lens to lens [m].")
    delay_s: float = Field(default=0.1, ge=0, le=0.5, description="A frame's age when it arrives.")


class Safety(Strict):
    load: float = Field(default=0.7, ge=0.1, le=1, description="A share of the stall torque.")
    grip: float = Field(default=0.3, ge=0.05, le=0.7, description="Likewise, for the gripper.")
    jolt: float = Field(default=0.02, ge=0.01, le=0.2, description="A move not asked for [rad].")
    celsius: float = Field(default=60, ge=30, le=70, description="The hottest that a servo may be.")
    stale_s: float = Field(default=0.06, ge=0.04, le=0.4, description="A wait for a frame [s].")


class Rehearsal(Strict):
    """Emulated servos and rendered cameras, on a simulated body, stand in for the devices."""

    body: str
    model: str | None = Field(default=None, description="The maker's model, if the body needs it.")
    seed: int = Field(default=0, ge=0, description="Which individual of that body.")
    backlash_deg: float = Field(default=0.5, ge=0, le=3)
    camera_delay_s: float = Field(default=2 / 30, ge=0, le=0.5)
    lost: float = Field(default=0.005, ge=0, le=0.5, description="The share of packets and frames.")


class RealBody(Strict):
    description: str = ""
    bus: Line
    rehearsal: Rehearsal | None = None
    joints: ServoJoints
    markers: dict[Colour, Literal["finger", "wrist"]]
    stickers: bool = Field(default=False, description="The markers are flat, and not balls.")
    caregiver: Worn = Field(default_factory=Worn)
    cameras: Webcams
    safety: Safety = Field(default_factory=Safety)
    postures: list[list[float]] = Field(
        min_length=1, max_length=1000, description="Safe postures of the arm, shown by hand."
    )

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        check_markers(dict(self.markers.items()), self.caregiver)
        ids = [joint.id for _, _, joint in self.joints.listed]
        if len(set(ids)) < len(ids):
            raise ValueError("two joints have the same id; give each servo its own")
        if not (self.bus.port or self.rehearsal):
            raise ValueError("the bus has no port; add one, such as /dev/ttyACM0 or COM3")
        if self.cameras.left.device == self.cameras.right.device:
            raise ValueError("both cameras are the same device; name two")
        if self.rehearsal and {self.cameras.left.device, self.cameras.right.device} != {0, 1}:
            raise ValueError("a rehearsal's cameras are devices 0 and 1; name those")
        if any(len(posture) != len(self.joints.arm) for posture in self.postures):
            raise ValueError(f"a posture has one number for each of {', '.join(self.joints.arm)}")
        return self

    @property
    def spec(self) -> BodySpec:
        joints = tuple(
            JointSpec(name, "hinge", group, *joint.range, joint.rest, joint.max_speed)
            for name, group, joint in self.joints.listed
        )
        markers = tuple(MarkerSpec(hue, part, self.stickers) for hue, part in self.markers.items())
        worn, shown = self.caregiver.model_dump(), tuple(map(tuple, self.postures))
        name, baseline = self.bus.driver, self.cameras.baseline
        return BodySpec(name, joints, markers, baseline, HUES, worn, shown, soft=True)

    @property
    def identity(self) -> list[object]:
        """All that a learned map depends on. Ports, speeds, ranges and limits may change."""
        joints = [(n, j.id, j.reversed, j.calibration, j.rest) for n, _, j in self.joints.listed]
        return [joints, self.markers, self.stickers, self.cameras.baseline, self.rehearsal]


def load_any_body(name_or_path: str | Path) -> Body | RealBody:
    """A file with a `bus` is that of a physical robot, or of its rehearsal."""
    if "bus" in read_extended(locate(name_or_path, SHIPPED), SHIPPED, [])[0]:
        return documents.load(name_or_path, RealBody, SHIPPED)
    return load_body(name_or_path)


def as_it_is_now(name_or_path: str | Path, kept: RealBody) -> RealBody:
    """Read the file itself, and not a run's copy of it: ports and cameras change their names."""
    token = disk.set(Disk())
    try:
        body = load_any_body(name_or_path) if Path(name_or_path).is_file() else kept
    finally:
        disk.reset(token)
    if not isinstance(body, RealBody) or body.identity != kept.identity:
        raise BadInput(f"{name_or_path} now describes another body than the run began with")
    return body
