import json
import shutil
from pathlib import Path

import pytest

from ontogeny.agent.curriculum.forks import split
from ontogeny.agent.runs.reader import Log


@pytest.mark.parametrize(
    ("text", "run", "stage"),
    [
        ("runs/a", "runs/a", None),
        ("runs/a:reach", "runs/a", "reach"),
        ("runs/a:", "runs/a", None),
        (r"C:\runs\a", r"C:\runs\a", None),
        ("C:/runs/a", "C:/runs/a", None),
        ("C:a", "C:a", None),
        (r"C:\runs\a:reach", r"C:\runs\a", "reach"),
        ("runs/12:30/a", "runs/12:30/a", None),
    ],
)
def test_the_stage_is_told_from_a_drive_letter(text, run, stage):
    assert split(text) == (Path(run), stage)


@pytest.fixture
def parent(project, cli):
    cli("run", "tiny.yaml", "--out", "p", "--seed", 3, "--set", "camera.noise=1")
    return Path("p")


def tried(run):
    with Log(run) as log:
        return [trial["stage"] for trial in log.trials()]


def test_a_fork_goes_on_from_the_stage_with_what_its_parent_was_told(parent, cli):
    before = {file: file.read_bytes() for file in parent.rglob("*") if file.is_file()}
    more = "stages.second.pass.trials.at_least"
    assert cli("run", "--from", "p:first", "--set", f"{more}=4", "--out", "f").status == 0
    assert tried("f") == ["second"] * 4
    manifest = json.loads(Path("f/manifest.json").read_bytes())
    assert (manifest["seed"], manifest["arguments"]["set"]) == (3, {"camera.noise": 1, more: 4})
    assert {file: file.read_bytes() for file in before} == before


def test_a_fork_resumes_and_replays_when_its_parent_has_gone(parent, project, cli):
    project(
        "more.yaml",
        "extends: tiny\nstages: {third: {tree: trees/ok, pass: {trials: {at_least: 1}}}}",
    )
    options = ("more.yaml", "--from", "p:first", "--out", "f")
    cli("run", *options, "--until", "second")
    assert "cannot change on --resume" in cli("run", "--resume", "--from", "p", "--out", "f").err
    assert cli("run", *options, "--resume").status == 0
    shutil.rmtree(parent)
    assert cli("run", "--resume", "--out", "f", "--json").json["graduated"]
    assert tried("f") == ["second"] * 3 + ["third"]
    assert cli("replay", "f", "--json").json["matches"]


def test_a_fork_reads_a_tree_as_it_is_now(parent, project, cli):
    project("trees/ok.yaml", "root: succeed")
    assert cli("run", "--from", "p:first", "--json").json["ticks"] == 3


def test_a_fork_of_a_run_that_fell_short_tries_again(project, cli):
    assert (
        cli("run", "tiny.yaml", "--out", "p", "--set", "stages.second.budget.trials=2").status == 1
    )
    assert "has not passed second; it has passed first" in cli("run", "--from", "p:second").err
    assert cli("run", "--from", "p", "--json").json["graduated"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--from", "p:frist"], "did you mean 'first'"),
        (["--from", "nowhere:first"], "is not a run"),
        (["--from", "p", "--body", "desk"], "keeps the body"),
        (["--from", "p", "--set", "body.seed=9"], "keeps the body"),
        (["default", "--from", "p"], "had no robot"),
        (["--freeze", "raech"], "did you mean 'reach'"),
    ],
)
def test_a_senseless_fork_or_freeze_leaves_no_folder(parent, cli, options, said):
    result = cli("run", *options, "--out", "f")
    assert (result.status, Path("f").exists()) == (2, False)
    assert said in result.err


def test_a_mixed_curriculum_takes_its_open_stages_in_turn(project, cli):
    cli("run", "tiny.yaml", "--out", "m", "--set", "mix=true", "--set", "stages.second.after=[]")
    assert tried("m") == ["first", "second", "first", "second", "second"]
