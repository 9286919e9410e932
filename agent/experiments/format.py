"""A sweep as people write it."""

from collections import Counter
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ontogeny.hardware.documents import Strict

MAX_RUNS = 100_000
MAX_CONDITIONS = 1_000
NO_ROBOT = "none"
NO_CODE = "a YAML file never imports code; remove 'plugins', and give each with --plugin FILE"


def _listed(value: Any) -> Any:
    return [] if value is None else value if isinstance(value, list) else [value]


def _mapping(value: Any) -> Any:
    return {} if value is None else value


def _seeds(value: Any) -> Any:
    if type(value) is int:
        if value < 1:
            raise ValueError(f"a number says how many; write [{abs(value)}] for that seed alone")
        value = {"from": 0, "to": value - 1}
    if isinstance(value, dict) and {*value} == {"from", "to"}:
        first, last = value["from"], value["to"]
        if not (type(first) is type(last) is int and first <= last):
            raise ValueError("'from' and 'to' are whole numbers, the smaller first")
        value = range(first, min(last, first + MAX_RUNS) + 1)
    if not isinstance(value, list | range) or any(isinstance(seed, bool) for seed in value):
        raise ValueError("write how many (10), which ([3, 7]), or a range ({from: 10, to: 19})")
    if len(value) > MAX_RUNS:
        raise ValueError(f"a sweep has at most {MAX_RUNS:,} runs; split it")
    if twice := [seed for seed, times in Counter(map(str, value)).items() if times > 1]:
        raise ValueError(f"{twice[0]} is there twice, and would give the same run; remove one")
    return list(value)


Names = Annotated[list[str], BeforeValidator(_listed)]
Changes = Annotated[dict[str, Any], BeforeValidator(_mapping)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]


class RunKeys(Strict):
    """What holds for every condition, unless it says otherwise."""

    curriculum: str | None = Field(default=None, description="A shipped curriculum or a file.")
    body: str | None = Field(default=None, description="A shipped body or a file.")
    until: str | None = Field(default=None, description="Stop once this stage is passed.")
    seconds: float | None = Field(
        default=None, gt=0, description="Stop after the trial in which the robot gets this old."
    )
    scene: str | None = Field(default=None, description="The scene of every stage and evaluation.")
    source: str | None = Field(default=None, alias="from", description="A RUN[:STAGE] to fork.")
    freeze: Names = Field(default=[], description="Skills that learn nothing.")
    brain: str | None = Field(
        default=None, description="In place of a childhood: a run, `graduate`, or `none`."
    )
    set: Changes = Field(default={}, description="Settings and curriculum keys, as for --set.")
    evaluate: Changes = Field(default={}, description="The referee's trials at the end, by skill.")
    protocols: Changes = Field(default={}, description="Experiments at the end, by name.")


class SweepFile(RunKeys):
    description: str = Field(default="", description="What the sweep asks.")
    seeds: Annotated[list[Seed], Field(min_length=1), BeforeValidator(_seeds)] = Field(
        description="How many, a list, or {from: FIRST, to: LAST}."
    )
    conditions: Annotated[dict[str, Changes], BeforeValidator(_mapping)] = Field(
        default={}, max_length=MAX_CONDITIONS, description="What each changes, by its name."
    )
    grid: Annotated[dict[str, Any], BeforeValidator(_mapping)] = Field(
        default={}, description="A list of values for each key, crossed with the conditions."
    )
    baseline: str | None = Field(default=None, description="What the others are compared with.")
    shared: str | None = Field(
        default=None, description="Raise each seed once to this stage, and fork the conditions."
    )
    files: Names = Field(default=[], description="Other files and folders that runs read.")
