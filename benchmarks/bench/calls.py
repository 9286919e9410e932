"""The Python interface, and the peers and baselines that stand beside each feature."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from meter import best

SIZE = int(Path.cwd().name)
TICKS = 300


def load():
    from ontogeny.agent import api

    return best(lambda: api.load("tree.yaml"))


def check():
    from ontogeny.agent import api

    return best(lambda: api.check("tree.yaml"))


def parse_only():
    import yaml

    return best(lambda: yaml.safe_load(Path("tree.yaml").read_text(encoding="utf-8")))


def parse_only_from_cold():
    parse = "import py_trees, yaml; yaml.safe_load(open('tree.yaml', encoding='utf-8'))"
    return _from_cold(parse)


def start_only():
    return _from_cold("import typer")


def _from_cold(code):
    return best(lambda: subprocess.run([sys.executable, "-c", code], check=True))


def run_in_a_loop():
    """One run is timed, and multiplied by as many as the sweep has."""
    command = [Path(sys.executable).with_name("ontogeny"), "run", "tiny.yaml"]
    one = best(lambda: subprocess.run(command, check=True, capture_output=True))
    return {"seconds": one["seconds"] * 20 * SIZE}


def _ticking(library):
    import log_cost

    with tempfile.TemporaryDirectory() as folder:
        root = log_cost.design(100 * SIZE, "sequence")
        return {"seconds": getattr(log_cost, library)(root, TICKS, Path(folder))[0]}


def tick():
    return _ticking("ours")


def tick_py_trees():
    return _ticking("stock")


def play_py_trees():
    import log_cost

    with tempfile.TemporaryDirectory() as folder:
        root = log_cost.design(30, "sequence")
        return {"seconds": log_cost.stock(root, 10_000 * SIZE, Path(folder))[0]}


def draw_py_trees():
    draw = (
        "import py_trees as p; b, c = p.behaviours, p.composites\n"
        "step = lambda: p.decorators.Retry('retry', c.Selector('selector', True, "
        "[b.Failure('condition'), b.Running('wait'), b.Success('set')]), 3)\n"
        f"root = c.Sequence('sequence', True, [step() for _ in range({20 * SIZE})])\n"
        "p.display.dot_tree(root).to_string()"
    )
    return _from_cold(draw)


def scan_lines():
    """Answer one question from the same ticks kept as JSON Lines."""

    def scan():
        with Path("ticks.jsonl").open(encoding="utf-8") as lines:
            return Counter(json.loads(line)["status"] for line in lines)

    return best(scan)


def _reading(question, run="played0"):
    from ontogeny.agent.runs.reader import Log

    def ask():
        with Log(run) as log:
            question(log)

    return best(ask)


def summary():
    return _reading(lambda log: log.summary())


def why():
    return _reading(lambda log: log.why())


def rows():
    return _reading(lambda log: sum(1 for _ in log.rows("ticks")))


def arrays():
    return _reading(lambda log: log.arrays(), "raised0")


def read_motion():
    from ontogeny.hardware.sources.bvh import read_bvh

    return best(lambda: read_bvh(Path("motion.bvh"), {}))


def read_motion_bvhio():
    import bvhio

    return best(lambda: bvhio.readAsBvh("motion.bvh"))
