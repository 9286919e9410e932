"""Raise makers' arms through the whole curriculum, then have the referee try them.

python benchmarks/bodies/makers_arms.py ../shared/data [--seeds 5] [--also ARM.urdf ...]
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

MODELS = {"so101": "bodies/so101", "viperx": "bodies/viperx"}


def ontogeny(*words):
    command = [Path(sys.executable).with_name("ontogeny"), *words, "--json"]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if not done.stdout or done.returncode == 2:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def slowed(motion, factor, folder):
    def longer(found):
        return f"Frame Time: {float(found[1]) * factor}"

    text = re.sub(r"Frame Time:\s*(\S+)", longer, motion.read_text(encoding="utf-8"))
    (copy := folder / f"{motion.stem}-{factor}.bvh").write_text(text, encoding="utf-8")
    return copy


def examine(name, body, seeds, arguments, folder):
    raised = grasped = 0
    for seed in seeds:
        run = folder / f"{name}-{seed}"
        life = ontogeny("run", *body, "--seed", seed, "--out", run, "--no-films")
        passed = [stage["name"] for stage in life["stages"] if stage["passed"]]
        raised += {"grasp", "task"} <= set(passed)
        line = f"{name} seed {seed}: passed {', '.join(passed)} in {life['robot_s'] / 60:.1f} min"
        if "reach" in passed:
            trials = ontogeny(
                "evaluate",
                "grasp",
                "--brain",
                run,
                "--trials",
                arguments.trials,
                "--seed",
                seed + 1,
            )["trials"]
            grasped += (successes := sum(trial["success"] for trial in trials))
            line += f"; grasped {successes} of {len(trials)}; wrist from the person's, median:"
            for slower in (1, 2):
                motion = slowed(arguments.data / "mocap" / "cmu_13_26.bvh", slower, folder)
                wrist = ontogeny("imitate", motion, "--brain", run, "--end", 10 * slower)
                line += f" {wrist['score']['median']['wrist']:.0f} mm at 1/{slower} speed"
        print(line, flush=True)
    total = arguments.trials * len(seeds)
    print(f"{name}: grasp and task on {raised} of {len(seeds)} seeds; grasped {grasped} of {total}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with bodies/ and mocap/")
    parser.add_argument("--arms", nargs="*", default=list(MODELS), choices=list(MODELS))
    parser.add_argument(
        "--also", nargs="*", default=[], type=Path, help="models to draft bodies from"
    )
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=101)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="a folder to leave the runs in")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for name in arguments.arms:
            body = ["--body", name, "--set", f"body.model={arguments.data / MODELS[name]}"]
            examine(name, body, seeds, arguments, folder)
        for model in arguments.also:
            file = ontogeny("body", "new", model, "--out", folder / f"{model.stem}.yaml")["body"]
            examine(model.stem, ["--body", file], seeds, arguments, folder)


if __name__ == "__main__":
    main()
