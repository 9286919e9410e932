"""A curriculum as people write it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from ontogeny.hardware.documents import Strict

MAX_STAGES = 200
MAX_CRITERIA = 50
MAX_TRIALS = 1_000_000


def _as_list(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str | int) else value


def _one_gate_a_key(value: Any) -> Any:
    return [{key: item} for key, item in value.items()] if isinstance(value, Mapping) else value


def _without_nulls(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: item for key, item in value.items() if item is not None}
    return value


def _written_as(example: str) -> BeforeValidator:
    def check(value: Any) -> Any:
        if not isinstance(value, Mapping | Strict):
            raise ValueError(f"this takes a mapping; write it as {example}")
        return value

    return BeforeValidator(check)


def _share(value: Any) -> Any:
    if isinstance(value, int | float) and not 0 < value < 1:
        hint = f"write {value / 100:g} for {value:g}%" if 1 < value < 100 else "try 0.8"
        raise ValueError(
            f"no number of trials can show a share of {value:g}, "
            f"which must lie strictly between 0 and 1; {hint}"
        )
    return value


Share = Annotated[float, Field(gt=0, lt=1), BeforeValidator(_share)]
Confidence = Annotated[
    Share, Field(description="How sure the bound is, however often it is checked.")
]


class _Limit(Strict):
    @model_validator(mode="before")
    @classmethod
    def _has_a_direction(cls, value: Any) -> Any:
        if isinstance(value, int | float | str):
            ways = [way for way in ("at_most", "at_least") if way in cls.model_fields]
            number = "NUMBER" if isinstance(value, str) else value
            fixes = " or ".join(f"{{{way}: {number}}}" for way in ways)
            raise ValueError(f"a criterion needs a direction; write {fixes}")
        return value


class Rate(_Limit):
    at_least: Share = Field(description="The success rate that must be shown.")
    confidence: Confidence = 0.95


class Amount(_Limit):
    at_least: float = Field(gt=0, description="How much must have been spent in the stage.")


class Measure(_Limit):
    """A criterion on a number that the stage's tree reports."""

    at_most: float | None = Field(default=None, description="The highest good value.")
    at_least: float | None = Field(default=None, description="The lowest good value.")
    share: Share = Field(
        default=0.5, description="The share of trials that must be good; 0.5 bounds the median."
    )
    confidence: Confidence = 0.95
    reaches: float | None = Field(
        default=None, description="For a running count: met once any trial reports this much."
    )

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.at_most is None and self.at_least is None and self.reaches is None:
            raise ValueError("this criterion asks for nothing; give at_most, at_least or reaches")
        if self.at_most is not None and self.at_least is not None and self.at_least > self.at_most:
            raise ValueError(
                f"no value is both at least {self.at_least:g} and at most {self.at_most:g}; "
                "swap them, or remove an inherited one with null"
            )
        return self


class Event(Strict):
    name: str = Field(min_length=1, description="A kind of note that a behaviour makes.")
    times: int = Field(default=1, ge=1, description="How often it must have been noted.")

    @model_validator(mode="before")
    @classmethod
    def _from_a_word(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value


class Gate(Strict):
    """Criteria that must all be met. Any key not listed here names a measure of the tree."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Measure]

    success_rate: Rate | None = Field(default=None, description="Trials whose tree succeeded.")
    trials: Amount | None = Field(default=None, description="Trials made in the stage.")
    seconds: Amount | None = Field(default=None, description="Robot time spent in the stage.")
    event: Event | None = Field(default=None, description="Something that must have happened.")
    all_of: Gates | None = Field(default=None, alias="all", description="Every one of these.")
    any_of: Gates | None = Field(default=None, alias="any", description="At least one of these.")

    @model_validator(mode="before")
    @classmethod
    def _asks_for_something(cls, value: Any) -> Any:
        if isinstance(value, list):
            return {"all": value}
        value = _without_nulls(value)
        if value is None or value == {}:
            raise ValueError(
                "there is no criterion; add one, such as success_rate: {at_least: 0.8}"
            )
        for wrong, right in (("or", "any"), ("and", "all")):
            if isinstance(value, dict) and wrong in value:
                raise ValueError(f"criteria are not joined with '{wrong}'; write '{right}'")
        return value

    @model_validator(mode="after")
    def _is_small_enough(self) -> Self:
        if self._size() > MAX_CRITERIA:
            raise ValueError(f"more than {MAX_CRITERIA} criteria and groups; split the stage")
        return self

    def _size(self) -> int:
        branches = (self.all_of or []) + (self.any_of or [])
        own = len(self.measures) or 1
        return own + sum(branch._size() for branch in branches)

    @property
    def measures(self) -> dict[str, Measure]:
        return self.__pydantic_extra__


Gates = Annotated[list[Gate], Field(min_length=1), BeforeValidator(_one_gate_a_key)]


class Budget(Strict):
    trials: int = Field(default=100, ge=1, le=MAX_TRIALS, description="The most trials to make.")
    seconds: float | None = Field(default=None, gt=0, description="The most robot time to spend.")
    trial_seconds: float = Field(
        default=120, gt=0, description="A trial still running after this much robot time fails."
    )


class Stage(Strict):
    description: str = Field(default="", description="What the robot learns here.")
    after: Annotated[list[str], BeforeValidator(_as_list)] = Field(
        default=[], description="The stages that must be passed first."
    )
    tree: str = Field(description="The tree of one trial: a shipped name, or a file.")
    inputs: dict[str, Any] = Field(default={}, description="Values for the tree's inputs.")
    scene: str | None = Field(default=None, description="What is set out: a name, or a file.")
    settings: dict[str, Any] = Field(default={}, description="Settings for this stage's trials.")
    gate: Gate = Field(alias="pass", description="What promotes the robot.")
    budget: Annotated[Budget, _written_as("{trials: 60}")] = Field(
        default=Budget(), description="When to give up."
    )


class Review(Strict):
    every: int | None = Field(
        default=12, ge=1, description="Trials between probes of passed stages; null for no probes."
    )
    relapses: int = Field(
        default=3, ge=0, description="How often one stage may decay before the run ends."
    )


class Curriculum(Strict):
    description: str = Field(default="", description="What the curriculum is for.")
    settings: dict[str, Any] = Field(default={}, description="Settings for every stage.")
    review: Annotated[Review, _written_as("{every: 12}, or {every: null} for no probes")] = Field(
        default=Review(), description="How passed stages are probed again."
    )
    mix: bool = Field(
        default=False, description="Take turns among all open stages, instead of one at a time."
    )
    stages: Annotated[dict[str, Stage], BeforeValidator(_without_nulls)] = Field(
        min_length=1,
        max_length=MAX_STAGES,
        description="The stages by name, taken in this order as far as `after` allows.",
    )
