"""A tree as it was written, checked and ready to be built any number of times."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontogeny.behaviours.engine.ports import InputPort
from ontogeny.hardware.documents import Place

if TYPE_CHECKING:
    from ontogeny.behaviours.engine.node import Node

MAX_NODES = 30_000
MAX_DEPTH = 100
TOO_LARGE = (
    f"with its subtrees, a tree has at most {MAX_NODES:,} nodes, {MAX_DEPTH} deep; "
    "flatten it, and use 'repeat' or 'for_each' in place of copies"
)


@dataclass(eq=False)
class Blueprint:
    """One node."""

    kind: str
    node_class: type[Node]
    place: Place
    name: str | None = None
    written: dict[str, Any] = field(default_factory=dict)
    """Its parameters as they were typed, less its children and its name."""
    inputs: dict[str, Any] = field(default_factory=dict)
    """By key: a value of the right type, or a Formula."""
    outputs: dict[str, str] = field(default_factory=dict)
    """By key: the variable that is written."""
    children: list[Blueprint] = field(default_factory=list)
    slot: str = ""
    """The parent's parameter that holds it."""
    case: str | None = None
    included: TreeFile | None = None
    problems: int = 0
    """How many were found in reading it and the nodes below it."""

    @property
    def is_sound(self) -> bool:
        """Whether the node itself was read in full, whatever became of its children."""
        if self.kind == "subtree" and not self.included:
            return False
        return self.problems == sum(child.problems for child in self.children)

    def walk(self) -> Iterator[Blueprint]:
        """Yield this node and those below it in the same file, parents first."""
        pending = [self]
        while pending:
            yield (blueprint := pending.pop())
            pending += reversed(blueprint.children)

    def place_of(self, key: str) -> Place:
        return getattr(self.written, "places", {}).get(key, self.place)


@dataclass(eq=False)
class TreeFile:
    root: Blueprint
    description: str
    inputs: dict[str, InputPort]
    outputs: list[str]
    placeholders: dict[str, type[Node]]
    path: Path | None = None
    sources: dict[Path, bytes] = field(default_factory=dict)
    """The content of this file and of all that it includes."""
    input_places: dict[str, Place] = field(default_factory=dict)
    size: int = 0
    depth: int = 0

    def files(self) -> list[TreeFile]:
        """Return this file and all that it includes, once each."""
        found = [self]
        for file in found:
            included = (blueprint.included for blueprint in file.root.walk())
            found += [each for each in dict.fromkeys(included) if each and each not in found]
        return found
