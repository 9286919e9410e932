"""Nodes that choose one of their children."""

from collections.abc import Sequence
from typing import Any

from ontogeny.behaviours.engine.blueprint import Blueprint
from ontogeny.behaviours.engine.control import Control, Turn
from ontogeny.behaviours.engine.expressions import Formula
from ontogeny.behaviours.engine.node import INVALID, RUNNING, SUCCESS, Ends, Failure, Node
from ontogeny.behaviours.engine.ports import Child, Input
from ontogeny.hardware.documents.syntax import scalar


class If(Control):
    """Test a condition once, then run one branch to its end. With no branch to run, succeed."""

    condition: Node = Child("Which branch to take.", "test")
    then: Node = Child("Runs if the condition succeeds.")
    else_: Node | None = Child("Runs if the condition fails.", default=None)
    recheck: bool = Input("Test at every tick, and change branch if the answer changes.", False)
    reactive = True

    def steer(self) -> Turn:
        if self.recheck or self.condition.status in (INVALID, RUNNING):
            yield from self.turn(self.condition)
        if self.condition.status is RUNNING:
            return RUNNING
        branch, other = self.then, self.else_
        if self.condition.status is not SUCCESS:
            branch, other = other, branch  # type: ignore[assignment]
        if other and other.status is RUNNING:
            other.stop(INVALID)
        return (yield from self.turn(branch)) if branch else SUCCESS

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Sequence[Ends]) -> tuple[Ends, set[int]]:
        test, *branches = (*children, Ends.WELL)
        ends, dead = Ends.NEVER, set()
        for index, answer in enumerate((Ends.WELL, Ends.BADLY)):
            if answer in test:
                ends |= branches[index]
            elif index + 1 < len(children):
                dead.add(index + 1)
        return ends, dead


class Switch(Control):
    """Run the case that matches a value. If the value changes, halt that case and start another."""

    value: Any = Input("What to match, read at every tick.")
    cases: dict[str, Node] = Child("The node for each value.", "cases")
    default: Node | None = Child("Runs if no case matches; without it, fail.", default=None)
    revisits = True

    def steer(self) -> Turn:
        value = self.value
        case = next((case for case in self.cases if _matches(case, value)), None)
        chosen = self.default if case is None else self.cases[case]
        if self.current_child and self.current_child is not chosen:
            self.current_child.stop(INVALID)
        if chosen is None:
            raise Failure(f"no case matches {value!r}; the cases are {', '.join(self.cases)}")
        return (yield from self.turn(chosen))

    @classmethod
    def outlook(cls, blueprint: Blueprint, children: Sequence[Ends]) -> tuple[Ends, set[int]]:
        value, cases = blueprint.inputs["value"], [child.case for child in blueprint.children]
        if isinstance(value, Formula):
            return Ends.EITHER, set()
        taken = [i for i, case in enumerate(cases) if case is None or _matches(case, value)]
        return Ends.EITHER, set(range(len(cases))) - set(taken[:1])


def _matches(case: str, value: Any) -> bool:
    if isinstance(value, str):
        return case == value
    if isinstance(value, bool):
        return case.lower() in (("true", "yes", "on") if value else ("false", "no", "off"))
    return (scalar(case) == value) is True or str(value) == case
