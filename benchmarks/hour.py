"""An hour of robot time after graduation's worth of learning: do memory and tick time stay flat?

    python benchmarks/hour.py [--minutes 60] [--seed 2000]

The robot passes `grasp`, and then goes on grasping and learning. Each row is a sixth of that time.
Time is the process's CPU time, checkpoints and fits included. Memory is its resident size.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import psutil

from ontogeny.agent.curriculum.enrolment import Enrolment
from ontogeny.agent.curriculum.school import School
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.clock import TICK_S

PARTS, MOST_GROWTH = 6, 1.2
CURRICULUM = """\
extends: default
stages:
  gesture: null
  task: null
  work:
    after: [grasp]
    tree: grasp
    scene: toys_and_mat
    pass: {{seconds: {{at_least: {seconds}}}}}
    budget: {{trials: 100000}}
"""


def parts(school, ticks):
    """Yield the CPU time a tick [ms] and the memory [MB] of each part of the work."""
    first = began = None
    for news in school.attend():
        if not news.turn or news.turn.stage != "work":
            continue
        tick, now = school.agent.context.tick, time.process_time()
        if first is None:
            first, began = tick, now
        elif tick - first >= ticks:
            yield (now - began) / (tick - first) * 1e3, psutil.Process().memory_info().rss / 1e6
            first, began = tick, now


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--seed", type=int, default=2000)
    options = parser.parse_args()
    seconds, rows = options.minutes * 60, []
    with tempfile.TemporaryDirectory() as folder:
        file, out, registry = Path(folder, "long.yaml"), Path(folder, "run"), Registry()
        file.write_text(CURRICULUM.format(seconds=2 * seconds), encoding="utf-8")
        asked = Enrolment(str(file), None, options.seed, out, None, {}, [])
        print(
            "| minutes | ms a tick | memory, MB | checkpoint, kB | log, MB |\n" + "|---" * 5 + "|"
        )
        with asked.begin(registry) as run:
            for row in parts(School(run, registry), seconds / PARTS / TICK_S):
                rows.append(row)
                sizes = [(out / name).stat().st_size for name in ("checkpoint.npz", "log.sqlite")]
                print(
                    f"| {len(rows) * options.minutes / PARTS:.0f} | {row[0]:.2f} | {row[1]:.0f} "
                    f"| {sizes[0] / 1e3:.0f} | {sizes[1] / 1e6:.1f} |",
                    flush=True,
                )
                if len(rows) == PARTS:
                    break
    flat = len(rows) == PARTS and all(
        b <= MOST_GROWTH * a for a, b in zip(rows[0], rows[-1], strict=True)
    )
    print("flat" if flat else "NOT FLAT")
    return 0 if flat else 1


if __name__ == "__main__":
    sys.exit(main())
