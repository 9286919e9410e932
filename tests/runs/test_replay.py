"""A run can be done again from its folder alone."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from ontogeny.agent.runs import inbox
from ontogeny.agent.runs.folder import Run, lock_run
from ontogeny.agent.runs.reader import Log
from ontogeny.agent.runs.replay import replay
from ontogeny.agent.runtime.agent import Agent
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import disk
from ontogeny.hardware.real.devices import Devices

PLUGIN = ("--plugin", "plugin.py")


def test_a_play_replays_after_its_files_are_gone_and_its_folder_has_moved(
    write, play, cli, monkeypatch, tmp_path_factory, fingerprint
):
    write("inner.yaml", "root: {wait: 1}")
    run = play("root: {sequence: [{subtree: {file: inner.yaml}}, fail]}", "--fake", "fail=success")
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    shutil.move(run, elsewhere / "my rün #1")
    Path("tree.yaml").unlink()
    write("inner.yaml", "root: {wait: 2}")
    monkeypatch.chdir(elsewhere)
    before = fingerprint(".")
    done = cli("replay", "my rün #1", "--json")
    assert (done.status, done.json["matches"], done.json["ticks"]) == (0, True, 31)
    assert fingerprint(".") == before


def test_a_resume_reads_the_runs_own_copies(raise_, write, cli):
    raise_("whole")
    raise_("halves", "--until", "first")
    assert cli("replay", "halves", *PLUGIN).status == 0
    write("toss.yaml", "root: fail")
    assert raise_("halves", "--resume").status == 0
    assert cli("log", "diff", "whole", "halves", "--json").json["identical"]
    assert cli("replay", "halves", *PLUGIN).status == 0


def test_an_edited_copy_is_refused(play, cli):
    next(play("root: succeed").glob("files/*")).write_text("root: fail")
    done = cli("replay", "played")
    assert (done.status, "edited" in done.err) == (2, True)


def test_a_plugin_runs_only_when_named_again(raise_, write, cli):
    raise_("run")
    write("plugin.py", "open('sprung', 'w').close()")
    for done in (cli("replay", "run"), cli("run", "--resume", "--out", "run")):
        assert (done.status, "--plugin plugin.py" in done.err) == (2, True)
    assert not Path("sprung").exists()


@pytest.mark.parametrize(
    ("options", "start", "parts_at"),
    [((), 0, 9), (("--from", 33), 30, 49), (("--from", 30, "--to", 48), 30, None)],
)
def test_replay_finds_where_changed_code_parts_from_the_log(
    raise_, write, cli, options, start, parts_at
):
    raise_("run")
    assert cli("replay", "run", *PLUGIN, *options, "--json").json["matches"]
    write("plugin.py", Path("plugin.py").read_text().replace("missed at", "slipped at"))
    done = cli("replay", "run", *PLUGIN, *options, "--json")
    assert (done.json["from_tick"], done.json["first_tick"]) == (start, parts_at)
    assert done.status == (parts_at is not None)
    assert done.json["edited_plugins"] == ["plugin.py"]


def test_operator_actions_are_replayed_where_they_fell(raise_, cli):
    raise_("run", "--until", "first")
    assert cli("demote", "run", "first").status == 0
    assert cli("promote", "run", "first").status == 0
    raise_("run", "--resume")
    assert [event["tick"] for event in Log("run").events("inbox")] == [30, 30]
    for options in ((), ("--from", 30)):
        assert cli("replay", "run", *PLUGIN, *options, "--json").json["matches"]


def test_a_run_that_crashed_replays_to_its_crash(raise_, write, cli):
    write("toss.yaml", "root: {sequence: [toss, divide]}")
    raise_("run")
    assert cli("replay", "run", *PLUGIN, "--json").json["matches"]


def test_a_demonstration_injected_in_mid_trial_is_replayed_from_the_log(tmp_path, monkeypatch):
    monkeypatch.setattr(inbox, "POLL_S", 0)

    def conduct(run, plugins, visitor=lambda tick: None):
        agent = Agent(None, run.log)
        tree = load_tree({"root": "idle"}, agent.context, Registry(plugins))
        run.log.begin_trial("watching")
        for tick in range(20):
            visitor(tick)
            for entry in run.take_inbox():
                tree.variables["shown"] = entry.payload["track"].sum()
            agent.tick(tree)

    def visitor(tick):
        if tick in (4, 11):
            inbox.post(tmp_path, "demonstration", {}, {"track": np.arange(tick)})

    with Run.create(tmp_path, "run", 0, {}) as run:
        conduct(run, [], visitor)
    (tmp_path / inbox.INBOX).unlink()
    assert [(row["tick"], row["value"]) for row in Log(tmp_path).rows("blackboard")] == [
        (4, 6),
        (11, 55),
    ]
    assert replay(tmp_path, conduct)["matches"]


def test_replay_refuses_what_it_cannot_do(play, cli):
    play("root: succeed")
    for options, message in (
        ("--from 5", "no tick 5"),
        ("--video a.mp4", "no robot"),
        ("--video a.gif", ".mp4"),
    ):
        done = cli("replay", "played", *options.split())
        assert (done.status, message in done.err) == (2, True)
    assert not list(Path().glob("a.*"))
    manifest = json.loads(Path("played/manifest.json").read_text())
    manifest["arguments"]["ticks"] = "many"
    Path("played/manifest.json").write_text(json.dumps(manifest))
    assert "manifest.json" in cli("replay", "played").err


ARM = """
bus: {driver: feetech, port: no-such-port}
joints:
  arm:
    a: &servo {id: 1, range: [-1, 1], rest: 0, max_speed: 1}
    b: {<<: *servo, id: 2}
    c: {<<: *servo, id: 3}
  gripper: {grip: {<<: *servo, id: 4}}
markers: {cyan: finger, magenta: finger, lime: wrist}
cameras: {left: {device: no-left}, right: {device: no-right}, baseline: 0.1}
postures: [[0, 0, 0]]
"""


@pytest.mark.parametrize("kind", ["play", "run"])
def test_a_run_on_a_physical_body_is_refused_before_any_device_is_opened(
    write, play, raise_, cli, monkeypatch, kind
):
    play("root: succeed", out="there") if kind == "play" else raise_("there")
    with Run(Path("there"), lock_run(Path("there"))) as run:
        run.manifest.body = str(Path(write("arm.yaml", ARM)).absolute())
        if kind == "play":
            run.manifest.arguments["body"] = run.manifest.body
        disk.get().read(Path("arm.yaml"))
    monkeypatch.setattr(Devices, "open", lambda *_: pytest.fail("a device was opened"))
    refused = cli("replay", "there", *PLUGIN)
    assert (refused.status, "ran on servos" in refused.err) == (2, True), refused.err
