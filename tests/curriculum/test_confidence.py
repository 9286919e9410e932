import itertools
import math

import numpy as np
import pytest

from ontogeny.agent.curriculum.confidence import (
    DECAYED,
    doubt_after,
    exceeds,
    log_wealth,
    lower_bound,
)


def trials_to_pass(outcomes, rate):
    passed = (n for n in range(1, len(outcomes) + 1) if exceeds(outcomes[:n], rate, 0.05))
    return next(passed, math.inf)


@pytest.mark.parametrize("rate", [0.3, 0.5, 0.8])
def test_the_bet_is_fair_at_the_threshold(rate):
    """Over every sequence of ten trials, the expected wealth is the money put into play."""
    expected = sum(
        rate ** sum(good) * (1 - rate) ** (10 - sum(good)) * math.exp(log_wealth(good, rate))
        for good in itertools.product([False, True], repeat=10)
    )
    assert expected == pytest.approx(0.8 + 0.2 * (1 - 10 / 19))


def test_luck_seldom_promotes_a_learner_at_the_threshold():
    runs = np.random.default_rng(1).random((300, 100)) < 0.8
    assert np.mean([trials_to_pass(run, 0.8) < math.inf for run in runs]) <= 0.06


@pytest.mark.parametrize(("rate", "trials"), [(0.5, 5), (0.6, 7), (0.7, 10), (0.8, 16), (0.9, 33)])
def test_a_flawless_learner_passes_in_the_documented_number_of_trials(rate, trials):
    assert trials_to_pass([True] * 100, rate) == trials


def test_early_failures_are_let_go():
    """A test that never forgot would need 200 successes just to bring the mean up to 0.8."""
    assert trials_to_pass([False] * 50 + [True] * 100, 0.8) <= 100


def test_the_bound_is_the_highest_rate_that_is_shown():
    good = list(np.random.default_rng(2).random(80) < 0.9)
    bound = lower_bound(good, 0.05)
    assert exceeds(good, bound, 0.05) and not exceeds(good, bound + 0.001, 0.05)
    assert lower_bound(good, 0.01) < bound < np.mean(good)


def test_forgetting_trials_never_adds_evidence():
    good = list(np.random.default_rng(3).random(60) < 0.9)
    assert log_wealth(good[20:], 0.7, forgotten=20) < log_wealth(good, 0.7)


def test_one_bad_probe_is_forgiven_and_four_are_not():
    doubt = doubt_after(0, False, 0.8)
    assert doubt_after(doubt_after(doubt, True, 0.8), True, 0.8) == 0
    for _ in range(3):
        assert doubt < DECAYED
        doubt = doubt_after(doubt, False, 0.8)
    assert doubt >= DECAYED
