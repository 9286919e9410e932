"""The simulated robot: noisy senses and limited, imperfect motion over the true world."""

from functools import lru_cache, partial
from typing import Any

import cv2
import numpy as np

from ontogeny.hardware.bodies.settings import BodySettings, CameraSettings
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.interface import Array, BodySpec, Command, Frame, Image, Observation
from ontogeny.hardware.safety import Limits
from ontogeny.hardware.sim.individual import EYES
from ontogeny.hardware.sim.render import View, render
from ontogeny.hardware.sim.scene import Event
from ontogeny.hardware.sim.world import World

_ENCODERS, _PIXELS, _KNOCKS, _DROPS = range(4)
_SLIDE_NOISE = 0.05
"""A slide's encoder noise [m] for each radian of a hinge's."""


class SimulatedRobot:
    """All noise is keyed by seed and tick, so looking at a frame or not changes nothing else.

    An encoder reads its motor. The link stands off from that by the joint's zero, what has slipped
    since birth, backlash, and sag.
    """

    def __init__(self, world: World, seed: int) -> None:
        self.world, self._seed = world, seed
        self.body, self.camera = BodySettings(), CameraSettings()
        self._limits = Limits(self.spec, TICK_S)
        self._sent = self.spec.column("rest")
        self._slip, self._play, self._sag = np.zeros((3, len(self.spec.joints)))
        self._seized = np.full(len(self.spec.joints), np.nan)
        self._injuries: list[str] = []
        self._worn = BodySettings()
        hinges = np.array([joint.kind == "hinge" for joint in self.spec.joints])
        groups = np.array([joint.group for joint in self.spec.joints])
        self._noise_scale = np.where(hinges, 1.0, _SLIDE_NOISE)
        self._loose, self._arm_hinges = hinges & (groups != "gripper"), hinges & (groups == "arm")
        heaviest = np.abs(world.load[self._arm_hinges]).max(initial=1e-9)
        self._compliance = self._arm_hinges / heaviest

    @property
    def spec(self) -> BodySpec:
        return self.world.individual.spec

    def configure(self, body: BodySettings, camera: CameraSettings) -> None:
        body = self._worn.model_copy(update=body.model_dump(exclude_unset=True))
        if body.knock_deg != self.body.knock_deg:
            self._knock(body.knock_deg - self.body.knock_deg, self._chance(_KNOCKS, 0))
        self.body, self.camera = body, camera

    def injure(self, event: Event) -> None:
        """Suffer an event's injury, unless the robot already has."""
        injury = event.model_dump_json(exclude={"when", "at_s", "repeat"})
        if injury in self._injuries:
            return
        self._injuries.append(injury)
        world, chance = self.world, self._chance(_KNOCKS, len(self._injuries))
        names = np.array([joint.name for joint in self.spec.joints])
        if event.knock_deg:
            self._knock(event.knock_deg, chance)
        if event.slip:
            self._slip = self._slip + (names == event.slip.joint) * np.radians(event.slip.deg)
        if event.lock:
            self._seized = np.where(names == event.lock, world.joints, self._seized)
        if knock := event.knock_camera:
            axis = chance.normal(size=3)
            turn = np.radians(knock.deg) * axis / np.linalg.norm(axis)
            world.camera_turns = world.camera_turns + np.outer(np.equal(EYES, knock.eye), turn)
        if event.longer_fingers:
            world.finger_growth += event.longer_fingers
            world.rebuild()

    def observe(self) -> Observation:
        world = self.world
        noise = self._chance(_ENCODERS, world.ticks).standard_normal(len(self._sent))
        joints = (
            world.joints - self._offsets() + noise * self.body.encoder_noise * self._noise_scale
        )
        taken = self._newest_frame()
        frames = (
            Frame(taken * TICK_S, partial(self._capture, e, taken, world.ticks)) for e in (0, 1)
        )
        return Observation(world.ticks * TICK_S, joints, world.touch, tuple(frames))

    def act(self, command: Command) -> Command:
        sent = self._limits.apply(command, self._sent)
        half = self._loose * np.radians(self.body.backlash_deg) / 2
        self._play = np.clip(self._play - (sent.targets - self._sent), -half, half)
        self._sag = np.radians(self.body.sag_deg) * self._compliance * self.world.load
        self._sent = sent.targets
        self.world.step(
            np.where(np.isnan(self._seized), self._sent + self._offsets(), self._seized)
        )
        return sent

    def halt(self) -> None:
        """Nothing to do: the simulated joints move only within `act`."""

    def view(self, eye: int, ticks_ago: int = 0) -> View:
        site = self.world.as_it_was(ticks_ago).site(f"eye/{EYES[eye]}")
        rotation = site.xmat.reshape(3, 3) @ cv2.Rodrigues(self.world.camera_turns[eye])[0]
        focal = float(self.world.individual.focals[eye]) * self.camera.width
        return View(site.xpos.copy(), rotation, focal, self.camera.width)

    def wear(self) -> dict[str, Any]:
        """Return how the body differs from what its seed built, which a brain takes with it."""
        return {
            "gears": self.body.model_dump(include={"backlash_deg", "sag_deg", "encoder_noise"}),
            "injuries": list(self._injuries),
            "slip": self._slip,
            "seized": self._seized,
            "camera_turns": self.world.camera_turns,
            "finger_growth": self.world.finger_growth,
        }

    def wear_like(self, wear: dict[str, Any]) -> None:
        world = self.world
        self._worn, self._injuries = BodySettings(**wear["gears"]), list(wear["injuries"])
        self._slip, self._seized = self._slip + wear["slip"], wear["seized"]
        world.camera_turns, world.finger_growth = wear["camera_turns"], wear["finger_growth"]
        world.rebuild()

    def state(self) -> dict[str, Any]:
        arrays = {name: getattr(self, f"_{name}") for name in _STORED}
        return arrays | {"injuries": list(self._injuries), "knock_deg": self.body.knock_deg}

    def restore(self, state: dict[str, Any]) -> None:
        for name in _STORED:
            setattr(self, f"_{name}", state[name])
        self._injuries = list(state["injuries"])
        self.body = self.body.model_copy(update={"knock_deg": state["knock_deg"]})

    def _chance(self, *key: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, *key])

    def _offsets(self) -> Array:
        return self.world.individual.zeros + self._slip + self._play + self._sag

    def _knock(self, degrees: float, chance: np.random.Generator) -> None:
        ways = chance.choice([-1, 1], len(self._slip))
        self._slip = self._slip + self._arm_hinges * ways * np.radians(degrees)

    def _newest_frame(self) -> int:
        """Return the tick of the newest frame that has arrived."""
        oldest = self.world.ticks - self.world.memory
        taken = max(self.world.ticks - round(self.camera.late_s / TICK_S), oldest)
        dropped = self.camera.dropped
        while dropped and taken > oldest and self._chance(_DROPS, taken).random() < dropped:
            taken -= 1
        return taken

    def _capture(self, eye: int, taken: int, tick: int) -> Image:
        if tick != self.world.ticks:
            raise RuntimeError("a frame was first read after the world had moved on")
        ago = min(tick - taken, self.world.memory)
        view = self.view(eye, ago)
        if self.camera.covered:
            image = np.zeros((view.height, view.width, 3), np.uint8)
        else:
            image = render(self.world, view, ticks_ago=ago)
        grain = _grain(image.size, self.camera.noise)
        start = self._chance(_PIXELS, eye, taken).integers(image.size)
        noise = grain[start : start + image.size].reshape(image.shape)
        return np.asarray(cv2.add(image, noise, dtype=cv2.CV_8U), np.uint8)


_STORED = ("sent", "slip", "play", "sag", "seized")


@lru_cache(maxsize=4)
def _grain(size: int, deviation: float) -> np.ndarray:
    """Two frames' worth of noise, to cut from: drawing it afresh costs more than the rays."""
    return np.random.default_rng(size).normal(0, deviation, 2 * size).round().astype(np.int16)
