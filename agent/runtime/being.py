"""A simulated body with its caregiver and its mind: the only place where the three meet."""

from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from functools import cached_property
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.mind import Mind, Situation
from ontogeny.hardware.bodies.body import Body
from ontogeny.hardware.bodies.settings import ToySettings
from ontogeny.hardware.documents import BadInput, override
from ontogeny.hardware.interface import BodySpec, Caregiver, Command, Image, Observation
from ontogeny.hardware.real.body import RealBody, as_it_is_now, load_any_body
from ontogeny.hardware.sim.caregiver import Routine, SimulatedCaregiver
from ontogeny.hardware.sim.individual import grow, rigged
from ontogeny.hardware.sim.robot import SimulatedRobot
from ontogeny.hardware.sim.routines import ROUTINES
from ontogeny.hardware.sim.scene import Scene
from ontogeny.hardware.sim.scenery import Sketcher
from ontogeny.hardware.sim.spectator import picture
from ontogeny.hardware.sim.world import World
from ontogeny.skills.brain import Brain
from ontogeny.skills.chance import Streams
from ontogeny.skills.maps.sightings import Sightings

State = dict[str, Any]
Kind = TypeVar("Kind")
simulation_only: ContextVar[str] = ContextVar("simulation_only", default="")
"""While this holds a reason, a body with devices is refused for it."""


class Being:
    simulated = True
    """Whether it has a simulated world, and so a referee."""

    def __init__(
        self,
        body: Body,
        body_seed: int,
        brain: Brain | None,
        seed: int,
        settings: Settings,
        plugins: Sequence[ModuleType] = (),
    ) -> None:
        self._body, self._plugins = rigged(body, settings.body.model), plugins
        self._body_seed = body_seed if settings.body.seed is None else settings.body.seed
        self._chance = Streams(seed)
        self._world = World(self._body, grow(self._body, Streams(self._body_seed)("body")))
        self._robot = SimulatedRobot(self._world, seed)
        self.caregiver = self._simulated_caregiver()
        self._wake(self._robot.spec, brain, self.caregiver, settings)
        self.sense()

    def _simulated_caregiver(self) -> SimulatedCaregiver:
        routines = [*ROUTINES, *subclasses(Routine, self._plugins)]
        return SimulatedCaregiver(self._robot, self._chance("caregiver"), routines)

    def _wake(
        self, spec: BodySpec, brain: Brain | None, caregiver: Caregiver, settings: Settings
    ) -> None:
        brain = brain or Brain(Sightings.none(len(spec.joints)))
        self.mind = Mind(spec, brain, caregiver, self._chance)
        self.command = Command(self.mind.commanded)
        self.apply(settings)

    @staticmethod
    def born(
        body: str, seed: int, settings: Settings, plugins: Sequence[ModuleType] = ()
    ) -> "Being":
        found = load_any_body(body)
        if isinstance(found, RealBody):
            return _physical(as_it_is_now(body, found), None, seed, settings, plugins)
        return Being(found, seed, None, seed, settings, plugins)

    @staticmethod
    def raised(
        brain: State,
        seed: int,
        settings: Settings,
        body: str | None = None,
        plugins: Sequence[ModuleType] = (),
    ) -> "Being":
        """Wake a stored brain in its own body, or in another simulated one with the same joints."""
        own = (RealBody if "bus" in brain["body"] else Body).model_validate(brain["body"])
        other = load_any_body(body) if body else own
        if isinstance(own, Body) and isinstance(other, Body):
            if (theirs := _anatomy(other)) != (ours := _anatomy(own)):
                raise BadInput(f"this brain grew up with {ours}, but {body} has {theirs}")
            if own.rig and (other.adapt, other.joints) == (own.adapt, own.joints):
                other = (
                    other
                    if other.model_file.is_file()
                    else other.model_copy(update={"rig": own.rig})
                )
            being = Being(
                other, brain["body_seed"], Brain.from_state(brain), seed, settings, plugins
            )
            if "wear" in brain and not body and settings.body.seed is None:
                being._robot.wear_like(brain["wear"])
                being.apply(settings)
            return being
        if isinstance(own, Body) or isinstance(other, Body) or own.identity != other.identity:
            raise BadInput(
                f"this brain grew up in another body than {body}; raise one in that body"
            )
        if not (body or own.rehearsal):
            raise BadInput(
                "this is a physical robot's brain; it moves only if --body names its file"
            )
        return _physical(other, Brain.from_state(brain), seed, settings, plugins)

    def close(self) -> None:
        """Give up the body's devices, if it has any."""

    @property
    def spec(self) -> BodySpec:
        return self.mind.spec

    @property
    def postures(self) -> int:
        return self.mind.brain.postures

    def cannot(self, stage: str) -> str | None:
        """Say why this body must skip a stage, if it must."""
        if stage == "gesture" and not self.mind.anatomy.head:
            return "its fixed cameras look at the table and cannot turn to a person"
        return None

    def apply(self, settings: Settings) -> None:
        self._settings = settings
        self._configure(settings)
        self.mind.methods.choose(settings, self._plugins)
        self.mind.learning, self.mind.grasp = settings.learning, settings.grasp

    def _configure(self, settings: Settings) -> None:
        self._robot.configure(settings.body, settings.camera)
        self._size_toys(settings)

    def _size_toys(self, settings: Settings) -> None:
        own = ToySettings(size=self._world.body.toy_size)
        self.caregiver.toys = override(own, settings.toys.model_dump(exclude_unset=True))

    def set_scene(self, scene: Scene | None) -> None:
        scene = scene or Scene()
        self._configure_for(scene)
        self.caregiver.begin(scene)
        self.mind.situation = Situation()

    def carry_on(self) -> None:
        """Leave the toys as they lie, and forget all else that a checkpoint does not hold."""
        if self.simulated:
            self._configure_for(self.caregiver.scene)
            self.caregiver.carry_on(self.caregiver.scene)
        self.mind.situation = Situation(table=not self.simulated or self._world.table)

    def _configure_for(self, scene: Scene) -> None:
        own = scene.model_dump(include={"body", "camera"}, exclude_unset=True)
        settings = override(self._settings, own) if own else self._settings
        self._robot.configure(settings.body, settings.camera)

    def sense(self) -> None:
        self.mind.perceive(self._robot.observe())

    def act(self, proposals: Mapping[int, float]) -> None:
        self.command = self._robot.act(self.mind.merge(proposals))
        self.mind.commanded = self.command.targets
        self.caregiver.step()

    def halt(self) -> None:
        self._robot.halt()

    def wait(self) -> None:
        """Spend a moment between ticks. A physical body holds still, and minds its safety."""
        self._idle()

    def _idle(self) -> None:
        """A simulated world stands still by itself."""

    @property
    def observation(self) -> Observation:
        return self.mind.observation

    @property
    def detections(self) -> dict[str, list[list[float] | None]] | None:
        """Each colour's centre [px from the middle] in each eye, if the mind looked this tick."""
        if not self.mind.looked:
            return None
        eyes = self.mind.glimpse.blobs
        return {
            colour: [
                seen[colour].centre.round(1).tolist() if colour in seen else None for seen in eyes
            ]
            for colour in sorted(set().union(*eyes))
        }

    @property
    def images(self) -> tuple[Image, ...] | None:
        """The left and right images, if the mind looked at this tick."""
        return tuple(frame.image for frame in self.observation.frames) if self.mind.looked else None

    def eye_images(self) -> tuple[Image, ...]:
        """Return what the eyes would see now, without the mind's knowing."""
        return tuple(frame.image for frame in self._robot.observe().frames)

    @cached_property
    def sketcher(self) -> Sketcher | None:
        """Gives the simulated world's scenery, for spectators."""
        return Sketcher(self._robot) if self.simulated else None

    def picture(self, width: int = 480) -> Image:
        """Return a spectator's view."""
        return picture(self._world, width)

    def brain(self) -> State:
        body = self._body.model_dump(mode="json")
        carried = {"body": body, "body_seed": self._body_seed, "wear": self._robot.wear()}
        return self.mind.brain.state() | carried

    def state(self) -> State:
        """Return all that the next trial depends on."""
        scene = self.caregiver.scene.model_dump(mode="json", exclude_unset=True)
        outside = {"world": self._world.state(), "robot": self._robot.state(), "scene": scene}
        return self._mental_state() | outside

    def _mental_state(self) -> State:
        return {
            "brain": self.mind.brain.state(),
            "has_news": self.mind.has_news,
            "chance": self._chance.state(),
        }

    def _restore_mind(self, state: State) -> None:
        self.mind.brain, self.mind.has_news = Brain.from_state(state["brain"]), state["has_news"]
        self._chance.restore(state["chance"])

    def restore(self, state: State) -> None:
        self._restore_mind(state)
        self._world.restore(state["world"])
        self._robot.restore(state["robot"])
        self.caregiver.scene = Scene.model_validate(state.get("scene", {}))
        self.mind.commanded = np.array(state["robot"]["sent"])
        self.command = Command(self.mind.commanded)
        self.sense()


def _physical(
    body: RealBody,
    brain: Brain | None,
    seed: int,
    settings: Settings,
    plugins: Sequence[ModuleType],
) -> Being:
    from ontogeny.agent.runtime.physical import PhysicalBeing

    return PhysicalBeing(body, brain, seed, settings, plugins)


def subclasses(base: type[Kind], plugins: Sequence[ModuleType]) -> Iterator[type[Kind]]:
    """Yield the subclasses of `base` that plugins define."""
    for module in plugins:
        for value in vars(module).values():
            if (
                isinstance(value, type)
                and issubclass(value, base)
                and value.__module__ == module.__name__
            ):
                yield value


def _anatomy(body: Body) -> str:
    joints = [*body.joints.head, *body.joints.arm, *body.joints.gripper]
    return f"the joints {', '.join(joints)} and the markers {', '.join(sorted(body.markers))}"
