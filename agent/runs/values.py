"""Turning whatever a behaviour holds into JSON that is the same in every run of one seed."""

import dataclasses
import enum
import math
from collections.abc import Mapping
from typing import Any

MAX_ITEMS = 2000
MAX_DEPTH = 24
MAX_TEXT = 10_000


def plain(value: Any) -> Any:
    """Return a JSON-able copy. What is too large, or is not data, becomes a short description."""
    return _plain(value, MAX_DEPTH, [10 * MAX_ITEMS])


def _plain(value: Any, depth: int, allowance: list[int]) -> Any:
    kind = type(value)
    if value is None or kind is bool:
        return value
    if kind is int:
        return value if value.bit_length() <= 1024 else f"<int of {value.bit_length()} bits>"
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, str):
        text = value[:MAX_TEXT].encode(errors="replace").decode()
        return text if len(value) <= MAX_TEXT else f"{text}... ({len(value)} long)"
    if isinstance(value, Mapping | list | tuple | set | frozenset):
        allowance[0] -= len(value)
        if len(value) > MAX_ITEMS or (value and (depth == 0 or allowance[0] < 0)):
            return f"<{kind.__name__} of {len(value)}>"
        if isinstance(value, Mapping):
            return {str(key): _plain(item, depth - 1, allowance) for key, item in value.items()}
        items = [_plain(item, depth - 1, allowance) for item in value]
        return items if isinstance(value, list | tuple) else sorted(items, key=repr)
    if hasattr(value, "tolist") and hasattr(value, "shape"):
        if math.prod(value.shape) > MAX_ITEMS:
            return f"<array {'x'.join(map(str, value.shape))}>"
        return _plain(value.tolist(), depth, allowance)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return _plain(fields, depth, allowance)
    # An object's own repr may hold its address, which differs from run to run.
    return f"<{kind.__name__}>"
