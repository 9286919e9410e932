"""The bases of nodes that have children."""

from collections.abc import Generator, Iterator, Sequence

import py_trees
from py_trees.common import Status

from ontogeny.behaviours.engine.blueprint import Blueprint
from ontogeny.behaviours.engine.node import FAILURE, INVALID, RUNNING, Ends, Failure, Node
from ontogeny.behaviours.engine.ports import Child

Turn = Generator[Node, None, Status]
"""One tick: it yields each node that was ticked, as py_trees does, and returns a status."""


class Control(Node):
    abstract = True
    current_child: Node | None = None

    def begin(self) -> None:
        """Prepare for a fresh execution."""

    def steer(self) -> Turn:
        """Tick whichever children should run now."""
        raise NotImplementedError

    def turn(self, child: Node) -> Turn:
        self.current_child = child
        yield from child.tick()  # type: ignore[misc]
        return child.status

    def tick(self) -> Iterator[Node]:
        try:
            if self.status is not RUNNING:
                self.initialise()
                self.begin()
            status = yield from self.steer()
        except Failure as failure:
            status = FAILURE
            self.feedback_message = str(failure)
        if status is RUNNING:
            self.status = status
        else:
            self.stop(status)
        yield self

    def initialise(self) -> None:
        self.feedback_message = ""
        if self._read:
            self._read = {}
        for child in self.children:
            if child.status is not INVALID:
                child.stop(INVALID)

    def stop(self, new_status: Status = INVALID) -> None:
        if new_status is FAILURE:
            self._record_failure(self.feedback_message)
            self.feedback_message = self.feedback_message or self.cause()
        elif new_status is INVALID:
            self.current_child, self.feedback_message = None, ""
        for child in self.children:
            if child.status is RUNNING or (new_status is INVALID and child.status is not INVALID):
                child.stop(INVALID)
        self.status = new_status

    def cause(self) -> str:
        """Return the reason of the last child to fail."""
        failed = (child for child in reversed(self.children) if child.status is FAILURE)
        return next((child.feedback_message for child in failed), "")

    def tip(self) -> py_trees.behaviour.Behaviour | None:
        if self.status is INVALID:
            return None
        return (self.current_child and self.current_child.tip()) or self


class Decorator(Control, py_trees.decorators.Decorator):
    abstract = True
    child: Node = Child("The node that it wraps.")

    @property
    def decorated(self) -> Node:  # type: ignore[override]
        return self.child

    def steer(self) -> Turn:
        return self.turn(self.child)

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Sequence[Ends]) -> tuple[Ends, set[int]]:
        return children[0], set()
