"""What a tree file declares beside its root: inputs, outputs and placeholders."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from ontogeny.behaviours.engine.expressions import VARIABLE
from ontogeny.behaviours.engine.leaf import Leaf
from ontogeny.behaviours.engine.node import Failure, Node
from ontogeny.behaviours.engine.ports import (
    REQUIRED,
    TYPES,
    InputPort,
    OutputPort,
    Port,
    Slot,
)
from ontogeny.hardware.documents import BadInput, Place, Problem, Strict, suggest
from ontogeny.hardware.documents.located import place_of, plain
from ontogeny.hardware.documents.validation import validate

_DECLARING = {"type", "default", "description"}


class Declaration(Strict):
    """An input written in full. With no default it is required."""

    type: Literal["text", "number", "integer", "boolean", "list", "mapping", "any"] = "any"
    default: Any = None
    description: str = ""


class ForeignPort(Strict):
    """What another tool knows of a placeholder's parameter. It is kept, and not enforced."""

    type: str | None = None
    default: str | None = None
    description: str = ""


ForeignPorts = Annotated[
    dict[str, ForeignPort] | list[str],
    AfterValidator(lambda v: v if isinstance(v, dict) else dict.fromkeys(v, ForeignPort())),
]


class Placeholder(Strict):
    """A kind that no plugin supplies yet. It passes `check`, and fails when it runs."""

    description: str = ""
    role: Literal["action", "condition", "decorator", "control"] = "action"
    id: str | None = Field(default=None, description="Its name in BehaviorTree.CPP XML.")
    inputs: ForeignPorts = Field(default_factory=dict)
    outputs: ForeignPorts = Field(default_factory=dict)


class Header(Strict):
    version: Literal[1] = Field(default=1, description="The version of the tree format.")
    description: str = Field(default="", description="What the tree does.")
    inputs: dict[str, Any] | None = Field(
        default=None,
        description="Variables that a caller may set: `name: default`, or "
        "`name: {type, default, description}`.",
    )
    outputs: list[str] | None = Field(
        default=None, description="Variables that a `subtree` node may copy out."
    )
    placeholders: dict[str, Placeholder] | list[str] | None = Field(
        default=None, description="Kinds that no plugin supplies yet."
    )
    root: Any = Field(description="The top node.")

    def placeholder_classes(self) -> dict[str, type[Node]]:
        declared = self.placeholders or []
        if isinstance(declared, list):
            declared = dict.fromkeys(declared, Placeholder())
        return {kind: placeholder_class(kind, about) for kind, about in declared.items()}


class Unimplemented(Leaf):
    abstract = True
    declared: Placeholder

    def run(self) -> None:
        raise Failure(f"{self.kind} is a placeholder; supply it with --plugin, or use --fake")


def placeholder_class(kind: str, declared: Placeholder) -> type[Node]:
    ports: dict[str, Port] = {f"{key}_": InputPort("", None, Any) for key in declared.inputs}
    ports |= {f"{key}_": OutputPort("", None, Any) for key in declared.outputs}
    if declared.role == "decorator":
        ports["child_"] = Slot("", "node", REQUIRED)
    elif declared.role == "control":
        ports["children_"] = Slot("", "list", REQUIRED)
    body = {"kind": kind, "declared": declared, "__doc__": declared.description, "revisits": True}
    return type("Placeholder", (Unimplemented,), body | ports)


def declare_input(name: str, written: Any, place: Place) -> InputPort:
    """Return the port for one entry of `inputs`. A bare default gives its own type."""
    if not name.isidentifier():
        raise BadInput(
            place.problem(f"'{name}' cannot name an input; use letters, digits and _, with no $")
        )
    if isinstance(written, str) and VARIABLE.fullmatch(written):
        raise BadInput(place.problem(f"a default cannot read {written}; use 'set' in the tree"))
    if not (isinstance(written, dict) and written and written.keys() <= _DECLARING):
        return InputPort("", plain(written), _type_of(written))
    declared = validate(written, Declaration.model_validate, Declaration, place, name)
    annotation = TYPES[declared.type] if "type" in written else _type_of(declared.default)
    if "default" in written and declared.default is None:
        annotation = annotation if annotation is Any else annotation | None
    port = InputPort(declared.description, REQUIRED, annotation)
    if "default" in written:
        port.default = accept(port, written["default"], place_of(written, ["default"], place), name)
    return port


def accept(port: InputPort, value: Any, place: Place, name: str) -> Any:
    """Convert a value for a tree's input. A whole number stays one, to count or index with."""
    converted = port.convert(value, place, name)
    return value if type(value) is int and isinstance(converted, float) else plain(converted)


def bind(ports: Mapping[str, InputPort], given: Mapping[str, Any], place: Place) -> dict[str, Any]:
    """Return the variables with which a tree starts, or raise BadInput."""
    problems = mismatches(ports, given, place)
    values = {}
    for name, port in ports.items():
        try:
            where = place_of(given, [name], place)
            values[name] = (
                accept(port, given[name], where, name) if name in given else plain(port.default)
            )
        except BadInput as error:
            problems += error.problems
    if problems:
        raise BadInput(problems)
    return values


def mismatches(
    ports: Mapping[str, InputPort], given: Mapping[str, Any], place: Place
) -> list[Problem]:
    """Return a problem for each input that is given but unknown, or required but not given."""
    unknown = [
        place_of(given, [name], place).problem(
            f"the tree has no input '{name}'; "
            + suggest(name, ports, "" if ports else "declare it under that tree's 'inputs'")
        )
        for name in given
        if name not in ports
    ]
    return unknown or [
        place.problem(f"the tree's input '{name}' has no default; give it a value")
        for name, port in ports.items()
        if port.required and name not in given
    ]


def _type_of(default: Any) -> Any:
    if isinstance(default, bool):
        return bool
    kinds: dict[Any, Any] = {int | float: float, str: str, list: list, dict: dict}
    return next((kind for like, kind in kinds.items() if isinstance(default, like)), Any)
