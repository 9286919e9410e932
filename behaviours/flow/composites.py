"""Nodes that run a list of children. Sequences and selectors tick with py_trees' own code."""

from collections.abc import Iterable
from collections.abc import Sequence as Items
from typing import Any

from py_trees import common, composites

from ontogeny.behaviours.engine.blueprint import Blueprint
from ontogeny.behaviours.engine.control import Control, Turn
from ontogeny.behaviours.engine.node import FAILURE, RUNNING, SUCCESS, Ends, Failure, Node
from ontogeny.behaviours.engine.ports import Child, Input


def _chain(children: Items[Ends], onward: Ends) -> tuple[Ends, set[int]]:
    """Return the outlook of children that each run once the one before has ended `onward`."""
    ends = Ends.NEVER
    for index, child in enumerate(children):
        ends |= child & ~onward
        if onward not in child:
            return ends, set(range(index + 1, len(children)))
    return ends | onward, set()


class _InOrder(Control, composites.Sequence):  # type: ignore[misc]
    memory = True
    tick = composites.Sequence.tick  # type: ignore[assignment]

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Items[Ends]) -> tuple[Ends, set[int]]:
        return _chain(children, Ends.WELL)


class Sequence(_InOrder):
    """Run the children in order, and fail as soon as one fails. Resumes at its running child."""

    children_: Any = Child("The steps, in order.", "list")


class ReactiveSequence(Sequence):
    """A sequence that starts again from its first child at every tick."""

    memory = False
    reactive = revisits = True


class SequenceWithMemory(Control):
    """A sequence that keeps its place when it fails or is halted, and goes on from there."""

    children_: Any = Child("The steps, in order. One that ends at once takes a tick.", "list")
    _done = 0

    def steer(self) -> Turn:
        while True:
            child = self.children[self._done]
            fresh = child.status is not RUNNING
            if (status := (yield from self.turn(child))) is not SUCCESS:
                return status
            self._done = (self._done + 1) % len(self.children)
            if fresh or not self._done:
                return RUNNING if self._done else SUCCESS

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Items[Ends]) -> tuple[Ends, set[int]]:
        return _chain(children, Ends.WELL)


class Selector(Control, composites.Selector):  # type: ignore[misc]
    """Try the children in order until one succeeds. Resumes at its running child."""

    children_: Any = Child("The alternatives, best first.", "list")
    memory = True
    tick = composites.Selector.tick  # type: ignore[assignment]

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Items[Ends]) -> tuple[Ends, set[int]]:
        return _chain(children, Ends.BADLY)


class ReactiveSelector(Selector):
    """A selector that starts again at every tick, so an earlier child pre-empts a later one."""

    memory = False
    reactive = revisits = True


class Guard(_InOrder):
    """Run the child while a condition holds. When it does not, halt the child and fail."""

    condition: Node = Child("Tested at every tick.", "test")
    child: Node = Child("The node that it guards.")
    memory = False
    reactive = revisits = True


class Parallel(Control, composites.Parallel):  # type: ignore[misc]
    """Tick every unfinished child at each tick. When the result is settled, halt the rest."""

    children_: Any = Child("The branches.", "list")
    success: int | None = Input("How many must succeed; all, if not given.", None, ge=1)
    failure: int | None = Input(
        "How many failures end it; if not given, as many as put success out of reach.", None, ge=1
    )
    revisits = True

    @property
    def policy(self) -> common.ParallelPolicy.Base:  # type: ignore[override]
        """The nearest of py_trees' policies, for its display."""
        one = self.blueprint.inputs.get("success") == 1
        return common.ParallelPolicy.SuccessOnOne() if one else common.ParallelPolicy.SuccessOnAll()

    @classmethod
    def faults(cls, blueprint: Blueprint) -> Iterable[tuple[str, str]]:
        count = len(blueprint.children)
        for key, value in blueprint.inputs.items():
            if isinstance(value, int) and value > count:
                yield key, f"'{key}' is {value}, but there are {count} children; write 1 to {count}"

    def begin(self) -> None:
        count = len(self.children)
        self._successes = self.success or count
        if self._successes > count:
            raise Failure(f"'success' is {self._successes}, but there are {count} children")
        self._failures = min(self.failure or count, count - self._successes + 1)

    def steer(self) -> Turn:
        for child in self.children:
            if child.status is SUCCESS or child.status is FAILURE:
                continue
            self.current_child = child
            yield from child.tick()  # type: ignore[misc]
            self._successes -= child.status is SUCCESS
            self._failures -= child.status is FAILURE
            if not (self._successes and self._failures):
                return child.status
        return RUNNING
