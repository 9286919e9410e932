import hashlib
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import pytest

from ontogeny.agent.runs.reader import Log

PLUGIN = '''
import time

from ontogeny.behaviours.engine.leaf import Failure, Input, Leaf


class Toss(Leaf):
    """Takes five ticks, and misses every fourth time."""

    nap: float = Input("Wall time [s] that each tick takes.", default=0.0)

    def run(self):
        for _ in range(4):
            time.sleep(self.nap)
            yield
        self.report("error_mm", self.context.tick % 7)
        if self.context.tick // 5 % 4 == 1:
            raise Failure(f"missed at {self.context.now:.2f} s")


class Divide(Leaf):
    """Has a bug."""

    def run(self):
        yield
        return 1 / 0

    def halted(self):
        if self.context.tick == 1:
            raise RuntimeError("stuck")
'''
CURRICULUM = """
stages:
  first:
    tree: toss.yaml
    pass: {trials: {at_least: 6}}
  second:
    after: [first]
    tree: toss.yaml
    pass: {trials: {at_least: 6}}
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file into a robot-free project, which is the working directory."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        Path(name).write_text(dedent(text), encoding="utf-8")
        return name

    write("plugin.py", PLUGIN)
    write("toss.yaml", "root: toss")
    write("course.yaml", CURRICULUM)
    return write


@pytest.fixture
def play(write, cli):
    """Play a tree, given as YAML, and return its run."""

    def play(tree, *options, out="played"):
        write("tree.yaml", tree)
        done = cli("play", "tree.yaml", "--out", out, *options)
        assert done.status in (0, 1), done.err
        return Path(out)

    return play


@pytest.fixture
def raise_(write, cli):
    """Run the robot-free curriculum in this process."""

    def raise_(out, *options):
        return cli("run", "course.yaml", "--plugin", "plugin.py", "--out", out, *options)

    return raise_


@pytest.fixture
def start(write):
    """Start a command in another process, and wait until its run has logged some ticks."""
    processes = []

    def start(*arguments, run, ticks, prelude="", **options):
        program = f"{prelude}\nfrom ontogeny.agent.cli.main import main; main()"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-c", program, *arguments, "--out", run]
        processes.append(process := subprocess.Popen(command, **pipes, **options))
        deadline = time.monotonic() + 60
        while ticks:
            assert process.poll() is None, process.communicate()
            assert time.monotonic() < deadline
            if Path(run, "manifest.json").exists():
                with Log(run) as log:
                    if log.ticks >= ticks:
                        break
            time.sleep(0.005)
        return process

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def fingerprint():
    """Return the hash of each file in a folder."""
    return lambda folder: {
        file: hashlib.sha256(file.read_bytes()).hexdigest()
        for file in Path(folder).rglob("*")
        if file.is_file()
    }
