"""What a process costs. This one stays light, since a child's peak memory starts from its own."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

MB = 2**20 if sys.platform == "darwin" else 2**10
REPEAT_UNDER_S, REPEATS = 1.5, 3


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    answer: dict
    """The JSON that it printed last, if any."""


def now() -> float:
    """Wall time; or, on a busy machine, the CPU time of this process and its finished children."""
    if os.environ.get("BENCH_CPU"):
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime
    return time.perf_counter()


def command(line: str, folder: Path, status: int = 0) -> Cost:
    """Time a whole `ontogeny` command, start-up included. `{try}` counts its repeats."""
    program = Path(sys.executable).with_name("ontogeny")
    return _median(
        lambda n: _process([program, *line.format(**{"try": n}).split()], folder, status)
    )


def call(name: str, folder: Path) -> Cost:
    """Time `MODULE.FUNCTION` of this folder, in a process of its own. It times its own work."""
    module, function = name.split(".")
    code = (
        f"import json, sys; sys.path[:0] = {[str(p) for p in Path(__file__).resolve().parents[:2]]}"
        f"\nfrom {module} import {function} as work\nprint(json.dumps(work()))"
    )
    cost = _process([sys.executable, "-c", code], folder)
    answer = cost.answer
    return Cost(answer.get("seconds", cost.seconds), answer.get("mb", cost.megabytes), answer)


def best(work, repeats=REPEATS) -> dict:
    """Inside a call: return the median time of some work, which is done once if it is long."""

    def once(_):
        began = now()
        work()
        return Cost(now() - began, 0, {})

    return {"seconds": _median(once, repeats).seconds}


def _median(measure, repeats=REPEATS) -> Cost:
    costs = [measure(0)]
    if costs[0].seconds < REPEAT_UNDER_S:
        costs += map(measure, range(1, repeats))
    return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]


def _process(arguments: list, folder: Path, expected: int = 0) -> Cost:
    environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
    with tempfile.TemporaryFile() as errors:
        began = now()
        with subprocess.Popen(
            arguments, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=errors
        ) as child:
            printed = child.stdout.read().decode()
            _, status, usage = os.wait4(child.pid, 0)
        seconds = now() - began
        if os.waitstatus_to_exitcode(status) != expected:
            errors.seek(0)
            raise SystemExit(
                f"{arguments} failed:\n{printed[-2000:]}{errors.read().decode()[-2000:]}"
            )
    answer = json.loads(printed) if printed.startswith("{") else None
    return Cost(seconds, usage.ru_maxrss / MB, answer or {})
