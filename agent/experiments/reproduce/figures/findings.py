"""One line of the table, and the rules by which a run's numbers give it a verdict."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ontogeny.agent.experiments.statistics import Estimate, estimate, paired

ABOUT = 1.5
"""A published "about x" is taken to mean within this factor of x."""
Verdict = Literal["agrees", "disagrees", "undecided"]
Seeds = dict[int, float]
"""One number for each robot."""


@dataclass(frozen=True)
class Share:
    """Of all the robots' trials together."""

    count: int
    of: int


Value = Estimate | Share | None


@dataclass(frozen=True)
class Finding:
    what: str
    reproduced: Value
    default: Value = None
    published: str = "no number"
    place: str = ""
    """In the paper. A control of ours has none."""
    verdict: Verdict | None = None
    because: str = ""


def written(value: Value) -> str:
    if isinstance(value, Share):
        return f"{value.count} of {value.of}"
    if value is None:
        return ""
    if value.low is None or value.high is None or value.low == value.high:
        return figures(value.value)
    return f"{figures(value.value)} ({figures(value.low)} to {figures(value.high)})"


def figures(number: float) -> str:
    """Write two significant figures, or a large number whole."""
    digits = 2 if abs(number) < 100 else len(f"{abs(number):.0f}")
    return np.format_float_positional(number, digits, fractional=False, trim="-")


def summary(seeds: Seeds) -> Estimate | None:
    """Estimate the mean of something that cannot be negative."""
    if not seeds:
        return None
    mean = estimate(seeds.values())
    return replace(mean, low=mean.low and max(mean.low, 0.0))


def about(number: float) -> tuple[float, float]:
    return number / ABOUT, number * ABOUT


def within(ours: Estimate | None, low: float, high: float) -> tuple[Verdict, str]:
    """Agree if our whole interval is in the published range; disagree if none of it is."""
    if ours is None or ours.low is None or ours.high is None:
        return "undecided", "no interval: too few robots, or all alike"
    if ours.high < low or ours.low > high:
        return "disagrees", "ours is lower" if ours.high < low else "ours is higher"
    if low <= ours.low and ours.high <= high:
        return "agrees", ""
    return "undecided", f"the interval crosses {figures(low if ours.low < low else high)}"


def number(
    what: str, published: str, place: str, bounds: tuple[float, float], ours: Value, default: Value
) -> Finding:
    assert not isinstance(ours, Share)
    return Finding(what, ours, default, published, place, *within(ours, *bounds))


def exceeds(
    what: str, published: str, place: str, larger: Seeds, smaller: Seeds, by: float = 0
) -> Finding:
    """Judge the claim that one thing exceeds another, by their difference on each robot."""
    gap = paired(larger, smaller)
    ours = Estimate(gap.value, gap.low, gap.high, gap.n) if gap.n else None
    verdict, because = within(ours, by + 1e-12, float("inf"))
    if gap.low is not None:
        reasons = {"disagrees": "it does not exceed", "undecided": "the interval includes"}
        because = f"{reasons[verdict]} {figures(by)}" if verdict in reasons else ""
    return Finding(what, ours, None, published, place, verdict, because)


def happens(
    what: str,
    published: str,
    place: str,
    ours: Share,
    default: Share | None,
    times: Literal["always", "mostly", "seldom"],
) -> Finding:
    """Judge a claim about trials. What a paper shows once must happen in more than half of ours."""
    count, of = ours.count, ours.of
    if not of:
        return Finding(what, None, default, published, place, "undecided", "no trials")
    holds = {"always": count == of, "mostly": 2 * count > of, "seldom": 2 * count < of}[times]
    otherwise = {"always": "not always", "mostly": "in half or fewer", "seldom": "in half or more"}
    because = "" if holds else otherwise[times]
    return Finding(
        what, ours, default, published, place, "agrees" if holds else "disagrees", because
    )


def control(what: str, ours: Value) -> Finding:
    """A variation of ours, as evidence of why a result is what it is."""
    return Finding(f"Control: {what}", ours, published="")
