"""What a logged tick costs: ours, stock py_trees with its text log, and BehaviorTree.CPP.

    python benchmarks/log_cost.py [--repeats 5]

The three tick the same trees in turn, and time is the process's CPU time, closing the log included.
Some leaves toss a coin at each tick, so that a tenth of the nodes change status. The last column
needs `pip install behaviortreepy`.
"""

import argparse
import itertools
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import py_trees
from py_trees.common import Status

from ontogeny.agent.runs.folder import Run
from ontogeny.agent.runs.reader import Log
from ontogeny.agent.runtime.agent import Agent
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry

try:
    import behaviortreepy
except ImportError:
    behaviortreepy = None

TOSSES = 263
"""More than a block of the log holds, so that compression finds no repeat."""
TICKS = {10: 10_000, 100: 2_000, 1000: 512}
TIME_TARGET, BYTES_TARGET = 0.5, 0.1


def design(nodes, shape, seed=0):
    """Return groups of ten nodes under one root, each as (kind, its children or its statuses).

    In `sequence` every node ends at every tick, and the coins fall on success or failure. In
    `parallel` nearly every node stays running, and the coins fall on success or running.
    """
    chance = random.Random(seed)
    wrapper, steady, other, coins = {
        "sequence": ("force_success", "succeed", "failure", 2),
        "parallel": ("repeat", "idle", "running", 3),
    }[shape]

    def group(size):
        tosses = [chance.choices(["success", other], k=TOSSES) for _ in range(coins)]
        wrapped = [(wrapper, [("script", statuses)]) for statuses in tosses]
        return shape, wrapped + [(steady, [])] * (size - 1 - 2 * coins)

    groups = nodes // 10
    return group(10) if groups == 1 else (shape, [group(10 - (at == 0)) for at in range(groups)])


def document(node):
    kind, below = node
    if kind == "script":
        return {kind: {"statuses": below}}
    if kind in ("force_success", "repeat"):
        return {kind: {"child": document(below[0])}}
    return {kind: [document(child) for child in below]} if below else kind


def ours(root, ticks, folder):
    with Run.create(folder / "run", "play", 0, {}) as run:
        agent = Agent(None, run.log)
        tree = load_tree({"root": document(root)}, agent.context, Registry([]))
        started = time.process_time()
        for _ in range(ticks):
            agent.tick(tree)
    return time.process_time() - started, list((folder / "run").glob("log.sqlite*"))


def stock(root, ticks, folder):
    def build(node):
        kind, below = node
        if kind == "script":
            queue = [Status[name.upper()] for name in below]
            return py_trees.behaviours.StatusQueue(kind, queue, eventually=None)
        children = [build(child) for child in below]
        policy = py_trees.common.ParallelPolicy.SuccessOnAll()
        return {
            "sequence": lambda: py_trees.composites.Sequence(kind, True, children),
            "parallel": lambda: py_trees.composites.Parallel(kind, policy, children),
            "force_success": lambda: py_trees.decorators.FailureIsSuccess(kind, children[0]),
            "repeat": lambda: py_trees.decorators.SuccessIsRunning(kind, children[0]),
            "succeed": lambda: py_trees.behaviours.Success(kind),
            "idle": lambda: py_trees.behaviours.Running(kind),
        }[kind]()

    tree = py_trees.trees.BehaviourTree(build(root))
    tree.add_visitor(snapshot := py_trees.visitors.SnapshotVisitor())
    started = time.process_time()
    with (folder / "log.txt").open("w", encoding="utf-8") as log:
        for _ in range(ticks):
            tree.tick()
            seen = {"visited": snapshot.visited, "previously_visited": snapshot.previously_visited}
            log.write(py_trees.display.ascii_tree(tree.root, **seen))
    return time.process_time() - started, [folder / "log.txt"]


def cpp(root, ticks, folder):
    """Its leaves are Python functions, as a user of the binding would write them."""
    factory, numbers = behaviortreepy.BehaviorTreeFactory(), itertools.count()
    statuses = behaviortreepy.NodeStatus

    def xml(node):
        kind, below = node
        if kind in ("script", "idle", "succeed"):
            names = below or ["running" if kind == "idle" else "success"]
            cycle = itertools.cycle([getattr(statuses, name.upper()) for name in names])
            name = f"Leaf{next(numbers)}"
            factory.register_simple_stateful_action(name, *[lambda *_: next(cycle)] * 2)
            return f"<{name}/>"
        tag = {"force_success": "ForceSuccess", "repeat": "KeepRunningUntilFailure"}.get(kind)
        tag = tag or kind.title()
        return f"<{tag}>{''.join(map(xml, below))}</{tag}>"

    tree = factory.create_tree_from_text(
        f'<root BTCPP_format="4"><BehaviorTree ID="Main">{xml(root)}</BehaviorTree></root>'
    )
    logger = behaviortreepy.FileLogger(tree, str(folder / "log.btlog"))
    started = time.process_time()
    for _ in range(ticks):
        tree.tick_exactly_once()
    time.sleep(0.1)  # its writer is a thread
    logger.flush()
    del logger
    return time.process_time() - started, [folder / "log.btlog"]


def share_changing(run, nodes):
    with Log(run) as log:
        return statistics.mean(len(row["changes"]) for row in log.rows(first=1, last=200)) / nodes


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    peers = [ours, stock] + [cpp] * bool(behaviortreepy)
    print("| tree | nodes | changing | ours | py_trees | time, bytes of it | behaviortreepy |")
    print("|---|---|---|---|---|---|---|")
    met = True
    for shape, (nodes, ticks) in itertools.product(("sequence", "parallel"), TICKS.items()):
        root, times, sizes = design(nodes, shape), {peer: [] for peer in peers}, {}
        for _, peer in itertools.product(range(repeats), peers):
            with tempfile.TemporaryDirectory() as folder:
                seconds, files = peer(root, ticks, Path(folder))
                times[peer].append(seconds / ticks * 1e6)
                sizes[peer] = sum(file.stat().st_size for file in files) / ticks
                if peer is ours:
                    changing = share_changing(Path(folder) / "run", nodes)
        cost = {peer: statistics.median(times[peer]) for peer in peers}
        cells = {peer: f"{cost[peer]:,.0f} us, {sizes[peer]:,.0f} B" for peer in peers}
        time_share, bytes_share = cost[ours] / cost[stock], sizes[ours] / sizes[stock]
        met &= time_share <= TIME_TARGET and bytes_share <= BYTES_TARGET
        print(
            f"| {shape} | {nodes:,} | {changing:.0%} | {cells[ours]} | {cells[stock]} "
            f"| {time_share:.0%}, {bytes_share:.1%} | {cells.get(cpp, 'not installed')} |",
            flush=True,
        )
    print(f"\nAt most half the time and a tenth of the bytes: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
