"""Raise robots with `ontogeny run`, and keep them for `benchmarks/grasping.py`.

python benchmarks/childhoods.py [--first-seed 1000] [--seeds 10] [--out build/childhoods]
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from ontogeny.agent.runs.reader import Log


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--out", type=Path, default=Path("build/childhoods"))
    options = parser.parse_args()
    command, results = Path(sys.executable).with_name("ontogeny"), []
    print("seed  graduated  robot s  wall s  postures  false alarms")
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        run = options.out / str(seed)
        shutil.rmtree(run, ignore_errors=True)
        started = time.perf_counter()
        arguments = [command, "run", "--seed", str(seed), "--out", run, "--json"]
        result = json.loads(subprocess.run(arguments, capture_output=True, check=False).stdout)
        result["wall_s"] = time.perf_counter() - started
        with Log(run) as log:
            result["alarms"] = len(log.events("relapse"))
        results.append(result)
        row = "{graduated!s:>9}  {robot_s:7.0f}  {wall_s:6.0f}  {postures:8}  {alarms:12}"
        print(f"{seed:4}  {row.format(**result)}", flush=True)

    def column(name: str) -> list[float]:
        return [result[name] for result in results]

    print(
        f"{sum(column('graduated'))} of {len(results)} graduated; "
        f"median {statistics.median(column('robot_s')):.0f} s of robot time and "
        f"{statistics.median(column('wall_s')):.0f} s of wall time "
        f"(slowest {max(column('wall_s')):.0f} s); "
        f"{sum(column('alarms'))} false alarms in {sum(column('robot_s')) / 60:.0f} minutes"
    )


if __name__ == "__main__":
    main()
