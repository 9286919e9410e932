"""Kill runs at random moments, and see that nothing is lost and that nothing changes.

    python benchmarks/kills.py [--kills 50] [--seeds 101 102 103] [--curriculum default]

Each seed is raised once in peace and once under kill -9. Every third kill waits for a checkpoint
to be half written. After each kill the log must open and every passed stage must still be passed;
at the end the run must have graduated, with a log identical to the peaceful one. The first seed is
also raised in peace a second time.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ontogeny.agent.runs.checkpoints import CHECKPOINT, read_checkpoint
from ontogeny.agent.runs.durable import PARTIAL
from ontogeny.agent.runs.reader import Log

ONTOGENY = [sys.executable, "-c", "from ontogeny.agent.cli.main import main; main()"]


def ontogeny(*arguments):
    done = subprocess.run([*ONTOGENY, *map(str, arguments), "--json"], capture_output=True)
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"ontogeny {' '.join(map(str, arguments))}:\n{done.stderr.decode()}")
    return json.loads(done.stdout)


def reached(run):
    """Return the last tick logged since the run was last taken up, and how often it has been."""
    if not (run / "manifest.json").exists():
        return 0, 0
    with Log(run) as log:
        return log.span.stop, len(log.query("SELECT id FROM sessions"))


def kill_once(arguments, run, tick, aim, chance):
    """Kill a run soon after it passes a tick. Return whether a checkpoint was being written."""
    sessions, partial = reached(run)[1], run / (CHECKPOINT + PARTIAL)
    partial.unlink(missing_ok=True)
    resume = ["--resume"] * (run / "manifest.json").exists()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*ONTOGENY, *map(str, arguments), *resume], **quiet) as process:
        while process.poll() is None and not (
            (now := reached(run))[1] > sessions and now[0] >= tick
        ):
            time.sleep(0.05)
        if aim:
            while process.poll() is None and not partial.exists():
                time.sleep(0.0001)
        else:
            time.sleep(chance.uniform(0, 0.1))
        alive = process.poll() is None
        process.kill()
    return alive, partial.exists()


def trial_by_fire(arguments, run, ticks, kills, chance):
    counts = dict.fromkeys(["kills", "in a checkpoint", "log opened", "stages kept"], 0)
    passed = set()
    for number, tick in enumerate(sorted(chance.sample(range(int(0.95 * ticks)), kills))):
        alive, in_checkpoint = kill_once(arguments, run, tick, number % 3 == 0, chance)
        counts["kills"] += alive
        counts["in a checkpoint"] += in_checkpoint
        last = read_checkpoint(run)
        counts["log opened"] += ontogeny("log", "summary", run)["ticks"] >= (
            last.tick if last else 0
        )
        counts["stages kept"] += passed <= (passed := set(last.passed if last else ()))
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--curriculum", default="default")
    options = parser.parse_args()
    chance, met = random.Random(0), True
    with tempfile.TemporaryDirectory() as folder:
        for place, seed in enumerate(options.seeds):
            calm, twin, killed = (Path(folder, f"{name}{seed}") for name in ("calm", "twin", "hit"))
            command = ["run", options.curriculum, "--seed", seed, "--no-films", "--out"]
            ticks = ontogeny(*command, calm)["ticks"]
            if not place:
                ontogeny(*command, twin)
                same = ontogeny("log", "diff", calm, twin)["identical"]
                print(f"seed {seed}, twice in peace: {ticks} ticks, identical: {same}", flush=True)
                met &= same
            kills = len(range(place, options.kills, len(options.seeds)))
            counts = trial_by_fire([*command, killed], killed, ticks, kills, chance)
            graduated = ontogeny(*command, killed, "--resume")["graduated"]
            difference = ontogeny("log", "diff", calm, killed)
            print(f"seed {seed}: {counts}, graduated: {graduated}", end=", ")
            print(f"identical to the peaceful run: {difference['identical']}", flush=True)
            if not difference["identical"]:
                print(difference)
            met &= graduated and difference["identical"]
            met &= kills == counts["kills"] == counts["log opened"] == counts["stages kept"]
    print("met" if met else "MISSED")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
