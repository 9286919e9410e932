"""Mappings and lists that remember where each of their entries was written."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ontogeny.hardware.documents.problems import Problem


class Place(NamedTuple):
    file: str | None
    line: int | None
    text: str | None = None
    """A scalar as it was typed: `010` is ten to a number, and `010` to a name."""

    def problem(self, message: str) -> Problem:
        return Problem(self.file, self.line, message)


class Mapping(dict[str, Any]):
    def __init__(self) -> None:
        self.places: dict[str, Place] = {}

    def put(self, key: str, value: Any, place: Place) -> None:
        self[key] = value
        self.places[key] = place


class Sequence(list[Any]):
    def __init__(self) -> None:
        self.places: list[Place] = []


def place_of(data: Any, path: Iterable[str | int], default: Place) -> Place:
    """Return where the entry at `path` was written, or else the nearest entry above it."""
    for step in path:
        if has(data, step):
            if isinstance(data, Mapping | Sequence):
                default = data.places[step]  # type: ignore[index]
            data = data[step]
    return default


def has(data: Any, step: str | int) -> bool:
    if isinstance(data, list | tuple):
        return isinstance(step, int) and step < len(data)
    return isinstance(data, dict) and step in data


def plain(data: Any) -> Any:
    """Return a copy made of ordinary dicts and lists."""
    if isinstance(data, dict):
        return {key: plain(value) for key, value in data.items()}
    return [plain(value) for value in data] if isinstance(data, list) else data


def merged(base: Mapping, changes: Mapping) -> Mapping:
    """Lay `changes` over `base`. Mappings merge, `null` removes one, and all else is replaced."""
    result = Mapping()
    result.update(base)
    result.places.update(base.places)
    for key, value in changes.items():
        if isinstance(base.get(key), Mapping):
            if value is None and changes.places[key].text:
                del result[key]
                continue
            if isinstance(value, Mapping):
                value = merged(base[key], value)
        result.put(key, value, changes.places[key])
    return result
