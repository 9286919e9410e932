import json
from pathlib import Path

import pytest

from ontogeny.agent import api

DOOR = """
inputs: {who: Ana, times: 1}
root:
  selector:
    - script: {name: open, statuses: [running, success]}
    - sequence:
        - repeat: {times: $times, child: {say: $who knocks}}
        - fail: nobody came
"""


@pytest.fixture
def door(write):
    return write("door.yaml", DOOR)


def test_a_robot_free_tree_needs_no_brain_and_is_on_record(cli, door):
    result = cli("play", door, "--json")
    assert (result.status, result.json["status"]) == (0, "success")
    assert (result.json["trace"], result.json["objects"]) == (["running", "success"], {})
    assert cli("log", "summary", result.json["run"], "--json").json["ticks"] == 2


def test_ticks_are_exact_and_go_on_past_the_end(cli, door):
    result = cli("play", door, "--ticks", 5, "--no-log", "--json")
    assert result.json["trace"] == ["running", "success"] * 2 + ["running"]
    assert not Path("runs").exists()


@pytest.mark.parametrize("node", ["open", "script", "selector/open"])
def test_a_fake_takes_a_name_a_kind_or_a_path(cli, door, node):
    options = "--fake", f"{node}=FAILURE", "--input", "who=Rui", "--input", "times=2"
    result = cli("play", door, *options, "--out", "run")
    assert result.status == 1
    assert result.err.count("Rui knocks") == 2
    assert "nobody came" in result.out
    door.unlink()
    assert cli("replay", "run").status == 0


def test_a_robots_tree_plays_with_no_brain_once_its_leaves_are_faked(cli):
    fakes = [f"--fake={kind}=success" for kind in ("scan", "foveate", "reach", "place")]
    result = cli("play", "stack", *fakes, "--fake", "servo_grasp=failure,failure,success", "--json")
    assert (result.json["status"], result.json["brain"]) == ("success", None)


def test_an_input_stands_in_for_a_faked_nodes_output():
    tree = {"root": {"sequence": [{"scan": {"toys": "$toys"}}, {"say": "$toys"}]}}
    assert api.play(tree, fake={"scan": "success"}, inputs={"toys": ["red"]}).said == ["['red']"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--fake", "opne=failure"], "did you mean 'open'"),
        (["--fake", "open=fail"], "did you mean 'failure'"),
        (["--fake", "open"], "KEY=VALUE"),
        (["--input", "whom=Rui"], "did you mean 'who'"),
        (["--input", "times=often"], "write a number"),
        (["--set", "camera.nois=1"], "did you mean 'noise'"),
        (["--brain", "nowhere"], "no brain 'nowhere'"),
        (["--scene", "two_cube"], "did you mean 'two_cubes'"),
        (["--expect", "absent.yaml"], "no file 'absent.yaml'"),
        (["--ticks", "0"], "--ticks"),
    ],
)
def test_bad_input_exits_with_2_and_leaves_no_run(cli, door, options, words):
    result = cli("play", door, *options, "--json")
    assert (result.status, words in result.err, words in result.json["error"]) == (2, True, True)
    assert not Path("runs").exists()


def test_a_robots_tree_with_no_brain_says_how_to_get_one(cli):
    assert "--brain graduate" in cli("play", "stack").err


def test_the_graduate_stacks_and_the_referee_agrees(cli):
    result = cli("play", "stack", "--brain", "graduate", "--scene", "two_cubes", "--json")
    red, blue = (result.json["objects"][colour] for colour in ("red", "blue"))
    assert result.status == 0
    assert red == pytest.approx([*blue[:2], blue[2] + 0.04], abs=0.015)


def test_a_behaviour_that_raises_is_shown_and_logged(cli, write):
    write("bad.py", "from ontogeny.agent.api import Leaf\nclass Bad(Leaf):\n  def run(self): 1 / 0")
    result = cli("play", write("t.yaml", "root: bad"), "--plugin", "bad.py", "--out", "run")
    assert result.status == 1
    assert 'bad.py", line 3' in result.err
    assert "ZeroDivisionError" in cli("log", "why", "run").out


def test_expectations_name_each_miss(cli, door, write):
    expect = """
        given: {fake: {open: failure}}
        status: failure
        cases:
          right:
            reason: Nobody
            said: [Ana knocks]
            order: [selector, open, sequence, say]
            nodes: {open: {failures: 1}}
          wrong:
            given: {inputs: {times: 3}}
            variables: {who: Rui}
            seconds: {at_most: 0.01}
            measures: {error_mm: {at_most: 1}}
            nodes: {say: {runs: {at_most: 2}}}
            order: [say, open]
            objects: {red: {on: blue}}
        """
    result = cli("play", door, "--expect", write("e.yaml", expect), "--out", "marks", "--json")
    right, wrong = result.json["cases"]
    assert (result.status, right["misses"], len(wrong["misses"])) == (1, [], 6)
    assert "the number of runs of say is 3, and should be at most 2" in wrong["misses"]
    assert json.loads(Path("marks/2/manifest.json").read_text())["arguments"]["inputs"] == {
        "times": 3
    }
    with pytest.raises(AssertionError, match=r"wrong: \$who is 'Ana', and should be 'Rui'"):
        api.expect(door, "e.yaml")


def test_an_expected_failure_is_a_pass(cli, door, write):
    expect = write("e.yaml", "status: failure")
    assert cli("play", door, "--expect", expect, "--fake", "open=failure").status == 0
    assert cli("play", door, "--expect", expect).status == 1


@pytest.mark.parametrize("number", range(5))
def test_each_exercise_is_failed_by_its_start_and_passed_by_its_solution(cli, repository, number):
    folder = sorted((repository / "examples/exercises").glob("*/expect.yaml"))[number].parent
    marking = "--expect", folder / "expect.yaml", "--no-log"
    assert cli("play", folder / "tree.yaml", *marking).status == 1
    assert cli("play", folder / "solution.yaml", *marking).status == 0
