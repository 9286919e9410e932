"""A robot's own work, and the trees that people send to be run beside it or in its place."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontogeny.agent.live.confinement import Confined
from ontogeny.agent.live.snapshot import Activity
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.node import RUNNING, Node
from ontogeny.behaviours.engine.reader import SHIPPED, read_tree
from ontogeny.hardware.documents.files import locate, read_bytes

if TYPE_CHECKING:
    from ontogeny.behaviours.engine.context import Context
    from ontogeny.behaviours.engine.registry import Registry
    from ontogeny.behaviours.engine.tree import Tree

_SEEN_THROUGH = ("servo_grasp", "place", "poke", "learn")
"""Broken off midway, these leave the fingers about a toy, or lose a lesson."""
_PATIENCE_TICKS = 600


@dataclass(frozen=True)
class Work:
    """What the robot does when nobody is showing it anything."""

    activity: Activity
    name: str
    """A stage, `play` or `idle`."""
    source: str | Path
    inputs: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def file(self) -> Path:
        return locate(self.source, SHIPPED)

    @cached_property
    def text(self) -> str:
        return read_bytes(self.file).decode("utf-8-sig", errors="replace")


def load_sent(
    confined: Confined, inputs: Mapping[str, Any], context: Context, registry: Registry
) -> Tree:
    """Load a tree's text with those of the inputs that it takes. Tick it within its confines."""
    with confined.entered():
        wanted = read_tree(confined.file, registry).inputs
        given = {name: value for name, value in inputs.items() if name in wanted}
        return load_tree(confined.file, context, registry, given)


class SafePoint:
    """Finds the first tick at which a tree can be halted with no harm done."""

    def __init__(self) -> None:
        self._busy: list[Node] | None = None
        self._waited = 0

    def reached(self, tree: Tree) -> bool:
        """Ask after each tick. A leaf that begins as another ends has not yet done anything."""
        busy = [n for n in tree.nodes if n.status is RUNNING and n.kind in _SEEN_THROUGH]
        before, self._busy = self._busy, busy
        self._waited += 1
        just_begun = before is not None and not any(node in before for node in busy)
        lesson = any(node.kind == "learn" for node in busy)
        return not busy or (just_begun and not lesson) or self._waited > _PATIENCE_TICKS
