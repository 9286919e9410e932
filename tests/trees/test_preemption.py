"""However a tree is built, two actions are under way together only in a `parallel`."""

import random

import pytest

from ontogeny.agent import api
from ontogeny.agent.api import Failure, Input, Leaf
from ontogeny.behaviours.engine.context import _side_by_side
from ontogeny.behaviours.engine.node import RUNNING


class Act(Leaf):
    """Acts from its first line, without commanding a joint."""

    ticks: int = Input("For how long.", default=2)
    well: bool = Input("How it ends.", default=True)

    def run(self):
        self.assert_alone()
        for _ in range(self.ticks):
            yield
        return self.well

    def assert_alone(self):
        running = [n for n in self.owner.nodes if isinstance(n, Act) and n.status is RUNNING]
        assert not [n.path for n in running if n is not self and not _side_by_side(n, self)]


class Delegate(Act):
    def run(self):
        return Act.run(self)


class Reluctant(Act):
    """Declines at two ticks in three."""

    def run(self):
        if self.context.tick % 3:
            raise Failure("not now")
        self.take_over()
        return (yield from Act.run(self))


def random_node(chance, depth):
    def below():
        return random_node(chance, depth - 1)

    def several():
        return [below() for _ in range(chance.randint(2, 3))]

    def script():
        return {"script": chance.choices(["success", "failure"], k=5)}

    def action():
        kind = chance.choice(["act", "act", "delegate", "reluctant"])
        return {kind: {"ticks": chance.randint(1, 4), "well": chance.random() < 0.5}}

    lists = ["sequence", "selector", "sequence_with_memory"]
    branches = [
        lambda: {chance.choice(lists): several()},
        lambda: {"reactive_sequence": several()},
        lambda: {"reactive_selector": several()},
        lambda: {"parallel": {"success": chance.randint(1, 2), "children": several()}},
        lambda: {"guard": {"condition": below(), "child": below()}},
        lambda: {"if": {"recheck": True, "condition": below(), "then": below(), "else": below()}},
        lambda: {"while": {"condition": below(), "child": below()}},
        lambda: {"retry": {"attempts": 2, "child": below()}},
        lambda: {"timeout": {"seconds": 0.06, "child": below()}},
        lambda: {"invert": {"child": below()}},
    ]
    return chance.choice([script, action, action, *(branches if depth else ())])()


@pytest.mark.parametrize("seed", range(4))
def test_no_action_starts_while_the_one_that_it_displaces_is_running(seed):
    chance = random.Random(seed)
    for _ in range(75):
        api.play({"root": random_node(chance, 3)}, [Act, Delegate, Reluctant], ticks=30)


@pytest.mark.parametrize(
    "root",
    [
        {"reactive_selector": [{"act": {"well": False}}, {"act": 9}]},
        {"reactive_sequence": ["act", {"act": 9}]},
        {"if": {"recheck": True, "condition": "act", "then": {"act": 9}}},
        {
            "reactive_selector": [
                {"sequence": [{"script": ["failure", "success"]}, "delegate"]},
                "act",
            ]
        },
    ],
)
def test_the_displaced_action_is_halted_first(root):
    halts = []

    class Counted(Act):
        kind = "act"

        def halted(self):
            halts.append(self.context.tick)

    api.play({"root": root}, [Counted, Delegate], ticks=5)
    assert halts[0] in (1, 3)
