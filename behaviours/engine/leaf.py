"""The base of every behaviour: declare inputs and outputs, and write `run`."""

from __future__ import annotations

import inspect
import math
from collections.abc import Generator, Iterator, Mapping
from time import perf_counter
from types import GeneratorType
from typing import TYPE_CHECKING, Any, ClassVar

from py_trees.common import Status

from ontogeny.behaviours.engine.node import (
    FAILURE,
    INVALID,
    RUNNING,
    SUCCESS,
    Crash,
    Failure,
    Node,
)
from ontogeny.behaviours.engine.ports import Input, Output

if TYPE_CHECKING:
    from ontogeny.behaviours.mind import Mind

__all__ = ["Failure", "Input", "Leaf", "Output", "Steps"]

Steps = Generator[None, None, None]


class Leaf(Node):
    abstract = True
    timed: ClassVar[bool] = True
    """Whether the journal holds the time that it takes."""
    acts: ClassVar[bool | None] = None
    """Whether it is an action, and no mere check. By default, if `run` gives a generator."""

    _steps: Generator[Any, None, Any] | None = None
    _live = False
    _last_tick = -2
    _answered = -2
    """The last tick in which it both started and ended."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "run" in vars(cls) and "acts" not in vars(cls):
            cls.acts = inspect.isgeneratorfunction(cls.run) or None

    def run(self) -> Any:
        """Do the work. Each `yield` is one running tick; return to succeed, or raise Failure."""
        raise NotImplementedError(f"{type(self).__name__} needs a run() method")

    def halted(self) -> None:
        """Called once if the leaf is stopped before it has ended."""

    @property
    def mind(self) -> Mind:
        if self.context.mind is None:
            raise Failure(f"{self.kind} needs a robot; give one with --brain")
        return self.context.mind

    def command(self, targets: Mapping[int, float]) -> None:
        """Propose joint targets for this tick, by joint index."""
        if self._last_tick != self.context.tick:
            return  # It is being halted, and what a halted leaf proposes is dropped.
        if (mind := self.context.mind) and not all(
            j in range(len(mind.spec.joints)) for j in targets
        ):
            raise IndexError(f"joints go from 0 to {len(mind.spec.joints) - 1}: {list(targets)}")
        self.take_over()
        self.context.proposals.setdefault(self, {}).update(targets)

    def report(self, measure: str, value: float) -> None:
        """Record one of the robot's own measures of this trial."""
        self.context.measures[measure] = float(value)

    def note(self, kind: str, /, **details: Any) -> None:
        """Tell the log and the examiner what has just happened."""
        self.context.notes.append((kind, details))

    def pause(self, seconds: float) -> Steps:
        """`yield from` this to stay running for a time on the robot's clock."""
        end = self.context.after(seconds) if math.isfinite(seconds) else math.inf
        while self.context.tick < end:
            yield

    def tick(self) -> Iterator[Node]:
        began = perf_counter() if self.timed else 0.0
        try:
            status = self._step()
        except Failure as failure:
            status = FAILURE
            self.feedback_message = str(failure)
        except Crash:
            raise
        except Exception as error:
            raise Crash(self.path, f"{type(error).__name__}: {error}") from error
        if status is RUNNING:
            self._answered = -2
        else:
            self._live, self._steps = False, None
            if status is FAILURE:
                self.feedback_message = self.feedback_message or f"{self.name} failed"
                self._record_failure(self.feedback_message)
        self.status = status
        if began:
            busy = self.owner.journal.busy
            busy[self.index] = busy.get(self.index, 0.0) + perf_counter() - began
        yield self

    def _step(self) -> Status:
        tick = self.context.tick
        # A leaf that answers at once, tick after tick, is serving as a check until it takes over.
        polled, self._last_tick = self._answered >= tick - 1, tick
        if not self._live:
            self.feedback_message, self._answered = "", tick
            if self._read:
                self._read = {}
            if self.stage in self.context.locked:
                raise Failure(self.context.locked[self.stage])
            if self.acts and not polled:
                self.take_over()
            self._live = True
        if self._steps is None:
            result = self.run()
            if type(result) is not GeneratorType:
                return result if type(result) is Status else _status(result)
            self._steps = result
            if self.acts is None and not polled:
                self.take_over()
        try:
            next(self._steps)
        except StopIteration as end:
            return _status(end.value)
        return RUNNING

    def take_over(self) -> None:
        """Halt the running branches that this leaf displaces. `command` does so by itself."""
        branch: Node = self
        while (parent := branch.parent) is not None:
            if parent.reactive and parent.status is RUNNING and branch.status is not RUNNING:
                for rival in parent.children:
                    if rival.status is RUNNING:
                        rival.stop(INVALID)
            branch = parent

    def stop(self, new_status: Status = INVALID) -> None:
        self.status = new_status
        self.feedback_message = ""
        if not self._live:
            return
        steps, self._steps, self._live, self._last_tick = self._steps, None, False, -2
        self.context.proposals.pop(self, None)
        try:
            try:
                if steps is not None:
                    steps.close()
            finally:
                self.halted()
        except Exception as error:
            raise Crash(self.path, f"{type(error).__name__} while halting: {error}") from error


def _status(result: Any) -> Status:
    if result is None:
        return SUCCESS
    if isinstance(result, Status):
        return result
    if result in (True, False):
        return SUCCESS if result else FAILURE
    raise TypeError(f"run() returned {result!r}; return nothing, True or False, or raise Failure")
