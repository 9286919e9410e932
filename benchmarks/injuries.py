"""Run `curricula/injury.yaml`, and have the referee score reach before and after each injury.

python benchmarks/injuries.py [--first-seed 2000] [--seeds 10]
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from ontogeny.agent.curriculum.school import School
from ontogeny.agent.evaluation import Evaluation
from ontogeny.agent.runs.folder import Run
from ontogeny.agent.runtime.being import Being
from ontogeny.behaviours.engine.registry import Registry

TRIALS = 10


def reach_errors(being: Being, seed: int) -> list[float]:
    """Score a copy of a robot, injuries and all. A reach that is not made counts as infinite."""
    evaluation = Evaluation(being.brain(), "reach", seed)
    evaluation.being.restore(being.state())
    return [evaluation.trial()["error_mm"] or np.inf for _ in range(TRIALS)]


def recoveries(seed: int) -> tuple[bool, dict[str, dict]]:
    """Return whether the robot graduated, and for each injury what followed."""
    arguments = {"curriculum": "injury", "set": {}, "until": None}
    with (
        tempfile.TemporaryDirectory() as folder,
        Run.create(Path(folder) / "run", "run", seed, arguments, "baltazar") as run,
    ):
        school, records = School(run, Registry()), {}
        order = school.progress.order
        following = dict(
            zip(order[order.index("grasp") :], order[order.index("grasp") + 1 :], strict=False)
        )
        record = None
        for news in school.attend():
            for change in news.changes:
                being = school.being
                if change.happened != "passed":
                    continue
                if change.stage == "exploration" and record:
                    record["postures"] = being.postures - record["postures_before"]
                    record["after"] = reach_errors(being, seed + 1)
                if change.stage in following and following[change.stage] not in records:
                    record = {
                        "before": reach_errors(being, seed),
                        "postures_before": being.postures,
                    }
                    records[following[change.stage]] = record
        return school.progress.graduated, records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    table = defaultdict(list)
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        graduated, records = recoveries(seed)
        said = [
            f"{injury} {np.median(r['before']):.1f} -> {np.median(r.get('after', np.nan)):.1f} mm"
            f" ({r.get('postures')})"
            for injury, r in records.items()
        ]
        print(seed, "graduated;" if graduated else "FELL SHORT;", ", ".join(said), flush=True)
        for injury, record in records.items():
            table[injury].append(record)
    print(f"{'':16} went back  most postures  median before  after  robots within twice")
    for injury, records in table.items():
        back = [record for record in records if "after" in record]
        before, after = (np.array([r[when] for r in back]) for when in ("before", "after"))
        within = (np.median(after, axis=1) <= 2 * np.median(before, axis=1)).sum() if back else 0
        print(
            f"{injury:16} {len(back):3} of {options.seeds:2}"
            f"  {max((r['postures'] for r in back), default=0):13}"
            f"  {np.median(before):10.1f} mm  {np.median(after):5.1f}  {within:19}"
        )


if __name__ == "__main__":
    main()
