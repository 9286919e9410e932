"""Nodes that change their one child's result, or when it runs. Every timer is the robot's."""

from collections.abc import Sequence
from typing import ClassVar

from py_trees.common import Status

from ontogeny.behaviours.engine.blueprint import Blueprint
from ontogeny.behaviours.engine.control import Decorator, Turn
from ontogeny.behaviours.engine.node import FAILURE, RUNNING, SUCCESS, Ends, Failure
from ontogeny.behaviours.engine.ports import Input
from ontogeny.hardware.clock import TICK_S

_ENDS = {SUCCESS: Ends.WELL, FAILURE: Ends.BADLY}


class _Mapped(Decorator):
    results: ClassVar[dict[Status, Status]]

    def steer(self) -> Turn:
        status = yield from self.turn(self.child)
        if status is SUCCESS and self.results[status] is FAILURE:
            raise Failure(f"{self.child.name} succeeded, which {self.name} counts as a failure")
        return self.results.get(status, RUNNING)

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Sequence[Ends]) -> tuple[Ends, set[int]]:
        ends = Ends.NEVER
        for before, after in cls.results.items():
            if _ENDS[before] in children[0]:
                ends |= _ENDS[after]
        return ends, set()


class Invert(_Mapped):
    """Swap the child's success and failure."""

    results: ClassVar = {SUCCESS: FAILURE, FAILURE: SUCCESS}


class ForceSuccess(_Mapped):
    """Succeed when the child ends, however it ends."""

    results: ClassVar = {SUCCESS: SUCCESS, FAILURE: SUCCESS}


class ForceFailure(_Mapped):
    """Fail when the child ends, however it ends."""

    results: ClassVar = {SUCCESS: FAILURE, FAILURE: FAILURE}


class Timeout(Decorator):
    """Halt the child and fail if it is still running after a time."""

    seconds: float = Input("How long the child may take [s].", ge=0)

    def begin(self) -> None:
        self._deadline = self.context.after(self.seconds)

    def steer(self) -> Turn:
        status = yield from self.turn(self.child)
        if status is RUNNING and self.context.tick >= self._deadline:
            late = self.child.tip() or self.child
            raise Failure(f"timed out after {self.seconds:g} s, while {late.name} was running")
        return status

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Sequence[Ends]) -> tuple[Ends, set[int]]:
        return children[0] | Ends.BADLY, set()


class Delay(Decorator):
    """Wait, and then run the child."""

    seconds: float = Input("How long to wait [s].", ge=0)

    def begin(self) -> None:
        self._start = self.context.after(self.seconds)

    def steer(self) -> Turn:
        return RUNNING if self.context.tick < self._start else (yield from self.turn(self.child))


class Cooldown(Decorator):
    """Once the child has ended, fail for a time instead of running it again."""

    seconds: float = Input("How long it rests [s].", ge=0)
    _ready = 0

    def steer(self) -> Turn:
        if (left := self._ready - self.context.tick) > 0:
            raise Failure(f"{self.child.name} is cooling down for {left * TICK_S:.2f} s more")
        if (status := (yield from self.turn(self.child))) is not RUNNING:
            self._ready = self.context.after(self.seconds)
        return status

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Sequence[Ends]) -> tuple[Ends, set[int]]:
        return children[0] | Ends.BADLY, set()


class RunOnce(Decorator):
    """Run the child to its end once, and give the same result ever after."""

    _result = RUNNING
    _reason = ""

    def steer(self) -> Turn:
        if self._result is RUNNING:
            self._result = yield from self.turn(self.child)
            self._reason = self.cause()
        elif self._result is FAILURE:
            raise Failure(f"it failed the one time that it ran: {self._reason}")
        return self._result
