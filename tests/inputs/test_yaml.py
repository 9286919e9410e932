"""Properties of the YAML reader, and of --set."""

import json
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ontogeny.agent import api
from ontogeny.agent.runtime.settings import Settings
from ontogeny.hardware.documents import BadInput, assignments, dump, locate, override
from ontogeny.hardware.documents.syntax import parse

ROOT = Path(__file__).parents[2]
TRICKY = [*"-?:,[]{}#&*!|>'\"%@`~=\\ \t\n\r\xa0\x85\u2028\u201c\u201d.0e1é", "on", "null", "<<"]
texts = (st.text(max_size=8) | st.lists(st.sampled_from(TRICKY), max_size=5).map("".join)).map(
    lambda text: normalize("NFC", text)
)
scalars = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
)
values = st.recursive(
    scalars | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)


def read(source):
    problems = []
    data = parse(source, "a.yaml", problems)
    assert problems == []
    return data


@given(values)
def test_what_is_written_reads_back_the_same_here_and_in_pyyaml(value):
    text = dump({"value": value})
    assert read(text.encode()) == yaml.safe_load(text) == {"value": value}


@given(
    values,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_a_byte_order_mark_and_line_ends_change_nothing(value, encoding, line_end):
    saved = dump({"value": value}).replace("\n", line_end).encode(encoding)
    assert read(saved) == {"value": value}


@given(st.binary(max_size=30) | st.lists(st.sampled_from(TRICKY)).map("".join).map(str.encode))
def test_any_bytes_are_read_or_refused_at_a_line(source):
    try:
        parse(source, "a.yaml", [])
    except BadInput as error:
        assert all(problem.line for problem in error.problems)


FILES = [
    "curricula/injury.yaml",
    "scenes/tidy.yaml",
    "scenes/slipped_joint.yaml",
    "hardware/bodies/desk.yaml",
    "trees/wave_back.yaml",
    "agent/experiments/shipped/acuity.yaml",
    "examples/exercises/3_counting/expect.yaml",
]


@pytest.mark.parametrize("file", FILES)
@given(data=st.data())
def test_a_damaged_file_of_any_format_gets_problems_and_no_exception(save, damage, file, data):
    damaged = save("damaged.yaml", damage(data, (ROOT / file).read_text("utf-8")))
    assert all(problem.file and problem.line for problem in api.check(damaged))


@given(st.lists(values, max_size=3) | st.dictionaries(texts, values, max_size=3) | scalars)
def test_set_reads_a_value_written_as_json(value):
    text = json.dumps(value, ensure_ascii=False)
    if text.isprintable():
        assert assignments([f"a.b = {text}"]) == {"a.b": value}


keys = st.lists(st.sampled_from(["camera", "noise", "body", "reach", "method", "", "0"]) | texts)


@given(keys.map(".".join), texts | st.sampled_from(["1e999", "[", "{a: [}", "9" * 5000, "\udcff"]))
def test_any_set_is_applied_or_refused(key, value):
    with suppress(BadInput):
        assert isinstance(override(Settings(), assignments([f"{key}={value}"])), Settings)


@given(texts | st.sampled_from(["a" * 5000, "~nobody/a", "a\0b", "C:\\a", "a.yaml/", "**/*"]))
def test_any_name_is_found_or_refused(name):
    with suppress(BadInput):
        assert locate(name, "ontogeny.trees").is_file()


def test_a_pasted_no_break_space_is_blamed_on_its_own_line():
    with pytest.raises(BadInput, match=r"a\.yaml:1: this line has no-break"):
        read("description:\xa0Mine\n\n# A comment.\nroot: idle\n".encode())


def test_the_ending_that_notepad_adds_is_named(save):
    save("mine.yaml.txt", "root: idle")
    assert "saved it as 'mine.yaml.txt'" in api.check("mine.yaml")[0].message
