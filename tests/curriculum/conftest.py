from pathlib import Path
from textwrap import dedent

import pytest

PLUGIN = '''
from ontogeny.behaviours.engine.leaf import Failure, Input, Leaf


class Practise(Leaf):
    """Gets better as the clock runs, and is bad again from `hurt` until `healed` seconds."""

    measures = ("error_mm",)
    hurt: float = Input("When it is hurt.", default=0.0)
    healed: float = Input("When it is well again.", default=0.0)

    def run(self):
        yield
        now = self.context.now
        error = 50.0 if self.hurt <= now < self.healed else 2 + 30 * 0.01**now
        self.report("error_mm", error)
        if error > 10:
            raise Failure(f"missed by {error:.0f} mm")
        self.note("touched")


class Stack(Leaf):
    """Belongs to a stage of the plugin's own."""

    stage = "stack"

    def run(self):
        pass


class Alarm(Leaf):
    """Notices, once, that the first stage's skill is gone."""

    def run(self):
        if self.context.tick == 18:
            self.note("relapse", stage="first", why="the arm is not where it should be")
            self.note("relapse", stage="no such stage")


class Explode(Leaf):
    """Has a bug."""

    def run(self):
        return 1 / 0
'''


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file into a project of robot-free trees, which is the working directory."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return name

    write("plugin.py", PLUGIN)
    for leaf in ("succeed", "idle", "practise", "stack", "alarm", "explode"):
        write(f"trees/{leaf}.yaml", f"root: {leaf}")
    write("trees/fail.yaml", "root: {fail: the toy slipped}")
    write(
        "two.yaml",
        """
        stages:
          first:
            tree: trees/succeed.yaml
            pass: {success_rate: {at_least: 0.8}}
          second:
            after: [first]
            tree: trees/succeed.yaml
            pass: {success_rate: {at_least: 0.5}}
        """,
    )
    return write
