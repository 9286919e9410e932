"""A running tree: py_trees' own, built from blueprints, that always halts its leaves."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import py_trees
from py_trees.common import Status

from ontogeny.behaviours.engine.blackboard import Blackboard, Journal
from ontogeny.behaviours.engine.blueprint import Blueprint, TreeFile
from ontogeny.behaviours.engine.context import Context
from ontogeny.behaviours.engine.expressions import Formula
from ontogeny.behaviours.engine.fakes import Fakes
from ontogeny.behaviours.engine.leaf import Leaf
from ontogeny.behaviours.engine.node import FAILURE, INVALID, Crash, Node
from ontogeny.behaviours.engine.registry import Registry

Handler = Callable[[Any], None] | None


class Tree(py_trees.trees.BehaviourTree):
    root: Node

    def __init__(
        self,
        name: str,
        file: TreeFile,
        context: Context,
        registry: Registry,
        variables: Mapping[str, Any],
        fakes: Fakes,
    ) -> None:
        self.name = name
        self.file = file
        self.context = context
        self.registry = registry
        self.journal = Journal()
        self.variables = Blackboard(self.journal)
        self.variables.start(variables)
        self.nodes: list[Node] = []
        """Every node, parents first. A node's `index` is its place here."""
        self._fakes = fakes
        super().__init__(self.build([file.root], self.variables, "")[0])
        self.reindex()
        self.journal.reshaped = False

    @property
    def status(self) -> Status:
        return self.root.status

    @property
    def reason(self) -> str:
        """Why the tree has failed, or nothing if it has not."""
        return self.root.feedback_message if self.root.status is FAILURE else ""

    @property
    def files(self) -> list[Path]:
        return list(self.file.sources)

    @property
    def needs_robot(self) -> bool:
        return any(node.needs_robot or node.stage for node in self.nodes)

    @property
    def measures(self) -> set[str] | None:
        """The measures that its leaves can report, or None if that cannot be known."""
        names: set[str] = set()
        for node in self.nodes:
            named = node.blueprint.inputs.get("measure") if node.kind == "report" else None
            undeclared = node.kind in self.registry.added and not node.measures
            if undeclared or isinstance(named, Formula) or node.kind == "run_tree":
                return None
            names.update([named] if named else node.measures)
        return names

    def tick(  # type: ignore[override]
        self, pre_tick_handler: Handler = None, post_tick_handler: Handler = None
    ) -> Status:
        """Tick once. If anything is raised, every running leaf is halted first."""
        self.journal.reopen()
        self.context.proposals.clear()
        try:
            if (
                self.visitors
                or self.pre_tick_handlers
                or self.post_tick_handlers
                or pre_tick_handler
                or post_tick_handler
            ):
                super().tick(pre_tick_handler, post_tick_handler)
            else:
                self.root.tick_once()
                self.count += 1
            self.context.check_proposals()
        except BaseException as error:
            try:
                self.halt()
            except Crash as second:
                error.add_note(f"and then {second}")
            raise
        finally:
            self.journal.closed = True
        return self.root.status

    def halt(self) -> None:
        """Stop every running leaf, once, even if some of them raise."""
        crashes = []
        for node in self.nodes:
            if isinstance(node, Leaf):
                try:
                    node.stop(INVALID)
                except Crash as crash:
                    crashes.append(crash)
        for node in reversed(self.nodes):
            node.stop(INVALID)
        self.context.proposals.clear()
        if crashes:
            raise crashes[0]

    def shutdown(self) -> None:
        try:
            self.halt()
        finally:
            super().shutdown()

    def build(self, blueprints: list[Blueprint], variables: Blackboard, above: str) -> list[Node]:
        """Make sibling nodes. A path joins names with '/'; a repeated name gains [2], [3]..."""
        nodes = []
        seen: Counter[str] = Counter()
        for blueprint in blueprints:
            label = (blueprint.name or blueprint.kind).translate(_NOT_IN_PATHS)
            seen[label] += 1
            path = above + (label if seen[label] == 1 else f"{label}[{seen[label]}]")
            blueprint = self._fakes.apply(blueprint, path)
            node = blueprint.node_class(blueprint, self, variables, path)
            if blueprint.included:
                scope = Blackboard(self.journal, f"{path}:")
                node.adopt(self.build([blueprint.included.root], scope, f"{path}/"))
            elif blueprint.children:
                node.adopt(self.build(blueprint.children, variables, f"{path}/"))
            nodes.append(node)
        return nodes

    def reindex(self) -> None:
        """Number the nodes again, after some have been added or removed."""
        old = self.nodes
        for node in old:
            node.index = -1
        self.nodes, pending = [], [self.root]
        while pending:
            node = pending.pop()
            node.index = len(self.nodes)
            self.nodes.append(node)
            pending += reversed(node.children)
        journal = self.journal
        journal.failures[:] = [
            (old[index].index, reason, read)
            for index, reason, read in journal.failures
            if old[index].index >= 0
        ]
        busy = {old[index].index: time for index, time in journal.busy.items()}
        busy.pop(-1, None)
        journal.busy.clear()
        journal.busy.update(busy)
        journal.reshaped = True


_NOT_IN_PATHS = str.maketrans("/[]", "-()")
