"""From a sweep's conditions and grid to what each condition asks, entry by entry."""

import itertools
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ontogeny.agent.experiments.format import MAX_CONDITIONS, RunKeys
from ontogeny.hardware.documents import BadInput, Place, located

RUN_KEYS = [field.alias or name for name, field in RunKeys.model_fields.items()]
GROUPS = ("evaluate", "protocols")
DEFAULT = "default"


class Entry(NamedTuple):
    key: str
    """Dotted."""
    value: Any
    place: Place
    own: bool
    """Whether the condition gives it, rather than the top of the file."""

    @property
    def is_setting(self) -> bool:
        """`body: desk` names a body, and `body.sag_deg` is a setting."""
        return self.key not in RUN_KEYS and self.key.partition(".")[0] not in GROUPS


@dataclass(frozen=True)
class Asked:
    name: str
    place: Place
    entries: list[Entry]
    """A later one overrules an earlier."""
    family: str
    """The condition's name before the grid was crossed with it."""
    factors: dict[str, Any]
    """Its value of each key of the grid."""


def common(data: located.Mapping, top: Place) -> list[Entry]:
    return [
        entry
        for key in RUN_KEYS
        if data.get(key) is not None
        for entry in _entries(key, data[key], data.places.get(key, top), own=False)
    ]


def conditions(data: located.Mapping, top: Place) -> list[Asked]:
    named, axes = data.get("conditions") or {"": {}}, list(_axes(data, top))
    if len(named) * math.prod(map(len, axes)) > MAX_CONDITIONS:
        message = f"this makes more than {MAX_CONDITIONS:,} conditions; split the sweep"
        raise BadInput(located.place_of(data, ["grid"], top).problem(message))
    shared, asked = common(data, top), dict[str, Asked]()
    for (family, changes), point in itertools.product(named.items(), itertools.product(*axes)):
        place = located.place_of(data, ["conditions", family], top)
        entries = [*shared, *_entries("", changes or {}, place)]
        for each in point:
            entries += _entries(each.key, each.value, each.place)
        labels = [f"{each.key}={_label(each.value)}" for each in point]
        name = ", ".join(filter(None, [family, *labels])) or DEFAULT
        if name in asked:
            where = point[0].place if point else place
            raise BadInput(where.problem(f"two conditions are called '{name}'; remove one"))
        factors = {each.key: _label(each.value) for each in point}
        asked[name] = Asked(name, place, entries, family or name, factors)
    return list(asked.values())


def as_document(entries: Sequence[Entry]) -> located.Mapping:
    """Nest dotted entries. A null removes a group's member, whoever gave it."""
    document = located.Mapping()
    for key, value, place, _ in entries:
        *parents, last = key.split(".")
        holder = document
        for step in parents:
            if not isinstance(holder.get(step), dict):
                holder.put(step, _opened(holder, step), place)
            holder = holder[step]
        if value == {}:
            holder.put(last, _opened(holder, last), place)
        elif value is None and len(parents) < 2 and last in holder:
            del holder[last]
        else:
            holder.put(last, value, place)
    return document


def _opened(holder: located.Mapping, key: str) -> located.Mapping:
    """Return an entry as a mapping: `reach: 20` is short for `reach: {trials: 20}`."""
    if isinstance(old := holder.get(key), located.Mapping):
        return old
    opened = located.Mapping()
    if old is not None:
        opened.put("trials", old, holder.places[key])
    return opened


def _entries(key: str, value: Any, place: Place, own: bool = True) -> Iterator[Entry]:
    key = "" if key == "set" and isinstance(value, dict) else key.removeprefix("set.")
    if isinstance(value, dict) and (value or not key):
        for inner, item in value.items():
            where = located.place_of(value, [inner], place)
            yield from _entries(f"{key}.{inner}" if key else inner, item, where, own)
    else:
        yield Entry(key, located.plain(value), place, own)


def _axes(data: located.Mapping, top: Place) -> Iterator[list[Entry]]:
    def walk(grid: Any, path: tuple[str, ...]) -> Iterator[list[Entry]]:
        for step, values in grid.items():
            here = (*path, step)
            key, place = ".".join(here), located.place_of(data, ["grid", *here], top)
            if isinstance(values, dict) and values:
                yield from walk(values, here)
            elif isinstance(values, list) and values:
                places = (located.place_of(values, [at], place) for at in range(len(values)))
                yield [Entry(key, *pair, own=True) for pair in zip(values, places, strict=True)]
            else:
                raise BadInput(place.problem(f"a grid takes a list for '{key}'; write [a, b]"))

    return walk(data.get("grid") or {}, ())


def _label(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
