"""Located data to typed models, with pydantic's findings put in plain words."""

import re
import typing
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator
from pydantic_core import ErrorDetails, PydanticKnownError

from ontogeny.hardware.documents.located import Place, has, place_of, plain
from ontogeny.hardware.documents.problems import (
    MAX_PROBLEMS,
    BadInput,
    Problem,
    closest,
    in_order,
    shown,
    suggest,
)

T = TypeVar("T")
Steps = tuple[str | int, ...]

_WANTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "string": "text",
    "path": "a file's name",
    "list": "a list, such as [a, b]",
    "tuple": "a list, such as [a, b]",
    "dict": "a mapping, such as {key: value}",
    "model": "a mapping, such as {key: value}",
}


class Strict(BaseModel):
    """A part of a document: immutable, with no unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @field_validator("*", mode="wrap")
    @classmethod
    def _truth_is_no_number(cls, value: Any, handler: Callable[[Any], Any]) -> Any:
        return refuse_truth_as_number(value, handler)


class _Faults(ValueError):
    """Its arguments are pairs of a path below the model, and a message."""


def raise_faults(faults: Iterable[tuple[Steps, str]]) -> None:
    """From a model's validator, report each fault, if any, at the line of its own entry."""
    if found := list(faults):
        raise _Faults(*found)


def refuse_truth_as_number(value: Any, handler: Callable[[Any], Any]) -> Any:
    """A wrap validator: pydantic alone would read `seconds: true` as one second."""
    result = handler(value)
    if isinstance(value, bool) and type(result) in (int, float):
        raise PydanticKnownError("float_type")
    return result


def validate(
    data: Any, convert: Callable[[Any], T], annotation: Any, place: Place, name: str = ""
) -> T:
    """Return `convert(data)`, or raise every problem, each at its line.

    `convert` is pydantic's validator for `annotation`; `name` is what messages call `data`.
    """
    holder = [plain(data)]
    try:
        return convert(holder[0])
    except ValidationError as error:
        errors = error.errors()
    # A name that looks like a number is meant as it was typed.
    for finding in errors:
        path = _path(data, finding)
        is_number = type(finding["input"]) in (int, float)
        text = place_of(data, path, place).text or (is_number and str(finding["input"]))
        if (
            finding["type"] == "string_type"
            and text
            and (is_number or finding["input"] in (True, False))
        ):
            *parents, last = (0, *path)
            target: Any = holder
            for step in parents:
                target = target[step]
            target[last] = text
    try:
        return convert(holder[0])
    except ValidationError as error:
        raise BadInput(
            _problems(error.errors()[:MAX_PROBLEMS], data, annotation, place, name)
        ) from None


def unknown_key(key: str, value: Any, known: list[str], noun: str = "key") -> str:
    """Say that a key is unknown, and what was probably meant."""
    if value is None and key.isdigit():
        return f"'{key}' stands alone after a comma; write decimals with a point, as in 0.5"
    if value is None and re.fullmatch(r"\w+[:=].+", key):
        return f"'{key}' is read as one word; write '{re.sub('[:=]', ': ', key, count=1)}'"
    return f"unknown {noun} '{key}'; {suggest(key, known)}"


def _problems(
    errors: list[ErrorDetails], data: Any, annotation: Any, place: Place, name: str
) -> list[Problem]:
    found: dict[Steps, Problem] = {}
    several: list[Problem] = []
    misspelt = set()
    paths = [_path(data, error) for error in errors]
    # Where one side of a union got further into the value, the other sides' findings are noise.
    parents = {path[:length] for path in paths for length in range(len(path))}
    for error, path in sorted(
        zip(errors, paths, strict=True), key=lambda pair: pair[0]["type"] != "extra_forbidden"
    ):
        label = ".".join(str(step) for step in (name, *path) if step != "")
        if isinstance(faults := error.get("ctx", {}).get("error"), _Faults):
            several += [place_of(data, (*path, *at), place).problem(why) for at, why in faults.args]
            continue
        if error["type"] == "extra_forbidden":
            known = list(dict.fromkeys(_keys(annotation, path[:-1])))
            misspelt.add((*path[:-1], closest(str(path[-1]), known)))
            message = unknown_key(str(path[-1]), error["input"], known)
        elif path in misspelt or (path in parents and error["type"].endswith("_type")):
            continue
        else:
            message = _message(error, f"'{label}'" if label else "the file")
            path = _quoted_entry(error, path)
        found.setdefault(path, place_of(data, path, place).problem(message))
    return in_order([*found.values(), *several])


def _quoted_entry(error: ErrorDetails, path: Steps) -> Steps:
    """A rule over a whole mapping blames the inner entry whose name its message starts with."""
    quoted = re.match(r"Value error, '([^']+)'", error["msg"])
    if not (quoted and isinstance(whole := error["input"], dict)):
        return path
    holders = [key for key, part in whole.items() if isinstance(part, dict) and quoted[1] in part]
    return (*path, holders[0], quoted[1]) if len(holders) == 1 else path


def _message(error: ErrorDetails, label: str) -> str:
    kind, value = error["type"], error["input"]
    if kind == "missing" and isinstance(value, list | tuple):
        return f"{label.rpartition('.')[0]}' is too short; write {len(value) + 1} items or more"
    if kind == "too_long":
        return f"{label} has too many items; keep to {error['ctx']['max_length']:,}"
    if kind == "missing":
        return f"{label} is missing; add it"
    if kind in ("value_error", "assertion_error"):
        message = error["msg"].partition(", ")[2]
        return message if label == "the file" else f"{label}: {message}"
    if kind in ("literal_error", "enum"):
        choices = re.findall(r"'([^']*)'", error["ctx"]["expected"])
        fix = suggest(str(value), choices) if choices else f"write {error['ctx']['expected']}"
        return f"{label} cannot be {shown(value)}; {fix}"
    if wanted := _WANTED.get(kind.partition("_")[0]) if "_too_" not in kind else None:
        fix = f"write {wanted}"
        if "number" in wanted and re.fullmatch(r"-?\d+,\d+", str(value)):
            fix += " with a decimal point and no commas"
        elif "number" in wanted and re.match(r"[-+.\d]+\s*[^\d.]", str(value)):
            fix += " alone, with no unit, colon or percent sign"
        return f"{label} cannot be {shown(value)}; {fix}"
    rule = re.sub(r"^\w+ should", "it should", error["msg"]).replace(" after validation", "")
    return f"{label} cannot be {shown(value)}; {rule}"


def _path(data: Any, error: ErrorDetails) -> Steps:
    """Return an error's location without the labels that pydantic adds for unions."""
    path = []
    for step in error["loc"]:
        if has(data, step):
            path.append(step)
            data = data[step]
    return (*path, error["loc"][-1]) if error["type"] == "missing" else tuple(path)


def _keys(annotation: Any, path: Steps) -> Iterator[str]:
    """Yield the keys that a type allows at `path`."""
    origin = typing.get_origin(annotation)
    if origin is None and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            if not path:
                yield field.alias or name
            elif path[0] == (field.alias or name):
                yield from _keys(field.annotation, path[1:])
        if path and annotation.model_config.get("extra") == "allow":
            yield from _keys(typing.get_type_hints(annotation)["__pydantic_extra__"], path)
    for argument in typing.get_args(annotation):
        yield from _keys(argument, path[1:] if origin in (dict, list, tuple) else path)
