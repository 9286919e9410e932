"""Compare the ways to babble, by open-loop reach straight after exploration.

python benchmarks/babbling.py [--first-seed 3000] [--seeds 5] [--worn]
"""

import argparse

import numpy as np
from infancy import explored

from ontogeny.agent.evaluation import Evaluation
from ontogeny.agent.runtime.settings import Settings
from ontogeny.hardware.documents import override


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=3000)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--worn", action="store_true", help="with backlash and sag")
    options = parser.parse_args()
    body = {"body.backlash_deg": 0.5, "body.sag_deg": 1.0} if options.worn else {}
    print("babbling   reach median  95th [mm]  most postures  ticks in collision")
    for strategy in ("uniform", "goal", "curiosity"):
        errors, postures, collisions = [], [], 0
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            brain, touching = explored(seed, body | {"learning.babbling": strategy})
            evaluation = Evaluation(brain, "reach", seed, override(Settings(), body))
            errors += [evaluation.trial()["error_mm"] or np.inf for _ in range(20)]
            postures.append(brain["postures"])
            collisions += touching
        median, high = np.quantile(errors, [0.5, 0.95], method="higher")
        print(
            f"{strategy:10} {median:12.2f}  {high:9.2f}  {max(postures):13}  {collisions:18}",
            flush=True,
        )


if __name__ == "__main__":
    main()
