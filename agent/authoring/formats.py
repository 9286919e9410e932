"""The kinds of file that people write, and how to tell one from another."""

import importlib
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ontogeny.agent.authoring import suspicions
from ontogeny.agent.authoring.vocabulary import BODIES, SCENES, Vocabulary
from ontogeny.behaviours.engine.reader import FlawedTree, read_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput, Place, Problem, locate, read
from ontogeny.hardware.documents.files import MAX_EXTENDS, read_bytes, read_mapping
from ontogeny.hardware.documents.problems import closest, in_order


def _named(dotted: str) -> Any:
    """Import late, so that checking a tree does not pay for the simulator's models."""
    module, _, name = dotted.rpartition(".")
    return getattr(importlib.import_module(f"ontogeny.{module}"), name)


@dataclass(frozen=True)
class Format:
    name: str
    folder: str
    marks: str
    """Keys that no other format has, with spaces between."""
    model_name: str
    verify: Callable[[Path, Vocabulary], object]
    shipped: str | None = None

    @property
    def model(self) -> type[BaseModel]:
        return _named(self.model_name)


def _refuse(problems: list[Problem]) -> None:
    if problems:
        raise BadInput(in_order(problems))


def _verify_tree(path: Path, known: Vocabulary) -> None:
    try:
        problems = suspicions.problems(read_tree(path, known.registry), known)
    except FlawedTree as flawed:
        more = suspicions.problems(flawed.file, known, whole=False) if flawed.file else []
        problems = [*flawed.problems, *more]
    _refuse(problems)


def _verify_scene(path: Path, known: Vocabulary) -> None:
    problems = known.slips_in_scene(path)
    try:
        read(path, FORMATS["scene"].model, SCENES)
    except BadInput as error:
        problems += error.problems
    _refuse(problems)


def _verify_curriculum(path: Path, known: Vocabulary) -> None:
    curriculum = _named("agent.curriculum.loading.load_curriculum")(path, known.registry)
    stages = curriculum.stages.values()
    trees = dict.fromkeys(read_tree(stage.tree, known.registry) for stage in stages)
    scenes = dict.fromkeys(locate(stage.scene, SCENES) for stage in stages if stage.scene)
    _refuse(
        [problem for tree in trees for problem in suspicions.problems(tree, known)]
        + [problem for scene in scenes for problem in known.slips_in_scene(scene)]
    )


FORMATS = {
    each.name: each
    for each in (
        Format("tree", "trees", "root", "behaviours.engine.header.Header", _verify_tree),
        Format(
            "curriculum",
            "curricula",
            "stages",
            "agent.curriculum.model.Curriculum",
            _verify_curriculum,
            "ontogeny.curricula",
        ),
        Format(
            "scene",
            "scenes",
            "toys",
            "hardware.sim.scene.Scene",
            _verify_scene,
            SCENES,
        ),
        Format(
            "body",
            "bodies",
            "joints",
            "hardware.bodies.body.Body",
            lambda path, _: _named("hardware.real.body.load_any_body")(path),
            BODIES,
        ),
        Format(
            "sweep",
            "sweeps",
            "seeds conditions grid",
            "agent.experiments.format.SweepFile",
            lambda path, known: _named("agent.experiments.sweeps.load_sweep")(
                path, known.registry.files
            ),
            "ontogeny.agent.experiments.shipped",
        ),
        Format(
            "gesture",
            "gestures",
            "poses",
            "behaviours.library._GestureFile",
            lambda path, _: _named("behaviours.library.read_gesture")(path),
        ),
        Format(
            "looks",
            "looks",
            "objects",
            "behaviours.looks.Looks",
            lambda path, _: _named("behaviours.looks.load_looks")(path),
        ),
        Format(
            "expectation",
            "expect",
            "cases",
            "agent.authoring.expectations.Expectations",
            lambda path, _: _named("agent.authoring.expectations.load_cases")(path),
        ),
    )
}


def recognise(path: Path, registry: Registry, depth: int = 0) -> Format:
    """Tell a file's format by its keys, or else by what it extends, or else by its folder."""
    if path.suffix.lower() == ".xml":
        raise BadInput(Problem(str(path), 1, "this is XML; `ontogeny convert` makes a tree of it"))
    if re.search(rb"^root:", read_bytes(path), re.MULTILINE):
        return FORMATS["tree"]  # Trees can be large, and this saves parsing one twice.
    data = read_mapping(path, [])
    formats = list(FORMATS.values())
    if marked := next((each for each in formats if data.keys() & each.marks.split()), None):
        return marked
    if isinstance(base := data.get("extends"), str) and depth < MAX_EXTENDS:
        for each in formats:
            with suppress(BadInput):
                found = locate(base, each.shipped, Place(str(path), 1))
                return recognise(found, registry, depth + 1)
    keys = [key for key in data if key not in ("description", "extends")][:50]

    def likeness(each: Format) -> float:
        fields = each.model.model_fields
        score = sum(1 if key in fields else 0.6 * bool(closest(key, fields)) for key in keys)
        if each.name == "tree":
            score += any(registry.find(key) for key in keys)
        return score + 0.5 * (each.folder == path.absolute().parent.name)

    best = max(formats, key=likeness)
    if likeness(best):
        return best
    if isinstance(base, str):
        return FORMATS["curriculum"]  # Any would do: it is `extends` that cannot be found.
    marks = ", ".join(f"'{each.marks.split()[0]}' for {each.name}" for each in formats)
    raise BadInput(Problem(str(path), 1, f"cannot tell what this file is; add its key: {marks}"))
