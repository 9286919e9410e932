"""A sweep's results as comparisons: each measure, in each condition, against the baseline."""

import math
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from scipy import stats

from ontogeny.agent.curriculum.criteria import count
from ontogeny.agent.experiments import statistics
from ontogeny.agent.experiments.results import Results
from ontogeny.agent.experiments.statistics import Difference, Estimate, Waiting

MAX_COMPARISONS = 60
MAX_LINES = 60
_CHILDHOOD = ("run", "stage", "trial", "probe")
_FEW_STEPS = 6


@dataclass
class Line:
    """One condition's part in a comparison."""

    condition: str
    seeds: dict[int, float]
    estimate: Estimate
    waiting: Waiting | None = None
    stops: list[float] = field(default_factory=list)
    """The ages at which the runs that never passed the stage ended."""
    watched: dict[int, float] = field(default_factory=dict)
    """For a seed that was cut off before it passed, the age beyond which nothing is known."""
    baseline: str | None = None
    difference: Difference | None = None
    adjusted_p: float | None = None

    def up_to(self, other: "Line") -> dict[int, float]:
        return {s: min(value, other.watched.get(s, math.inf)) for s, value in self.seeds.items()}

    @property
    def verdict(self) -> str:
        if not (gap := self.difference) or not gap.n:
            return "no pairs" if self.baseline else ""
        if not (gap.higher or gap.lower):
            return "no difference seen" if self.watched else "equal in these seeds"
        if gap.n < statistics.FEWEST_TO_TELL:
            return "too few seeds to tell"
        way, risk = "higher" if gap.higher > gap.lower else "lower", 1 - statistics.CONFIDENCE
        if self.adjusted_p is not None and self.adjusted_p <= risk:
            return way
        return f"perhaps {way}" if gap.p is not None and gap.p <= risk else "no difference shown"


@dataclass(frozen=True)
class Comparison:
    source: str
    group: str
    measure: str
    step: float | None
    lines: list[Line]
    of_series: bool = False
    """Whether the measure has several steps. With no `step`, each trial's last is compared."""

    @property
    def when(self) -> str:
        if self.step is not None:
            return f"at {self.step:g}"
        return "at the last step" if self.of_series else ""

    @property
    def title(self) -> str:
        if self.source == "stage":
            return f"age on passing {self.group} [s]"
        subject = " ".join(filter(None, [self.source, self.group]))
        return f"{subject}: {self.measure} {self.when}".rstrip()


def is_error(measure: str) -> bool:
    """Errors have long tails, so they are summed up by medians, and all else by means."""
    return "error" in measure


def measured(results: Results) -> list[tuple[str, str, str]]:
    """List the source, group and measure of each number that an evaluation or protocol gave."""
    return [
        (source, group, measure)
        for (source, group, measure), data in results.series.items()
        if source not in _CHILDHOOD
        and (source != "evaluate" or measure == "success" or is_error(measure))
        and any(each.value is not None for rows in data.values() for each in rows)
    ]


def compare(results: Results) -> list[Comparison]:
    stages = [group for source, group, measure in results.series if measure == "age_s"
              and source == "stage"]  # fmt: skip
    found = []
    for key in measured(results)[:MAX_COMPARISONS]:
        steps = {each.step for rows in results.series[key].values() for each in rows}
        each_step = key[0] == "evaluate" and None not in steps and len(steps) <= _FEW_STEPS
        for step in sorted(steps, key=lambda step: step or 0) if each_step else [None]:
            found.append(of_measure(results, *key, step))
    return found + [time_to(results, stage) for stage in stages[:MAX_COMPARISONS]]


def of_measure(
    results: Results, source: str, group: str, measure: str, step: float | None = None
) -> Comparison:
    robust, lines = is_error(measure), []
    for condition in results.conditions:
        reduce = np.median if robust else np.mean
        if seeds := results.per_seed(condition, source, measure, group, reduce, step):
            lines.append(Line(condition, seeds, statistics.estimate(seeds.values(), robust)))
    data = results.series.get((source, group, measure), {}).values()
    of_series = len({each.step for rows in data for each in rows} - {None}) > 1
    lines = _against_baselines(results, lines, robust)
    return Comparison(source, group, measure, step, lines, of_series)


def time_to(results: Results, stage: str) -> Comparison:
    """A run that used up a budget will never pass, so it is not censored until all others are.

    Censored at its own end, it would be presumed to do as well as those that went on. A pair is
    compared only up to the age to which both of its runs are known.
    """
    ages = {c: results.per_seed(c, "stage", "age_s", stage) for c in results.conditions}
    horizon = max(age for seeds in ages.values() for age in seeds.values())
    lines = []
    for condition, seeds in ages.items():
        passed = results.per_seed(condition, "stage", "passed", stage)
        gave_up = results.per_seed(condition, "run", "fell_short")
        stops = {seed: age for seed, age in seeds.items() if not passed[seed]}
        watched = {seed: horizon if gave_up[seed] else age for seed, age in stops.items()}
        if seeds:
            passes = [age for seed, age in seeds.items() if passed[seed]]
            wait = statistics.waiting(passes, [*watched.values()])
            lines.append(
                Line(condition, seeds | watched, wait.median, wait, [*stops.values()], watched)
            )
    return Comparison("stage", stage, "age_s", None, _against_baselines(results, lines, True))


def _against_baselines(results: Results, lines: list[Line], robust: bool) -> list[Line]:
    named, tested = {line.condition: line for line in lines}, []
    for line in lines:
        if (baseline := results.baseline_of(line.condition)) in named:
            line.baseline, other = baseline, named[baseline]
            line.difference = statistics.paired(line.up_to(other), other.up_to(line), robust)
            tested += [(line, line.difference.p)] * bool(line.difference.n)
    adjusted = stats.false_discovery_control([p for _, p in tested]) if tested else []
    for (line, _), p in zip(tested, np.atleast_1d(adjusted), strict=True):
        line.adjusted_p = float(p)
    return lines


def headline(results: Results) -> str:
    states = Counter(run.status for run in results.runs)
    short = sum(bool(each.value) for rows in results.series.get(("run", "", "fell_short"), {})
                .values() for each in rows)  # fmt: skip
    parts = [
        f"{states['done']} of {count(len(results.runs), 'run')} done",
        f"{short} fell short in a stage" * bool(short),
        f"{states['failed']} failed" * bool(states["failed"]),
        results.stopped,
    ]
    return "; ".join(filter(None, parts)) + "."


def number(value: float | None, signed: bool = False) -> str:
    if value is None or math.isnan(value):
        return "-"
    sign = "+" * signed
    return f"{value:{sign}.0f}" if 1e3 <= abs(value) + 0.5 < 1e7 else f"{value:{sign}.3g}"


def with_interval(each: Estimate, signed: bool = False) -> str:
    ends = f" [{number(each.low)}, {number(each.high)}]" if each.low is not None else ""
    return number(each.value, signed) + ends


def value_of(line: Line, measure: str) -> str:
    """Say what a condition's estimate is."""
    each = line.estimate
    if line.waiting and math.isinf(each.value):
        return "not reached"
    if measure == "success" and each.low is not None and each.high is not None:
        each = Estimate(each.value, max(each.low, 0), min(each.high, 1), each.n)
    return with_interval(each)


def seeds_of(line: Line) -> str:
    n = line.estimate.n
    return f"{line.waiting.passed} of {n} passed" if line.waiting else count(n, "seed")


def as_text(comparisons: list[Comparison]) -> str:
    """Return as many whole comparisons as suit a terminal. The report has them all."""
    text: list[str] = []
    for comparison in comparisons:
        if len(text) + len(comparison.lines) > MAX_LINES:
            text.append("(the report has more)")
            break
        rows = [
            [
                line.condition,
                value_of(line, comparison.measure),
                seeds_of(line),
                f"{with_interval(gap, True)}: {line.verdict}" if (gap := line.difference) else "",
            ]
            for line in comparison.lines
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        text.append(comparison.title)
        text += ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(text)


def as_json(comparisons: list[Comparison]) -> list[dict[str, Any]]:
    return [
        {key: getattr(comparison, key) for key in ("source", "group", "measure", "step")}
        | {"condition": line.condition, **asdict(line.estimate)}
        | {"passed": line.waiting and line.waiting.passed, "baseline": line.baseline}
        | {"difference": line.difference and asdict(line.difference)}
        | {"adjusted_p": line.adjusted_p, "verdict": line.verdict or None}
        for comparison in comparisons
        for line in comparison.lines
    ]
