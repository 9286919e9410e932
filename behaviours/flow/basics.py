"""Leaves that need no robot."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

from py_trees.common import Status
from pydantic import BeforeValidator

from ontogeny.behaviours.engine.blueprint import Blueprint
from ontogeny.behaviours.engine.expressions import truth, variables_of
from ontogeny.behaviours.engine.fakes import STATUSES
from ontogeny.behaviours.engine.leaf import Failure, Input, Leaf, Steps
from ontogeny.behaviours.engine.node import FAILURE, SUCCESS, Ends

StatusName = Annotated[
    Literal["running", "success", "failure"],
    BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word),
]


class _Basic(Leaf):
    timed = False


class _Sure(_Basic):
    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Sequence[Ends]) -> tuple[Ends, set[int]]:
        reads = any(map(variables_of, blueprint.inputs.values()))
        return Ends.EITHER if reads else Ends.WELL, set()


class Succeed(_Sure):
    """Succeed at once."""

    def run(self) -> Status:
        return SUCCESS


class Fail(_Basic):
    """Fail at once."""

    reason: str = Input("Why; each `$name` in it is filled in.", "", reading="text")

    def run(self) -> Status:
        self.feedback_message = self.reason or f"the tree reached '{self.name}'"
        return FAILURE

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Sequence[Ends]) -> tuple[Ends, set[int]]:
        return Ends.BADLY, set()


class Wait(_Sure):
    """Stay running for a time on the robot's clock, and then succeed."""

    seconds: float = Input("How long [s].", ge=0)
    acts = False

    def run(self) -> Steps:
        yield from self.pause(self.seconds)


class Idle(_Basic):
    """Stay running until halted."""

    def run(self) -> Status:
        return Status.RUNNING

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Sequence[Ends]) -> tuple[Ends, set[int]]:
        return Ends.NEVER, set()


class Script(_Basic):
    """Give the next status of a list at each tick, cycling, and never rewinding."""

    statuses: list[StatusName] = Input("The statuses, in order.", min_length=1)
    _ticks = 0

    def run(self) -> Status:
        statuses = self.statuses
        status = STATUSES[statuses[self._ticks % len(statuses)]]
        self._ticks += 1
        if status is FAILURE:
            self.feedback_message = "its script says failure"
        return status


class Condition(_Basic):
    """Succeed if an expression is true, and fail if it is not."""

    test: Any = Input("The expression, such as `$count < 3`.", reading="expression")

    def run(self) -> Status:
        if truth(self.test):
            return SUCCESS
        values = ", ".join(f"{name} is {value!r:.80}" for name, value in self._read.items())
        raise Failure(f"{self.blueprint.written['test']} is false" + (values and f": {values}"))

    @classmethod
    def faults(cls, blueprint: Blueprint) -> Iterable[tuple[str, str]]:
        if not isinstance(blueprint.written["test"], str | bool):
            yield "test", "a condition is an expression; write one such as $count < 3"

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Sequence[Ends]) -> tuple[Ends, set[int]]:
        test = blueprint.inputs["test"]
        if not isinstance(test, bool):
            return Ends.EITHER, set()
        return Ends.WELL if test else Ends.BADLY, set()


class Set(_Sure):
    """Write variables, in order: `set: {count: 0, next: $count + 1}`."""

    takes_any_key = True

    def run(self) -> None:
        for key, value in self.blueprint.inputs.items():
            self.variables.write(self.blueprint.outputs[key], self.evaluate(key, value))

    @classmethod
    def faults(cls, blueprint: Blueprint) -> Iterable[tuple[str, str]]:
        if not blueprint.inputs:
            yield (
                "",
                "'set' writes nothing; write 'set: {variable: value}', or '$name: value'",
            )


class Report(_Sure):
    """Record a measure of this trial, which a curriculum's `pass` can use."""

    measure: str = Input("Its name, such as `error_mm`.")
    value: float = Input("Its value.")

    def run(self) -> None:
        self.report(self.measure, self.value)


class Say(_Sure):
    """Put a message in the log; `play` prints it too."""

    message: str = Input("The text; each `$name` in it is filled in.", reading="text")

    def run(self) -> None:
        self.note("said", message=self.message)
