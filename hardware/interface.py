"""All that a robot's mind may know of its body: what it is told, what it senses, what it sends."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Image = NDArray[np.uint8]
Group = Literal["head", "arm", "gripper"]


@dataclass(frozen=True)
class JointSpec:
    """A joint, in radians if a hinge and metres if a slide. A gripper is open at `high`."""

    name: str
    kind: Literal["hinge", "slide"]
    group: Group
    low: float
    high: float
    rest: float
    max_speed: float


@dataclass(frozen=True)
class MarkerSpec:
    """A coloured ball that the hand wears, or if `flat` a round sticker."""

    colour: str
    part: Literal["finger", "wrist"]
    flat: bool = False


@dataclass(frozen=True)
class BodySpec:
    """What a newborn is told. `baseline` [m], between the cameras at rest, is its one length."""

    name: str
    joints: tuple[JointSpec, ...]
    markers: tuple[MarkerSpec, ...]
    baseline: float
    hues: Mapping[str, float]
    """The hue [degrees] of each colour that a toy or a marker may have."""
    worn: Mapping[str, str]
    """The colour that the caregiver wears on each part: shoulder, other_shoulder, elbow, hand."""
    postures: tuple[tuple[float, ...], ...] = ()
    """Safe postures of the arm's joints, if a person has shown it some by hand."""
    soft: bool = False
    """Whether its servos give under load. Hurried, they would strain as if they met something."""

    def indices(self, group: Group) -> list[int]:
        return [index for index, joint in enumerate(self.joints) if joint.group == group]

    def column(self, name: Literal["low", "high", "rest", "max_speed"]) -> Array:
        return np.array([getattr(joint, name) for joint in self.joints])


@dataclass(frozen=True)
class Frame:
    """One camera's picture. It is made only when read, which must be before the next command."""

    time: float
    capture: Callable[[], Image]

    @cached_property
    def image(self) -> Image:
        """RGB, rows by columns by three."""
        return self.capture()


@dataclass(frozen=True)
class Observation:
    """The senses at one tick: encoders, the force [N] on each finger, and (left, right) frames."""

    time: float
    joints: Array
    contact: Array
    frames: tuple[Frame, ...]


@dataclass(frozen=True)
class Command:
    """Where every joint should be at the next tick, and what a limit changed in it, if anything."""

    targets: Array
    limited: str = ""
    feeling: bool = False
    """Whether the hand expects to touch something, and will stop by itself when it does."""


class Robot(Protocol):
    @property
    def spec(self) -> BodySpec: ...

    def observe(self) -> Observation: ...

    def act(self, command: Command) -> Command:
        """Move for one tick, within the safety limits, and return what was really sent."""

    def halt(self) -> None:
        """Hold every joint where it is, without letting go."""


@dataclass(frozen=True)
class Request:
    """Something that the robot asks of its caregiver."""

    what: str
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    state: Literal["pending", "done", "refused"]
    reason: str = ""


class Caregiver(Protocol):
    """Whoever sets out toys and demonstrates. One request stands at a time."""

    def ask(self, request: Request) -> None: ...

    def poll(self) -> Reply: ...

    def cancel(self) -> None: ...
