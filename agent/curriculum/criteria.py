"""Judge evidence against a stage's gate, and say what is missing."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel

from ontogeny.agent.curriculum.confidence import exceeds, lower_bound
from ontogeny.agent.curriculum.evidence import REMEMBERED, Evidence, Trial
from ontogeny.agent.curriculum.model import Gate

RECENT = 20
"""A criterion's value is taken over this many of the latest trials."""
SUCCESS_RATE = "success_rate"


class Verdict(BaseModel):
    """How one criterion stands, or a group of them."""

    name: str
    kind: Literal["quality", "time", "event", "all", "any"]
    met: bool
    direction: Literal["at_least", "at_most"] = "at_least"
    threshold: float | None = None
    value: float | None = None
    bound: float | None = None
    """For quality: the value is shown to be at least this good."""
    confidence: float | None = None
    share: float | None = None
    """For a measure: the share of trials that `value` and `bound` speak for."""
    missing: str = ""
    parts: list[Verdict] = []

    @property
    def wanted(self) -> str:
        text = f"{self.direction.replace('_', ' ')} {figure(self.threshold)}"
        if self.share is None:
            return text
        return f"median {text}" if self.share == 0.5 else f"{text} in {self.share:.0%} of trials"

    def leaves(self) -> Iterator[Verdict]:
        if not self.parts:
            yield self
        for part in self.parts:
            yield from part.leaves()


def figure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"


@dataclass(frozen=True)
class Quality:
    """More than `share` of trials are good: they succeed, or their measure is within `limit`."""

    name: str
    share: float
    risk: float
    limit: float | None = None
    direction: Literal["at_least", "at_most"] = "at_least"

    @property
    def _sign(self) -> float:
        """Turns a measure into a cost, for which lower is better."""
        return 1.0 if self.direction == "at_most" else -1.0

    def _cost(self, value: float | None) -> float:
        return math.inf if value is None else self._sign * value

    def is_good(self, trial: Trial) -> bool:
        if self.limit is None:
            return trial.success
        return self._cost(trial.measures.get(self.name)) <= self._cost(self.limit)

    def _shown(self, good: Sequence[bool], forgotten: int) -> bool:
        # While another criterion keeps the robot waiting, old successes must not hide a decline.
        recent = good[-RECENT:]
        return sum(recent) >= self.share * len(recent) and exceeds(
            good, self.share, self.risk, forgotten
        )

    def _streak_needed(self, good: list[bool], forgotten: int) -> int:
        """Return how many more good trials in a row would do, or REMEMBERED if it is no fewer."""

        def enough(more: int) -> bool:
            longer = good + [True] * more
            return self._shown(longer[-REMEMBERED:], forgotten + max(0, len(longer) - REMEMBERED))

        return bisect_left(range(REMEMBERED), True, key=enough)

    def fewest_trials(self) -> int:
        return self._streak_needed([], 0)

    def _good(self, evidence: Evidence) -> list[bool]:
        if self.limit is None:
            return evidence.successes
        limit = self._cost(self.limit)
        return [self._cost(value) <= limit for value in evidence.values(self.name)]

    def met(self, evidence: Evidence) -> bool:
        return self._shown(self._good(evidence), evidence.forgotten)

    def judge(self, evidence: Evidence) -> Verdict:
        met = self.met(evidence)
        value, bound = self._rate(evidence, met) if self.limit is None else self._quantile(evidence)
        verdict = Verdict(
            name=self.name,
            kind="quality",
            met=met,
            direction=self.direction,
            threshold=self.share if self.limit is None else self.limit,
            value=value,
            bound=bound,
            confidence=1 - self.risk,
            share=None if self.limit is None else self.share,
        )
        if not met:
            verdict.missing = self._missing(verdict, evidence)
        return verdict

    def _rate(self, evidence: Evidence, met: bool) -> tuple[float | None, float | None]:
        if not evidence.trials:
            return None, None
        value = float(np.mean(evidence.successes[-RECENT:]))
        bound = min(value, lower_bound(evidence.successes, self.risk, evidence.forgotten))
        return value, max(bound, self.share) if met else bound

    def _quantile(self, evidence: Evidence) -> tuple[float | None, float | None]:
        if not evidence.trials:
            return None, None
        costs = np.array([self._cost(value) for value in evidence.values(self.name)])
        value = float(np.quantile(costs[-RECENT:], self.share, method="inverted_cdf"))
        # Evidence grows with the cut-off, so the tightest one that is shown is found by bisection.
        cuts = np.unique(costs[np.isfinite(costs)])
        at = bisect_left(
            cuts, True, key=lambda cut: self._shown((costs <= cut).tolist(), evidence.forgotten)
        )
        return (
            self._sign * value if math.isfinite(value) else None,
            self._sign * float(cuts[at]) if at < len(cuts) else None,
        )

    def _missing(self, verdict: Verdict, evidence: Evidence) -> str:
        assert verdict.threshold is not None
        more = self._streak_needed(self._good(evidence), evidence.forgotten)
        needed = f"({count(more, 'more good trial')} in a row would pass)"
        if not evidence.trials:
            return f"{self.name} has no trials yet {needed.replace('more ', '')}"
        if self.limit is not None and self.name not in evidence.measures:
            others = f" (the tree reports {', '.join(evidence.measures)})"
            return f"{self.name} has never been reported{others if evidence.measures else ''}"
        recent = min(RECENT, evidence.trials)
        if verdict.value is None:
            absent = evidence.values(self.name)[-RECENT:].count(None)
            return f"{self.name} was not reported in {absent} of the last {recent} trials {needed}"
        stands = f"{self.name} is {figure(verdict.value)} over the last {count(recent, 'trial')}"
        gap = self._cost(verdict.value) - self._cost(verdict.threshold)
        side = "above" if self.direction == "at_most" else "below"
        if gap > 0:
            return f"{stands}, {figure(gap)} {side} the {figure(verdict.threshold)} asked {needed}"
        if verdict.bound is None:
            return f"{stands}, but these are too few to bound it {needed}"
        gap = abs(verdict.bound - verdict.threshold)
        return (
            f"{stands}, but its bound of {figure(verdict.bound)} is {figure(gap)} {side} "
            f"the {figure(verdict.threshold)} asked {needed}"
        )


@dataclass(frozen=True)
class Tally:
    """A total that only grows, and so needs no bound: time spent, an event, a running count."""

    name: str
    source: Literal["trials", "seconds", "event", "peak"]
    target: float

    def fewest_trials(self) -> int:
        return math.ceil(self.target) if self.source == "trials" else 1

    def _value(self, evidence: Evidence) -> float | None:
        return {
            "trials": evidence.trials,
            "seconds": evidence.seconds,
            "event": evidence.events.get(self.name, 0),
            "peak": evidence.peaks.get(self.name),
        }[self.source]

    def met(self, evidence: Evidence) -> bool:
        value = self._value(evidence)
        return value is not None and value >= self.target

    def judge(self, evidence: Evidence) -> Verdict:
        value, met = self._value(evidence), self.met(evidence)
        if value is None:
            missing = f"{self.name} has not been reported, and must reach {figure(self.target)}"
        elif self.source == "event":
            missing = f"{self.name} has happened {count(int(value), 'time')} of {self.target:g}"
        else:
            missing = (
                f"{self.name} is {figure(value)}, "
                f"{figure(self.target - value)} short of {figure(self.target)}"
            )
        return Verdict(
            name=self.name,
            kind="time" if self.source in ("trials", "seconds") else "event",
            met=met,
            threshold=self.target,
            value=value,
            missing="" if met else missing,
        )


@dataclass(frozen=True)
class Group:
    kind: Literal["all", "any"]
    parts: tuple[Criterion, ...]

    def fewest_trials(self) -> int:
        """Return the trials that a flawless robot needs at least."""
        return (max if self.kind == "all" else min)(part.fewest_trials() for part in self.parts)

    def leaves(self) -> Iterator[Quality | Tally]:
        for part in self.parts:
            yield from part.leaves() if isinstance(part, Group) else [part]

    def holds(self, met: Iterator[bool]) -> bool:
        """Combine one answer for each of `leaves`, in their order."""
        parts = [part.holds(met) if isinstance(part, Group) else next(met) for part in self.parts]
        return all(parts) if self.kind == "all" else any(parts)

    def met(self, evidence: Evidence) -> bool:
        return self.holds(leaf.met(evidence) for leaf in self.leaves())

    def judge(self, evidence: Evidence) -> Verdict:
        parts = [part.judge(evidence) for part in self.parts]
        met = self.holds(leaf.met for part in parts for leaf in part.leaves())
        joiner = "; " if self.kind == "all" else "; or else "
        missing = "" if met else joiner.join(part.missing for part in parts if not part.met)
        return Verdict(name=self.kind, kind=self.kind, met=met, missing=missing, parts=parts)


Criterion = Quality | Tally | Group


def criteria_of(gate: Gate, chances: int = 1) -> Group:
    """Build a gate's criteria.

    Under `any`, each branch that luck could open is one more chance of a false promotion, so they
    share the risk between them. Under `all` every criterion must hold, and none need give way.
    """
    parts: list[Criterion] = []
    if rate := gate.success_rate:
        parts.append(Quality(SUCCESS_RATE, rate.at_least, (1 - rate.confidence) / chances))
    for name, measure in gate.measures.items():
        risk = (1 - measure.confidence) / chances
        if measure.at_least is not None:
            parts.append(Quality(name, measure.share, risk, measure.at_least, "at_least"))
        if measure.at_most is not None:
            parts.append(Quality(name, measure.share, risk, measure.at_most, "at_most"))
        if measure.reaches is not None:
            parts.append(Tally(name, "peak", measure.reaches))
    if gate.trials:
        parts.append(Tally("trials", "trials", gate.trials.at_least))
    if gate.seconds:
        parts.append(Tally("seconds", "seconds", gate.seconds.at_least))
    if gate.event:
        parts.append(Tally(gate.event.name, "event", gate.event.times))
    for branch in gate.all_of or []:
        parts.extend(criteria_of(branch, chances).parts)
    if gate.any_of:
        lucky = max(1, sum(_has_quality(branch) for branch in gate.any_of))
        branches = [criteria_of(branch, chances * lucky) for branch in gate.any_of]
        parts.append(Group("any", tuple(b.parts[0] if len(b.parts) == 1 else b for b in branches)))
    return Group("all", tuple(parts))


def _has_quality(gate: Gate) -> bool:
    return (
        gate.success_rate is not None
        or any((m.at_least, m.at_most) != (None, None) for m in gate.measures.values())
        or any(_has_quality(branch) for branch in (gate.all_of or []) + (gate.any_of or []))
    )


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
