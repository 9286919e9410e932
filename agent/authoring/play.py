"""Playing one tree: on a simulated robot if it needs one, and on the record if there is a run."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field, NonNegativeInt, PositiveInt

from ontogeny.agent.runtime.agent import Agent
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.context import Context
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.node import RUNNING, Crash
from ontogeny.behaviours.engine.registry import Plugin, Registry
from ontogeny.behaviours.engine.tree import Tree
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import Strict, override
from ontogeny.hardware.documents.files import portable

if TYPE_CHECKING:
    from ontogeny.agent.live.pastime import Pastime
    from ontogeny.agent.runs.brains import StoredBrain
    from ontogeny.agent.runs.folder import Run
    from ontogeny.agent.runtime.being import Being

DEFAULT_BODY, DEFAULT_SCENE = "baltazar", "toys"
_STAGES = ("foveation", "exploration", "reach", "grasp", "gesture", "task")
_WORDS = {status: status.value.lower() for status in type(RUNNING)}
_SHIPPED = {"scene": "ontogeny.scenes", "body": "ontogeny.hardware.bodies"}
Source = str | Path | dict[str, Any]


class Setup(Strict):
    """The circumstances of a play. Most are also options of the command."""

    inputs: dict[str, Any] = Field(default={}, description="Values for the tree's inputs.")
    fake: dict[str, str | list[str]] = Field(default={}, description="Results, by node.")
    set: dict[str, Any] = Field(default={}, description="Settings, by dotted key.")
    brain: str | Path | None = None
    body: str | Path | None = None
    scene: str | Path | None = None
    seed: NonNegativeInt = 0
    ticks: PositiveInt | None = None
    patience_s: float = Field(
        default=3600, ge=0, description="Robot time after which, with no `ticks`, the play stops."
    )

    def under(self, other: Setup) -> Setup:
        """Return this with whatever `other` states laid over it."""
        stated = {key: getattr(other, key) for key in other.model_fields_set}
        for key in stated.keys() & {"inputs", "fake", "set"}:
            stated[key] = getattr(self, key) | stated[key]
        return self.model_copy(update=stated)

    def load(self, source: Source, context: Context, registry: Registry) -> Tree:
        fakes = {k: v if isinstance(v, str) else ",".join(v) for k, v in self.fake.items()}
        return load_tree(source, context, registry, self.inputs, fakes)

    def find_brain(self, tree: Tree) -> StoredBrain | None:
        """Return the named brain, or if the tree needs one, the newest that can run it."""
        stages = sorted({node.stage for node in tree.nodes if node.stage})
        if self.brain is None and (not tree.needs_robot or (self.body and not stages)):
            return None
        from ontogeny.agent.runs.brains import find_brain

        latest = max(stages, key=lambda s: (*_STAGES, s).index(s), default=None)
        return find_brain(self.brain, latest)

    def wake(self, brain: StoredBrain | None, registry: Registry) -> Being | None:
        """Return the robot in its scene. A scene or a body with no brain gets a newborn."""
        settings = override(Settings(), self.set)
        if not (brain or self.body or self.scene):
            return None
        from ontogeny.agent.runtime.being import Being
        from ontogeny.hardware.sim.scene import load_scene

        scene = load_scene(self.scene or DEFAULT_SCENE)
        body = str(self.body) if self.body else None
        if brain:
            being = Being.raised(brain.state, self.seed, settings, body, registry.modules)
        else:
            being = Being.born(body or DEFAULT_BODY, self.seed, settings, registry.modules)
        being.set_scene(scene)
        return being


@dataclass
class Outcome:
    status: str
    """success, failure or running."""
    reason: str
    trace: list[str]
    """The root's status at each tick."""
    variables: dict[str, Any]
    measures: dict[str, float]
    said: list[str]
    objects: dict[str, list[float]] | None = field(default_factory=dict)
    """Where the referee finds each toy [m]. A physical robot has no referee."""
    objects_at_start: dict[str, list[float]] | None = field(default_factory=dict)
    crashed: bool = False

    @property
    def ticks(self) -> int:
        return len(self.trace)

    @property
    def robot_s(self) -> float:
        """The robot's clock at the last tick."""
        return max(self.ticks - 1, 0) * TICK_S


class Player:
    """One tree with its own clock, blackboard and robot. Two players share nothing."""

    def __init__(
        self, source: Source, setup: Setup, registry: Registry, run: Run | None = None
    ) -> None:
        self.setup, self._log = setup, run.log if run else None
        self._source, self._registry = source, registry
        self.pastime: Pastime | None = None
        """Lets people in, for a play that is on the record."""
        if run:
            self.brain = run.starting_brain()
        else:
            self.brain = setup.find_brain(setup.load(source, Context(), registry))
        self.being = setup.wake(self.brain, registry)
        self.agent = Agent(self.being, self._log)
        self.agent.context.locked = dict(self.brain.locked) if self.brain else {}
        self.tree = setup.load(source, self.agent.context, registry)
        self.on_say: Callable[[str], None] = lambda message: None
        self.crash: Crash | None = None
        self._trace: list[str] = []
        self._said: list[str] = []
        self._released = False
        self._objects_at_start = self._objects()
        self.agent.watchers.append(self._listen)

    def tick(self) -> str:
        """Live one tick of 1/30 s, and return the root's status."""
        status = (self.pastime.host if self.pastime else self.agent).tick(self.tree)
        self._trace.append(word := _WORDS[status])
        return word

    def fresh_tree(self) -> Tree:
        return self.setup.load(self._source, self.agent.context, self._registry)

    def play(self) -> Outcome:
        """Tick until the tree ends, or for exactly the set-up's ticks, and then shut it down."""
        try:
            return self.pastime.spend(self._play) if self.pastime else self._play()
        finally:
            self._release()

    def _play(self) -> Outcome:
        ticks = self.setup.ticks
        if self._log:
            self._log.begin_trial("play")
        try:
            for left in reversed(range(ticks or Context().after(self.setup.patience_s) + 1)):
                if self.tick() != "running" and not ticks:
                    break
                if self.pastime and left:
                    self.pastime.interlude()
            outcome = self.outcome()
            self.agent.halt(self.tree)
        except Crash as error:
            self.crash, outcome = error, self.outcome()
            outcome.status, outcome.reason, outcome.crashed = "failure", str(error), True
            outcome.trace.append("failure")
        if self._log:
            self._log.end_trial(outcome.status == "success", outcome.measures, None, outcome.reason)
        return outcome

    def outcome(self) -> Outcome:
        """Return how things stand."""
        return Outcome(
            status=self._trace[-1] if self._trace else "running",
            reason=self.tree.reason,
            trace=list(self._trace),
            variables=dict(self.tree.variables),
            measures=dict(self.agent.context.measures),
            said=list(self._said),
            objects=self._objects(),
            objects_at_start=self._objects_at_start,
        )

    def close(self) -> None:
        """Halt whatever is running, and the robot, and give up its devices."""
        try:
            if not self._released:
                self.agent.halt(self.tree)
        finally:
            self._release()

    def _release(self) -> None:
        self._released = True
        try:
            self.tree.shutdown()
        finally:
            if self.being:
                self.being.close()

    def _listen(self, notes: Sequence[tuple[str, Mapping[str, Any]]]) -> None:
        for kind, details in notes:
            if kind == "said":
                self._said.append(message := str(details.get("message")))
                self.on_say(message)

    def _objects(self) -> dict[str, list[float]] | None:
        if not self.being:
            return {}
        if not self.being.simulated:
            return None
        from ontogeny.agent.evaluation import objects

        return objects(self.being)


def open_run(
    tree: str, setup: Setup, registry: Registry, plugins: Sequence[Path], out: Path | None
) -> tuple[Run, StoredBrain | None]:
    """Check everything, so that bad input leaves no folder behind, and then begin a run."""
    from ontogeny.agent.runs.folder import Run

    player = Player(tree, setup, registry)
    brain = player.brain
    if player.being:
        player.being.close()
    files = {
        key: portable(name, _SHIPPED[key]) for key in _SHIPPED if (name := getattr(setup, key))
    }
    given = setup.model_copy(update=files).model_dump(mode="json", exclude={"brain"})
    arguments = {"tree": portable(tree, "ontogeny.trees"), **given}
    return Run.create(out, "play", setup.seed, arguments, files.get("body"), plugins, brain), brain


def player_of(run: Run, registry: Registry) -> Player:
    """Return the play that a run's manifest describes."""
    from ontogeny.agent.live.pastime import Pastime

    arguments = dict(run.manifest.arguments)
    player = Player(arguments.pop("tree"), Setup(**arguments), registry, run)
    player.pastime = Pastime(player, run, registry)
    return player


def perform(run: Run, plugins: Sequence[Plugin]) -> Outcome:
    """Play a run's tree again from its manifest."""
    return player_of(run, Registry(plugins)).play()
