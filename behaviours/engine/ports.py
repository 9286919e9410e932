"""How a kind of node declares its parameters: inputs, outputs and places for children."""

from __future__ import annotations

import inspect
import types
import typing
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter, WrapValidator

from ontogeny.hardware.documents import Place
from ontogeny.hardware.documents.validation import refuse_truth_as_number, validate

if TYPE_CHECKING:
    from ontogeny.behaviours.engine.node import Node

REQUIRED: Any = inspect.Parameter.empty
_CONFIG = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
TYPES: dict[str, Any] = {
    "text": str,
    "number": float,
    "integer": int,
    "boolean": bool,
    "list": list,
    "mapping": dict,
    "any": Any,
}
_TYPE_NAMES = {python: name for name, python in TYPES.items()} | {tuple: "list", type(None): "null"}


class Port:
    """A parameter. In YAML it has its attribute's name, less any trailing underscore."""

    def __init__(self, description: str, default: Any, annotation: Any = None) -> None:
        self.description = description
        self.default = default
        self._annotation = annotation

    def __set_name__(self, owner: type, attribute: str) -> None:
        self._owner = owner
        self.attribute = attribute
        self.key = attribute.removesuffix("_")

    @property
    def required(self) -> bool:
        return self.default is REQUIRED

    @cached_property
    def annotation(self) -> Any:
        if self._annotation is not None:
            return self._annotation
        return inspect.get_annotations(self._owner, eval_str=True).get(self.attribute, Any)

    @property
    def type_name(self) -> str:
        return type_name(self.annotation)


Reading = Literal["value", "expression", "text", "data"]


class InputPort(Port):
    def __init__(
        self,
        description: str,
        default: Any = REQUIRED,
        annotation: Any = None,
        reading: Reading = "value",
        limits: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(description, default, annotation)
        self.reading = reading
        self.limits = limits or {}

    @cached_property
    def adapter(self) -> TypeAdapter[Any]:
        checks = Field(**self.limits), WrapValidator(refuse_truth_as_number)
        checked: Any = Annotated[self.annotation, *checks]
        return TypeAdapter(checked, config=_CONFIG)

    def convert(self, value: Any, place: Place, name: str) -> Any:
        """Return `value` as this input's type, or raise BadInput."""
        if self.annotation is Any:
            return value
        return validate(value, self.adapter.validate_python, self.annotation, place, name)

    def __get__(self, node: Node | None, owner: type) -> Any:
        # A literal sits in the node's own __dict__, so only formulas come this way.
        return self if node is None else node.resolve(self)


class OutputPort(Port):
    def __get__(self, node: Node | None, owner: type) -> Any:
        return self if node is None else node.__dict__.get(self.attribute)

    def __set__(self, node: Node, value: Any) -> None:
        node.__dict__[self.attribute] = value
        if variable := node.blueprint.outputs.get(self.key):
            node.variables.write(variable, value)


Shape = Literal["node", "test", "list", "cases"]


class Slot(Port):
    """A place for one child, a test (a child or an expression), a list, or named cases."""

    def __init__(self, description: str, shape: Shape, default: Any) -> None:
        super().__init__(description, default)
        self.shape = shape

    @property
    def type_name(self) -> str:
        names = {"test": "expression or node", "list": "list of nodes", "cases": "value: node"}
        return names.get(self.shape, "node")


def Input(
    description: str, default: Any = REQUIRED, *, reading: Reading = "value", **limits: Any
) -> Any:
    """Declare an input of the annotated type. `limits` are pydantic's, such as `ge=0`.

    With `reading="text"`, each `$name` in it is replaced, as in a message.
    """
    return InputPort(description, default, None, reading, limits)


def Output(description: str, *, required: bool = False) -> Any:
    """Declare an output. Assigning to it writes the variable that the tree names, if any."""
    return OutputPort(description, REQUIRED if required else None)


def Child(description: str, shape: Shape = "node", default: Any = REQUIRED) -> Any:
    return Slot(description, shape, default)


def type_name(annotation: Any) -> str:
    """Name a Python type as the reference does."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        return " or ".join(dict.fromkeys(map(type_name, arguments)))
    if origin is Literal:
        return " or ".join(map(str, arguments))
    if origin is Annotated:
        return type_name(arguments[0])
    if origin is list and arguments and arguments[0] is not Any:
        return f"list of {type_name(arguments[0])}"
    annotation = origin or annotation
    return _TYPE_NAMES.get(annotation) or getattr(annotation, "__name__", "any")
