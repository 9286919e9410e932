"""The kinds of node and the settings, as data. Listings, the reference and the schema use it."""

import inspect
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.node import Node
from ontogeny.behaviours.engine.ports import InputPort, OutputPort, Port, Slot, type_name
from ontogeny.behaviours.engine.registry import Registry

_GROUPS = {
    "composites": "Composites",
    "choices": "Choices",
    "loops": "Loops",
    "decorators": "Decorators",
    "subtrees": "Subtrees",
    "basics": "Leaves that need no robot",
}
_ROBOT, _PLUGINS = "The robot's behaviours", "From plugins"
_ROLES = {InputPort: "input", OutputPort: "output", Slot: "child"}
_LIMITS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


@dataclass(frozen=True)
class Parameter:
    name: str
    role: str
    type: str
    required: bool
    default: Any
    description: str

    @property
    def usual(self) -> str:
        """Its default as it would be written, or why it has none."""
        if self.required or self.default is None:
            return "required" if self.required else "optional"
        plain_text = isinstance(self.default, str) and self.default.isidentifier()
        return self.default if plain_text else json.dumps(self.default, default=str)


@dataclass(frozen=True)
class Kind:
    kind: str
    group: str
    description: str
    stage: str | None
    measures: tuple[str, ...]
    parameters: list[Parameter]


def kinds(registry: Registry) -> list[Kind]:
    found = [_kind(node_class, registry) for node_class in registry.kinds().values()]
    order = [*_GROUPS.values(), _ROBOT, _PLUGINS]
    return sorted(found, key=lambda kind: order.index(kind.group))


def settings(model: type[BaseModel] = Settings, prefix: str = "") -> Iterator[Parameter]:
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from settings(field.annotation, f"{prefix}{name}.")
            continue
        limits = {
            k: getattr(rule, k) for rule in field.metadata for k in _LIMITS if hasattr(rule, k)
        }
        type_text = _limited(type_name(field.annotation), limits)
        default = field.get_default(call_default_factory=True)
        yield Parameter(
            prefix + name, "setting", type_text, False, default, field.description or ""
        )


def summary(node_class: type[Node]) -> str:
    return " ".join(inspect.cleandoc(node_class.__doc__ or "").split())


def _kind(node_class: type[Node], registry: Registry) -> Kind:
    package, _, module = node_class.__module__.rpartition(".")
    group = _GROUPS[module] if package.endswith("behaviours.flow") else _ROBOT
    ports = sorted(node_class.ports.values(), key=lambda port: isinstance(port, Slot))
    return Kind(
        node_class.kind,
        _PLUGINS if node_class.kind in registry.added else group,
        summary(node_class),
        node_class.stage,
        node_class.measures,
        [_parameter(port) for port in ports],
    )


def _parameter(port: Port) -> Parameter:
    type_text = _limited(port.type_name, getattr(port, "limits", {}))
    default = None if port.required else port.default
    role = _ROLES[type(port)]
    return Parameter(port.key, role, type_text, port.required, default, port.description)


def _limited(type_text: str, limits: dict[str, Any]) -> str:
    rules = [f"{words} {limits[key]:g}" for key, words in _LIMITS.items() if key in limits]
    return ", ".join([type_text.removesuffix(" or null"), *rules])
