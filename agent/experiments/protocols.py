"""The protocols that come with Ontogeny, and how one is found by its name."""

import importlib
import math
import pkgutil
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt

from ontogeny.agent.experiments.jobs import Moment, brain_file
from ontogeny.agent.experiments.protocol import Protocol, Row, Subject
from ontogeny.agent.runs.brains import STARTING_BRAIN, StoredBrain, read_brain
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.context import Context
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput, Place, locate, override, suggest
from ontogeny.hardware.documents.files import portable
from ontogeny.hardware.documents.problems import closest

if TYPE_CHECKING:
    from ontogeny.agent.authoring.play import Setup

MAX_TRIALS = 100_000
MAX_MOMENTS = 100
_PAPERS = "ontogeny.agent.experiments.reproduce"


def named_file(name: str, shipped: str, place: Place) -> str:
    """Find a file from the place that names it, and name it from anywhere."""
    return portable(locate(name, shipped, place), shipped)


def _scene(name: str, place: Place) -> str:
    from ontogeny.hardware.sim.scene import load_scene

    load_scene(name := named_file(name, "ontogeny.scenes", place))
    return name


class Evaluate(Protocol):
    """The referee's trials of one skill, with learning off."""

    name: ClassVar[str] = "evaluate"
    skill: Literal["foveation", "reach", "grasp", "gesture", "task"]
    trials: int = Field(default=20, ge=1, le=MAX_TRIALS)
    scene: str | None = None
    set: dict[str, Any] = Field(default={}, description="Settings for these trials alone.")
    at_s: list[NonNegativeFloat] = Field(default=[], max_length=MAX_MOMENTS)
    at_postures: list[NonNegativeInt] = Field(default=[], max_length=MAX_MOMENTS)

    @property
    def moments(self) -> list[Moment]:
        return sorted(
            {*(("s", s) for s in self.at_s), *(("postures", n) for n in self.at_postures)}
        )

    def prepared(self, registry: Registry, place: Place) -> Self:
        from ontogeny.agent.evaluation.trials import SCENES

        if self.at_s and self.at_postures:
            raise BadInput(place.problem("a curve has one axis; give at_s or at_postures"))
        override(Settings(), self.set, place)
        load_tree(self.skill, Context(), registry)
        return self.model_copy(update={"scene": _scene(self.scene or SCENES[self.skill], place)})

    def rows(self, subject: Subject) -> Iterator[Row]:
        if not self.moments:
            yield from self._trials(subject)
        scored: dict[bytes, list[Row]] = {}
        for moment in self.moments:
            # There is no brain for a moment before a fork began.
            if subject.run and (file := subject.run / brain_file(moment)).exists():
                if (content := file.read_bytes()) not in scored:
                    then = replace(subject, brain=read_brain(file, str(file)).state)
                    scored[content] = list(self._trials(then))
                yield from (row | {"step": moment[1]} for row in scored[content])

    def _trials(self, subject: Subject) -> Iterator[Row]:
        from ontogeny.agent.evaluation import Evaluation

        assert subject.brain
        settings, plugins = override(subject.settings, self.set), subject.plugins
        evaluation = Evaluation(
            subject.brain, self.skill, subject.seed, settings, self.scene, plugins=plugins
        )
        if why := evaluation.being.cannot(self.skill):
            yield {"group": self.skill, "skipped": why}
            return
        for trial in range(self.trials):
            score = evaluation.trial()
            score["seconds"] = score.pop("robot_s")
            for name in score:
                # A trial that never got as far as an error is the worst, and must not drop out.
                if name.startswith("error_") and score[name] is None and not score["success"]:
                    score[name] = math.inf
            yield {"group": self.skill, "trial": trial + 1, "success": score["success"]} | score


class Play(Protocol):
    """A tree, played afresh for each trial. Each note of the kind `step` is a row of a series."""

    name: ClassVar[str] = "play"
    tree: str
    trials: int = Field(default=1, ge=1, le=MAX_TRIALS)
    scene: str | None = None
    inputs: dict[str, Any] = Field(default={})
    seconds: float = Field(default=120, gt=0, description="Robot time after which a trial fails.")

    def prepared(self, registry: Registry, place: Place) -> Self:
        tree = named_file(self.tree, "ontogeny.trees", place)
        load_tree(tree, Context(), registry, self.inputs)
        scene = self.scene and _scene(self.scene, place)
        return self.model_copy(update={"tree": tree, "scene": scene})

    def rows(self, subject: Subject) -> Iterator[Row]:
        from ontogeny.agent.authoring.play import Setup

        brain = subject.folder / STARTING_BRAIN if subject.brain else None
        if brain and subject.brain:
            StoredBrain(subject.brain, [], {}, "").save(brain)
        elif load_tree(self.tree, Context(), subject.registry, self.inputs).needs_robot:
            raise BadInput(f"{self.tree} needs a robot; give the sweep a childhood or a `brain`")
        for trial in range(1, self.trials + 1):
            setup = Setup(
                inputs=self.inputs,
                set=subject.settings.model_dump(mode="json", exclude_unset=True),
                brain=brain,
                scene=self.scene,
                seed=int(subject.chance("plays").integers(2**32)),
                patience_s=self.seconds,
            )
            for row in self._trial(subject, setup, subject.folder / f"trial-{trial}"):
                yield {"trial": trial} | row

    def _trial(self, subject: Subject, setup: "Setup", folder: Path) -> list[Row]:
        from ontogeny.agent.authoring.play import open_run, player_of

        steps: list[Row] = []

        def listen(notes: list[tuple[str, dict[str, Any]]]) -> None:
            for details in (details for kind, details in notes if kind == "step"):
                steps.append({"step": len(steps), "robot_s": player.agent.context.now} | details)

        run, _ = open_run(self.tree, setup, subject.registry, subject.plugins, folder)
        with run:
            player = player_of(run, subject.registry)
            player.agent.watchers.append(listen)
            outcome = player.play()
        if player.crash:
            raise player.crash
        ended = {"success": outcome.status == "success", "seconds": outcome.robot_s}
        return [*steps, ended | {"reason": outcome.reason} | outcome.measures]


def find_protocol(name: str, registry: Registry, place: Place) -> type[Protocol]:
    """A plugin's protocol replaces ours of the same name."""
    known = {each.name: each for each in (Evaluate, Play)} | _defined(registry.modules)
    if name not in known:
        known = _papers() | known
    if name not in known:
        fix = suggest(name, known.keys() - {Evaluate.name})
        own = "" if closest(name, list(known)) else "; if it is your own, add --plugin FILE"
        raise BadInput(place.problem(f"there is no protocol '{name}'; {fix}{own}"))
    return known[name]


@cache
def _papers() -> dict[str, type[Protocol]]:
    found = pkgutil.walk_packages(importlib.import_module(_PAPERS).__path__, f"{_PAPERS}.")
    return _defined([importlib.import_module(module.name) for module in found])


def _defined(modules: list[Any]) -> dict[str, type[Protocol]]:
    if not modules:
        return {}
    from ontogeny.agent.runtime.being import subclasses

    return {each.name: each for each in subclasses(Protocol, modules) if hasattr(each, "name")}
