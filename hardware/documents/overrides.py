"""Changing a validated document by dotted keys, as `--set camera.noise=0` does."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ontogeny.hardware.documents.files import Model
from ontogeny.hardware.documents.located import Place, plain
from ontogeny.hardware.documents.problems import BadInput, Problem
from ontogeny.hardware.documents.syntax import parse, scalar
from ontogeny.hardware.documents.validation import validate

MAX_KEY_PARTS = 32


def assignments(texts: Iterable[str] | None) -> dict[str, Any]:
    """Read `KEY=VALUE` arguments. A value is a YAML scalar, `[list]` or `{mapping}`."""
    values = {}
    for text in texts or ():
        key, equals, value = (part.strip() for part in text.partition("="))
        if not key or not equals:
            raise BadInput(f"'{text}' is not KEY=VALUE; write it with '=' and no spaces")
        _check_depth(key.count("."))
        if value.startswith(("[", "{", "'", '"')):
            problems: list[Problem] = []
            values[key] = plain(parse(value.encode(errors="replace"), text, problems))
            if problems:
                raise BadInput(problems)
        else:
            # Whatever wants a number will still read `007` as one.
            values[key] = value if re.fullmatch(r"0\d+", value) else scalar(value)
    return values


def override(model: Model, changes: Mapping[str, Any], place: Place | None = None) -> Model:
    """Return a validated copy with `changes`, whose keys may be dotted, nested or both."""
    if not changes:
        return model
    data = model.model_dump(by_alias=True, exclude_unset=True)
    _assign(data, changes)
    return validate(data, type(model).model_validate, type(model), place or Place(None, None))


def _check_depth(depth: int) -> None:
    if depth >= MAX_KEY_PARTS:
        raise BadInput(
            f"a setting's key has at most {MAX_KEY_PARTS} parts; see `ontogeny settings`"
        )


def _assign(data: dict[str, Any], changes: Mapping[str, Any], depth: int = 0) -> None:
    _check_depth(depth)
    for dotted, value in changes.items():
        key, dot, rest = dotted.partition(".")
        if dot or isinstance(value, Mapping):
            if not isinstance(data.get(key), dict):
                data[key] = {}
            _assign(data[key], {rest: value} if dot else value, depth + 1)
        else:
            data[key] = value
