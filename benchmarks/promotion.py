"""How often luck promotes, and how soon skill does: ours beside the usual rules.

    python benchmarks/promotion.py [--runs 1000] [--seed 0]

Simulated learners succeed with a known probability. Every rule sees the same trials, and is
checked after each one. Ours is the real state machine. Exits with 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Callable

import numpy as np
from scipy.stats import beta

from ontogeny.agent.curriculum.evidence import Trial
from ontogeny.agent.curriculum.model import Curriculum
from ontogeny.agent.curriculum.progress import Progress, Turn

TRIALS = 400
NEVER = np.inf
Rule = Callable[[np.ndarray, float], float]


def ours(outcomes: np.ndarray, threshold: float) -> float:
    stage = {
        "tree": "none",
        "pass": {"success_rate": {"at_least": threshold}},
        "budget": {"trials": TRIALS},
    }
    progress = Progress.begin(Curriculum.model_validate({"stages": {"skill": stage}}))
    for number, success in enumerate(outcomes.tolist(), start=1):
        progress.record(Turn("skill", probe=False), Trial(success=success))
        if progress.named("passed"):
            return number
    return NEVER


def clopper_pearson(outcomes: np.ndarray, threshold: float) -> float:
    """The exact one-sided 95% bound over all trials, which is valid only if checked once."""
    wins, trials = np.cumsum(outcomes), np.arange(1, len(outcomes) + 1)
    return first((wins > 0) & (beta.cdf(threshold, np.maximum(wins, 1), trials - wins + 1) <= 0.05))


def moving_mean(outcomes: np.ndarray, threshold: float) -> float:
    """The mean of the last 20 trials reaches the threshold."""
    return 19 + first(np.convolve(outcomes, np.ones(20), "valid") >= 20 * threshold)


def uniform_mixture(outcomes: np.ndarray, threshold: float) -> float:
    """A mixture martingale over all trials: valid at any time, but it never forgets."""
    rates = np.linspace(threshold, 1, 201)[:-1, None] + (1 - threshold) / 400
    steps = np.where(outcomes, rates / threshold, (1 - rates) / (1 - threshold))
    return first(np.exp(np.cumsum(np.log(steps), axis=1)).mean(axis=0) >= 20)


def first(passed: np.ndarray) -> float:
    return int(passed.argmax()) + 1 if passed.any() else NEVER


RULES: dict[str, Rule] = {
    "ours": ours,
    "Clopper-Pearson": clopper_pearson,
    "mean of last 20": moving_mean,
    "uniform mixture": uniform_mixture,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)

    def row(label: str, chance: float | np.ndarray, threshold: float, lucky: bool) -> float:
        runs = random.random((options.runs, TRIALS)) < chance
        figures = []
        for rule in RULES.values():
            ends = np.array([rule(outcomes, threshold) for outcomes in runs])
            figures.append(100 * np.isfinite(ends).mean() if lucky else np.median(ends))
        cells = [f"{f:.1f}%" if lucky else f"{f:.0f}" if f < NEVER else "never" for f in figures]
        print(f"{label:<44}" + "".join(f"{cell:>17}" for cell in cells), flush=True)
        return float(figures[0])

    def heading(text: str) -> None:
        print(f"\n{text:<44}" + "".join(f"{name:>17}" for name in RULES))

    heading(f"promoted by luck within {TRIALS} trials")
    luck = max(row(f"exactly at a threshold of {rate}", rate, rate, True) for rate in (0.8, 0.5))
    heading("median trials to pass")
    quick = row("98% learner, threshold 0.8", 0.98, 0.8, False)
    row("95% learner, threshold 0.8", 0.95, 0.8, False)
    row("90% learner, threshold 0.8", 0.90, 0.8, False)
    row("90% learner, threshold 0.5", 0.90, 0.5, False)
    late = np.where(np.arange(TRIALS) < 30, 0.2, 0.98)
    row("20% for 30 trials, then 98%, threshold 0.8", late, 0.8, False)
    print(f"\nluck at most 6%: {luck:.1f}%; the 98% learner in at most 25 trials: {quick:.0f}")
    return 0 if luck <= 6 and quick <= 25 else 1


if __name__ == "__main__":
    sys.exit(main())
