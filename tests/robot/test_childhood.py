"""Whole childhoods, and the controls that show that it is learning and sight that carry them."""

import numpy as np
import pytest

from ontogeny.agent.runs.reader import Log


def test_a_newborn_graduates_and_the_referee_agrees(cli, tmp_path):
    run = tmp_path / "run"
    result = cli("run", "--seed", 21, "--out", run, "--no-films", "--json")
    assert result.status == 0
    assert [(stage["name"], stage["passed"]) for stage in result.json["stages"]] == [
        (name, True) for name in ("foveation", "exploration", "reach", "grasp", "gesture", "task")
    ]
    with Log(run) as log:
        assert not log.events("relapse")

    reaches = cli("evaluate", "reach", "--brain", run, "--trials", 8, "--json").json["trials"]
    assert np.median([trial["error_mm"] for trial in reaches]) < 3
    grasps = cli("evaluate", "grasp", "--brain", run, "--trials", 3, "--json").json["trials"]
    assert [(t["success"], t["believed"], t["attempts"]) for t in grasps] == [(True, True, 1)] * 3


@pytest.mark.slow
def test_a_five_joint_arm_with_fixed_cameras_graduates(cli, tmp_path):
    result = cli(
        "run", "--body", "desk", "--seed", 22, "--out", tmp_path / "run", "--no-films", "--json"
    )
    assert result.status == 0
    assert [stage["name"] for stage in result.json["stages"] if not stage["passed"]] == ["gesture"]
    grasps = cli("evaluate", "grasp", "--brain", tmp_path / "run", "--trials", 3, "--json")
    assert grasps.json["success_rate"] == 1


def trials_of(run, stage):
    with Log(run) as log:
        return [trial for trial in log.trials() if trial["stage"] == stage]


@pytest.mark.slow
def test_without_learning_it_never_passes_exploration(cli, tmp_path):
    changes = ["--set", "learning.arm=false", "--set", "stages.exploration.budget.trials=45"]
    result = cli("run", "--seed", 23, "--out", tmp_path / "run", "--no-films", *changes, "--json")
    assert result.status == 1
    assert [stage["name"] for stage in result.json["stages"] if stage["passed"]] == ["foveation"]
    trials = trials_of(tmp_path / "run", "exploration")
    assert len(trials) == 45
    assert not any(trial["success"] for trial in trials)


def test_with_covered_cameras_it_never_passes_foveation(cli, tmp_path):
    result = cli("run", "--out", tmp_path / "run", "--set", "camera.covered=true", "--json")
    assert result.status == 1
    assert not any(stage["passed"] for stage in result.json["stages"])
    assert {trial["success"] for trial in trials_of(tmp_path / "run", "foveation")} == {False}


def test_a_brain_reaches_clearly_worse_in_another_seeds_body(scores):
    def errors(changes):
        return [score["error_mm"] or np.inf for score in scores("reach", 5, changes=changes)]

    assert max(errors({})) < 5
    assert min(errors({"body.seed": 77})) > 15
