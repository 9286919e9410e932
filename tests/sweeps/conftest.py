import csv
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

PLUGIN = '''
import os
import time
from pathlib import Path
from typing import ClassVar

from ontogeny.agent.api import Input, Leaf
from ontogeny.agent.experiments.protocol import Protocol


class Boom(Leaf):
    """Raise."""

    def run(self):
        raise RuntimeError("boom")


class Count(Leaf):
    """Note some steps."""

    measures = ("total",)
    to: int = Input("How many.", default=3)

    def run(self):
        for number in range(self.to):
            self.note("step", square=number**2)
            yield
        self.report("total", self.to)


class Draw(Protocol):
    name: ClassVar[str] = "draw"
    shift: float = 0
    gate: str = ""
    dies: bool = False

    def rows(self, subject):
        from beside import OFFSET

        print("this must not reach the pipe")
        if self.gate:
            (Path(self.gate) / f"{subject.seed}-{os.getpid()}-{os.getppid()}").touch()
            while subject.seed and not (Path(self.gate) / "open").exists():
                time.sleep(0.02)
        if self.dies:
            os._exit(9)
        (subject.folder / "note.txt").write_text("kept", encoding="utf-8")
        yield {"x": subject.chance("x").normal() + self.shift, "offset": OFFSET}
'''


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A user's folder with a robot-free curriculum and a plugin. Call it to write more files."""
    folder = tmp_path / "project"

    def write(name, text):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return folder / name

    write("trees/ok.yaml", "root: {wait: {seconds: 0.1}}\n")
    write(
        "tiny.yaml",
        """
        review: {every: null}
        stages:
          first: {tree: trees/ok.yaml, pass: {trials: {at_least: 2}}}
          second: {after: first, tree: trees/ok.yaml, pass: {trials: {at_least: 3}}}
        """,
    )
    write("mine.py", PLUGIN)
    write("beside.py", "OFFSET = 1\n")
    monkeypatch.chdir(folder)
    return write


@pytest.fixture
def table():
    def read(out, **wanted):
        with (Path(out) / "results.csv").open(encoding="utf-8", newline="") as file:
            return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]

    return read


@pytest.fixture
def until():
    def wait(condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return found

    return wait


@pytest.fixture
def launch():
    """Start a Python process that is killed, if need be, when the test ends."""
    started = []

    def start(*arguments, **options):
        command = [sys.executable, *map(str, arguments)]
        started.append(subprocess.Popen(command, env=os.environ, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
