"""Properties of the expression language, with Python as the independent judge."""

import math
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontogeny.agent import api
from ontogeny.agent.authoring.btcpp.scripts import from_script, to_script
from ontogeny.behaviours.engine.expressions import FUNCTIONS, Expression
from ontogeny.hardware.documents import BadInput


def joined(inner, operators):
    forms = st.sampled_from(["{} {} {}", "({} {} {})"])
    return st.builds(str.format, forms, inner, st.sampled_from(operators), inner)


sums = st.recursive(
    st.sampled_from(["$a", "$b", "2", "0.5", "-3", "-$a"]),
    lambda inner: joined(inner, ["+", "-", "*", "/"]),
    max_leaves=4,
)
tests = st.recursive(
    joined(sums, ["<", "<=", ">", ">=", "==", "!="]),
    lambda inner: joined(inner, ["and", "or"]) | inner.map("(not {})".format),
    max_leaves=3,
)
numbers = st.integers(-5, 5) | st.floats(-100, 100)


def outcome(compute):
    try:
        value = compute()
    except ZeroDivisionError:
        return "no value"
    return "no value" if math.isnan(value) else value


@given(sums | tests, numbers, numbers)
def test_an_expression_means_what_it_does_in_python_and_survives_xml(text, a, b):
    variables = {"a": a, "b": b}
    expected = outcome(lambda: eval(text.replace("$", ""), dict(variables)))
    assert outcome(lambda: Expression(text).value(variables.get)) == expected
    returned = from_script(to_script(Expression(text)))
    assert outcome(lambda: Expression(returned).value(variables.get)) == expected


@pytest.mark.parametrize("test", ["$x", "not not $x", "$x and 1", "$x or 0", "1 if $x else 0"])
def test_a_switch_written_as_no_or_off_is_false(test):
    def passes(word):
        return api.play({"inputs": {"x": word}, "root": {"condition": test}}).status == "success"

    assert [*filter(passes, ["no", "Off", "false", "yes", "on", "red"])] == ["yes", "on", "red"]


ATOMS = ["$a", "$l", "$m", "$t", "$m.k", "0", "-1", "1e308", "9" * 400, "'x'", "null", "[]", "1j"]
ATOMS += ["b'x'", "...", "'\\ud800'"]
wild = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: (
        joined(inner, ["+", "*", "**", "%", "//", "in", "is", "<", "and", "if 1 else", ","])
        | st.builds("{}({})".format, st.sampled_from(sorted(FUNCTIONS)), inner)
        | st.builds(str.format, st.sampled_from(["{}[{}]", "{}[{}:]", "[{}, {}]"]), inner, inner)
    ),
    max_leaves=4,
)
soup = st.lists(st.sampled_from([*ATOMS, *"$(){}[].,:=!&|'\"#\\\n\0 _é", "if", "or", "lambda"]))


@given(wild | soup.map("".join))
def test_any_expression_is_refused_fails_or_gives_plain_data(text):
    inputs = {"a": 2, "l": [1, 2], "m": {"k": 1}, "t": "text"}
    tree = {"inputs": inputs, "root": {"set": {"result": f"[$a, {text}]"}}}
    with suppress(BadInput):
        played = api.play(tree)
        if played.status == "failure":
            assert played.reason
        else:
            assert is_plain(played.variables["result"])


def is_plain(value):
    if isinstance(value, dict | list | tuple):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | int | float)
