"""A log of a million ticks: the writer's memory, and the time and memory of each question.

    python benchmarks/log_scale.py [--ticks 1000000] [--nodes 100]

The tree is the `sequence` one of log_cost.py, in which a tenth of the nodes change and a tenth
fail at each tick. It runs under a selector whose first choice fails at tick 0 and whose last times
out at the end, so `why` must reach across the whole log. Each question is a whole command, start-up
included. Memory is read with the `resource` module, which Windows lacks. A command's peak is an
upper bound: it is never reported as less than that of this script, which starts it.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from log_cost import design, document

from ontogeny.agent.runs.folder import Run
from ontogeny.agent.runtime.agent import Agent
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.clock import TICK_S

ONTOGENY = [sys.executable, "-c", "from ontogeny.agent.cli.main import main; main()"]
LIMIT_S, LIMIT_MB, GROWTH_MB = 1.0, 300, 5
MB = 2**20 if sys.platform == "darwin" else 2**10


def write(path, ticks, nodes):
    """Return the writer's peak memory [MB] after each tenth of the ticks."""
    busy = {"repeat": {"child": document(design(nodes, "sequence"))}}
    late = {"timeout": {"seconds": (ticks - 1) * TICK_S, "child": busy}}
    root = {"selector": [{"fail": "the first choice fell through"}, late]}
    peaks = []
    with Run.create(path, "play", 0, {}) as run:
        agent = Agent(None, run.log)
        tree = load_tree({"root": root}, agent.context, Registry([]))
        for _ in range(10):
            for _ in range(ticks // 10):
                agent.tick(tree)
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MB)
    return peaks


def ask(*arguments):
    started = time.perf_counter()
    with subprocess.Popen(
        [*ONTOGENY, "log", *map(str, arguments)], stdout=subprocess.PIPE
    ) as child:
        answer = child.stdout.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    cpu_s = usage.ru_utime + usage.ru_stime
    return time.perf_counter() - started, cpu_s, usage.ru_maxrss / MB, answer


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--ticks", type=int, default=1_000_000)
    parser.add_argument("--nodes", type=int, default=100)
    options = parser.parse_args()
    ticks = options.ticks // 10 * 10
    questions = {
        "summary": f"{ticks:,} ticks",
        "show": "timed out",
        f"show --tick {ticks // 2}": f"Tick {ticks // 2}",
        f"show --from {ticks // 2} --status failure": "its script says failure",
        "show --node timeout": "timed out",
        "why": "the first choice fell through",
        f"why --tick {ticks // 2}": "its script says failure",
    }
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder, "run")
        peaks = write(run, ticks, options.nodes)
        size = (run / "log.sqlite").stat().st_size
        print(f"{ticks:,} ticks of {options.nodes} nodes: {size / 1e6:.0f} MB")
        print("writer's peak MB after each tenth:", *(f"{peak:.1f}" for peak in peaks))
        met = peaks[-1] - peaks[0] <= GROWTH_MB
        for question, expected in questions.items():
            command, *rest = question.split()
            tries = sorted(ask(command, run, *rest) for _ in range(3))
            seconds, cpu_s, megabytes, answer = tries[1]
            print(f"log {question}: {seconds:.2f} s ({cpu_s:.2f} s of CPU), {megabytes:.0f} MB")
            met &= expected in answer and seconds <= LIMIT_S and megabytes <= LIMIT_MB
    print("met" if met else "MISSED")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
