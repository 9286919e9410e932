"""What a robot's leaves share: its senses, its brain, and what it holds in mind for the moment."""

from collections import deque
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ontogeny.behaviours.methods.choice import Methods
from ontogeny.behaviours.settings import GraspSettings, LearningSettings
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.interface import BodySpec, Caregiver, Command, Observation
from ontogeny.skills.arrays import Array
from ontogeny.skills.brain import Brain
from ontogeny.skills.chance import Streams
from ontogeny.skills.control.clearance import DOUBT, OBSTACLES, Clearance
from ontogeny.skills.maps.first_guess import Anatomy
from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.maps.near_space import Glimpse, NearSpace, Thing
from ontogeny.skills.maps.sightings import MARKERS
from ontogeny.skills.people.gesture import Gesture
from ontogeny.skills.people.pose import ArmPose
from ontogeny.skills.tasks.events import Demonstration
from ontogeny.skills.vision.blobs import Blob, Palette
from ontogeny.skills.vision.finder import Finder
from ontogeny.skills.vision.radiometric import Look, expected_looks, name_patches
from ontogeny.skills.vision.rims import by_rim
from ontogeny.skills.vision.stickers import as_balls

_REMEMBERED = 60
"""Ticks of encoder readings kept, to pair with late frames."""


@dataclass(frozen=True)
class Held:
    """A toy in the hand, as it stood when it was grasped at `height` [m] above its foot."""

    colour: str
    thing: Thing
    height: float


@dataclass
class Situation:
    """What the robot believes of the here and now. A new scene starts it afresh."""

    near: NearSpace = field(default_factory=NearSpace)
    table: bool = True
    """Taken to be there until the caregiver says that it has gone."""
    held: Held | None = None
    feeling: bool = False
    """Whether the hand is feeling its way down, so that a touch is no accident."""
    hand_error: Array = field(default_factory=lambda: np.zeros(3))
    """Where the hand was last seen, less where the model put it [m]."""
    window: Array = field(default_factory=lambda: np.zeros((2, 2)))
    """The centre of gaze in each image [px]: its middle, unless the cameras are fixed."""
    finder: Finder | None = None
    """What finds the objects that have no listed colour."""
    shown: Demonstration | None = None
    """The task last watched."""
    imitation: tuple[list[Array], list[Array]] = field(default_factory=lambda: ([], []))
    """The limb directions shown at each tick of the last imitation, and the robot's own."""


class Mind:
    def __init__(self, spec: BodySpec, brain: Brain, caregiver: Caregiver, chance: Streams) -> None:
        self.spec, self.brain, self.caregiver, self.chance = spec, brain, caregiver, chance
        self.learning, self.grasp = LearningSettings(), GraspSettings()
        self._born = Anatomy(
            names=tuple(joint.name for joint in spec.joints),
            head=spec.indices("head"),
            arm=spec.indices("arm"),
            grip=spec.indices("gripper")[0],
            slides=np.array([joint.kind == "slide" for joint in spec.joints]),
            rest=spec.column("rest"),
            low=spec.column("low"),
            high=spec.column("high"),
            baseline=spec.baseline,
            shown=np.array(spec.postures),
        )
        in_order = sorted(spec.markers, key=lambda marker: marker.part)
        self._colours = {f"{marker.colour} marker": marker.colour for marker in in_order}
        self._stickers = {f"{marker.colour} marker" for marker in in_order if marker.flat}
        self._balls = [name for name in self._colours if name not in self._stickers]
        self.markers = list(self._colours)
        """The markers' names in a glimpse: finger, finger, wrist."""
        self.thinker: Executor | None = None
        """Where slow computation runs, on a body that cannot wait for it."""
        self._recent: deque[tuple[float, Array]] = deque(maxlen=_REMEMBERED)
        self.commanded = spec.column("rest")
        """The targets last sent to the joints."""
        self.situation = Situation()
        self.shown_arm: ArmPose | None = None
        """The arm to imitate, as seen at this tick."""
        self.taught: dict[str, Gesture] = {}
        """Gestures shown during this run, which go before any of the same name in a library."""
        self.has_news = False
        """Whether it has noted sightings that it has not yet learned from."""
        self._palette = Palette(spec.hues)
        self._clearance: tuple[BodyModel, Clearance] | None = None
        self.observation: Observation
        self.methods = Methods(self)

    @property
    def learning(self) -> LearningSettings:
        """The settings, with `head` and `arm` off where a frozen skill needs them so."""
        asked, model = self._learning, self.brain.model
        if not asked.frozen:
            return asked
        idle = self._practising in asked.frozen
        arm = not (idle or {"exploration", "reach"} & {*asked.frozen})
        # The arm's map runs from pixel to joint, so to hold it still is to hold the eyes too.
        head = not (idle or "foveation" in asked.frozen or (not arm and model and model.hand))
        return asked.model_copy(update={"head": asked.head and head, "arm": asked.arm and arm})

    @learning.setter
    def learning(self, settings: LearningSettings) -> None:
        self._learning, self._practising = settings, ""

    def practise(self, stage: str) -> None:
        """Begin a trial of a stage. In those of a frozen one, nothing at all is learned."""
        self._practising = stage
        if self._learning.frozen and not (self.learning.head or self.learning.arm):
            self.has_news = False

    def learns(self, skill: str) -> bool:
        """Tell a learner that is no part of the body's model whether it may learn now."""
        return self._learning.arm and not {skill, self._practising} & {*self._learning.frozen}

    @property
    def anatomy(self) -> Anatomy:
        """What the robot was told of its joints, less those that it has found seized."""
        born, seized = self._born, self.brain.seized
        if not seized:
            return born
        stuck = np.array([seized.get(name, np.nan) for name in born.names])
        rest, low, high = np.where(np.isnan(stuck), [born.rest, born.low, born.high], stuck)
        return replace(born, rest=rest, low=low, high=high)

    def perceive(self, observation: Observation) -> None:
        self.observation = observation
        while self._recent and self._recent[-1][0] >= observation.time:
            self._recent.pop()
        self._recent.append((observation.time, observation.joints))
        self.__dict__.pop("glimpse", None)

    @property
    def frame_time(self) -> float:
        """When the older of the two images was taken [s]."""
        return min(frame.time for frame in self.observation.frames)

    @cached_property
    def glimpse(self) -> Glimpse:
        """What both eyes see, with the posture of that moment. It is made when first read."""
        time, model = self.frame_time, self.brain.model
        posture = min(self._recent, key=lambda past: abs(past[0] - time))[1]
        looks = expected_looks(model, posture) if model and model.hand else [None, None]
        blobs = tuple(self._see(eye, posture, look) for eye, look in enumerate(looks))
        return Glimpse(time, posture, blobs)

    def _see(self, eye: int, posture: Array, markers: Look | None) -> dict[str, Blob]:
        image, objects = self.observation.frames[eye].image, dict[str, Blob]()
        if (finder := self.situation.finder) and (model := self.brain.model):
            places = {name: thing.centre for name, thing in self.situation.near.things.items()}
            if self.situation.held:
                places[self.situation.held.colour] = model.hand_pose(posture).grasp_point
            camera = model.cameras(posture)[eye]
            objects, image = finder.find(image, {n: camera.project(at) for n, at in places.items()})
        named = name_patches(self._palette.find(image), self._colours, markers)
        balls = {name: by_rim(named[name]) for name in self._balls if name in named}
        return as_balls(named, self._stickers) | balls | objects

    @property
    def looked(self) -> bool:
        return "glimpse" in self.__dict__

    @property
    def posture(self) -> Array:
        """Where the joints have been sent, but the gripper where it is: a toy may stop it."""
        posture = self.commanded.copy()
        posture[self.anatomy.grip] = self.observation.joints[self.anatomy.grip]
        return posture

    @property
    def table_height(self) -> float | None:
        """The table's top as the arm's model must take it [m], or None if there is no table."""
        return -float(self.situation.hand_error[2]) if self.situation.table else None

    def toys_in(self, glimpse: Glimpse) -> list[str]:
        return [c for c in glimpse.blobs[0] if c not in self.markers and glimpse.pair(c)]

    def number_toys(self) -> dict[str, int]:
        """Give the toys in view new numbers, under which to note them while they lie still."""
        first = int(self.brain.sightings.thing.max(initial=MARKERS - 1)) + 1
        return {colour: first + n for n, colour in enumerate(self.toys_in(self.glimpse))}

    def note_toys(self, numbers: Mapping[str, int]) -> None:
        if self.learning.head:
            self._note(numbers)

    def note_hand(self) -> None:
        if self.learning.arm:
            self._note({colour: number for number, colour in enumerate(self.markers)})

    def _note(self, numbers: Mapping[str, int]) -> None:
        glimpse = self.glimpse
        blobs = {n: [seen.get(colour) for seen in glimpse.blobs] for colour, n in numbers.items()}
        self.brain.sightings = self.brain.sightings.with_look(glimpse.time, glimpse.posture, blobs)
        self.has_news = True

    def merge(self, proposals: Mapping[int, float]) -> Command:
        """Hold what no leaf commands, and keep the arm from moving into the table or the body."""
        targets, arm = self.commanded.copy(), self.anatomy.arm
        targets[list(proposals)] = list(proposals.values())
        model = self.brain.model
        moving = np.isfinite(targets).all() and (targets[arm] != self.commanded[arm]).any()
        if not (moving and model and model.hand):
            return Command(targets)
        if not self._clearance or self._clearance[0] is not model:
            self._clearance = model, Clearance(model)
        # Judge the step that the joints' limits will let through, not a far target.
        postures = np.array([self.posture, self.posture])
        postures[1, arm] = self.step_towards(targets)[arm]
        before, after = self._clearance[1].gaps(postures, self.table_height)
        entering = (after < DOUBT) & (after < before)
        if not entering.any():
            return Command(targets)
        targets[arm] = self.commanded[arm]
        return Command(targets, f"held: the arm would touch {OBSTACLES[int(entering.argmax())]}")

    def step_towards(self, targets: Array) -> Array:
        """Return how far the joints' ranges and speeds let them go in one tick."""
        targets = np.clip(targets, self.anatomy.low, self.anatomy.high)
        return np.clip(targets, self.commanded - self.strides, self.commanded + self.strides)

    @cached_property
    def strides(self) -> Array:
        """How far each joint may move in a tick."""
        return self.spec.column("max_speed") * TICK_S
