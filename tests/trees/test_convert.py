from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from ontogeny.agent import api
from ontogeny.behaviours.engine.reader import read_tree
from ontogeny.behaviours.engine.registry import FLOW, Registry, shipped

EVERYTHING = """
description: Uses <every> "kind" & more.
inputs:
  n: 0
  toys: [red, blue]
  label: {type: text, default: '007', description: A name.}
  spare: null
placeholders: {wave: {id: Wave, inputs: [speed], outputs: [done]}}
root:
  reactive_sequence:
    - set: {m: $n + 1, text: "it's; odd", flag: true}
    - set: {pair: [1, $n]}
    - sequence:
        name: the steps
        children:
          - for_each: {items: $toys, as: $toy, child: {say: saw $toy}}
          - for_each: {items: [1, 2.5, a], as: $x, child: {report: {measure: x, value: 2}}}
          - while: {condition: $n < 2 and not $flag, child: {set: {n: $n + 1}}}
          - if: {condition: len($toys) > 1, then: succeed, else: {fail: too few}}
          - if: {recheck: true, condition: $m == 1, then: {wait: 0.0005}}
          - switch: {value: $label, cases: {'007': succeed, b: fail}, default: fail}
          - switch: {value: $n, cases: {0: succeed}}
          - guard: {condition: $m > 0, child: {wait: $m / 1000}}
    - sequence_with_memory:
        - parallel: {success: 1, children: [idle, {delay: {seconds: 0.1, child: succeed}}]}
        - timeout: {seconds: $m, child: {retry: {attempts: $m, child: {script: [success]}}}}
        - selector: [{cooldown: {seconds: 1, child: {force_failure: succeed}}}, {invert: fail}]
        - reactive_selector: [{run_once: {child: {repeat: {times: 2, child: succeed}}}}]
        - force_success: {child: {wave: {speed: 0.5, done: $waved}}}
        - subtree: {file: inner.yaml, inputs: {a: $m}, outputs: {b: $m}}
        - run_tree: {document: {root: succeed}}
"""


def shape(node):
    """Everything about a node that bears on what it does."""

    def value(item):
        inside = getattr(item, "items", None)
        if isinstance(inside, list | dict):
            return [
                value(each) for each in (inside.values() if isinstance(inside, dict) else inside)
            ]
        return getattr(item, "variables", None) or item

    inputs = {key: value(item) for key, item in node.inputs.items() if key != "file"}
    below = [node.included.root] if node.included else node.children
    return node.kind, node.name, node.case, inputs, node.outputs, [shape(each) for each in below]


def there_and_back(cli, file):
    assert cli("convert", file, "--out", "tree.xml").status == 0
    back = cli("convert", "tree.xml", "--out", "back/tree.yaml", "--json")
    assert (back.status, back.json["warnings"]) == (0, [])
    before, after = read_tree(file, Registry()), read_tree("back/tree.yaml", Registry())
    assert shape(after.root) == shape(before.root)
    for part in (before, after):
        part.inputs = {k: (p.type_name, p.default, p.description) for k, p in part.inputs.items()}
    assert (after.description, after.inputs) == (before.description, before.inputs)
    return before


def test_every_kind_survives_the_round_trip(cli, write):
    write("inner.yaml", "inputs: {a: {type: number}}\noutputs: [b]\nroot: {set: {b: $a * 2}}")
    tree = there_and_back(cli, write("all.yaml", EVERYTHING))
    assert {node.kind for node in tree.root.walk()} >= shipped(FLOW).keys()
    assert api.play("back/tree.yaml", ticks=40) == api.play("all.yaml", ticks=40)


def test_every_shipped_tree_survives_the_round_trip(cli, repository, tmp_path, monkeypatch):
    for file in sorted((repository / "trees").glob("*.yaml")):
        (tmp_path / file.stem).mkdir()
        monkeypatch.chdir(tmp_path / file.stem)
        there_and_back(cli, file)
    models = ElementTree.parse("tree.xml").find("TreeNodesModel")
    assert models.find("Action[@ID='servo_grasp']/input_port").get("name") == "target"


THEIRS = """\
<?xml version="1.0"?>
<root BTCPP_format="4" main_tree_to_execute="Main">
  <include path="parts/door.xml"/>
  <BehaviorTree ID="Main">
    <RecoveryNode retries="6" name="Go">
      <Sequence>
        <Script code="tries:=0; room := 'hall'; tries += 2"/>
        <Action ID="PlanRoute" goal="{goal}" route="{route}" planner="007" home="$HOME/maps"/>
        <SubTree ID="OpenDoor" side="left" opened="{is_open}" _autoremap="true"/>
        <ScriptCondition code="!is_open == false &amp;&amp; tries >= 2"/>
        <AlwaysFailure _skipIf="tries > 1"/>
        <PlanRoute _onSuccess="done := true" _onHalted="x := 1"/>
      </Sequence>
      <Wait wait_duration="5"/>
    </RecoveryNode>
  </BehaviorTree>
  <TreeNodesModel>
    <Action ID="PlanRoute">
      <input_port name="goal" type="Pose">Where to.</input_port>
      <output_port name="route"/>
    </Action>
  </TreeNodesModel>
</root>
"""
DOOR = """\
<root BTCPP_format="4"><BehaviorTree ID="OpenDoor">
  <Script code="opened := side == 'left' &amp;&amp; room == 'hall'"/>
</BehaviorTree></root>
"""


def test_unknown_nodes_become_declared_placeholders_and_go_back_as_they_came(cli, write):
    write("parts/door.xml", DOOR)
    result = cli("convert", write("theirs.xml", THEIRS), "--out", "ours.yaml", "--json")
    assert sorted(result.json["placeholders"]) == ["other_wait", "plan_route", "recovery_node"]
    assert [warning["line"] for warning in result.json["warnings"]] == [11, 12]
    assert api.check("ours.yaml") == []
    assert "recovery_node is a placeholder" in api.play("ours.yaml").reason

    document = yaml.safe_load(Path("ours.yaml").read_text())
    document["root"] = document["root"]["recovery_node"]["children"][0]
    outcome = api.play(document, fake={"plan_route": "success"})
    assert (outcome.status, outcome.variables["done"]) == ("success", True)

    assert cli("convert", "ours.yaml", "--out", "again.xml").status == 0
    again = ElementTree.parse("again.xml")
    assert again.find(".//RecoveryNode").attrib == {"name": "Go", "retries": "6"}
    assert again.find(".//Wait").attrib == {"wait_duration": "5"}
    assert again.find(".//PlanRoute").attrib == {
        "goal": "{goal}",
        "route": "{route}",
        "planner": "007",
        "home": "$HOME/maps",
    }
    assert again.find(".//Action[@ID='PlanRoute']/input_port").get("type") == "Pose"


def test_a_subtrees_file_is_not_overwritten_unasked(cli, write):
    write("parts/door.xml", DOOR)
    mine = write("ours_open_door.yaml", "mine")
    command = "convert", write("theirs.xml", THEIRS), "--out", "ours.yaml"
    assert (cli(*command).status, mine.read_text()) == (2, "mine")
    assert cli(*command, "--force").status == 0


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("<Sequence>", "not valid XML"),
        ("<Repeat num_cycles='x'><A/></Repeat>", "a whole number"),
        ("<Repeat num_cycle='2'><A/></Repeat>", "did you mean 'num_cycles'"),
        ("<Inverter/>", "give it 1"),
        ("<SubTree ID='Mian'/>", "did you mean 'Main'"),
        ("<SubTree ID='Main'/>", "calls itself"),
        ("<Inverter>" * 500, "100 deep"),
    ],
)
def test_broken_xml_is_refused_with_its_line(cli, write, body, words):
    write("bad.xml", f"<root>\n<BehaviorTree ID='Main'>\n{body}</BehaviorTree></root>")
    result = cli("convert", "bad.xml", "--out", "bad.yaml")
    assert (result.status, result.err[:10], words in result.err) == (2, "bad.xml:3:", True)
    assert not Path("bad.yaml").exists()


def test_entities_are_not_expanded(cli, write):
    write("bad.xml", '<!DOCTYPE root [<!ENTITY a "aa">]><root>&a;</root>')
    assert "entities" in cli("convert", "bad.xml", "--out", "bad.yaml").err
