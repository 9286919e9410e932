"""The simulated robot: noisy senses and limited motion over the true world."""

from functools import lru_cache, partial
from typing import Any

import cv2
import numpy as np

from ontogeny.hardware.bodies.settings import BodySettings, CameraSettings
from ontogeny.hardware.interface import BodySpec, Command, Frame, Image, Observation
from ontogeny.hardware.safety import Limits
from ontogeny.hardware.sim.individual import EYES
from ontogeny.hardware.sim.render import View, render
from ontogeny.hardware.sim.world import PERIOD, World

_ENCODERS, _PIXELS, _KNOCKS = range(3)
_SLIDE_NOISE = 0.05
"""A slide's encoder noise [m] for each radian of a hinge's."""


class SimulatedRobot:
    """All noise is keyed by seed and tick, so looking at a frame or not changes nothing else."""

    def __init__(self, world: World, seed: int) -> None:
        self.world, self._seed = world, seed
        self.body, self.camera = BodySettings(), CameraSettings()
        self._limits = Limits(self.spec, PERIOD)
        self._sent = self.spec.column("rest")
        self._slip = np.zeros(len(self.spec.joints))
        hinges = np.array([joint.kind == "hinge" for joint in self.spec.joints])
        self._noise_scale = np.where(hinges, 1.0, _SLIDE_NOISE)
        self._knockable = hinges & np.array([joint.group == "arm" for joint in self.spec.joints])

    @property
    def spec(self) -> BodySpec:
        return self.world.individual.spec

    def configure(self, body: BodySettings, camera: CameraSettings) -> None:
        if body.knock_deg != self.body.knock_deg:
            self.knock(body.knock_deg - self.body.knock_deg, key=0)
        self.body, self.camera = body, camera

    def knock(self, degrees: float, key: int) -> None:
        """Slip each arm joint against its encoder, one way or the other as `key` draws."""
        ways = np.random.default_rng([self._seed, _KNOCKS, key]).choice([-1, 1], len(self._slip))
        self._slip = self._slip + self._knockable * ways * np.radians(degrees)

    def observe(self) -> Observation:
        world = self.world
        noise = np.random.default_rng([self._seed, _ENCODERS, world.ticks]).normal(
            0, self.body.encoder_noise * self._noise_scale
        )
        time = world.ticks * PERIOD
        frames = tuple(Frame(time, partial(self._capture, eye, world.ticks)) for eye in range(2))
        joints = world.joints - world.individual.zeros - self._slip + noise
        return Observation(time, joints, world.touch, frames)

    def act(self, command: Command) -> Command:
        sent = self._limits.apply(command, self._sent)
        self._sent = sent.targets
        self.world.step(self._sent + self.world.individual.zeros + self._slip)
        return sent

    def halt(self) -> None:
        """Nothing to do: the simulated joints move only within `act`."""

    def view(self, eye: int) -> View:
        site = self.world.data.site(f"eye/{EYES[eye]}")
        focal = float(self.world.individual.focals[eye]) * self.camera.width
        return View(site.xpos.copy(), site.xmat.reshape(3, 3).copy(), focal, self.camera.width)

    def state(self) -> dict[str, Any]:
        return {"sent": self._sent, "slip": self._slip, "knock_deg": self.body.knock_deg}

    def restore(self, state: dict[str, Any]) -> None:
        self._sent, self._slip = state["sent"], state["slip"]
        self.body = self.body.model_copy(update={"knock_deg": state["knock_deg"]})

    def _capture(self, eye: int, tick: int) -> Image:
        if tick != self.world.ticks:
            raise RuntimeError("a frame was first read after the world had moved on")
        view = self.view(eye)
        if self.camera.covered:
            image = np.zeros((view.height, view.width, 3), np.uint8)
        else:
            image = render(self.world, view)
        grain = _grain(image.size, self.camera.noise)
        start = np.random.default_rng([self._seed, _PIXELS, eye, tick]).integers(image.size)
        noise = grain[start : start + image.size].reshape(image.shape)
        return np.asarray(cv2.add(image, noise, dtype=cv2.CV_8U), np.uint8)


@lru_cache(maxsize=4)
def _grain(size: int, deviation: float) -> np.ndarray:
    """Two frames' worth of noise, to cut from: drawing it afresh costs more than the rays."""
    return np.random.default_rng(size).normal(0, deviation, 2 * size).round().astype(np.int16)
