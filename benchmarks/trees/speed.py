"""How long loading, checking and refusing trees take: `python benchmarks/trees/speed.py`."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from ontogeny.behaviours.engine.context import Context
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry

REPEATS = 5
STEP = """\
    - retry:
        attempts: 3
        child:
          selector:
            - condition: $n > {0}
            - script: {{statuses: [running, failure]}}
            - set: {{n: $n + 1}}
"""


def tree_text(nodes: int) -> str:
    return "inputs: {n: 0}\nroot:\n  sequence:\n" + "".join(map(STEP.format, range(nodes // 5)))


def best(work: Callable[[], object], clock: Callable[[], float]) -> float:
    times = []
    for _ in range(REPEATS):
        began = clock()
        work()
        times.append(clock() - began)
    return min(times)


def command(*arguments: object, status: int = 0) -> str:
    def run() -> None:
        line = [Path(sys.executable).with_name("ontogeny"), *map(str, arguments)]
        assert subprocess.run(line, capture_output=True).returncode == status, arguments

    def processor() -> float:
        return os.times().children_user + os.times().children_system

    return f"{best(run, time.perf_counter):.2f} s wall, {best(run, processor):.2f} s CPU"


def main() -> None:
    os.chdir(folder := tempfile.mkdtemp())
    for nodes in (100, 1000, 10_000):
        (file := Path(f"{nodes}.yaml")).write_text(tree_text(nodes))
        took = best(lambda f=file: load_tree(f, Context(), Registry()), time.process_time)
        print(f"load {nodes:>6} nodes: {took:.3f} s CPU")
    aliases = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30))
    refused = {
        "large": "description: " + "x" * 50_000_000,
        "many_values": "root:\n  sequence:\n" + "  - succeed\n" * 300_000,
        "many_nodes": "root:\n  sequence:\n" + "  - succeed\n" * 99_000,
        "deep": "root: " + "{invert: [" * 50_000,
        "aliases": "\n".join(["a0: &a0 [x]", *aliases]),
    }
    print("--help:", command("--help"))
    for name in ("1000.yaml", "stack", "default"):
        print(f"check {name}:", command("check", name))
    print("play 1000.yaml for one tick:", command("play", "1000.yaml", "--ticks", 1))
    for name, text in refused.items():
        (file := Path(folder, f"{name}.yaml")).write_text(text)
        print(f"refuse {name}:", command("check", file, status=2))
        file.unlink()


if __name__ == "__main__":
    main()
