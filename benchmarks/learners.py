"""Open-loop reach straight after exploration: our learner, and others on the same samples.

    python benchmarks/learners.py [--seeds 10] [--first-seed 500] [--trials 10] [--body ideal|worn]

Every method drives the same robot to the same toys, and the referee measures where the hand ends.
The others are tuned afresh for each robot, one setting at a time, for the least median error on
30 rehearsed reaches. The judge of those is the robot's learned chain, which is far more exact than
they are, so they enjoy a validation set that they would not have on their own. They may also
leave the hand unturned, which ours may not. Exits with 1 if a target is missed.
"""

import argparse
import sys
from collections import defaultdict
from functools import cache

import numpy as np
from infancy import explored

from ontogeny.agent.evaluation import Evaluation
from ontogeny.agent.runtime.being import Being
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.leaves.reaching import HOVER
from ontogeny.hardware.documents import override
from ontogeny.skills.control.grasping import OutOfReachError, plan_hover
from ontogeny.skills.maps.near_space import Thing

BODIES = {"ideal": {}, "worn": {"body.backlash_deg": 0.5, "body.sag_deg": 1.0}}
FIELDS = {"width": [2.0, 0.7, 1.0, 1.4, 3.0], "overlap": [0.95, 0.5], "adaptation": [15, 0, 6, 35]}
GRIDS = {
    "lwpr": FIELDS,
    "minimum_order": FIELDS | {"criterion": ["minimum_motion", "comfort", "energy"]},
    "lwlr": {"width": [0.4, 0.2, 0.3, 0.5, 0.7, 1.0, 2.0], "neighbours": [60, 10, 15, 20, 30]},
    "gaussian_process": {"periodic": [False, True], "per_joint": [True, False]},
}
TIMES_WORSE = {"lwpr": 5, "minimum_order": 5, "lwlr": 5, "gaussian_process": 2}


def tuned(brain: dict, method: str) -> dict:
    """Return the settings of a method under which it reaches best with this brain's samples."""
    being = Being.raised(brain, 0, Settings())
    mind, model, chance = being.mind, being.mind.brain.model, np.random.default_rng(0)
    plans = []
    while len(plans) < 30:
        spot = np.append(chance.uniform(*model.play_area), 0.02)
        toy = Thing(spot, chance.choice(["cube", "ball", "ball"]), 0.04, chance.uniform(0, np.pi))
        try:
            plans.append(plan_hover(model, mind.anatomy, toy, [], HOVER, True))
        except OutOfReachError:
            continue
    meant = model.hand_pose(np.array(plans)).grasp_point

    @cache
    def error(**choice) -> float:
        being.apply(override(Settings(), {"reach": choice}))
        postures = np.array([mind.methods.reaching(plan) for plan in plans])
        return np.median(np.linalg.norm(model.hand_pose(postures).grasp_point - meant, axis=1))

    grid = {"method": [method], "orient": [False, True]} | GRIDS[method]
    best, last = {key: values[0] for key, values in grid.items()}, None
    while best != last:
        last = best
        for key, values in grid.items():
            best = min([best, *(best | {key: value} for value in values)], key=lambda c: error(**c))
    return best


def measure(body: str, seeds: range, trials: int) -> bool:
    errors, postures, collisions = defaultdict(list), [], 0
    for seed in seeds:
        brain, touched = explored(seed, BODIES[body])
        postures.append(brain["postures"])
        collisions += touched
        for choice in [{"method": "chain"}, *(tuned(brain, method) for method in GRIDS)]:
            settings = override(Settings(), BODIES[body] | {"reach": choice})
            evaluation = Evaluation(brain, "reach", seed + 1000, settings)
            scores = [evaluation.trial()["error_mm"] for _ in range(trials)]
            errors[choice["method"]] += (own := [np.inf if e is None else e for e in scores])
            print(f"{body} {seed}: {np.median(own):5.1f} mm {choice}", file=sys.stderr, flush=True)

    medians = {method: float(np.median(values)) for method, values in errors.items()}
    tails = {m: float(np.quantile(values, 0.95, method="higher")) for m, values in errors.items()}
    ours = medians["chain"]
    print(f"\n{body} body: at most {max(postures)} postures, {collisions} ticks in collision")
    print(f"{'method':18}{'reaches':>8}{'refused':>8}{'median mm':>11}{'95th mm':>9}{'/ ours':>8}")
    for method, values in errors.items():
        counts = f"{len(values):8}{np.isinf(values).sum():8}"
        ratio = medians[method] / ours
        print(f"{method:18}{counts}{medians[method]:11.2f}{tails[method]:9.1f}{ratio:8.1f}")

    targets = {"at most 60 postures": max(postures) <= 60, "no collision": not collisions}
    if body == "ideal":
        targets |= {"median at most 3 mm": ours <= 3, "95th at most 8 mm": tails["chain"] <= 8}
    for method, times in TIMES_WORSE.items():
        times = times if body == "ideal" else 2
        targets[f"at most 1/{times} of {method}"] = ours * times <= medians[method]
    for target, met in targets.items():
        print(f"{'met   ' if met else 'MISSED'} {target}", flush=True)
    return all(targets.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=500)
    parser.add_argument("--trials", type=int, default=10, help="for each seed and method")
    parser.add_argument("--body", choices=BODIES, help="only this one; worn has backlash and sag")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    met = [measure(body, seeds, options.trials) for body in BODIES if options.body in (None, body)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
