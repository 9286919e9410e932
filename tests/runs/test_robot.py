"""The log and the loop, with a simulated robot in them."""

import shutil
import signal
from pathlib import Path

import av
import numpy as np
import pytest

from ontogeny.agent.runs import frames
from ontogeny.agent.runs.brains import find_brain
from ontogeny.agent.runs.folder import Run
from ontogeny.agent.runs.reader import Log
from ontogeny.agent.runtime.agent import Agent
from ontogeny.agent.runtime.being import Being
from ontogeny.agent.runtime.settings import Settings
from ontogeny.agent.runtime.signals import Stopped, stop_on_signals
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.node import Crash
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.bodies.body import load_body
from ontogeny.hardware.sim.scene import load_scene

LOOK = "root: {sequence: [scan, {foveate: {target: red}}]}"


def graduate():
    being = Being.raised(find_brain("graduate").state, 0, Settings())
    being.set_scene(load_scene("toys"))
    return being


def test_the_shipped_graduate_has_passed_every_stage_and_can_grasp(write, cli):
    brain = find_brain("graduate")
    assert (len(brain.passed), brain.locked) == (6, {})
    trials = cli("evaluate", "grasp", "--brain", "graduate", "--trials", 1, "--json").json["trials"]
    assert trials[0]["success"]


def test_joints_commands_detections_and_frames_are_logged_as_they_were(tmp_path):
    being, truth = graduate(), []
    with Run.create(tmp_path, "play", 0, {}) as run:
        agent = Agent(being, run.log)
        tree = load_tree({"root": {"sequence": ["scan", "fail"]}}, agent.context, Registry([]))
        while tree.status.name != "FAILURE":
            agent.tick(tree)
            motion = being.observation.joints.copy(), being.command.targets.copy()
            truth.append((*motion, being.detections, being.images))
    log = Log(tmp_path)
    arrays = log.arrays()
    assert np.array_equal(arrays["joints"], [tick[0] for tick in truth])
    assert np.array_equal(arrays["commands"], [tick[1] for tick in truth])
    assert [row["detections"] for row in log.rows()] == [tick[2] for tick in truth]
    looks = [tick for tick, (*_, images) in enumerate(truth) if images]
    assert log.why()["frames"] == looks[-frames.BEFORE :]
    for frame in log.frames():
        assert np.abs(frame["left"].astype(int) - truth[frame["tick"]][3][0]).mean() < 4


def test_frames_keep_within_their_size_and_the_newest_stay(play, monkeypatch):
    monkeypatch.setattr(frames, "MAX_BYTES", 60_000)
    run = play(
        "root: {retry: {attempts: 4, child: {sequence: [scan, fail]}}}", "--brain", "graduate"
    )
    log = Log(run)
    kept = log.query("SELECT total(length(left_jpeg) + length(right_jpeg)) AS size FROM frames")
    assert 20_000 < kept[0]["size"] <= 60_000
    assert log.frames()[-1]["failure_tick"] == log.ticks - 1


def test_one_seed_gives_one_run_and_another_seed_another(play, cli):
    a, b, c = (
        play(LOOK, "--brain", "graduate", "--seed", seed, out=out)
        for seed, out in ((1, "a"), (1, "b"), (2, "c"))
    )
    assert cli("log", "diff", a, b, "--json").json["identical"]
    differences = cli("log", "diff", a, c, "--json").json["differences"]
    assert any(one["what"].startswith("joints") for one in differences)


def test_a_robots_replay_matches_while_it_is_filmed(play, cli):
    run = play(LOOK, "--brain", "graduate")
    done = cli("replay", run, "--from", 4, "--to", 13, "--speed", 2, "--video", "a.mp4", "--json")
    assert done.json["matches"]
    with av.open("a.mp4") as video:
        pictures = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    assert len(pictures) == 5
    assert pictures[0].std() > 20


@pytest.mark.parametrize("ending", [Crash, Stopped])
def test_a_crash_or_a_signal_halts_the_tree_and_the_robot(write, tmp_path, monkeypatch, ending):
    being, halts = graduate(), []
    halt = being.halt
    monkeypatch.setattr(being, "halt", lambda: halts.append(halt()))
    root = {"parallel": ["scan", {"sequence": [{"wait": 0.1}, "divide"]}]}
    with pytest.raises(ending), stop_on_signals(), Run.create(tmp_path / "r", "play", 0, {}) as run:
        agent = Agent(being, run.log)
        tree = load_tree({"root": root}, agent.context, Registry(["plugin.py"]))
        for tick in range(10):
            assert not halts
            agent.tick(tree)
            if ending is Stopped and tick == 1:
                signal.raise_signal(signal.SIGINT)
    assert halts
    assert {node.status.name for node in tree.nodes} == {"INVALID"}
    assert Log(run.path).ticks == (2 if ending is Stopped else 5)


@pytest.mark.parametrize("adapted", [False, True])
def test_a_run_replays_after_its_bodys_model_is_gone(write, cli, adapted):
    if adapted:
        model = shutil.copy(Path(__file__).parents[1] / "bodies/four.urdf", "four.urdf")
        drafted = cli("body", "new", model, "--out", "mine.yaml")
        assert drafted.status == 0, drafted.err
    else:
        model = shutil.copy(load_body("desk").model_file, "mine.xml")
        write("mine.yaml", "extends: desk\nmodel: mine.xml")
    write("tree.yaml", "root: {wait: 0.1}")
    assert cli("play", "tree.yaml", "--body", "mine.yaml", "--out", "run").status == 0
    Path(model).unlink()
    assert cli("play", "tree.yaml", "--body", "mine.yaml").status == 2
    again = cli("replay", "run")
    assert again.status == 0, again.err


@pytest.mark.parametrize("command", [("play", "toss.yaml"), ("run", "course.yaml")])
def test_a_command_gives_up_every_body_that_it_woke(write, cli, monkeypatch, command):
    awake, born = set(), Being.born
    monkeypatch.setattr(Being, "born", lambda *how: awake.add(being := born(*how)) or being)
    monkeypatch.setattr(Being, "close", lambda being: awake.discard(being))
    assert cli(*command, "--plugin", "plugin.py", "--body", "desk").status == 0
    assert not awake
