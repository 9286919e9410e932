"""The listings, the reference, the schema, the drawings and the guide's examples."""

import json
from xml.etree import ElementTree

import pytest
from jsonschema import Draft202012Validator

from ontogeny.agent import api
from ontogeny.hardware.documents.files import read_mapping


def test_the_reference_and_schema_are_those_that_make_reference_writes(cli, repository):
    assert cli("nodes", "--markdown").out == (repository / "docs/reference.md").read_text("utf-8")
    assert cli("schema").out == (repository / "docs/tree.schema.json").read_text("utf-8")


def test_every_kind_and_parameter_is_described(cli):
    kinds = cli("nodes", "--json").json["nodes"]
    assert [kind["kind"] for kind in kinds if not kind["description"]] == []
    assert all(each["description"] for kind in kinds for each in kind["parameters"])
    assert "attempts (integer, at least 1; required)" in cli("nodes", "retry").out


def test_every_listed_setting_can_be_set(cli):
    settings = {
        each["name"]: each["default"] for each in cli("settings", "--json").json["settings"]
    }
    assert "camera.noise" in settings
    assert api.play({"root": "succeed"}, set=settings).status == "success"


@pytest.mark.parametrize(
    ("of", "pattern"),
    [
        ("tree", "trees/*.yaml"),
        ("tree", "examples/exercises/*/solution.yaml"),
        ("expectation", "examples/exercises/*/expect.yaml"),
        ("curriculum", "curricula/*.yaml"),
        ("scene", "scenes/*.yaml"),
        ("body", "hardware/bodies/*.yaml"),
    ],
)
def test_the_schemas_accept_what_is_shipped(cli, repository, of, pattern):
    schema = cli("schema", of, "--json").json
    Draft202012Validator.check_schema(schema)
    files = list(repository.glob(pattern))
    assert files
    for file in files:
        Draft202012Validator(schema).validate(read_mapping(file, []))


@pytest.mark.parametrize(
    "root",
    ["sucseed", "wait", {"wait": {"seconds": "soon"}}, {"sequence": [{"wait": {"secs": 1}}]}],
)
def test_the_schema_rejects_mistakes(cli, root):
    assert not Draft202012Validator(json.loads(cli("schema").out)).is_valid({"root": root})


def test_drawings_show_every_node_and_keep_text_as_text(cli, write):
    write("inner.yaml", "root: {wait: 1}")
    tree = write(
        "t.yaml",
        """
        root:
          if: {condition: 1 < 2, then: {say: '<b>"x"]'}, else: {subtree: inner.yaml}}
        """,
    )
    assert cli("draw", tree).out.splitlines() == [
        "if",
        "|-- test: condition 1 < 2",
        '|-- then: say message=<b>"x"]',
        "`-- else: subtree file=inner.yaml",
        "    `-- wait seconds=1",
    ]
    mermaid = cli("draw", tree, "--format", "mermaid").out
    assert (mermaid.count("-->"), "<b>" in mermaid, '"x"' in mermaid) == (4, False, False)
    assert cli("draw", tree, "--out", "t.svg").status == 0
    texts = [each.text for each in ElementTree.parse("t.svg").iter() if each.tag.endswith("text")]
    assert {'message=<b>"x"]', "wait", "else"} <= set(texts)
    assert cli("draw", tree, "--out", "t.png").status == 2
