"""Tests of a success rate that stay valid although they are checked after every trial.

Promotion is a bet against the claim "the rate is at most `rate`". A gambler starts with 1 and
stakes a fraction of what she has on each trial, at odds that are fair if the claim is just true.
By Ville's inequality her wealth then ever reaches 1 / risk with probability at most `risk`.

A learner fails at first, and a single bet would carry those losses for ever. So the money is split
beforehand over bets that open at every trial: early failures ruin only the bets already open.
"""

import math
from collections.abc import Sequence

import numpy as np

# Bold stakes pass a flawless learner soonest, and careful ones a learner just above the threshold.
_STAKES = np.array([[1.0], [0.8], [0.5], [0.25]])
_STAKE_SHARES = np.array([[0.60], [0.25], [0.12], [0.03]])
_FIRST_BET = 0.8
"""Most robots enter a stage nearly able, so most of the money rides from its first trial."""
_HALF_OPEN = 10
"""Half of the later bets' money is in play after this many trials."""
_RUIN = 1e-300

DECAYED = math.log(100)
"""The doubt at which a skill counts as lost: odds of 100 to 1."""


def log_wealth(good: Sequence[bool], rate: float, forgotten: int = 0) -> float:
    """Return the log of the evidence that the true rate exceeds `rate`.

    `forgotten` trials came before `good`. The bets that opened on them are given up, which can
    only make the test more cautious.
    """
    if len(good) == 0:
        return -math.inf
    opens = np.arange(forgotten, forgotten + len(good)) + _HALF_OPEN
    money = (1 - _FIRST_BET) * _HALF_OPEN / (opens * (opens - 1.0))
    if forgotten == 0:
        money[0] = _FIRST_BET
    won = np.log1p(_STAKES * (1 - rate) / rate)
    lost = np.log(np.maximum(1 - _STAKES, _RUIN))
    growth = np.cumsum(np.where(np.asarray(good)[::-1], won, lost), axis=1)
    bets = growth + np.log(money[::-1] * _STAKE_SHARES)
    richest = bets.max()
    return float(richest + np.log(np.exp(bets - richest).sum()))


def exceeds(good: Sequence[bool], rate: float, risk: float, forgotten: int = 0) -> bool:
    """Tell whether the trials show a rate above `rate`, wrongly in at most `risk` of all runs."""
    return log_wealth(good, rate, forgotten) >= -math.log(risk)


def lower_bound(good: Sequence[bool], risk: float, forgotten: int = 0) -> float:
    """Return the highest rate that the trials are shown to exceed, to within 0.0001."""
    low, high = 0.0, 1.0
    while high - low > 1e-4:
        middle = (low + high) / 2
        low, high = (middle, high) if exceeds(good, middle, risk, forgotten) else (low, middle)
    return low


def doubt_after(doubt: float, good: bool, rate: float) -> float:
    """Add a probe to the log odds that a skill has fallen from `rate` to a third of it (CUSUM).

    Passing takes proof of being above the threshold and going back takes proof of being well
    below it, so a learner near the threshold does not oscillate.
    """
    fallen = rate / 3
    return max(0.0, doubt + math.log(fallen / rate if good else (1 - fallen) / (1 - rate)))
