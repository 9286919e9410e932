"""What sweeps gain and cost.

python benchmarks/sweeps.py cores    [--runs 20]    2 cores against one `ontogeny run` at a time
python benchmarks/sweeps.py cluster  [--runs 20]    two Dask workers, one killed in mid-run
python benchmarks/sweeps.py tiny     [--runs 1000]  the cost of a run that does next to nothing

Give `cores` and `cluster` the same --keep DIR, and the runs one after another are made only once.
"""

import argparse
import csv
import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from ontogeny.agent.runs import diff
from ontogeny.agent.runs.brains import find_brain
from ontogeny.agent.runs.reader import Log
from ontogeny.agent.runs.state import encode

ONTOGENY = [sys.executable, "-c", "from ontogeny.agent.cli.main import main; main()"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def start(*arguments):
    command = [*ONTOGENY, *map(str, arguments), "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def timed(*arguments):
    started, process = time.monotonic(), start(*arguments)
    result = json.loads(process.communicate()[0])
    assert "error" not in result, result["error"]
    return result, time.monotonic() - started


@contextmanager
def dask(folder):
    """Yield the address of a scheduler on loopback, and its two workers."""
    with ExitStack() as stack:

        def launch(program, *arguments):
            command = [sys.executable, "-m", f"distributed.cli.{program}", *arguments, *LOOPBACK]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        found = folder / "scheduler.json"
        launch("dask_scheduler", "--port", "0", "--scheduler-file", str(found))
        while not (found.exists() and found.read_bytes()):
            time.sleep(0.1)
        address = json.loads(found.read_bytes())["address"]
        yield address, [launch("dask_worker", address, "--nthreads=1", "--no-nanny") for _ in "12"]


def one_after_another(keep, runs):
    """Return the wall time of each seed's `ontogeny run`."""
    for seed in range(runs):
        if not (note := keep / f"{seed}.seconds").exists():
            options = ("--seed", seed, "--until", "exploration", "--no-films")
            seconds = timed("run", *options, "--out", keep / str(seed))[1]
            note.write_text(str(seconds), encoding="utf-8")
        yield float(note.read_text(encoding="utf-8"))


def identical(result, keep):
    """Count the runs whose log matches at every tick, and whose brain matches byte for byte."""

    def same(ours, theirs):
        with Log(ours) as first, Log(theirs) as second:
            logs = diff.compare(first, second)["identical"]
        return logs and encode(find_brain(ours).state) == encode(find_brain(theirs).state)

    return sum(same(run["run"], keep / str(run["seed"])) for run in result["runs"] if run["run"])


def childhoods(folder, runs):
    (file := folder / "short.yaml").write_text(f"seeds: {runs}\nuntil: exploration", "utf-8")
    return "sweep", file, "--out", folder / "out"


def cores(folder, keep, runs=20):
    alone = sum(one_after_another(keep, runs))
    result, together = timed(*childhoods(folder, runs), "--jobs", 2)
    print(f"one after another {alone:.0f} s; on 2 cores {together:.0f} s")
    print(f"{alone / together:.2f} times as fast; {identical(result, keep)} of {runs} identical")


def cluster(folder, keep, runs=20):
    list(one_after_another(keep, runs))
    with dask(folder) as (address, workers):
        started, sweep = time.monotonic(), start(*childhoods(folder, runs), "--cluster", address)
        while not (victim := next(filter(in_mid_run, workers), None)):
            assert sweep.poll() is None, "the sweep ended before a worker could be killed"
            time.sleep(0.2)
        victim.kill()
        result = json.loads(sweep.communicate()[0])
    print(f"{result['summary']} One worker was killed; {time.monotonic() - started:.0f} s.")
    print(f"{identical(result, keep)} of {runs} identical")


def in_mid_run(worker):
    return any(child.cpu_times().user > 5 for child in psutil.Process(worker.pid).children())


def tiny(folder, _, runs=1000):
    (folder / "tree.yaml").write_text("root: succeed", "utf-8")
    stages = "stages: {only: {tree: tree.yaml, pass: {trials: {at_least: 1}}}}"
    (folder / "curriculum.yaml").write_text(stages, "utf-8")
    (folder / "tiny.yaml").write_text(f"seeds: {runs}\ncurriculum: curriculum.yaml", "utf-8")

    def measure(name, *options):
        result, seconds = timed("sweep", folder / "tiny.yaml", "--out", folder / name, *options)
        print(
            f"{name}: {result['summary']} {1000 * seconds / runs:.1f} ms each, from start to "
            f"report; the run itself takes {1000 * result['cpu_s'] / runs:.1f} ms of a core"
        )
        with Path(result["csv"]).open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file))

    local = measure("local", "--jobs", 2)
    with dask(folder) as (address, _):
        print("identical" if measure("dask", "--cluster", address) == local else "DIFFERENT")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parts = {part.__name__: part for part in (cores, cluster, tiny)}
    parser.add_argument("part", choices=parts)
    parser.add_argument("--runs", type=int)
    parser.add_argument("--keep", type=Path, help="a folder for the runs one after another")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        keep = options.keep or Path(scratch) / "alone"
        keep.mkdir(parents=True, exist_ok=True)
        parts[options.part](Path(scratch), keep, *filter(None, [options.runs]))


if __name__ == "__main__":
    main()
