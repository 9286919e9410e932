"""Estimates, bands, paired differences and waiting times. The unit is always the seed.

An infinite value is a trial that failed outright. Medians and ranks take it as the worst, so it
is never dropped. Where there are too few seeds for an interval, there is none.
"""

import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from ontogeny.skills.arrays import Array

CONFIDENCE = 0.95
FEWEST = 3
"""Seeds for an interval of a mean, or a band."""
FEWEST_TO_TELL = 6
"""With fewer pairs, even a clean sweep has a chance above 5%."""
_RESAMPLES, _POINTS, _EXACT = 2000, 200, 50
_HUGE = 1e300


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None
    high: float | None
    n: int


@dataclass(frozen=True)
class Difference(Estimate):
    p: float | None
    """Two-sided, from Wilcoxon's signed ranks."""
    higher: int
    lower: int
    """In how many pairs the first was the higher, and the lower."""


@dataclass(frozen=True)
class Band:
    x: Array
    middle: Array
    low: Array
    high: Array
    """NaN where there are too few seeds."""
    n: Array


@dataclass(frozen=True)
class Waiting:
    """Kaplan and Meier's estimate of the share that has passed by each time."""

    times: Array
    share: Array
    median: Estimate
    """Infinite if half never pass; so is an end of its interval that the data cannot give."""
    passed: int


def estimate(values: Iterable[float], robust: bool = False) -> Estimate:
    """Return the mean with Student's interval, or the median with its exact one."""
    sample = _finite(list(values))
    if not (n := len(sample)):
        return Estimate(math.nan, None, None, 0)
    if robust:
        ends = stats.quantile_test(sample, p=0.5).confidence_interval(CONFIDENCE)
        return _estimate(np.median(sample), ends, n)
    if (abs(sample) >= _HUGE).any():
        return _estimate(sample.mean(), None, n)
    # Seeds that all agree show no spread, which is not to show that there is none.
    spread = n >= FEWEST and np.ptp(sample) > 1e-9 * abs(sample).max()
    ends = stats.t.interval(CONFIDENCE, n - 1, sample.mean(), stats.sem(sample)) if spread else None
    return _estimate(sample.mean(), ends, n)


def paired(
    first: Mapping[int, float], second: Mapping[int, float], robust: bool = False
) -> Difference:
    """Return first less second, over the seeds that both have: a mean, or Hodges and Lehmann's."""
    seeds = [s for s in first if s in second and not np.isnan([first[s], second[s]]).any()]
    gaps = _finite([first[s] for s in seeds]) - _finite([second[s] for s in seeds])
    shift = _hodges_lehmann(gaps) if robust and 0 < len(gaps) <= _EXACT else estimate(gaps, robust)
    unequal = gaps[gaps != 0]
    p = _signed_rank_p(unequal) if len(unequal) else 1.0 if len(gaps) else None
    return Difference(**vars(shift), p=p, higher=int(sum(gaps > 0)), lower=int(sum(gaps < 0)))


def band(curves: Mapping[int, tuple[Array, Array]], robust: bool = False) -> Band:
    """Return the mean or median of the seeds' curves, with a pointwise bootstrap interval.

    It ends where fewer than half the seeds are left. Plain percentiles are too narrow for few
    seeds, so they are expanded to match Student's t (Hesterberg's correction).
    """
    xs = np.unique(np.concatenate([x for x, _ in curves.values()] or [np.empty(0)]))
    xs = xs[np.unique(np.linspace(0, len(xs) - 1, min(len(xs), _POINTS)).round().astype(int))]
    table = np.array(
        [np.interp(xs, x, np.clip(y, -_HUGE, _HUGE), np.nan, np.nan) for x, y in curves.values()]
    ).reshape(len(curves), len(xs))
    counts = (~np.isnan(table)).sum(axis=0)
    kept = 2 * counts >= counts.max(initial=1)
    centre = np.median if robust else np.mean
    points = []
    for column in table.T[kept]:
        sample, ends = _finite(column), (np.nan, np.nan)
        if (n := len(sample)) >= FEWEST:
            reach = math.sqrt(n / (n - 1)) * stats.t.ppf((1 + CONFIDENCE) / 2, n - 1)
            with warnings.catch_warnings(action="ignore"):  # of a spread that overflows
                ends = stats.bootstrap(
                    (sample,), centre, n_resamples=_RESAMPLES, batch=1 + 2_000_000 // n,
                    confidence_level=1 - 2 * stats.norm.sf(reach), method="percentile", rng=0,
                ).confidence_interval  # fmt: skip
        points.append([centre(sample), *ends])
    middle, low, high = _unbounded(np.array(points).reshape(-1, 3)).T
    return Band(xs[kept], middle, low, high, counts[kept])


def waiting(passed: Sequence[float], unpassed: Sequence[float]) -> Waiting:
    """`unpassed` are the times up to which the others are known not to have passed."""
    curve = stats.ecdf(stats.CensoredData(uncensored=passed, right=unpassed)).cdf
    times, n = curve.quantiles, len(passed) + len(unpassed)

    def halfway(shares: Array) -> float:
        return float(min(times[shares >= 0.5 - 1e-9], default=math.inf))

    low = high = None
    if n >= FEWEST_TO_TELL and len(passed):
        with warnings.catch_warnings(action="ignore"):  # It is undefined at shares of 0 and 1.
            ends = curve.confidence_interval(CONFIDENCE, method="log-log")
        whole = curve.probabilities == 1
        low = halfway(np.where(whole, 1, ends.high.probabilities))
        high = halfway(np.where(whole, 1, ends.low.probabilities))
    median = Estimate(halfway(curve.probabilities), low, high, n)
    return Waiting(times, curve.probabilities, median, len(passed))


def _signed_rank_p(gaps: Array) -> float:
    ranks = stats.rankdata(abs(gaps))
    if len(gaps) > _EXACT:
        return float(stats.wilcoxon(np.sign(gaps) * ranks).pvalue)
    # Exact even with ties, which shares of successes are full of. Doubled, all ranks are whole.
    doubled = (2 * ranks).astype(int)
    smaller = min(doubled[gaps > 0].sum(), doubled[gaps < 0].sum())
    return min(1.0, 2 * float(_rank_sums(doubled)[: smaller + 1].sum()))


def _rank_sums(ranks: Iterable[int]) -> Array:
    """Return the chance of each sum, when a coin decides whether each rank is counted."""
    chances = np.ones(1)
    for rank in ranks:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return chances


def _hodges_lehmann(gaps: Array) -> Estimate:
    n = len(gaps)
    middles = np.sort((gaps[:, None] + gaps)[np.triu_indices(n)] / 2)
    outside = int((np.cumsum(_rank_sums(range(1, n + 1))) <= (1 - CONFIDENCE) / 2).sum())
    ends = (middles[outside - 1], middles[-outside]) if outside else None
    return _estimate(np.median(middles), ends, n)


def _finite(values: Sequence[float] | Array) -> Array:
    array = np.asarray(values, dtype=float)
    return np.clip(array[~np.isnan(array)], -_HUGE, _HUGE)


def _unbounded(values: Array) -> Array:
    return np.where(abs(values) > 1e200, np.copysign(np.inf, values), values)


def _estimate(value: float, ends: Sequence[float] | None, n: int) -> Estimate:
    middle, low, high = _unbounded(np.array([value, *(ends or (np.nan, np.nan))])).tolist()
    if np.isnan([low, high]).any():
        return Estimate(middle, None, None, n)
    return Estimate(middle, low, high, n)
