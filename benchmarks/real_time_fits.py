"""Explore at 30 Hz with fits in the loop and in a second process, and time the mind's ticks.

python benchmarks/real_time_fits.py [--trials 15]
"""

import argparse
import time
from concurrent.futures import Executor, ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from py_trees.common import Status

from ontogeny.agent.runs.brains import find_brain
from ontogeny.agent.runtime.agent import Agent
from ontogeny.agent.runtime.being import Being
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.clock import TICK_S


def tick_times(thinker: Executor | None, trials: int) -> np.ndarray:
    being = Being.raised(find_brain("graduate").state, 1, Settings())
    being.mind.thinker = thinker
    agent, registry, times = Agent(being), Registry(), []
    for _ in range(trials):
        tree, status = load_tree("exploration", agent.context, registry), Status.RUNNING
        while status is Status.RUNNING:
            started = time.perf_counter()
            status = agent.tick(tree)
            times.append(time.perf_counter() - started)
            time.sleep(max(TICK_S - times[-1], 0))
    return 1000 * np.array(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=15)
    trials = parser.parse_args().trials
    print(f"{'fits':16} ticks  overran  longest [ms]")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        for name, thinker in (("in the loop", None), ("second process", pool)):
            times = tick_times(thinker, trials)
            print(
                f"{name:16} {len(times):5}  {(times > 1000 * TICK_S).sum():7}  {times.max():12.0f}"
            )


if __name__ == "__main__":
    main()
