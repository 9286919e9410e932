"""A simulated body with its caregiver and its mind: the only place where the three meet."""

from collections.abc import Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any, Self, TypeVar

import numpy as np

from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.mind import Mind, Situation
from ontogeny.hardware.bodies.body import Body, load_body
from ontogeny.hardware.documents import BadInput, override
from ontogeny.hardware.interface import BodySpec, Command, Image, Observation
from ontogeny.hardware.sim.caregiver import Routine, SimulatedCaregiver
from ontogeny.hardware.sim.individual import grow
from ontogeny.hardware.sim.robot import SimulatedRobot
from ontogeny.hardware.sim.routines import ROUTINES
from ontogeny.hardware.sim.scene import Scene
from ontogeny.hardware.sim.spectator import picture
from ontogeny.hardware.sim.world import World
from ontogeny.skills.brain import Brain
from ontogeny.skills.chance import Streams
from ontogeny.skills.maps.sightings import Sightings

State = dict[str, Any]
Kind = TypeVar("Kind")


class Being:
    def __init__(
        self,
        body: Body,
        body_seed: int,
        brain: Brain | None,
        seed: int,
        settings: Settings,
        plugins: Sequence[ModuleType] = (),
    ) -> None:
        self._body, self._plugins = body, plugins
        self._body_seed = body_seed if settings.body.seed is None else settings.body.seed
        self._chance = Streams(seed)
        self._world = World(body, grow(body, Streams(self._body_seed)("body")))
        self._robot = SimulatedRobot(self._world, seed)
        routines = [*ROUTINES, *subclasses(Routine, plugins)]
        self.caregiver = SimulatedCaregiver(self._robot, self._chance("caregiver"), routines)
        brain = brain or Brain(Sightings.none(len(self.spec.joints)))
        self.mind = Mind(self.spec, brain, self.caregiver, self._chance)
        self.command = Command(self.mind.commanded)
        self.apply(settings)
        self.sense()

    @classmethod
    def born(
        cls, body: str, seed: int, settings: Settings, plugins: Sequence[ModuleType] = ()
    ) -> Self:
        return cls(load_body(body), seed, None, seed, settings, plugins)

    @classmethod
    def raised(
        cls,
        brain: State,
        seed: int,
        settings: Settings,
        body: str | None = None,
        plugins: Sequence[ModuleType] = (),
    ) -> Self:
        """Wake a stored brain in its own body, or in another with the same joints."""
        own = Body.model_validate(brain["body"])
        other = load_body(body) if body else own
        if (theirs := _anatomy(other)) != (ours := _anatomy(own)):
            raise BadInput(f"this brain grew up with {ours}, but {body} has {theirs}")
        return cls(other, brain["body_seed"], Brain.from_state(brain), seed, settings, plugins)

    @property
    def spec(self) -> BodySpec:
        return self._robot.spec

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
        self._robot.configure(settings.body, settings.camera)
        self.caregiver.toys = settings.toys
        self.mind.methods.choose(settings, self._plugins)
        self.mind.learning, self.mind.grasp = settings.learning, settings.grasp

    def set_scene(self, scene: Scene | None) -> None:
        scene = scene or Scene()
        own = scene.model_dump(include={"body", "camera"}, exclude_unset=True)
        settings = override(self._settings, own) if own else self._settings
        self._robot.configure(settings.body, settings.camera)
        self.caregiver.begin(scene)
        self.mind.situation = Situation()

    def sense(self) -> None:
        self.mind.perceive(self._robot.observe())

    def act(self, proposals: Mapping[int, float]) -> None:
        self.command = self._robot.act(self.mind.merge(proposals))
        self.mind.commanded = self.command.targets
        self.caregiver.step()

    def halt(self) -> None:
        self._robot.halt()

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

    def picture(self, width: int = 480) -> Image:
        """Return a spectator's view."""
        return picture(self._world, width)

    def brain(self) -> State:
        body = self._body.model_dump(mode="json")
        return self.mind.brain.state() | {"body": body, "body_seed": self._body_seed}

    def state(self) -> State:
        """Return all that the next trial depends on."""
        return {
            "brain": self.mind.brain.state(),
            "has_news": self.mind.has_news,
            "world": self._world.state(),
            "robot": self._robot.state(),
            "chance": self._chance.state(),
        }

    def restore(self, state: State) -> None:
        self.mind.brain, self.mind.has_news = Brain.from_state(state["brain"]), state["has_news"]
        self._world.restore(state["world"])
        self._robot.restore(state["robot"])
        self._chance.restore(state["chance"])
        self.mind.commanded = np.array(state["robot"]["sent"])
        self.command = Command(self.mind.commanded)
        self.sense()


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
