"""Iterations to close an error of 8 cm: our servo, and the roadmap paper's.

    python benchmarks/servos.py [--seeds 10] [--first-seed 500] [--trials 3]

The hand is put 8 cm from a point above a toy, in a random direction that is not downward. An
iteration is one look and one move. The error is closed when the referee finds the grasp point
within 5 mm of that point; a servo that never gets there counts as having taken 40. The tuned
Broyden servo has the best settings of a grid, found on another robot. Exits with 1 on a miss.
"""

import argparse
import itertools
import sys
from collections import defaultdict

import numpy as np
from infancy import explored

from ontogeny.agent.experiments.reproduce.protocols import gaps
from ontogeny.agent.experiments.reproduce.protocols.bench import FROZEN, Bench
from ontogeny.agent.runtime.being import Being
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.leaves.moving import above
from ontogeny.behaviours.leaves.reaching import HOVER
from ontogeny.hardware.documents import override

NEVER = 40
SERVOS = {"chain": {"method": "chain"}} | {
    f"{method}, {'online' if online else 'offline'}": {"method": method, "online": online}
    for method in ("broyden", "correlation", "direct_inverse")
    for online in (True, False)
}
GRID = {
    "method": ["broyden"],
    "tasks": ["centring"],
    "around": ["rest", "here"],
    "gain": [0.8, 1.0],
    "rate": [0.1, 0.4, 1.0],
}


def closings(brain: dict, servo: dict, seed: int, trials: int) -> list[tuple[float, int]]:
    """Return each trial's first error [m], and the iterations that it took."""
    settings = override(Settings(), FROZEN | {"servo": servo})
    bench = Bench(Being.raised(brain, seed, settings), "toys")
    chance, outcomes = np.random.default_rng(seed), []
    for _ in range(trials):
        toy = gaps.find_toy(bench)
        bench.do(gaps.displace(bench, toy, gaps.step_aside(chance)))
        errors = gaps.closing(bench, bench.leaf.servo(above(toy, HOVER)))
        outcomes.append((errors[0], len(errors) - 1 if errors[-1] <= gaps.CLOSED else NEVER))
    return outcomes


def tuned_broyden(seed: int) -> dict:
    brain, _ = explored(seed, {})
    choices = (dict(zip(GRID, row, strict=True)) for row in itertools.product(*GRID.values()))
    return min(choices, key=lambda servo: sum(n for _, n in closings(brain, servo, seed, 10)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=500)
    parser.add_argument("--trials", type=int, default=3, help="for each seed and servo")
    options = parser.parse_args()

    servos = SERVOS | {"broyden, tuned": tuned_broyden(options.first_seed - 1)}
    print(f"tuned: {servos['broyden, tuned']}", flush=True)
    outcomes = defaultdict(list)
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        brain, _ = explored(seed, {})
        for name, servo in servos.items():
            outcomes[name] += closings(brain, servo, seed + 1000, options.trials)
        print(f"seed {seed} done", file=sys.stderr, flush=True)

    print(
        f"{'servo':26}{'trials':>7}{'from mm':>9}{'closed':>8}{'median':>8}{'mean':>7}{'95th':>6}"
    )
    medians = {}
    for name, rows in outcomes.items():
        firsts, counts = np.array(rows).T
        medians[name] = np.median(counts)
        print(
            f"{name:26}{len(rows):7}{1000 * np.median(firsts):9.0f}{(counts < NEVER).sum():8}"
            f"{medians[name]:8.1f}{counts.mean():7.1f}{np.quantile(counts, 0.95):6.0f}"
        )
    best = min(median for name, median in medians.items() if name.startswith("broyden"))
    met = 2 * medians["chain"] <= best
    print(f"{'met   ' if met else 'MISSED'} at most half the median of the best Broyden servo")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
