"""Read a curriculum, and check it with all that it names before any robot is born."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from ontogeny.agent.curriculum.criteria import SUCCESS_RATE, Quality, criteria_of
from ontogeny.agent.curriculum.evidence import REMEMBERED
from ontogeny.agent.curriculum.model import MAX_STAGES, Curriculum, Gate, Stage
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.context import Context
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.behaviours.methods.catalogue import chosen
from ontogeny.behaviours.methods.settings import MethodSettings
from ontogeny.hardware.documents import BadInput, Place, Problem, locate, located, override, suggest
from ontogeny.hardware.documents.files import portable, read_extended
from ontogeny.hardware.documents.problems import closest, in_order
from ontogeny.hardware.documents.validation import validate
from ontogeny.hardware.sim.scene import load_scene

SHIPPED = "ontogeny.curricula"
OWN_KEYS = ("stages", "review", "mix")
"""`--set` keys that start with one of these change the curriculum rather than the settings."""


def load_curriculum(
    name_or_path: str | Path, registry: Registry, changes: Mapping[str, Any] = {}
) -> Curriculum:
    """Return a curriculum whose trees and scenes are shipped names or absolute paths.

    `changes` are dotted keys, such as `stages.grasp.budget.trials`. Every problem is raised at
    once, those in its trees and scenes included.
    """
    problems: list[Problem] = []
    data, files = read_extended(locate(name_or_path, SHIPPED), SHIPPED, problems)
    if "root" in data and "stages" not in data:
        message = "this is a tree, not a curriculum; give it to `ontogeny play`"
        raise BadInput(Problem(str(files[0]), 1, message))
    for key, value in changes.items():
        data = located.merged(data, _as_document(key, value, Place(f"--set {key}", None, "null")))
    checker = _Checker(data, Place(str(files[0]), 1), registry, problems)
    with checker.collecting():
        curriculum = validate(data, Curriculum.model_validate, Curriculum, checker.top)
    resolved = checker.check()
    if problems:
        raise BadInput(in_order(problems))
    stages = {
        name: stage.model_copy(update=resolved[name]) for name, stage in curriculum.stages.items()
    }
    return curriculum.model_copy(update={"stages": stages})


def _as_document(path: str, value: Any, place: Place) -> located.Mapping:
    key, dot, rest = path.partition(".")
    if dot:
        value = _as_document(rest, value, place)
    elif isinstance(value, dict):
        entries, value = value, located.Mapping()
        for inner, item in entries.items():
            value = located.merged(value, _as_document(inner, item, place))
    document = located.Mapping()
    document.put(key, value, place)
    return document


class _Checker:
    """Checks what a model cannot. It reads the raw data, so one mistake does not hide others."""

    def __init__(
        self, data: located.Mapping, top: Place, registry: Registry, problems: list[Problem]
    ) -> None:
        self.data, self.top, self.registry, self.problems = data, top, registry, problems
        stages = data.get("stages")
        fit = isinstance(stages, dict) and len(stages) <= MAX_STAGES
        self.stages: dict[str, Any] = stages if isinstance(stages, dict) and fit else {}

    @contextmanager
    def collecting(self, *path: str | int) -> Iterator[None]:
        """Keep the problems raised inside. Those that have no line are given that of `path`."""
        try:
            yield
        except BadInput as error:
            here = self.place(*path)
            self.problems += [
                p if p.line or not path else here.problem(p.message) for p in error.problems
            ]

    def place(self, *path: str | int) -> Place:
        return located.place_of(self.data, path, self.top)

    def complain(self, message: str, *path: str | int) -> None:
        self.problems.append(self.place(*path).problem(message))

    def check(self) -> dict[str, dict[str, str]]:
        """Return the portable names of each stage's tree and scene."""
        self.settings("settings")
        self.names()
        self.prerequisites()
        return {
            name: self.stage(name, raw)
            for name, raw in self.stages.items()
            if isinstance(raw, dict)
        }

    def settings(self, *path: str) -> None:
        found: Any = self.data
        for step in path:
            found = found.get(step)
        for key, value in _dotted(found) if isinstance(found, dict) else ():
            with self.collecting(*path, *key):
                override(Settings(), {".".join(key): value}, self.place(*path, *key))
        if isinstance(found, dict):
            self.methods(found, *path)

    def methods(self, own: dict[str, Any], *path: str) -> None:
        """Check the methods that settings touch, laid over the curriculum's own choices."""
        for role in MethodSettings.model_fields:
            if keys := [key for key in own if key.partition(".")[0] == role]:
                settings = MethodSettings()
                with suppress(BadInput):  # Each key's own mistakes have been reported.
                    for layer in (self.data.get("settings"), own):
                        changes = dotted(layer) if isinstance(layer, dict) else {}
                        mine = {k: v for k, v in changes.items() if k.partition(".")[0] == role}
                        settings = override(settings, mine)
                    with self.collecting(*path, keys[0]):
                        chosen(role, getattr(settings, role), self.registry.modules)

    def names(self) -> None:
        """Catch a misspelt attempt to change or remove an inherited stage."""
        whole = [
            name for name, raw in self.stages.items() if isinstance(raw, dict) and "tree" in raw
        ]
        for name, raw in self.stages.items():
            if raw is None:
                fix = suggest(name, whole, "give it a tree and criteria, or remove the line")
                self.complain(f"stage '{name}' is empty, and removes none; {fix}", "stages", name)
            elif name not in whole and isinstance(raw, dict) and closest(name, whole):
                here = self.place("stages", name)
                self.problems[:] = [p for p in self.problems if (p.file, p.line) != here[:2]]
                message = f"stage '{name}' is new, but has no tree; {suggest(name, whole)}"
                self.complain(message, "stages", name)

    def blanks(self, raw: Any, *path: str | int) -> None:
        """Catch a criterion left empty, which would otherwise be no criterion at all."""
        for step, value in raw.items() if isinstance(raw, dict) else enumerate(raw):
            if value is None and isinstance(step, str):
                message = f"'{step}' is empty, and removes nothing; indent its threshold under it"
                self.complain(message, *path, step)
            elif isinstance(value, dict | list) and (step in ("all", "any") or type(step) is int):
                self.blanks(value, *path, step)

    def prerequisites(self) -> None:
        graph: dict[str, list[str]] = {}
        present = [name for name, raw in self.stages.items() if raw is not None]
        for name in present:
            raw = self.stages[name]
            after = raw.get("after") if isinstance(raw, dict) else None
            graph[name] = []
            for at, parent in enumerate(after if isinstance(after, list) else [after]):
                if not isinstance(parent, str | int):
                    continue
                path = ("stages", name, "after", at)
                parent = self.place(*path).text or str(parent) if type(parent) is int else parent
                if parent in present:
                    graph[name].append(str(parent))
                    continue
                fix = suggest(str(parent), [other for other in present if other != name])
                if "," in str(parent):
                    fix = f"write several as a list: [{parent}]"
                self.complain(f"'{name}' comes after '{parent}', which is no stage; {fix}", *path)
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            # The link to blame is most likely one that this file adds to what it extends.
            own = [n for n in cycle if self.place("stages", n, "after").file == self.top.file]
            message = f"these stages wait for each other: {' after '.join(cycle)}; remove one link"
            self.complain(message, "stages", min(own or cycle, key=present.index), "after")

    def stage(self, name: str, raw: dict[str, Any]) -> dict[str, str]:
        here = ("stages", name)
        self.settings(*here, "settings")
        if isinstance(raw.get("pass"), dict | list):
            self.blanks(raw["pass"], *here, "pass")
        files: dict[str, str] = {}
        reported = None
        if isinstance(raw.get("scene"), str):
            with self.collecting(*here, "scene"):
                files["scene"] = self.locate(raw["scene"], "ontogeny.scenes", *here, "scene")
                load_scene(files["scene"])
        if isinstance(raw.get("tree"), str):
            inputs = located.plain(raw["inputs"]) if isinstance(raw.get("inputs"), dict) else {}
            with self.collecting(*here, "inputs"):
                files["tree"] = self.locate(raw["tree"], "ontogeny.trees", *here, "tree")
                reported = load_tree(files["tree"], Context(), self.registry, inputs).measures
        try:
            stage = Stage.model_validate(located.plain(raw))
        except ValueError:
            # The curriculum's own validation has said why. Each sound criterion is still checked.
            for key, value in raw["pass"].items() if isinstance(raw.get("pass"), dict) else ():
                with suppress(ValueError):
                    gate = Gate.model_validate({key: located.plain(value)})
                    self.measures(gate, reported, *here, "pass")
            return files
        self.measures(stage.gate, reported, *here, "pass")
        self.attainable(name, stage)
        return files

    def locate(self, name: str, shipped: str, *path: str) -> str:
        return portable(locate(name, shipped, self.place(*path)), shipped)

    def measures(self, gate: Gate, reported: set[str] | None, *path: str | int) -> None:
        """Catch a criterion on a measure that the tree will never report."""
        built_in = [field.alias or key for key, field in Gate.model_fields.items()]
        for measure in gate.measures:
            # A tree that does not declare its measures may report any, bar a misspelt built-in.
            misspelt = get_close_matches(measure.lower(), [SUCCESS_RATE], cutoff=0.9)
            if misspelt if reported is None else measure not in reported:
                fix = suggest(measure, [*sorted(reported or ()), *built_in])
                self.complain(f"the tree reports no measure '{measure}'; {fix}", *path, measure)
        for key, branches in (("all", gate.all_of), ("any", gate.any_of)):
            for at, branch in enumerate(branches or []):
                self.measures(branch, reported, *path, key, at)

    def attainable(self, name: str, stage: Stage) -> None:
        for criterion in criteria_of(stage.gate).leaves():
            if isinstance(criterion, Quality) and criterion.fewest_trials() >= REMEMBERED:
                message = (
                    f"even {REMEMBERED} flawless trials, the most that count, could not show "
                    f"this of {criterion.name}; ask for a lower rate or confidence"
                )
                self.complain(message, "stages", name, "pass", criterion.name)


def dotted(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return nested changes as the pairs of `--set`."""
    return {".".join(key): value for key, value in _dotted(changes)}


def _dotted(settings: Mapping[str, Any]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from (((key, *rest), item) for rest, item in _dotted(value))
        else:
            yield (key,), located.plain(value)
