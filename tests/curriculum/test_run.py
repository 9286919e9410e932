import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ontogeny.agent.runs import inbox
from ontogeny.agent.runs.checkpoints import read_checkpoint
from ontogeny.agent.runs.reader import Log

FAILING = ("--set", "stages.second.tree=trees/fail.yaml", "--set", "stages.second.budget.trials=8")
PLUGIN = ("--plugin", "plugin.py")


def stages(result):
    return [(stage["name"], stage["passed"], stage["trials"]) for stage in result.json["stages"]]


def story(run, stage):
    return [change["state"] for change in Log(run).stages() if change["stage"] == stage]


def test_a_run_graduates_and_leaves_its_record(cli, write):
    result = cli("run", "two.yaml", "--json")
    assert result.status == 0 and result.json["graduated"]
    assert stages(result) == [("first", True, 16), ("second", True, 5)]
    assert (result.json["ticks"], result.json["robot_s"], result.json["postures"]) == (21, 0.7, 0)
    assert result.json["wall_s"] > 0 and Path(result.json["report"]).is_file()
    assert "first: passed after 16 trials" in result.err
    promotion = next(c for c in Log(result.json["run"]).stages() if c["state"] == "passed")
    assert promotion["evidence"]["parts"][0]["bound"] >= 0.8


def test_a_spent_budget_gives_status_1_and_says_what_fell_short(cli, write):
    result = cli("run", "two.yaml", *FAILING, "--out", "run")
    assert result.status == 1
    assert "second used up its budget of 8 trials" in result.out
    assert "success_rate is 0 over the last 8 trials, 0.5 below the 0.5 asked" in result.out


def test_status_explains_why_the_robot_has_not_advanced(cli, write):
    cli("run", "two.yaml", "--set", "stages.first.budget.trials=10", "--out", "run")
    first, second = cli("status", "run", "--json").json["stages"]
    (criterion,) = first["criteria"]
    assert (criterion["value"], criterion["threshold"], criterion["met"]) == (1, 0.8, False)
    assert 0.6 < criterion["bound"] < 0.8 and "6 more good trials" in criterion["missing"]
    assert second["reason"] == "waits for first"
    assert "NOT MET  success_rate: at least 0.8; value 1, 95% bound 0.7" in cli("status", "run").out


def test_resuming_a_run_that_fell_short_renews_its_budget_on_the_record(cli, write):
    cli("run", "two.yaml", "--set", "stages.first.budget.trials=10", "--out", "run")
    result = cli("run", "run", "--resume", "--json")
    assert result.status == 0 and stages(result)[0] == ("first", True, 16)
    assert story("run", "first") == ["unlocked", "started", "failed", "extended", "passed"]
    assert cli("replay", "run").status == 0


def test_until_stops_early_and_resuming_gives_the_very_same_run(cli, write, monkeypatch):
    cli("run", "two.yaml", "--out", "whole")
    part = cli("run", "two.yaml", "--out", "parts", "--until", "first", "--json")
    assert (part.status, part.json["graduated"]) == (0, False)
    assert stages(part) == [("first", True, 16), ("second", False, 0)]
    assert cli("replay", "parts").status == 0
    shutil.rmtree("trees")
    Path("two.yaml").unlink()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert cli("run", "../parts", "--resume", "--json").json["graduated"]
    assert cli("log", "diff", "../whole", "../parts", "--json").json["identical"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tow.yaml"], "did you mean 'two.yaml'"),
        (["two.yaml", "--until", "frist"], "did you mean 'first'"),
        (["two.yaml", "--set", "camera.widht=100"], "did you mean 'width'"),
        (["two.yaml", "--set", "stages.first.budget.trials=0"], "--set stages.first.budget.trials"),
        (["two.yaml", "--body", "nobody"], "there is no file 'nobody'"),
        (["two.yaml", "--plugin", "none.py"], "there is no plugin"),
        (["--resume"], "no run"),
    ],
)
def test_bad_input_gives_status_2_and_leaves_no_folder(cli, write, arguments, message):
    result = cli("run", *arguments)
    assert result.status == 2 and message in result.err and len(result.err.splitlines()) == 1
    assert not Path("runs").exists()


def test_a_run_is_neither_overwritten_nor_resumed_as_another(cli, write):
    same = ("two.yaml", "--out", "run", "--seed", "4")
    cli("run", *same, "--until", "first")
    assert "never overwritten" in cli("run", *same).err
    assert "add --resume" in cli("run", "run").err
    for other in (["--seed", "5"], ["--set", "camera.noise=0"], ["default"]):
        refused = cli("run", "--out", "run", "--resume", *other)
        assert refused.status == 2 and "cannot change on --resume" in refused.err
    assert cli("run", *same, "--resume").status == 0


def test_a_trial_that_never_ends_is_cut_off_and_fails(cli, write):
    budget = "stages.first.budget={trials: 2, trial_seconds: 1}"
    result = cli(
        "run", "two.yaml", "--set", "stages.first.tree=trees/idle.yaml", "--set", budget, "--json"
    )
    assert (result.status, result.json["ticks"]) == (1, 60)
    assert "still running after its 1 s" in result.json["stages"][0]["last_failure"]


def test_a_plugin_stage_with_its_own_measures_and_events(cli, write):
    write(
        "own.yaml",
        """
        extends: two.yaml
        stages:
          first:
            tree: trees/practise.yaml
            pass: {error_mm: {at_most: 10}, event: {name: touched, times: 3}}
          second: null
          stack: {after: first, tree: trees/stack.yaml, pass: {trials: {at_least: 2}}}
        """,
    )
    result = cli("run", "own.yaml", *PLUGIN, "--out", "run", "--json")
    assert result.status == 0
    assert [c["name"] for c in result.json["stages"][0]["criteria"]] == [
        "success_rate",
        "error_mm",
        "touched",
    ]
    trials = Log("run").trials()
    assert not trials[0]["success"] and trials[-1]["success"] and trials[-1]["stage"] == "stack"


def test_a_behaviour_of_a_locked_stage_fails_with_that_reason(cli, write):
    write(
        "early.yaml",
        """
        stages:
          first: {tree: trees/stack.yaml, pass: {event: stacked}, budget: {trials: 5}}
          stack: {after: first, tree: trees/stack.yaml, pass: {trials: {at_least: 1}}}
        """,
    )
    failure = cli("run", "early.yaml", *PLUGIN, "--json").json["stages"][0]["last_failure"]
    assert "the stack stage is locked until the robot passes first" in failure


def test_a_hurt_robot_goes_back_a_stage_and_then_graduates(cli, write):
    write("trees/hurt.yaml", "root: {practise: {hurt: 2.5, healed: 3.5}}")
    write(
        "hurt.yaml",
        """
        stages:
          first: {tree: trees/hurt.yaml, pass: {success_rate: {at_least: 0.7}}}
          second: {after: first, tree: trees/hurt.yaml, pass: {success_rate: {at_least: 0.9}}}
        """,
    )
    assert cli("run", "hurt.yaml", *PLUGIN, "--out", "run").status == 0
    assert [s for s in story("run", "first") if s in ("passed", "decayed")] == [
        "passed",
        "decayed",
        "passed",
    ]


def test_a_robot_that_notices_a_lost_skill_goes_back_at_once(cli, write):
    result = cli(
        "run", "two.yaml", *PLUGIN, "--set", "stages.second.tree=trees/alarm.yaml", "--json"
    )
    assert "first: decayed, the arm is not where it should be" in result.err
    assert stages(result) == [("first", True, 16 + 16), ("second", True, 3 + 5)]


def test_a_raising_behaviour_ends_the_run_with_a_report(cli, write):
    result = cli("run", "two.yaml", *PLUGIN, "--set", "stages.second.tree=trees/explode.yaml")
    assert result.status == 1 and "ZeroDivisionError" in result.out and "--plugin" in result.out
    assert "Traceback" not in result.out + result.err
    assert "ZeroDivisionError" in next(Path("runs").glob("*/report.html")).read_text("utf-8")


def test_promoting_a_stopped_run_shows_at_once_and_is_logged_on_resume(cli, write):
    cli("run", "two.yaml", *FAILING, "--out", "run")
    assert cli("promote", "run", "second", "--why", "seen it work", "--by", "ada").status == 0
    status = cli("status", "run", "--json").json
    assert status["stages"][1]["passed"] and status["pending"][0]["action"] == "promote"
    assert "which is passed" in cli("promote", "run", "second").err
    assert cli("run", "run", "--resume").status == 0
    change = next(c for c in Log("run").stages() if c["state"] == "promoted")
    assert change["why"] == "promoted by ada: seen it work" and not change["evidence"]["met"]
    assert read_checkpoint(Path("run")).passed == ["first", "second"]
    assert cli("replay", "run").status == 0


def test_a_graduate_can_be_demoted_held_and_released(cli, write):
    cli("run", "two.yaml", "--out", "run", "--set", "stages.second.budget.trials=7")
    assert cli("demote", "run", "second").status == cli("hold", "run", "second").status == 0
    held = cli("run", "run", "--resume", "--json")
    assert held.status == 1 and stages(held)[1] == ("second", False, 12)
    assert held.json["stages"][1]["state"] == "held" and "held by" in held.json["summary"]
    cli("hold", "run", "second", "--release")
    released = cli("run", "run", "--resume", "--json")
    assert released.status == 0 and stages(released)[1] == ("second", True, 12)
    assert cli("replay", "run").status == 0


@pytest.mark.parametrize("command", [["status"], ["report"], ["hold", "first"]])
def test_a_folder_that_is_no_run_gets_one_line(cli, write, command):
    result = cli(command[0], "trees", *command[1:])
    assert result.status == 2 and "trees is not a run" in result.err


@pytest.fixture
def live(write):
    """A run in another process, which would go on for a very long time."""
    write("trees/slow.yaml", "root: {sequence: [{wait: 20}, fail]}")
    endless = ["--set", "stages.first={tree: trees/slow.yaml, budget: {trials: 1000000}}"]
    main = "from ontogeny.agent.cli.main import main; main()"
    command = [sys.executable, "-P", "-c", main, "run", "two.yaml", "--out", "run", "--json"]
    with subprocess.Popen([*command, *endless], stdout=subprocess.PIPE) as process:
        try:
            deadline = time.monotonic() + 60
            while not Path("run/checkpoint.npz").exists():
                assert time.monotonic() < deadline and process.poll() is None
                time.sleep(0.05)
            yield process
        finally:
            process.kill()


def test_a_live_run_obeys_a_promotion(cli, live):
    status = cli("status", "run", "--json").json
    assert status["live"] and status["summary"] == "Now learning first."
    assert cli("promote", "run", "first").status == 0
    assert json.loads(live.communicate(timeout=60)[0])["graduated"] and live.returncode == 0
    assert cli("replay", "run").status == 0


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_saves_and_reports(cli, live):
    live.send_signal(signal.SIGINT)
    result = json.loads(live.communicate(timeout=60)[0])
    assert live.returncode == 1 and "Ctrl-C" in result["summary"]
    assert Path(result["report"]).is_file() and not cli("status", "run", "--json").json["live"]


def test_an_action_that_is_out_of_date_or_malformed_is_refused_on_the_record(cli, write):
    cli("run", "two.yaml", "--out", "run", "--until", "first")
    inbox.post(Path("run"), "promote", {"stage": "first", "by": "ada"})
    inbox.post(Path("run"), "hold", {"stgae": 3})
    assert cli("status", "run", "--json").json["pending"] == []
    assert cli("run", "run", "--resume").status == 0
    assert [change["state"] for change in Log("run").stages()].count("refused") == 2
