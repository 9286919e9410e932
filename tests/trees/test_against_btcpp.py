"""Our engine, and our XML, against BehaviorTree.CPP itself."""

import itertools
import os
import random
from pathlib import Path

import pytest
from py_trees.visitors import VisitorBase

from ontogeny.agent import api
from ontogeny.agent.authoring.play import Player, Setup
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import dump

bt = __import__("behaviortreepy") if os.environ.get("CI") else pytest.importorskip("behaviortreepy")

TICKS = 25
TAGS = {
    "sequence": "Sequence",
    "reactive_sequence": "ReactiveSequence",
    "sequence_with_memory": "SequenceWithMemory",
    "selector": "Fallback",
    "reactive_selector": "ReactiveFallback",
    "invert": "Inverter",
    "force_success": "ForceSuccess",
    "force_failure": "ForceFailure",
}
KINDS = [*TAGS, "parallel", "if", "retry", "repeat", "run_once", "guard", "switch"]


def grow(chance, scripts, depth):
    """Return one random node, as ours and as their XML, written without `convert`."""
    if depth == 0 or (depth < 4 and chance.random() < 0.2):
        name = f"leaf{len(scripts)}"
        scripts[name] = chance.choices(["running", "success", "failure"], k=chance.randint(1, 5))
        return {"script": {"name": name, "statuses": scripts[name]}}, f"<{name}/>"

    def below(count):
        nodes, xml = zip(*(grow(chance, scripts, depth - 1) for _ in range(count)), strict=True)
        return list(nodes), "".join(xml)

    kind, count = chance.choice(KINDS), chance.randint(1, 4)
    if kind in TAGS:
        nodes, xml = below(count if "se" in kind[:2] or "reactive" in kind else 1)
        return {kind: nodes}, f"<{TAGS[kind]}>{xml}</{TAGS[kind]}>"
    if kind == "if" and count > 2:
        # WhileDoElse does not reset an action that it uses as its test, so it gets a condition.
        name = f"test{len(scripts)}"
        scripts[name] = chance.choices(["success", "failure"], k=chance.randint(1, 5))
        (then, otherwise), xml = below(2)
        test = {"script": {"name": name, "statuses": scripts[name]}}
        body = {"recheck": True, "condition": test, "then": then, "else": otherwise}
        return {kind: body}, f"<WhileDoElse><{name}/>{xml}</WhileDoElse>"
    nodes, xml = below({"parallel": count, "if": 3, "switch": 3, "guard": 2}.get(kind, 1))
    if kind == "parallel":
        success, failure = chance.randint(1, count), chance.choice([None, chance.randint(1, count)])
        body = {"success": success, "failure": failure, "children": nodes}
        tag = f'Parallel success_count="{success}" failure_count="{failure or -1}"'
    elif kind == "if":
        body = dict(zip(("condition", "then", "else"), nodes, strict=True))
        tag = "IfThenElse"
    elif kind == "switch":
        body = {"value": "$mode", "cases": {"a": nodes[0], "b": nodes[1]}, "default": nodes[2]}
        tag = 'Switch2 variable="{mode}" case_1="a" case_2="b"'
    elif kind == "guard":
        body, tag = {"condition": nodes[0], "child": nodes[1]}, "ReactiveSequence"
    else:
        body, tag = {
            "retry": ({"attempts": count}, f'RetryUntilSuccessful num_attempts="{count}"'),
            "repeat": ({"times": count}, f'Repeat num_cycles="{count}"'),
            "run_once": ({}, 'RunOnce then_skip="false"'),
        }[kind]
        body = body | {"child": nodes[0]}
    return {kind: body}, f"<{tag}>{xml}</{tag.split()[0]}>"


def theirs(xml, scripts, modes):
    factory, ticked = bt.BehaviorTreeFactory(), []
    for name, statuses in scripts.items():

        def step(_, name=name, cycle=itertools.cycle(statuses)):  # noqa: B008
            ticked.append(name)
            return getattr(bt.NodeStatus, next(cycle).upper())

        if name.startswith("test"):
            factory.register_simple_condition(name, step)
        else:
            factory.register_simple_stateful_action(name, step, step)
    board = bt.Blackboard.create()
    board.set_string("mode", "a")
    tree = factory.create_tree_from_text(xml, board)
    for mode in modes:
        board.set_string("mode", mode)
        yield tree.tick_exactly_once().name.lower(), ticked.copy()
        ticked.clear()


class Leaves(VisitorBase):
    def initialise(self):
        self.ticked = []

    def run(self, node):
        self.ticked += [] if node.children else [node.name]


def ours(source, modes, registry):
    player, leaves = Player(source, Setup(), registry), Leaves()
    player.tree.visitors.append(leaves)
    for mode in modes:
        player.tree.variables["mode"] = mode
        yield player.tick(), leaves.ticked


def test_a_thousand_random_trees_agree_tick_by_tick_in_status_and_leaf_order():
    registry, seen = Registry(), set()
    for seed in range(1000):
        chance, scripts = random.Random(seed), {}
        root, xml = grow(chance, scripts, 4)
        modes = chance.choices("aaabbc", k=TICKS)
        xml = f'<root BTCPP_format="4"><BehaviorTree ID="main">{xml}</BehaviorTree></root>'
        expected = list(theirs(xml, scripts, modes))
        assert list(ours({"inputs": {"mode": "a"}, "root": root}, modes, registry)) == expected, xml
        seen.update(status for status, _ in expected)
    assert seen == {"running", "success", "failure"}


def test_converted_xml_runs_in_behaviortree_cpp_as_the_tree_does_here(cli, write):
    write(
        "double.yaml",
        """
        inputs: {n: 0}
        outputs: [twice]
        root: {set: {twice: $n * 2}}
        """,
    )
    steps = [
        {"set": {"n": 1, "colour": "red"}},
        {"repeat": {"times": 3, "child": {"set": {"n": "$n + 2"}}}},
        {"subtree": {"file": "double.yaml", "inputs": {"n": "$n"}, "outputs": {"twice": "$m"}}},
        {"if": {"condition": "not $m == 14 or $n < 0", "then": "fail"}},
        {
            "switch": {
                "value": "$colour",
                "cases": {"a": "fail", "red": "succeed"},
                "default": "fail",
            }
        },
        {"parallel": {"success": 1, "children": ["fail", {"invert": "fail"}]}},
    ]
    write("main.yaml", dump({"root": {"sequence": steps}}))
    assert cli("convert", "main.yaml", "--out", "main.xml").status == 0

    outcome = api.play("main.yaml")
    tree = bt.BehaviorTreeFactory().create_tree_from_text(Path("main.xml").read_text())
    assert [tree.tick_exactly_once().name.lower() for _ in outcome.trace] == outcome.trace
    assert outcome.status == "success"
    assert tree.root_blackboard().get_double("m") == outcome.variables["m"] == 14
