"""The `log` commands."""

import csv
import io
import json
from pathlib import Path

import pytest

from ontogeny.agent.runs.reader import Log

FETCH = """
inputs: {toy: red, far: 0.9}
root:
  selector:
    - condition: $far < 0.5
    - sequence:
        - force_success: {child: {fail: a harmless slip}}
        - wait: 20
        - retry:
            attempts: 2
            child: {sequence: [{wait: 0.1}, {fail: {name: grasp, reason: $toy slipped}}]}
"""
END = 606
TIRED = """
import signal
from ontogeny.behaviours.engine.leaf import Leaf

class Tire(Leaf):
    def run(self):
        yield
        signal.raise_signal(signal.SIGTERM)
        yield from self.pause(1)
"""


def test_why_reaches_every_leaf_that_caused_the_failure_and_no_other(play, cli):
    answer = cli("log", "why", play(FETCH), "--json").json
    assert (answer["tick"], answer["recovered"], answer["stopped"]) == (END, False, False)
    leaves = [(leaf["node"].split("/")[-1], leaf["tick"]) for leaf in answer["leaves"]]
    assert leaves == [("condition", 0), ("grasp", END - 3), ("grasp", END)]
    assert answer["leaves"][0]["read"]["$far"] == 0.9
    assert answer["leaves"][-1]["reason"] == "red slipped"
    text = cli("log", "why", "played").out
    assert "red slipped" in text
    assert "$far=0.9" in text
    assert "harmless" not in text


def test_why_explains_a_failure_from_which_the_tree_recovered(play, cli):
    answer = cli("log", "why", play(FETCH), "--tick", END - 3, "--json").json
    assert (answer["status"], [leaf["reason"] for leaf in answer["leaves"]]) == (
        "running",
        ["red slipped"],
    )
    assert "nothing failed" in cli("log", "why", "played", "--tick", 5).out


def test_why_takes_the_last_failure_and_leaves_out_earlier_rounds(play, cli):
    tree = "root: {selector: [fail, {script: {statuses: [failure, running, failure, running]}}]}"
    answer = cli("log", "why", play(tree, "--ticks", 4), "--json").json
    assert answer["tick"] == 2
    assert [leaf["tick"] for leaf in answer["leaves"]] == [1, 2]


def test_why_finds_every_choice_of_a_long_selector_without_reading_the_whole_log(play, cli):
    choices = ", ".join(f"{{sequence: [{{wait: 9}}, {{fail: choice {n}}}]}}" for n in range(20))
    answer = cli("log", "why", play(f"root: {{selector: [{choices}]}}"), "--json").json
    leaves = [(leaf["reason"], leaf["tick"]) for leaf in answer["leaves"]]
    assert leaves == [(f"choice {n}", 270 * (n + 1)) for n in range(20)]


def test_why_does_not_blame_a_harmless_failure_for_a_stop(cli, write):
    write("tired.py", TIRED)
    write("tree.yaml", "root: {selector: [{fail: harmless}, tire]}")
    assert cli("play", "tree.yaml", "--plugin", "tired.py", "--out", "played").status == 1
    stopped, recovered, *rest = cli("log", "why", "played").out.splitlines()
    assert stopped.startswith("The run was stopped")
    assert recovered.startswith("No tree or trial failed")
    assert any("harmless" in line for line in rest)


def test_why_says_when_nothing_failed(play, cli):
    assert "Nothing failed" in cli("log", "why", play("root: idle", "--ticks", 3)).out


def test_why_names_what_was_running_when_a_trial_ran_out_of_time(raise_, write, cli):
    write("toss.yaml", "root: {selector: [{fail: no toy}, idle]}")
    raise_("run", "--set", "stages.first.budget.trial_seconds=0.2", "--until", "first")
    answer = cli("log", "why", "run", "--trial", 2, "--json").json
    assert "still running" in answer["verdict"]["reason"]
    assert answer["running"] == [{"node": "selector/idle", "since": 6}]
    assert [leaf["reason"] for leaf in answer["leaves"]] == ["no toy"]


def test_show_gives_the_tree_at_a_tick_or_a_time(play, cli):
    at_tick = cli("log", "show", play(FETCH), "--tick", 31, "--json").json
    assert at_tick == cli("log", "show", "played", "--time", 1.03, "--json").json
    running = cli("log", "show", "played", "--tick", 31, "--status", "running", "--json").json
    assert [node["kind"] for node in running["nodes"]] == ["selector", "sequence", "wait"]
    assert cli("log", "show", "played", "--json").json["tick"] == END


@pytest.mark.parametrize("name", ["grasp", "retry/sequence/grasp", "*/retry/*/gr*"])
def test_show_finds_a_node_by_name_path_or_pattern(play, cli, name):
    changes = cli("log", "show", play(FETCH), "--node", name, "--json").json["changes"]
    assert [(one["tick"], one["reason"]) for one in changes] == [
        (END - 3, "red slipped"),
        (END, "red slipped"),
    ]


def test_show_tells_a_halted_node_from_one_that_ended(play, cli):
    tree = "root: {reactive_selector: [{script: {statuses: [failure, success]}}, idle]}"
    changes = cli("log", "show", play(tree), "--status", "halted", "--json").json["changes"]
    assert [(one["tick"], one["node"]) for one in changes] == [(1, "reactive_selector/idle")]


def test_show_filters_by_stage_trial_and_range(raise_, cli):
    raise_("run")

    def ticks(*options):
        found = cli("log", "show", "run", *options, "--json").json
        return [change["tick"] for change in found["changes"]], found["more_from"]

    assert ticks("--trial", 2) == ([5, 9], None)
    assert ticks("--stage", "second", "--status", "failure") == ([49], None)
    assert ticks("--from", 9, "--to", 14) == ([9, 10, 14], None)
    assert ticks("--from", 0, "--limit", 2) == ([0, 4], 5)


def test_follow_lists_each_change_of_a_live_run_once_and_ends_with_it(write, start, cli):
    write("toss.yaml", "root: {toss: {nap: 0.01}}")
    start("run", "course.yaml", "--plugin", "plugin.py", run="run", ticks=1)
    followed = cli("log", "show", "run", "--follow", "--from", 0).out
    assert followed == cli("log", "show", "run", "--from", 0).out
    assert len(followed.splitlines()) == 24


def test_summary_counts_stages_failures_time_and_overruns(raise_, write, cli):
    raise_("run")
    summary = cli("log", "summary", "run", "--json").json
    assert (summary["ticks"], summary["trials"]) == (60, 12)
    stages = [(s["name"], s["passed"], s["trials"], s["successes"]) for s in summary["stages"]]
    assert stages == [("first", True, 6, 4), ("second", True, 6, 5)]
    assert [(f["count"], f["reason"]) for f in summary["failures"]] == [(3, "missed at 1.63 s")]
    assert summary["nodes"][0]["running_ticks"] == 48

    write("slow.yaml", "root: {toss: {nap: 0.04}}")
    cli("play", "slow.yaml", "--plugin", "plugin.py", "--out", "slow")
    slow = cli("log", "summary", "slow", "--json").json
    assert slow["overruns"]["count"] >= 4
    assert slow["overruns"]["slowest"][0]["running"] == ["toss"]
    assert slow["nodes"][0]["busy_s"] >= 0.16


@pytest.mark.parametrize(
    ("other", "ticks", "first_tick", "what"),
    [
        ("{wait: 10}, {set: {toy: red}}, idle", 400, None, None),
        ("{wait: 10}, {set: {toy: blue}}, idle", 400, 300, "blackboard toy"),
        ("{wait: 9}, {set: {toy: red}}, idle", 400, 270, "node sequence/wait"),
        ("{wait: 10}, {set: {toy: red}}, idle", 350, 350, "length in ticks"),
        ("{wait: 10}, {set: {toy: red}}, fail", 400, 0, "node sequence/fail"),
    ],
)
def test_diff_finds_the_first_tick_that_differs(play, cli, other, ticks, first_tick, what):
    a = play("root: {sequence: [{wait: 10}, {set: {toy: red}}, idle]}", "--ticks", 400, out="a")
    b = play(f"root: {{sequence: [{other}]}}", "--ticks", ticks, out="b")
    result = cli("log", "diff", a, b, "--json").json
    assert (result["identical"], result["first_tick"]) == (what is None, first_tick)
    assert what is None or what in [one["what"] for one in result["differences"]]
    assert (what or "identical") in cli("log", "diff", a, b).out


def test_diff_sees_a_reason_that_differs(play, cli):
    a, b = (play(f"root: {{sequence: [{{wait: 1}}, {{fail: {x}}}]}}", out=x) for x in "ab")
    assert cli("log", "diff", a, b, "--json").json["first_tick"] == 30


def test_csv_json_lines_and_python_give_the_same_rows(raise_, cli):
    raise_("run")
    rows = list(Log("run").rows(trial=2))
    assert [row["status"] for row in rows] == ["running"] * 4 + ["failure"]
    lines = cli("log", "export", "run", "--trial", 2, "--format", "jsonl").out.splitlines()
    assert [json.loads(line) for line in lines] == rows
    assert cli("log", "export", "run", "--trial", 2, "--json").json["rows"] == rows
    table = list(csv.DictReader(io.StringIO(cli("log", "export", "run", "--trial", 2).out)))
    assert [int(row["tick"]) for row in table] == list(Log("run").arrays(trial=2)["tick"])
    assert json.loads(table[-1]["failures"]) == rows[-1]["failures"]
    assert cli("log", "export", "run", "--out", "all", "--json").status == 0
    trials = list(csv.DictReader(Path("all/trials.csv").read_text().splitlines()))
    assert [trial["measures.error_mm"] for trial in trials[:2]] == ["4.0", "2.0"]


def test_users_text_stays_text_in_a_spreadsheet_and_a_terminal(play, cli):
    run = play('root: {fail: "=1+1 \\e[2J café"}')
    cli("log", "export", run, "--table", "nodes", "--out", "nodes.csv")
    (row,) = csv.DictReader(Path("nodes.csv").read_text("utf-8").splitlines())
    assert row["reason"] == "'=1+1 \x1b[2J café"
    for command in ("summary", "show", "why"):
        text = cli("log", command, run).out
        assert "café" in text
        assert "\x1b" not in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("summary nowhere", "no such folder"),
        ("summary .", "has no manifest.json"),
        ("summary tree.yaml", "not a database"),
        ("summary played --aside 1", "set aside"),
        ("show played --tick 99999", "ticks 0 to 606"),
        ("show played --time nan", "--time"),
        ("show played --node grsap", "did you mean 'grasp'"),
        ("show played --stage reach", "no stage 'reach'"),
        ("show played --from 9 --to 2", "backwards"),
        ("show played --tick 1 --from 0", "goes with no"),
        ("why played --trial 7", "no trial 7"),
        ("export played --table node", "did you mean 'nodes'"),
        ("export played --out played/log.sqlite", ".csv or .jsonl"),
        ("diff played nowhere", "no such folder"),
    ],
)
def test_a_bad_question_gets_one_clear_line(play, cli, arguments, message):
    play(FETCH)
    done = cli("log", *arguments.split())
    assert done.status == 2
    assert message in done.err
    assert len(done.err.splitlines()) == 1
