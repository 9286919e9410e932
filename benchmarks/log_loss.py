"""How much of the log a kill -9 takes with it.

    python benchmarks/log_loss.py [--kills 20]

A child process ticks a tree and notes the wall time of each tick in a file of its own. The loss is
the time from the first tick that the log lacks to the kill.
"""

import argparse
import os
import random
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ontogeny.agent.runs.folder import Run
from ontogeny.agent.runs.reader import Log
from ontogeny.agent.runtime.agent import Agent
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry

LIMITS_S = {"real time": 0.2, "real time, with long computations": 0.2, "full speed": 1.0}


def live(folder, pace):
    leaves = [{"repeat": {"child": {"wait": 0.1 * n}}} for n in range(1, 50)]
    with (
        Run.create(folder / "run", "play", 0, {}) as run,
        (folder / "times").open("wb", 0) as times,
    ):
        agent = Agent(None, run.log)
        tree = load_tree({"root": {"parallel": leaves}}, agent.context, Registry([]))
        while os.getppid() > 1:
            agent.tick(tree)
            times.write(struct.pack("d", time.time()))
            if pace != "full speed":
                time.sleep(1 / 30)
            if "computations" in pace and agent.context.tick % 5 == 0:
                until = time.time() + 0.5
                while time.time() < until:
                    pass


def loss(pace, chance):
    with tempfile.TemporaryDirectory() as name:
        times = Path(name, "times")
        with subprocess.Popen([sys.executable, __file__, "--child", name, pace]) as child:
            while child.poll() is None and not (times.exists() and times.stat().st_size):
                time.sleep(0.01)
            time.sleep(chance.uniform(0.2, 1.0))
            killed = time.time()
            child.kill()
        with Log(Path(name, "run")) as log:
            lost = [when for (when,) in struct.iter_unpack("d", times.read_bytes())][log.ticks :]
    return max(0.0, killed - lost[0]) if lost else 0.0


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        return live(Path(options.child[0]), options.child[1])
    chance, met = random.Random(0), True
    for pace, limit in LIMITS_S.items():
        worst = max(loss(pace, chance) for _ in range(options.kills))
        print(f"{pace}: at worst {worst:.3f} s lost in {options.kills} kills (limit {limit} s)")
        met &= worst <= limit
    print("met" if met else "MISSED")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
