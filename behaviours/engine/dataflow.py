"""Which variables a file's nodes read and write, and whether those agree."""

from collections.abc import Iterator
from typing import Any

from ontogeny.behaviours.engine.blueprint import Blueprint, TreeFile
from ontogeny.behaviours.engine.expressions import Formula, variables_of
from ontogeny.behaviours.engine.ports import TYPES, type_name
from ontogeny.hardware.documents import Place, Problem, suggest

_FAMILIES = {
    "integer": "number",
    **{name: name for name in TYPES if name not in ("integer", "any")},
}


def problems(file: TreeFile, place: Place, suspects: set[str]) -> Iterator[Problem]:
    """Yield each read of a variable that nothing writes, or that is always of the wrong type."""
    types = {name: {port.type_name} for name, port in file.inputs.items()}
    blueprints = list(file.root.walk())
    for blueprint in blueprints:
        for key, variable in blueprint.outputs.items():
            types.setdefault(variable, set()).add(_type_written(blueprint, key))
    for variable in file.outputs:
        if variable not in types and variable not in suspects:
            fix = suggest(variable, types, "set it, or remove it")
            yield place.problem(f"the output '{variable}' is never written; {fix}")
    for blueprint in blueprints:
        for key, value in blueprint.inputs.items():
            for variable in variables_of(value):
                where = blueprint.place_of(key)
                if variable not in types and variable not in suspects:
                    fix = suggest(
                        f"${variable}",
                        (f"${known}" for known in types),
                        "add it to 'inputs', or write it with 'set' or a node's output",
                    )
                    yield where.problem(f"${variable} is never written; {fix}")
                elif getattr(value, "is_variable", False) and key in blueprint.node_class.ports:
                    wanted = blueprint.node_class.ports[key].type_name
                    if variable in types and not any(_fits(had, wanted) for had in types[variable]):
                        had = " or ".join(sorted(types[variable]))
                        yield where.problem(
                            f"'{key}' takes {wanted}, but ${variable} holds {had}; "
                            "pass another variable, or change what is written to this one"
                        )


def _type_written(blueprint: Blueprint, key: str) -> str:
    if key in blueprint.node_class.ports:
        return blueprint.node_class.ports[key].type_name
    value: Any = blueprint.inputs.get(key)
    return "any" if value is None or isinstance(value, Formula) else type_name(type(value))


def _fits(had: str, wanted: str) -> bool:
    have, want = (
        {_FAMILIES.get(name.split()[0]) for name in text.split(" or ") if name != "null"}
        for text in (had, wanted)
    )
    return None in have | want or bool(have & want)
