"""What each kind does, where BehaviorTree.CPP cannot be the judge."""

import pytest
import yaml

from ontogeny.agent import api


def play(root, **options):
    inputs = options.pop("declare", {})
    return api.play({"inputs": inputs, "root": yaml.safe_load(root)}, **options)


def trace(root, ticks=None):
    return "".join(status[0] for status in play(root, ticks=ticks).trace)


@pytest.mark.parametrize(
    ("root", "ticks", "expected"),
    [
        ("wait: {seconds: 1}", None, "r" * 30 + "s"),
        ("wait: 0", None, "s"),
        ("wait: 0.1", 8, "rrrsrrrs"),
        ("delay: {seconds: 0.1, child: fail}", None, "rrrf"),
        ("timeout: {seconds: 0.1, child: idle}", 8, "rrrfrrrf"),
        ("timeout: {seconds: 0.1, child: {wait: 0.1}}", None, "rrrs"),
        ("cooldown: {seconds: 0.1, child: succeed}", 7, "sffsffs"),
        ("script: [running, success, failure]", 7, "rsfrsfr"),
        ("repeat: {times: 0, child: fail}", None, "s"),
        ("repeat: {child: {script: [success, success, failure]}}", None, "rrf"),
        ("for_each: {items: [], as: x, child: fail}", None, "s"),
        ("while: {condition: false, child: fail}", None, "s"),
        ("while: {condition: true, child: succeed}", 3, "rrr"),
        ("while: {condition: true, child: {script: [running, failure]}}", None, "rf"),
        ("while: {condition: {script: [running, success, failure]}, child: succeed}", None, "rrs"),
        ("if: {condition: false, then: fail}", None, "s"),
        ("switch: {value: 3, cases: {a: succeed}}", None, "f"),
        ("switch: {value: 2.0, cases: {'1': fail, '2': succeed}}", None, "s"),
        ("switch: {value: true, cases: {'no': fail, 'yes': succeed}}", None, "s"),
        ("parallel: {success: 2, children: [fail, succeed, {wait: 0.03}]}", None, "rs"),
    ],
)
def test_traces(root, ticks, expected):
    assert trace(root, ticks) == expected


def test_timers_read_the_robots_clock_and_not_the_wall():
    assert play("timeout: {seconds: 600, child: idle}").robot_s == pytest.approx(600)


def test_loops_and_variables():
    outcome = play(
        """
        sequence:
          - set: {total: 0, seen: []}
          - for_each:
              items: [{n: 1}, {n: $step}]
              as: $item
              child: {set: {total: $total + $item.n, seen: "$seen + [$total]"}}
          - while: {condition: $total < 20, child: {set: {total: $total * 2}}}
          - say: $total costs $$5
          - report: {measure: total, value: $total}
        """,
        declare={"step": 5},
    )
    assert outcome.variables["seen"] == [1, 6]
    assert outcome.said == ["24 costs $5"]
    assert outcome.measures == {"total": 24}


@pytest.mark.parametrize(
    ("root", "reason"),
    [
        ("retry: {attempts: 2, child: {fail: it slipped}}", "gave up after 2 attempts: it slipped"),
        ("sequence: [succeed, {condition: $n > 5}]", "$n > 5 is false: $n is 1"),
        (
            "timeout: {seconds: 1, child: {sequence: [{idle: {name: nap}}]}}",
            "while nap was running",
        ),
        ("set: {m: $n / 0}", "cannot work out '$n / 0': division by zero"),
        ("wait: $n - 2", "'seconds' cannot be -1; it should be greater than or equal to 0"),
        ("sequence: [{condition: $m}, {set: {m: 1}}]", "$m has no value yet"),
        ("run_tree: {document: {root: sucede}}", "did you mean 'succeed'?"),
    ],
)
def test_a_failure_says_why(root, reason):
    assert reason in play(root, declare={"n": 1}).reason


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("$n + 2 * 3 ** 2 - 7 // 2 % 2", 18),
        ("0 < $n <= 1 and not false", True),
        ("'$n' + str($n)", "$n1"),
        ("$toy.colour in ['red', 'blue']", True),
        ("$toy.at[-1]", 4),
        ("distance($toy.at, [0, 0])", 5),
        ("len(range($n + 2)) if defined($n) else null", 3),
        ("defined($later)", False),
        ("costs $5", "costs $5"),
    ],
)
def test_expressions(expression, value):
    tree = {
        "inputs": {"n": 1, "toy": {"colour": "red", "at": [3, 4]}},
        "root": {"set": {"result": expression, "later": 1}},
    }
    assert api.play(tree).variables["result"] == value


@pytest.mark.parametrize(
    "expression",
    [
        "$n.__class__",
        "__import__('os').getcwd() + $n",
        "open($n)",
        "$n.bit_length()",
        "[x for x in $n]",
        "(lambda: $n)()",
        "f'{1}' + $n",
        "-" * 1500 + "$n",
    ],
)
def test_an_expression_cannot_reach_python(expression):
    with pytest.raises(api.BadInput):
        api.load({"inputs": {"n": 1}, "root": {"set": {"result": expression}}})


@pytest.mark.parametrize(
    ("start", "growth"),
    [(2, "$x * $x"), (9, "$x ** $x"), ("ab", "$x + $x"), ([1], "[$x, $x]"), ([1], ["$x", "$x"])],
)
def test_a_value_that_grows_without_bound_fails_its_node(start, growth):
    tree = {"inputs": {"x": start}, "root": {"repeat": {"child": {"set": {"x": growth}}}}}
    outcome = api.play(tree)
    assert "cannot work out" in outcome.reason
    assert outcome.ticks < 30


def test_a_subtree_sees_only_its_arguments_and_gives_back_only_its_outputs(write):
    write(
        "parts/add.yaml",
        """
        inputs: {a: {type: number}, b: 10}
        outputs: [sum]
        root:
          sequence:
            - condition: not defined($secret)
            - set: {sum: $a + $b, a: 0, secret: inner}
        """,
    )
    write(
        "main.yaml",
        """
        inputs: {a: 1, b: 500, secret: outer}
        root:
          repeat:
            times: 2
            child:
              subtree: {file: parts/add.yaml, inputs: {a: $a}, outputs: {sum: $a}}
        """,
    )
    assert api.play("main.yaml").variables == {"a": 21, "b": 500, "secret": "outer"}


def test_a_tree_made_at_run_time_replaces_the_last_one():
    plans = [{"root": {"say": "one"}}, {"root": {"sequence": [{"say": "two"}, "fail"]}}]
    loop = {"items": "$plans", "as": "plan", "child": {"run_tree": "$plan"}}
    player = api.load({"inputs": {"plans": plans}, "root": {"for_each": loop}})
    assert player.play().said == ["one", "two"]
    nodes = player.tree.nodes
    assert [node.kind for node in nodes] == ["for_each", "run_tree", "sequence", "say", "fail"]
    assert [nodes[index].kind for index, *_ in player.tree.journal.failures][:2] == [
        "fail",
        "sequence",
    ]


def test_a_tree_that_runs_itself_fails_at_the_depth_limit(write):
    plan = {"inputs": {"p": None}, "root": {"run_tree": {"document": "$p", "inputs": {"p": "$p"}}}}
    assert "deep" in api.play(plan, inputs={"p": plan}).reason


def test_two_players_share_nothing():
    tree = {"inputs": {"seen": []}, "root": {"set": {"seen": "$seen + [1]"}}}
    first, second = api.load(tree), api.load(tree)
    first.tick(), first.tick(), second.tick()
    assert (first.tree.variables["seen"], second.tree.variables["seen"]) == ([1, 1], [1])
    assert (first.agent.context.tick, second.agent.context.tick) == (2, 1)
