"""The YAML reader that every format shares."""

import random
from contextlib import suppress

import pytest
import yaml

from ontogeny.agent import api
from ontogeny.hardware.documents import BadInput, Strict, assignments, dump, load, override, read
from ontogeny.hardware.documents.syntax import parse


class Part(Strict):
    label: str = ""
    size: float = 1.0
    on: bool = False


class Machine(Strict):
    parts: dict[str, Part]


SHIPPED = "ontogeny.scenes"


def test_extends_merges_deeply_and_remembers_who_wrote_what(write):
    write(
        "base/base.yaml", "parts:\n  a: &a {label: 010, size: 2}\n  b: {}\n  c: {<<: *a, size: 3}"
    )
    write("mine.yaml", "extends: base\\base.yaml\nparts:\n  a: {on: yes}\n  b: null")
    document = read("mine.yaml", Machine, SHIPPED)
    assert document.value.parts == {
        "a": Part(label="010", size=2, on=True),
        "c": Part(label="010", size=3),
    }
    assert document.place("parts", "a", "size")[:2] == ("base/base.yaml", 2)
    assert document.place("parts", "a", "on")[:2] == ("mine.yaml", 3)


def test_a_cycle_of_extends_is_named(write):
    write("a.yaml", "extends: b.yaml")
    write("b.yaml", "parts: {}\nextends: a.yaml")
    with pytest.raises(BadInput, match=r"b.yaml:2: .*a.yaml -> b.yaml -> a.yaml"):
        load("a.yaml", Machine, SHIPPED)


def test_overrides_take_dotted_keys_and_typed_text():
    machine = Machine(parts={"a": Part(size=2)})
    changes = assignments(["parts.a.on=off", "parts.b={size: 1e-2}", "parts.a.label=7"])
    assert override(machine, changes).parts == {"a": Part(label="7", size=2), "b": Part(size=0.01)}


WORDS = [
    "on",
    "no",
    "010",
    "1e3",
    "1:30",
    "",
    " x",
    "$a",
    "a: b",
    "null",
    "~",
    "é",
    "#",
    "1_0",
    "<<",
]


def _random_value(chance, depth):
    kind = chance.randrange(6 if depth else 4)
    if kind < 4:
        return chance.choice([chance.choice(WORDS), chance.random() * 1e-9, -3, True, None])
    items = [_random_value(chance, depth - 1) for _ in range(chance.randrange(4))]
    return items if kind == 4 else dict(zip(chance.sample(WORDS, 3), items, strict=False))


def test_what_is_written_reads_back_the_same_here_and_in_pyyaml():
    chance = random.Random(0)
    for _ in range(300):
        data = {"value": _random_value(chance, 3)}
        assert parse(dump(data).encode(), None, []) == yaml.safe_load(dump(data)) == data


def _mutated(chance, data):
    if isinstance(data, dict | list) and data and chance.random() < 0.85:
        key = chance.choice(list(data) if isinstance(data, dict) else range(len(data)))
        data = data.copy()
        data[key] = _mutated(chance, data[key])
        return data
    return _random_value(chance, 2)


def test_damaged_files_give_problems_and_never_an_exception(write, repository):
    chance, refused = random.Random(1), 0
    files = [*repository.glob("trees/*.yaml"), *repository.glob("examples/exercises/*/*.yaml")]
    for file in sorted(files) * 10:
        source = bytearray(file.read_bytes())
        if chance.random() < 0.5:
            source[chance.randrange(len(source))] = chance.choice(b" \n\t:-{}[]$'\"&*!#x0")
        else:
            source = dump(_mutated(chance, yaml.safe_load(bytes(source)))).encode()
        (damaged := write("damaged.yaml", "")).write_bytes(source)
        problems = api.check(damaged)
        assert all(problem.line for problem in problems)
        refused += bool(problems)
        with suppress(BadInput):
            api.play(damaged, ticks=3)
    assert refused > len(files) * 4
