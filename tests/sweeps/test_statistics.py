import math

import numpy as np
import pytest
from scipy import stats

from ontogeny.agent.experiments import statistics
from ontogeny.agent.experiments.findings import Line


def by_seed(values):
    return dict(enumerate(values))


@pytest.mark.parametrize("robust", [False, True])
def test_a_paired_interval_covers_the_truth_as_often_as_it_says(robust):
    chance, covered = np.random.default_rng(0), 0
    for _ in range(400):
        bodies = chance.lognormal(size=8)
        first, second = bodies + 1 + chance.normal(size=8), bodies + chance.normal(size=8)
        gap = statistics.paired(by_seed(first), by_seed(second), robust)
        covered += gap.low <= 1 <= gap.high
        if robust:
            assert (gap.p <= 0.05) == (not gap.low <= 0 <= gap.high)
    assert 0.92 <= covered / 400 <= 0.985


def test_a_band_of_six_seeds_covers_the_mean_more_often_than_plain_percentiles():
    table = np.random.default_rng(1).normal(size=(6, 200))
    band = statistics.band({seed: (np.arange(200), row) for seed, row in enumerate(table)})
    plain = stats.bootstrap((table,), np.mean, method="percentile", rng=0, n_resamples=1000)
    low, high = plain.confidence_interval
    covered = np.mean((band.low <= 0) & (band.high >= 0))
    assert covered >= max(0.9, np.mean((low <= 0) & (high >= 0)) + 0.03)


@pytest.mark.parametrize("gaps", [[1, -2, 3, 4, 5, 6, -7.5], [1, 1, -1, 2, 2, 0, 2, 3]])
def test_p_is_that_of_trying_every_change_of_sign(gaps):
    expected = stats.wilcoxon(gaps, method=stats.PermutationMethod()).pvalue
    assert statistics.paired(by_seed(gaps), by_seed([0] * 8)).p == pytest.approx(expected)


def test_too_few_seeds_or_no_spread_give_no_interval():
    assert statistics.estimate([1, 2]).low is None
    assert statistics.estimate([1, 1, 1, 1]).low is None
    assert statistics.estimate(range(5), robust=True).low is None
    assert statistics.estimate(range(6), robust=True) == statistics.Estimate(2.5, 0, 5, 6)
    assert statistics.paired(by_seed(range(1, 6)), by_seed([0] * 5), robust=True).low is None


def test_only_seeds_that_both_conditions_have_are_paired():
    gap = statistics.paired({0: 5, 1: 7, 2: 100}, {1: 6, 0: 4, 3: -100})
    assert (gap.value, gap.n, gap.higher, gap.lower) == (1, 2, 2, 0)


def test_an_outright_failure_is_the_worst_and_is_not_dropped():
    assert statistics.estimate([1, math.inf, math.inf], robust=True).value == math.inf
    assert statistics.estimate([1, 2, math.inf], robust=True).value == 2
    gap = statistics.paired(by_seed([math.inf] * 7), by_seed([math.inf, *range(6)]), robust=True)
    assert (gap.value, gap.higher, gap.p) == (math.inf, 6, 2 / 64)


def test_a_band_ends_when_most_seeds_have_left():
    curves = {n: (np.arange(n), np.full(n, n)) for n in (2, 3, 4, 9)}
    band = statistics.band(curves)
    assert band.n.tolist() == [4, 4, 3, 2]
    assert np.isnan(band.low).tolist() == [False, False, False, True]


def test_censoring_puts_the_median_later_than_dropping_would():
    wait = statistics.waiting([10, 20, 40], [15, 50, 50])
    assert wait.share[wait.times == 20] == pytest.approx(1 - 5 / 6 * 3 / 4)
    assert (wait.median.value, wait.median.high, wait.passed) == (40, math.inf, 3)
    assert statistics.waiting([], [5, 5]).median.value == math.inf


@pytest.mark.parametrize(
    ("seeds", "adjusted_p", "verdict"),
    [(5, 0.06, "too few seeds to tell"), (6, 0.06, "perhaps lower"), (6, 0.03, "lower")],
)
def test_a_verdict_claims_no_more_than_the_seeds_can_show(seeds, adjusted_p, verdict):
    values = by_seed(range(seeds))
    gap = statistics.paired(values, by_seed(range(1, seeds + 1)))
    line = Line("a", values, statistics.estimate(values), difference=gap, adjusted_p=adjusted_p)
    assert line.verdict == verdict
