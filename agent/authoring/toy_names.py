"""Misspelt names of toys. Any name may have been taught, so only near misses are suspect."""

from collections.abc import Iterator
from typing import Any

from ontogeny.behaviours.engine.blueprint import Blueprint, TreeFile
from ontogeny.behaviours.engine.expressions import Collection, Expression
from ontogeny.behaviours.engine.registry import ROBOT
from ontogeny.hardware.colours import HUES
from ontogeny.hardware.documents import Place, Problem
from ontogeny.hardware.documents.problems import slip_for

_PARAMETERS = {"target", "toy", "where", "on", "left_of", "right_of", "in_front_of", "behind"}
"""Those of the robot's own leaves that name toys."""


def problems(tree: TreeFile) -> Iterator[Problem]:
    mentions: list[tuple[str, Place]] = []
    _naming_inputs(tree, {}, mentions)
    taught = {
        name
        for file in tree.files()
        for blueprint in file.root.walk()
        if blueprint.kind == "find_objects" and blueprint.inputs.get("looks")
        for name in _values(blueprint.inputs["names"])
        if isinstance(name, str)
    }
    known = [*HUES, *sorted(taught)]
    places: dict[str, list[Place]] = {}
    for name, place in mentions:
        places.setdefault(name, []).append(place)
    for name in [name for name in places if name not in known][:200]:
        if meant := slip_for(name, known):
            fix = f"did you mean '{meant}'? If it is a taught name, list it in 'find_objects'"
            yield from (p.problem(f"no toy is called '{name}'; {fix}") for p in places[name])


def _naming_inputs(
    file: TreeFile, done: dict[TreeFile, set[str]], mentions: list[tuple[str, Place]]
) -> set[str]:
    """Collect each text that serves as a toy's name, and return the variables that hold one."""
    if file in done:
        return done[file]
    variables = done[file] = set()

    def mention(value: Any, place: Place) -> None:
        for each in _values(value):
            if isinstance(each, str):
                mentions.append((each, place))
            elif isinstance(each, Expression) and each.is_variable:
                variables.update(each.variables)

    # Backwards, so that a variable's use is seen before whatever writes it.
    for blueprint in reversed(list(file.root.walk())):
        if blueprint.included:
            wanted = _naming_inputs(blueprint.included, done, mentions)
            given = _unwrapped(blueprint.inputs.get("inputs"))
            if isinstance(given, dict):
                mention(
                    [given[key] for key in given if key in wanted], blueprint.place_of("inputs")
                )
        for key, value in blueprint.inputs.items():
            if _names_toys(blueprint, key, variables):
                mention(value, blueprint.place_of(key))
    for name, place in file.input_places.items():
        if name in variables:
            mention(file.inputs[name].default, place)
    return variables


def _names_toys(blueprint: Blueprint, key: str, variables: set[str]) -> bool:
    if blueprint.kind in ("set", "for_each"):
        return blueprint.outputs.get("as" if blueprint.kind == "for_each" else key) in variables
    if blueprint.kind == "find_objects":
        return key == "names" and not blueprint.inputs.get("looks")
    return key in _PARAMETERS and blueprint.node_class.__module__.startswith(ROBOT)


def _unwrapped(value: Any) -> Any:
    return value.items if isinstance(value, Collection) else value


def _values(value: Any) -> Iterator[Any]:
    value = _unwrapped(value)
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _values(each)
    else:
        yield value
