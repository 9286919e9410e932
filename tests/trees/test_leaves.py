"""Users' behaviours: their lifecycle, their commands, and how they are found."""

import sys

import py_trees
import pytest
import yaml
from py_trees.common import Status

from ontogeny.agent import api
from ontogeny.agent.api import Failure, Input, Leaf, Output
from ontogeny.behaviours.engine.context import Context
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry

events = []


class Move(Leaf):
    joint: int = Input("Which.", default=0)
    to: float = Input("Where.", default=1.0)
    ticks: int = Input("For how long.", default=99)

    def run(self):
        events.append(f"start {self.name}")
        for _ in range(self.ticks):
            self.command({self.joint: self.to})
            yield
        self.command({self.joint: self.to})

    def halted(self):
        events.append(f"halt {self.name}")


class Shy(Leaf):
    """Declines twice, and then acts."""

    asked = 0

    def run(self):
        self.asked += 1
        if self.asked < 3:
            raise Failure("not yet")
        self.command({0: 2.0})
        events.append("shy acts")
        yield


class Boom(Leaf):
    def run(self):
        yield
        raise ZeroDivisionError("oops")


class Stubborn(Move):
    def halted(self):
        super().halted()
        raise RuntimeError("no")


class Plain(py_trees.behaviour.Behaviour):
    def __init__(self, name: str, ticks: int = 99):
        super().__init__(name)
        self.ticks = ticks

    def initialise(self):
        self.left = self.ticks
        events.append(f"start {self.name}")

    def update(self):
        self.left -= 1
        return Status.RUNNING if self.left >= 0 else Status.SUCCESS

    def terminate(self, new_status):
        events.append(f"{'halt' if new_status is Status.INVALID else 'end'} {self.name}")


def load(root):
    events.clear()
    registry = Registry([Move, Shy, Boom, Stubborn, Plain])
    return load_tree({"root": yaml.safe_load(root)}, Context(), registry)


def ticks(tree, count):
    """Return what was commanded at each tick."""
    commands = []
    for _ in range(count):
        tree.tick()
        commands.append(tree.context.take_proposals())
        tree.context.tick += 1
    return commands


@pytest.mark.parametrize("kind", ["move", "plain"])
@pytest.mark.parametrize(
    "root",
    [
        "reactive_selector: [{sequence: [{script: [failure, success]}, NEW]}, OLD]",
        "reactive_selector: [{guard: {condition: {script: [failure, success]}, child: NEW}}, OLD]",
        "reactive_sequence: [{selector: [{script: [success, failure]}, NEW]}, OLD]",
        "if: {recheck: true, condition: {script: [failure, success]}, then: NEW, else: OLD}",
        "selector: [{timeout: {seconds: 0.03, child: OLD}}, NEW]",
        "sequence: [{parallel: {success: 1, children: [OLD, {wait: 0.03}]}}, NEW]",
    ],
)
def test_a_preempted_behaviour_is_stopped_before_its_successor_starts(root, kind):
    root = root.replace("OLD", f"{{{kind}: {{name: old}}}}")
    ticks(load(root.replace("NEW", f"{{{kind}: {{name: new}}}}")), 2)
    assert events == ["start old", "halt old", "start new"]


def test_an_action_that_keeps_declining_does_not_disturb_the_running_one():
    commands = ticks(load("reactive_selector: [shy, move]"), 3)
    assert events == ["start move", "halt move", "shy acts"]
    assert commands == [{0: 1.0}, {0: 1.0}, {0: 2.0}]


def test_a_halted_leafs_proposal_is_dropped():
    assert ticks(load("timeout: {seconds: 0.03, child: move}"), 2) == [{0: 1.0}, {}]


@pytest.mark.parametrize("stop", ["halt", "shutdown"])
def test_stopping_halts_each_running_leaf_once_and_no_finished_one(stop):
    tree = load("parallel: [move, plain, {plain: {name: quick, ticks: 0}}]")
    ticks(tree, 2)
    getattr(tree, stop)()
    tree.halt(), tree.shutdown(), tree.root.stop(Status.INVALID)
    assert events[2:] == ["start quick", "end quick", "halt move", "halt plain"]


def test_an_exception_halts_every_running_leaf_even_if_one_of_them_raises_too():
    tree = load("parallel: [stubborn, {sequence: [boom]}, plain]")
    with pytest.raises(api.Crash, match="ZeroDivisionError: oops") as caught:
        ticks(tree, 2)
    tree.halt()
    assert caught.value.path == "parallel/sequence/boom"
    assert events[2:] == ["halt stubborn", "halt plain"]
    assert {node.status for node in tree.nodes} == {Status.INVALID}


def test_two_branches_on_one_joint_is_an_error_that_names_both():
    tree = load("parallel: [{move: {name: left}}, {invert: {child: {move: {name: right}}}}]")
    with pytest.raises(api.Crash, match=r"parallel/invert/right.*parallel/left.*joint 0"):
        tree.tick()
    assert events[2:] == ["halt left", "halt right"]


def test_branches_on_different_joints_merge_and_a_successor_overrules():
    assert ticks(load("parallel: [move, {move: {joint: 1}}]"), 1) == [{0: 1.0, 1: 1.0}]
    assert ticks(load("sequence: [{move: {ticks: 0}}, {move: {to: 3}}]"), 1) == [{0: 3.0}]


def test_a_locked_behaviour_fails_with_that_reason():
    class Juggle(Move):
        stage = "juggling"

    context = Context(locked={"juggling": "juggling is locked until grasp is passed"})
    tree = load_tree({"root": "juggle"}, context, Registry([Juggle]))
    assert tree.tick() is Status.FAILURE
    assert tree.reason == "juggling is locked until grasp is passed"


def test_it_is_a_real_py_trees_tree():
    tree = load("sequence: [{invert: fail}, {parallel: [{selector: [plain]}, move]}]")
    snapshot = py_trees.visitors.SnapshotVisitor()
    stock = py_trees.trees.BehaviourTree(tree.root)
    stock.visitors.append(snapshot)
    stock.setup()
    stock.tick()
    assert isinstance(tree.root, py_trees.composites.Sequence)
    assert snapshot.visited == {node.id: node.status for node in tree.nodes}
    assert tree.tip().name == "move"
    assert "plain [*]" in py_trees.display.ascii_tree(tree.root, visited=snapshot.visited)
    assert "invert" in py_trees.display.dot_tree(tree.root).to_string()


def test_paths_are_unique_and_readable():
    tree = load("sequence: [move, move, {move: {name: a/b}}, {move: {name: 'move[2]'}}]")
    assert [node.path.removeprefix("sequence/") for node in tree.nodes[1:]] == [
        "move",
        "move[2]",
        "a-b",
        "move(2)",
    ]


def test_inputs_are_converted_and_outputs_written():
    class Halve(Leaf):
        number: float = Input("What to halve.")
        half: float = Output("The result.")

        def run(self):
            self.half = self.number / 2
            return self.half > 1

    steps = [{"halve": {"number": "1e1", "half": "$x"}}, {"halve": {"number": "$x - 4"}}]
    outcome = api.play({"root": {"sequence": steps}}, [Halve])
    assert (outcome.status, outcome.variables) == ("failure", {"x": 5.0})


def test_a_parameter_cannot_take_a_name_that_every_node_has():
    with pytest.raises(TypeError, match="'path_'"):

        class Follow(Leaf):
            path: list = Input("Where.")


PLUGIN = """
from pathlib import Path
from ontogeny.agent.api import Leaf
Path("imported").touch()
class WaveHello(Leaf):
    def run(self):
        pass
"""


def test_a_tree_alone_never_imports_code(cli, write, tmp_path):
    write("wave_hello.py", PLUGIN)
    write("tree.yaml", "root: wave_hello")
    assert "--plugin" in cli("play", "tree.yaml").err
    assert not (tmp_path / "imported").exists()
    assert cli("play", "tree.yaml", "--plugin", "wave_hello.py").status == 0


def test_an_entry_point_names_a_plugin(write, monkeypatch, tmp_path):
    write("site/greetings.py", PLUGIN)
    write("site/greetings-1.dist-info/METADATA", "Name: greetings\nVersion: 1\n")
    write("site/greetings-1.dist-info/entry_points.txt", "[ontogeny.plugins]\nmine = greetings\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert api.play({"root": "wave_hello"}).status == "success"
    del sys.modules["greetings"]


@pytest.mark.parametrize("code", ["x = 1\ny = (", "x = 1\nimport nothing_here"])
def test_a_broken_plugin_is_named_with_its_line(cli, write, code):
    write("broken.py", code)
    result = cli("nodes", "--plugin", "broken.py")
    assert result.status == 2
    assert "broken.py:2: the plugin raised" in result.err


@pytest.mark.parametrize(
    ("method", "said"),
    [
        ("def run(self):\n        self.pause(1)", "slip.py:4: self.pause(...) does nothing alone"),
        ("def update(self):\n        pass", "slip.py:3: Nap is a Leaf, whose work goes in run()"),
    ],
)
def test_a_leaf_that_could_never_work_is_refused_when_it_is_loaded(cli, write, method, said):
    write(
        "slip.py",
        f"from ontogeny.behaviours.engine.leaf import Leaf\nclass Nap(Leaf):\n    {method}",
    )
    result = cli("nodes", "--plugin", "slip.py")
    assert (result.status, said in result.err) == (2, True)


def test_one_plugin_needs_no_list(write):
    write("wave_hello.py", PLUGIN)
    assert api.play({"root": "wave_hello"}, "wave_hello.py").status == "success"
