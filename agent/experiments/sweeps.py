"""Read a sweep, and check every condition with all that it names before any run starts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from ontogeny.agent.experiments.conditions import common, conditions
from ontogeny.agent.experiments.format import MAX_RUNS, NO_CODE, SweepFile
from ontogeny.agent.experiments.parcels import Parcel, gather
from ontogeny.agent.experiments.recipes import Condition, Cook
from ontogeny.agent.experiments.wishes import beside
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput, Place, Problem, locate, located, suggest
from ontogeny.hardware.documents.files import read_extended
from ontogeny.hardware.documents.problems import in_order
from ontogeny.hardware.documents.validation import validate

SHIPPED = "ontogeny.agent.experiments.shipped"


@dataclass(frozen=True)
class Sweep:
    name: str
    description: str
    seeds: list[int]
    conditions: list[Condition]
    baseline: str
    shared: str | None

    def only(self, names: Iterable[str]) -> "Sweep":
        """Keep some conditions. A name from before the grid was crossed keeps all made from it."""
        names = set(names)
        known = [name for each in self.conditions for name in (each.name, each.family)]
        for name in names.difference(known):
            raise BadInput(f"there is no condition '{name}'; {suggest(name, dict.fromkeys(known))}")
        kept = [each for each in self.conditions if names & {each.name, each.family}]
        return replace(self, conditions=kept)


def load_sweep(
    name_or_path: str | Path,
    plugins: Sequence[str | Path] = (),
    changes: Mapping[str, Any] = {},
    seeds: int | None = None,
) -> Sweep:
    """Return a sweep, or raise all its problems. `changes` replace top-level keys of the file.

    `seeds` is how many to use: the file's own first, and then those after its highest.
    """
    problems: list[Problem] = []
    data, files = read_extended(locate(name_or_path, SHIPPED), SHIPPED, problems)
    top = Place(str(files[0]), 1)
    for mark, kind, command in (("root", "tree", "play"), ("stages", "curriculum", "run")):
        if mark in data and "seeds" not in data:
            raise BadInput(top.problem(f"this is a {kind}, not a sweep; try `ontogeny {command}`"))
    if "plugins" in data:
        raise BadInput(data.places["plugins"].problem(NO_CODE))
    for key, value in changes.items():
        data.put(key, value, Place(f"--{key}", None))
    try:
        file = validate(data, SweepFile.model_validate, SweepFile, top)
        asked = conditions(data, top)
    except BadInput as error:
        raise BadInput(in_order(problems + error.problems)) from None

    def place(*path: str | int) -> Place:
        return located.place_of(data, path, top)

    seeds = seeds or len(file.seeds)
    if (runs := len(asked) * seeds) > MAX_RUNS:
        message = f"this makes {runs:,} runs, and a sweep has at most {MAX_RUNS:,}; split it"
        at = place("seeds") if seeds == len(file.seeds) else Place("--seeds", None)
        raise BadInput(at.problem(message))
    names = list(dict.fromkeys(name for each in asked for name in (each.family, each.name)))
    if file.baseline is not None and file.baseline not in names:
        message = f"there is no condition '{file.baseline}'; {suggest(file.baseline, names)}"
        problems.append(place("baseline").problem(message))

    code = list(dict.fromkeys(Path(plugin).resolve() for plugin in plugins))
    others = [_required(name, place("files", at)) for at, name in enumerate(file.files)]
    registry = Registry(code)
    parcel = Parcel(plugins=[each.as_posix() for each in code], loose=gather(code, others))
    cook = Cook(registry, parcel, common(data, top), file.shared, place("shared"))
    cooked = []
    for each in asked:
        try:
            cooked.append(cook.condition(each))
        except BadInput as error:
            problems += error.problems
    if problems:
        raise BadInput(in_order(problems))
    baseline = file.baseline or asked[0].family
    used = list(islice(chain(file.seeds, count(max(file.seeds) + 1)), seeds))
    return Sweep(files[0].stem, file.description, used, cooked, baseline, file.shared)


def _required(name: str, place: Place) -> Path:
    if found := beside(name, place):
        return found.resolve()
    raise BadInput(place.problem(f"there is no '{name}'; give its path from this file's folder"))
