"""The file that `play --expect` reads: what should happen, in one situation or several."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ontogeny.agent.authoring.play import Outcome, Setup
from ontogeny.agent.authoring.tally import Tally
from ontogeny.hardware.documents import Strict, locate, read, suggest
from ontogeny.hardware.documents.files import Document

Result = Literal["success", "failure", "running"]
MAX_CASES = 1000
_TALLEST_STEP = 0.085
"""[m] No toy stands this far above the centre of the one beneath it."""


class Range(Strict):
    at_least: float = -math.inf
    at_most: float = math.inf

    @model_validator(mode="before")
    @classmethod
    def _from_a_number(cls, value: Any) -> Any:
        return {"at_least": value, "at_most": value} if type(value) in (int, float) else value

    def misses(self, label: str, value: float) -> Iterator[str]:
        if not self.at_least - 1e-9 <= value <= self.at_most + 1e-9:
            low, high = f"{self.at_least:g}", f"{self.at_most:g}"
            bound = f"at least {low}" if value < self.at_least else f"at most {high}"
            yield f"{label} is {value:.4g}, and should be {low if low == high else bound}"


class NodeCounts(Strict):
    runs: Range | None = Field(default=None, description="How often it was started.")
    successes: Range | None = None
    failures: Range | None = None
    halts: Range | None = Field(default=None, description="How often it was stopped midway.")


class Whereabouts(Strict):
    on: str | None = Field(default=None, description="The toy or mat that it stands on.")
    at: tuple[float, float] | None = Field(default=None, description="x and y on the table [m].")
    within: float = Field(default=0.02, gt=0, description="How far off `on` and `at` may be [m].")
    moved: Range | None = Field(default=None, description="Its distance from its start [m].")


class Case(Strict):
    description: str = ""
    given: Setup = Field(default=Setup(), description="The circumstances, as `play`'s options.")
    status: Result = Field(default="success", description="The root's status at the end.")
    reason: str | None = Field(default=None, description="Words in the reason for failing.")
    seconds: Range | None = Field(default=None, description="The robot time taken.")
    trace: list[Result] | None = Field(default=None, description="The root's status at each tick.")
    said: list[str] | None = Field(default=None, description="Every `say`, in order.")
    variables: dict[str, Any] = Field(default={}, description="The blackboard at the end.")
    measures: dict[str, Range] = Field(default={}, description="What the robot reported.")
    nodes: dict[str, NodeCounts] = Field(default={}, description="By name, kind or path.")
    order: list[str] = Field(default=[], description="Nodes that were started in this order.")
    objects: dict[str, Whereabouts] = Field(default={}, description="Toys, by the referee.")

    def misses(self, outcome: Outcome, tally: Tally) -> Iterator[str]:
        """Yield each way in which the outcome is not what was expected."""
        if outcome.crashed:
            yield f"the tree crashed: {outcome.reason}"
        elif outcome.status != self.status:
            why = outcome.reason and f" ({outcome.reason})"
            yield f"the status is {outcome.status}{why}, and should be {self.status}"
        if self.reason is not None and self.reason.casefold() not in outcome.reason.casefold():
            yield f"the reason is '{outcome.reason}', and should mention '{self.reason}'"
        if self.seconds:
            yield from self.seconds.misses("the time taken [s]", outcome.robot_s)
        for label, wanted, got in (
            ("the trace", self.trace, outcome.trace),
            ("what was said", self.said, outcome.said),
        ):
            if wanted is not None and wanted != got:
                yield f"{label} is {got!r:.300}, and should be {wanted!r:.300}"
        for name, value in self.variables.items():
            if (name := name.removeprefix("$")) not in outcome.variables:
                yield f"${name} was never set, and should be {value!r}"
            elif not _same(outcome.variables[name], value):
                yield f"${name} is {outcome.variables[name]!r}, and should be {value!r}"
        for name, bounds in self.measures.items():
            if name in outcome.measures:
                yield from bounds.misses(name, outcome.measures[name])
            else:
                yield f"the measure {name} was never reported"
        yield from self._node_misses(tally)
        for name, place in self.objects.items():
            yield from _object_misses(name, place, outcome)

    def _node_misses(self, tally: Tally) -> Iterator[str]:
        for label in dict.fromkeys([*self.nodes, *self.order]):
            if label not in tally.labels():
                yield f"the tree has no node '{label}'; {suggest(label, tally.labels(), 'add it')}"
                return
        for label, counts in self.nodes.items():
            for event, bounds in counts:
                if bounds:
                    count = tally.count(label, event)
                    yield from bounds.misses(f"the number of {event} of {label}", count)
        if (reached := tally.follows(self.order)) < len(self.order):
            after = f" after {self.order[reached - 1]}" if reached else ""
            yield f"{self.order[reached]} was never started{after}"


class Expectations(Case):
    version: Literal[1] = 1
    cases: dict[str, Case] = Field(
        default={},
        max_length=MAX_CASES,
        description="Situations by name, each played afresh. Keys above them hold for all.",
    )

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        if not self.model_fields_set - {"description", "version", "given"}:
            raise ValueError("this expects nothing; add 'status: success', or more")
        return self


def load_cases(path: str | Path) -> dict[str, Case]:
    """Return each case in full, by name. A file with no `cases` is one case with no name."""
    document = read(Path(path), Expectations)
    top = document.value
    shared = _given(document, top, ())
    cases = {
        name: top.model_copy(
            update={key: getattr(case, key) for key in case.model_fields_set}
            | {"given": shared.under(_given(document, case, ("cases", name)))}
        )
        for name, case in top.cases.items()
    } or {"": top.model_copy(update={"given": shared})}
    return {name: _bounded(case) for name, case in cases.items()}


def _bounded(case: Case) -> Case:
    """Stop a play once it is too late, or has the ticks that its trace asks for."""
    limits: dict[str, Any] = {}
    if case.seconds and math.isfinite(case.seconds.at_most):
        limits["patience_s"] = max(case.seconds.at_most, 0) + 1
    if case.trace:
        limits["ticks"] = len(case.trace)
        if "status" not in case.model_fields_set:
            case = case.model_copy(update={"status": case.trace[-1]})
    return case.model_copy(update={"given": Setup(**limits).under(case.given)})


def _given(document: Document[Expectations], case: Case, path: tuple[str, ...]) -> Setup:
    """Find the case's files from where they were named."""
    files = {
        key: locate(name, shipped, document.place(*path, "given", key))
        for key, shipped in (("scene", "ontogeny.scenes"), ("body", "ontogeny.hardware.bodies"))
        if (name := getattr(case.given, key))
    }
    return case.given.model_copy(update=files)


def _same(got: Any, wanted: Any) -> bool:
    got = got.tolist() if hasattr(got, "tolist") else got
    if isinstance(got, float) and type(wanted) in (int, float):
        return math.isclose(got, wanted, abs_tol=1e-9)
    if isinstance(got, list | tuple) and isinstance(wanted, list):
        return len(got) == len(wanted) and all(map(_same, got, wanted))
    return bool(got == wanted)


def _object_misses(name: str, place: Whereabouts, outcome: Outcome) -> Iterator[str]:
    objects = outcome.objects or {}
    for toy in (name, place.on):
        if toy and toy not in objects:
            yield f"there is no {toy} toy at the end; there are: {', '.join(objects) or 'none'}"
            return
    here = objects[name]
    if place.on:
        aside, above = math.dist(here[:2], objects[place.on][:2]), here[2] - objects[place.on][2]
        if aside > place.within or not 0.005 < above < _TALLEST_STEP:
            yield f"{name} is not on {place.on}: it is {aside:.3f} m aside and {above:.3f} m above"
    if place.at and (off := math.dist(here[:2], place.at)) > place.within:
        yield f"{name} is {off:.3f} m from {list(place.at)}, and should be within {place.within:g}"
    if place.moved:
        moved = math.dist(here, (outcome.objects_at_start or {}).get(name, here))
        yield from place.moved.misses(f"the distance that {name} moved [m]", moved)
