"""Nodes that run another tree, with a blackboard of its own."""

from typing import Any

from ontogeny.behaviours.engine.blackboard import Blackboard
from ontogeny.behaviours.engine.blueprint import MAX_DEPTH, MAX_NODES, TOO_LARGE, TreeFile
from ontogeny.behaviours.engine.control import Control, Turn
from ontogeny.behaviours.engine.header import bind
from ontogeny.behaviours.engine.node import RUNNING, Failure
from ontogeny.behaviours.engine.ports import Input
from ontogeny.behaviours.engine.reader import read_tree
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.documents.located import plain


class _Scoped(Control):
    inputs: dict[str, Any] = Input("Values for that tree's inputs, read when it starts.", {})

    def load(self) -> TreeFile:
        """Return the inner tree, whose root is by then this node's child."""
        raise NotImplementedError

    def begin(self) -> None:
        try:
            variables = bind(self.load().inputs, self.inputs, self.blueprint.place)
        except BadInput as error:
            raise Failure("; ".join(problem.message for problem in error.problems)) from None
        self.children[0].variables.start(variables)

    def steer(self) -> Turn:
        return self.turn(self.children[0])


class Subtree(_Scoped):
    """Run the tree in another file. It sees only the variables that are passed to it."""

    file: str = Input("A path from this file, or the name of a shipped tree.")
    outputs: dict[str, str] = Input("`inner: $outer` for each output to copy when it ends.", {})

    def load(self) -> TreeFile:
        assert self.blueprint.included
        return self.blueprint.included

    def steer(self) -> Turn:
        if (status := (yield from super().steer())) is not RUNNING:
            inside = self.children[0].variables
            for key, outer in self.blueprint.outputs.items():
                if (inner := key.removeprefix("outputs.")) in inside:
                    self.variables.write(outer, inside[inner])
        return status


class RunTree(_Scoped):
    """Run a tree document that was made at run time, checked like any file."""

    document: dict[str, Any] = Input("A mapping with a `root`.", reading="data")
    _loaded: tuple[dict[str, Any], TreeFile] | None = None

    def load(self) -> TreeFile:
        document = plain(self.document)
        if self._loaded and self._loaded[0] == document:
            return self._loaded[1]
        tree = self.owner
        file = read_tree(document, tree.registry)
        if self.path.count("/") + file.depth >= MAX_DEPTH or len(tree.nodes) > MAX_NODES:
            raise Failure(TOO_LARGE)
        for child in self.children:
            for node in child.iterate():
                node.shutdown()
        scope = Blackboard(tree.journal, f"{self.path}:")
        self.adopt(tree.build([file.root], scope, f"{self.path}/"))
        tree.reindex()
        self._loaded = document, file
        return file
