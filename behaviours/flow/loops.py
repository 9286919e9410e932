"""Nodes that run their child again and again.

A loop starts its child at most once in a tick, so no tree can hang the robot. A child that has
been running is followed in the tick in which it ends; one that ended at once, in the next.
"""

from collections.abc import Sequence
from typing import Any

from py_trees.common import Status

from ontogeny.behaviours.engine.blueprint import Blueprint
from ontogeny.behaviours.engine.control import Control, Decorator, Turn
from ontogeny.behaviours.engine.node import FAILURE, RUNNING, SUCCESS, Ends, Failure, Node
from ontogeny.behaviours.engine.ports import Child, Input, Output


class _Loop(Decorator):
    revisits = True

    def begin(self) -> None:
        self._rounds = 0

    def verdict(self, status: Status) -> Status | None:
        """Given how a round has ended, return the loop's result, or None to go round again."""
        raise NotImplementedError

    def prepare(self) -> None:
        """Called before each round."""

    def steer(self) -> Turn:
        while True:
            fresh = self.child.status is not RUNNING
            if fresh:
                self.prepare()
            if (status := (yield from self.turn(self.child))) is RUNNING:
                return RUNNING
            self._rounds += 1
            if verdict := self.verdict(status):
                return verdict
            if fresh:
                return RUNNING


class Retry(_Loop):
    """Run the child again after each failure, until it succeeds or the attempts are used up."""

    attempts: int = Input("How many times it may run in all.", ge=1)

    def verdict(self, status: Status) -> Status | None:
        if status is FAILURE and self._rounds >= self.attempts:
            tries = "1 attempt" if self._rounds == 1 else f"{self._rounds} attempts"
            raise Failure(f"gave up after {tries}: {self.cause()}")
        return SUCCESS if status is SUCCESS else None


class Repeat(_Loop):
    """Run the child again after each success. Fail as soon as it fails."""

    times: int | None = Input("How many successes end it; never, if not given.", None, ge=0)

    def steer(self) -> Turn:
        return SUCCESS if self.times == 0 else (yield from super().steer())

    def verdict(self, status: Status) -> Status | None:
        done = self.times is not None and self._rounds >= self.times
        return status if status is FAILURE or done else None

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Sequence[Ends]) -> tuple[Ends, set[int]]:
        times = blueprint.inputs.get("times")
        if times == 0:
            return Ends.WELL, {0}
        return (children[0] & Ends.BADLY if times is None else children[0] | Ends.WELL), set()


class ForEach(_Loop):
    """Run the child once for each item of a list. Fail as soon as it fails."""

    items: list[Any] = Input("The list, read once at the start.")
    as_: Any = Output("The variable that holds each item in turn.", required=True)

    def begin(self) -> None:
        super().begin()
        self._items = list(self.items)

    def prepare(self) -> None:
        self.as_ = self._items[self._rounds]

    def steer(self) -> Turn:
        return (yield from super().steer()) if self._items else SUCCESS

    def verdict(self, status: Status) -> Status | None:
        return status if status is FAILURE or self._rounds == len(self._items) else None

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Sequence[Ends]) -> tuple[Ends, set[int]]:
        return Ends.EITHER, {0} if blueprint.inputs["items"] == [] else set()


class While(Control):
    """Run the child again while a condition holds, and then succeed. Fail if the child does."""

    condition: Node = Child("Tested before each round.", "test")
    child: Node = Child("One round.")
    revisits = True

    def steer(self) -> Turn:
        if self.child.status is RUNNING and (yield from self.turn(self.child)) is not SUCCESS:
            return self.child.status
        if (answer := (yield from self.turn(self.condition))) is not SUCCESS:
            return RUNNING if answer is RUNNING else SUCCESS
        return FAILURE if (yield from self.turn(self.child)) is FAILURE else RUNNING

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Sequence[Ends]) -> tuple[Ends, set[int]]:
        test, body = children
        ends = (Ends.WELL if Ends.BADLY in test else Ends.NEVER) | body & Ends.BADLY
        return ends, set() if Ends.WELL in test else {1}
