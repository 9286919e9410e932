"""Have the referee score the robots that `benchmarks/childhoods.py` raised.

python benchmarks/grasping.py [--runs build/childhoods] [ROW ...]
"""

import argparse
from pathlib import Path

import numpy as np

from ontogeny.agent.evaluation import Evaluation
from ontogeny.agent.runs.brains import find_brain
from ontogeny.agent.runtime.settings import Settings
from ontogeny.hardware.documents import override

HARD = (
    "sizes far_and_near clutter stacking moved dropped hidden lookalike dim tinted uneven "
    "tablecloth late_frames worn_gears"
)
# Each row's skill, scene, settings and trials in all.
ROWS = {
    "foveation": ("foveation", None, {}, 20),
    "reach": ("reach", None, {}, 100),
    "grasp": ("grasp", None, {}, 500),
    "gesture": ("gesture", None, {}, 20),
    "task": ("task", None, {}, 20),
    "knocked": ("grasp", None, {"body.knock_deg": 2}, 100),
    "knocked_open_loop": ("grasp", None, {"body.knock_deg": 2, "grasp.servo": False}, 100),
    **{scene: ("grasp", scene, {}, 50) for scene in HARD.split()},
    "thief": ("grasp", "thief", {}, 50),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, default=Path("build/childhoods"))
    parser.add_argument("--seed", type=int, default=5000)
    parser.add_argument("rows", nargs="*", help=f"some of: {', '.join(ROWS)}")
    options = parser.parse_args()
    brains = [find_brain(run).state for run in sorted(options.runs.iterdir())]
    print(f"{'':18} trials  success  first attempt  robot agrees  others shoved  median error")
    for name in options.rows or ROWS:
        skill, scene, changes, trials = ROWS[name]
        settings, scores = override(Settings(), changes), []
        for number, brain in enumerate(brains):
            evaluation = Evaluation(brain, skill, options.seed + number, settings, scene)
            scores += [evaluation.trial() for _ in range(-(-trials // len(brains)))]
        success = sum(s["success"] for s in scores)
        first = sum(s["success"] and s["attempts"] == 1 for s in scores)
        agrees = sum(s["success"] == s["believed"] for s in scores)
        shoved = sum(s.get("others_moved_mm", 0) > 5 for s in scores)
        errors = [
            f"{np.median(values):.1f} {unit}"
            for unit in ("mm", "px", "deg")
            if (values := [s[f"error_{unit}"] for s in scores if s.get(f"error_{unit}")])
        ]
        print(
            f"{name:18} {len(scores):6}  {success:7}  {first:13}  {agrees:12}  {shoved:13}  ",
            *errors,
            flush=True,
        )
        for score in scores:
            if name not in ("thief", "knocked_open_loop") and not score["success"]:
                print(f"    failed: {score['reason'] or 'unnoticed'}")


if __name__ == "__main__":
    main()
