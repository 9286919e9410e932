"""What every node has: a py_trees behaviour with parameters, a path and a reason for failing."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterable, Sequence
from enum import Flag
from typing import TYPE_CHECKING, Any, ClassVar

import py_trees
from py_trees.common import Status

from ontogeny.behaviours.engine.blackboard import Blackboard
from ontogeny.behaviours.engine.blueprint import Blueprint
from ontogeny.behaviours.engine.expressions import Formula, Unset, check_size, value_of
from ontogeny.behaviours.engine.ports import InputPort, Port, Slot
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.documents.located import plain

if TYPE_CHECKING:
    from ontogeny.behaviours.engine.tree import Tree

INVALID, RUNNING, SUCCESS, FAILURE = Status.INVALID, Status.RUNNING, Status.SUCCESS, Status.FAILURE

_TAKEN = {
    *("name", "status", "id", "parent", "children", "logger", "iterator", "blackboards"),
    *("path", "index", "context", "variables", "blueprint", "owner"),
}


class Failure(Exception):
    """Raised in a node to make it fail, with a reason that a student could act on."""


class Crash(Exception):
    """A tree could not go on. Every running leaf has been halted."""

    def __init__(self, path: str, message: str) -> None:
        super().__init__(path, message)
        self.path = path

    def __str__(self) -> str:
        return ": ".join(self.args)


class Ends(Flag):
    """How a node might end, as far as can be told without running it."""

    NEVER = 0
    WELL = 1
    BADLY = 2
    EITHER = 3


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


class Node(py_trees.behaviour.Behaviour):
    abstract: ClassVar[bool] = True
    kind: str = ""
    ports: ClassVar[dict[str, Port]] = {}
    stage: ClassVar[str | None] = None
    """The stage that must be unlocked for this behaviour to run."""
    needs_robot: ClassVar[bool] = False
    measures: ClassVar[tuple[str, ...]] = ()
    """The names that it passes to `report`."""
    takes_any_key: ClassVar[bool] = False
    revisits: ClassVar[bool] = False
    """Whether a child can be ticked again after a later one has been."""
    reactive: ClassVar[bool] = False
    """Whether one child can take over from another that is still running."""

    parent: Node | None
    children: list[Node]  # type: ignore[assignment]

    def __init_subclass__(cls) -> None:
        own = {name: port for name, port in vars(cls).items() if isinstance(port, Port)}
        for name in own:
            inherited = getattr(super(cls, cls), name, own[name])
            if name in _TAKEN or not isinstance(inherited, Port):
                raise TypeError(f"every node has a '{name}'; call the parameter '{name}_'")
        if "__init__" in vars(cls):
            raise TypeError(
                f"{cls.__name__} cannot have __init__; declare Inputs, and begin in run()"
            )
        cls.ports = {
            port.key: port
            for base in reversed(cls.__mro__)
            for port in vars(base).values()
            if isinstance(port, Port) and getattr(cls, port.attribute) is port
        }
        cls.abstract = vars(cls).get("abstract", cls.__name__.startswith("_"))
        cls.kind = vars(cls).get("kind", snake_case(cls.__name__))

    def __init__(self, blueprint: Blueprint, owner: Tree, variables: Blackboard, path: str) -> None:
        py_trees.behaviour.Behaviour.__init__(self, blueprint.name or blueprint.kind)
        self.kind = blueprint.kind
        self.blueprint = blueprint
        self.owner = owner
        self.context = owner.context
        self.variables = variables
        self.path = path
        self.index = -1
        self._read: dict[str, Any] = {}
        for key, port in self.ports.items():
            value = blueprint.inputs.get(key, port.default)
            if isinstance(port, InputPort) and not isinstance(value, Formula):
                mutable = isinstance(value, list | dict)
                self.__dict__[port.attribute] = copy.deepcopy(value) if mutable else value
            elif isinstance(port, Slot):
                self.__dict__[port.attribute] = {} if port.shape == "cases" else None

    @property
    def labels(self) -> tuple[str, str, str]:
        """The words by which a person may point to it."""
        return self.path, self.name, self.kind

    def adopt(self, children: Iterable[Node]) -> None:
        self.children = list(children)
        for child in self.children:
            child.parent = self
            slot = self.ports.get(child.blueprint.slot)
            if isinstance(slot, Slot) and slot.shape == "cases":
                self.__dict__[slot.attribute][child.blueprint.case] = child
            elif isinstance(slot, Slot) and slot.shape != "list":
                self.__dict__[slot.attribute] = child

    @classmethod
    def faults(cls, blueprint: Blueprint) -> Iterable[tuple[str, str]]:
        """Yield each parameter that makes no sense beside the others, and why."""
        return ()

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Sequence[Ends]) -> tuple[Ends, set[int]]:
        """Return how the node might end, and which of its children can never run."""
        return Ends.EITHER, set()

    def resolve(self, port: InputPort) -> Any:
        """Return the present value of an input that reads the blackboard."""
        value = self.evaluate(port.key, self.blueprint.inputs[port.key])
        try:
            return port.convert(value, self.blueprint.place, port.key)
        except BadInput as error:
            raise Failure(error.problems[0].message) from None

    def evaluate(self, key: str, item: Any) -> Any:
        try:
            value = value_of(item, self._variable)
            if not getattr(item, "is_variable", False):
                check_size(value)
                value = plain(value)
        except Unset as unset:
            raise Failure(f"${unset} has no value yet; set it before this node runs") from None
        except Exception as error:
            what = f"there is no key {error}" if isinstance(error, KeyError) else error
            written = self.blueprint.written.get(key, key)
            raise Failure(f"cannot work out '{written}': {what}") from None
        return value

    def _variable(self, name: str) -> Any:
        try:
            value = self._read[f"${name}"] = self.variables[name]
        except KeyError:
            raise Unset(name) from None
        return value

    def _record_failure(self, reason: str) -> None:
        written = self.blueprint.written
        read = {**written, **self._read} if self._read else written
        self.owner.journal.failures.append((self.index, reason, read))

    def update(self) -> Status:
        return self.status
