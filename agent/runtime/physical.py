"""A being whose body is servos and cameras, or the emulator's rehearsal of them."""

import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from types import ModuleType

from ontogeny.agent.runtime import signals
from ontogeny.agent.runtime.being import Being, State, simulation_only
from ontogeny.agent.runtime.rehearsal import connect
from ontogeny.agent.runtime.settings import Settings
from ontogeny.agent.runtime.thinker import start_thinker
from ontogeny.behaviours.mind import Situation
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Caregiver, Image
from ontogeny.hardware.real.body import RealBody
from ontogeny.hardware.real.person import PromptedCaregiver, await_answer, keyboard
from ontogeny.hardware.real.robot import RealRobot
from ontogeny.hardware.safety import SafetyError
from ontogeny.hardware.sim.scene import Scene
from ontogeny.skills.brain import Brain
from ontogeny.skills.chance import Streams

_CONSENT = (
    "The arm is about to move by itself, slowly at first. Keep its power switch within reach.\n"
    "Hold it near its rest posture, type yes, and let go when it stiffens."
)


class PhysicalBeing(Being):
    """Waking it only reads its devices. It asks leave to move at its first tick.

    Unless it is a rehearsal it has no simulated world, and so no referee and no spectator.
    """

    def __init__(
        self,
        body: RealBody,
        brain: Brain | None,
        seed: int,
        settings: Settings,
        plugins: Sequence[ModuleType] = (),
    ) -> None:
        if why := simulation_only.get():
            raise BadInput(why)
        self._real, self._plugins, self._chance = body, plugins, Streams(seed)
        self.simulated, self._started = body.rehearsal is not None, False
        with ExitStack() as stack:
            self._devices, self.bench = connect(body, stack, seed)
            self._arm = RealRobot(body, self._devices)
            caregiver: Caregiver
            if self.bench:
                self._world, self._robot = self.bench.world, self.bench.robot
                caregiver = self.caregiver = self._simulated_caregiver()
            else:
                worn, now = body.caregiver.model_dump(), self._devices.clock.now
                caregiver = self._person = PromptedCaregiver(keyboard(), now, worn)
            self._wake(self._arm.spec, brain, caregiver, settings)
            try:
                self.mind.perceive(self._arm.observe())
            except SafetyError as error:
                raise BadInput(str(error)) from error
            if not self.bench:
                self.mind.thinker = stack.enter_context(start_thinker())
            self._close = weakref.finalize(self, stack.pop_all().close)

    def close(self) -> None:
        self._close()

    def set_scene(self, scene: Scene | None) -> None:
        scene = scene or Scene()
        if self.bench:
            self.caregiver.begin(scene)
        else:
            toys = [f"the {name} {toy.shape or 'toy'}" for name, toy in scene.toys.items()]
            self._person.toys = ", ".join(toys) or "the toys"
        self.mind.situation = Situation()

    def sense(self) -> None:
        try:
            if not self._started:
                self._start()
            # The time that a person takes is not the robot's, so the tree is not ticked in it.
            while not self.bench and self._person.awaited:
                self._idle()
        except BadInput as error:
            raise signals.Stopped(str(error)) from error
        self.mind.perceive(self._arm.observe())

    def act(self, proposals: Mapping[int, float]) -> None:
        feeling = self.mind.situation.feeling
        self.command = self._arm.act(replace(self.mind.merge(proposals), feeling=feeling))
        self.mind.commanded = self.command.targets
        if self.bench:
            self.caregiver.step()

    def halt(self) -> None:
        self._arm.halt()

    def eye_images(self) -> tuple[Image, ...]:
        return tuple(camera.latest().image for camera in self._devices.cameras)

    def picture(self, width: int = 480) -> Image:
        if not self.bench:
            raise BadInput("nobody films a physical robot; leave out --video")
        return super().picture(width)

    def brain(self) -> State:
        return self.mind.brain.state() | {"body": self._real.model_dump(mode="json")}

    def state(self) -> State:
        return self._mental_state()

    def restore(self, state: State) -> None:
        """The world does not go back: the arm starts again from wherever it now is."""
        self._restore_mind(state)

    def _configure(self, settings: Settings) -> None:
        if self.bench:
            self._size_toys(settings)

    def _start(self) -> None:
        if not self.bench and await_answer(keyboard(), _CONSENT, self._idle).lower() != "yes":
            raise signals.Stopped("nobody typed yes, so nothing has moved")
        self._arm.engage()
        self._started = True
        if self.bench:
            self.bench.held = None
        for _ in self._arm.creep_to_rest():
            signals.check()

    def _idle(self) -> None:
        signals.check()
        self._arm.halt()
        self._arm.observe()
