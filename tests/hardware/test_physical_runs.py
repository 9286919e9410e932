"""The commands on a physical body. The devices are the emulator's, and the person a script."""

import json
import shlex
import subprocess
import sys
import time
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from ontogeny.agent.runs.folder import Run
from ontogeny.agent.runs.reader import Log
from ontogeny.agent.runtime import physical
from ontogeny.agent.runtime.agent import Agent
from ontogeny.agent.runtime.rehearsal import devices_of, set_up_bench
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput, dump, override
from ontogeny.hardware.real.devices import Devices
from ontogeny.hardware.sim.scene import load_scene
from ontogeny.hardware.sim.toys import lay_out

TURN = "root: {move_joints: {to: {joint1: 0.5}}}\n"


class Typist:
    """Answers each question after a moment, and sets the balls out when asked."""

    def __init__(self, bench):
        self.bench, self.consent, self.heard, self._wait = bench, "yes", [], None
        self._chance = np.random.default_rng(0)

    def tell(self, text):
        self.heard.append(text)
        self._wait = self.bench.now() + 0.2

    def answer(self):
        if self._wait is None or self.bench.now() < self._wait:
            return None
        self._wait, world = None, self.bench.world
        if self.heard[-1].startswith("Set out"):
            toys = lay_out(load_scene("balls"), world.body.play_area, 0.04, [], self._chance)
            world.furnish(True, toys)
        if self.consent is None:
            raise BadInput("the input has ended")
        return self.consent if "type yes" in self.heard[-1] else ""


@pytest.fixture
def arm(recorded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(set_up_bench(recorded.rehearsal, "feetech")) as bench:
        body = override(recorded, {"rehearsal": None, "bus.port": bench.wire.port})
        (tmp_path / "arm.yaml").write_text(dump(body.model_dump(mode="json")))
        (tmp_path / "turn.yaml").write_text(TURN)
        person = Typist(bench)
        monkeypatch.setattr(Devices, "open", lambda line, cameras: devices_of(bench, line))
        monkeypatch.setattr(physical, "keyboard", lambda: person)
        yield SimpleNamespace(bench=bench, person=person, body=body, file=tmp_path / "arm.yaml")


def test_a_confirmed_tree_moves_the_arm_and_has_no_referee(arm, cli):
    before = arm.bench.world.joints[0]
    played = cli("play", "turn.yaml", "--body", "arm.yaml", "--out", "run", "--json")
    assert (played.json["status"], played.json["objects"]) == ("success", None)
    assert abs(arm.bench.world.joints[0] - before) == pytest.approx(0.5, abs=0.06)
    assert all(motor.on for motor in arm.bench.motors)
    replayed = cli("replay", "run")
    assert (replayed.status, "cannot be replayed" in replayed.err) == (2, True)


@pytest.mark.parametrize("consent", ["", "y", "no", None])
def test_without_a_yes_nothing_moves(arm, cli, consent):
    arm.person.consent = consent
    assert cli("play", "turn.yaml", "--body", "arm.yaml").status == 1
    assert not any(motor.on for motor in arm.bench.motors)


def test_after_a_no_the_command_that_is_offered_asks_again(arm, cli):
    arm.person.consent = "no"
    declined = cli("run", "--body", "arm.yaml", "--out", "my life")
    assert (declined.status, "nothing has moved" in declined.out) == (1, True)
    again = cli(*shlex.split(declined.out.split("To go on: ontogeny ")[1]))
    assert (again.status, len(arm.person.heard)) == (1, 2)
    assert not any(motor.on for motor in arm.bench.motors)


def test_a_safety_stop_ends_the_command_with_its_reason_in_the_log(arm, cli):
    step = arm.bench.step

    def warming():
        step()
        arm.bench.motors[2].celsius = 66 if arm.bench.now() > 1.2 else 35

    arm.bench.step = warming
    played = cli("play", "turn.yaml", "--body", "arm.yaml", "--out", "run")
    assert (played.status, "joint3 is at 66 C" in played.out) == (1, True)
    why = cli("log", "why", "run").out
    assert "safety stop (heat): joint3 is at 66 C" in why.splitlines()[0]
    assert "Traceback" not in why


def test_a_physical_robot_learns_from_prompts_and_moves_only_when_named(arm, cli, tmp_path):
    # The emulator's clock runs on while the fit is made in its own process.
    look = {"tree": "look.yaml", "scene": "balls", "budget": {"trial_seconds": 3600}}
    lesson = {"stages": {"look": look | {"pass": {"trials": {"at_least": 1}}}}}
    steps = [{"ask": {"what": "set_out"}}, "wiggle_head", "learn", {"knows": {"part": "eyes"}}]
    (tmp_path / "look.yaml").write_text(json.dumps({"root": {"sequence": steps}}))
    (tmp_path / "lesson.yaml").write_text(json.dumps(lesson))
    assert cli("run", "lesson.yaml", "--body", "arm.yaml", "--out", "life").status == 0
    assert any("the red ball" in text for text in arm.person.heard)
    with Log(tmp_path / "life") as log:
        assert [(t["success"], t["referee"]) for t in log.trials()] == [(True, None)]

    for unnamed in (("run", "--resume", "--out", "life"), ("play", "turn.yaml", "--brain", "life")):
        refused = cli(*unnamed)
        assert (refused.status, "--body" in refused.err) == (2, True)
    assert cli("play", "turn.yaml", "--brain", "life", "--body", "arm.yaml").status == 0

    other = override(arm.body, {"cameras.baseline": 0.3})
    arm.file.write_text(dump(other.model_dump(mode="json")))
    assert "another body" in cli("play", "turn.yaml", "--brain", "life", "--body", "arm.yaml").err
    assert "another body" in cli("run", "--resume", "--out", "life", "--body", "arm.yaml").err


def test_a_killed_process_is_named_when_its_log_is_read(cli, tmp_path):
    (tree := tmp_path / "wait.yaml").write_text("root: {wait: {seconds: 1.0e+6}}\n")
    start = "from ontogeny.agent.cli.main import main; main()"
    words = ["play", tree, "--ticks", "100000000", "--out", tmp_path / "run"]
    with subprocess.Popen([sys.executable, "-c", start, *words]) as child:
        try:
            deadline = time.monotonic() + 120
            while not (cli("log", "summary", tmp_path / "run", "--json").json or {}).get("ticks"):
                assert time.monotonic() < deadline
                time.sleep(0.2)
            assert "killed" not in cli("log", "why", tmp_path / "run").out
        finally:
            child.kill()
    assert "its process was killed" in cli("log", "why", tmp_path / "run").out.splitlines()[0]


@pytest.fixture
def schooled(arm, recorded):
    """The brain of an infant that has babbled on those servos, kept as a physical robot's."""
    being = physical.PhysicalBeing(recorded, None, 0, Settings())
    with closing(being):
        agent, registry = Agent(being), Registry()
        for stage in ["foveation"] + ["exploration"] * 12:
            being.set_scene(load_scene("balls"))
            tree = load_tree(stage, agent.context, registry)
            while agent.tick(tree).name == "RUNNING":
                pass
    return being.brain() | {"body": arm.body.model_dump(mode="json")}


@pytest.mark.slow
def test_a_physical_robot_is_evaluated_and_imitates_with_no_referee(arm, schooled, cli, tmp_path):
    passed = ["foveation", "exploration", "reach"]
    with Run.create(tmp_path / "life", "run", 0, {}) as run:
        run.checkpoint({}, schooled, passed)
    asked = ("evaluate", "foveation", "--brain", "life", "--trials", "2")
    assert "--body" in cli(*asked).err
    result = cli(*asked, "--body", "arm.yaml", "--json").json
    assert (result["success_rate"], result["stopped"]) == (None, None)
    assert [(t["success"], t["error_px"]) for t in result["trials"]] == [(None, None)] * 2
    assert result["believed_rate"] == 1

    joints = ["right_shoulder", "left_shoulder", "right_hip", "left_hip"]
    header = [f"{j}_{a}" for j in (*joints, "right_elbow", "right_wrist") for a in "xyz"]
    trunk = "0,-.2,1.4,0,.2,1.4,0,-.1,.9,0,.1,.9"
    rows = [f"{n / 30},{trunk},.2,-.2,1.6,.45,{n / 300 - 0.2},1.6" for n in range(60)]
    (tmp_path / "wave.csv").write_text("\n".join([",".join(["t", *header]), *rows]))
    before, words = arm.bench.world.grasp_point(), ("imitate", "wave.csv", "--brain", "life")
    assert "--body" in cli(*words).err
    result = cli(*words, "--body", "arm.yaml", "--log", "wave", "--json").json
    assert (result["status"], result["score"]) == ("success", None), result
    assert np.linalg.norm(arm.bench.world.grasp_point() - before) > 0.1
    assert not any("table away" in text for text in arm.person.heard)


def test_a_simulated_brain_is_refused_a_physical_body(arm, cli):
    refused = cli("play", "turn.yaml", "--brain", "graduate", "--body", "arm.yaml")
    assert (refused.status, "another body" in refused.err) == (2, True)
    assert arm.bench.wire.packets == 0


def test_relax_lets_go_only_after_a_yes(arm, cli, monkeypatch):
    for motor in arm.bench.motors:
        motor.on = True
    opened = "ontogeny.agent.doctor.visits.open_bus"
    monkeypatch.setattr(opened, lambda *line: devices_of(arm.bench, arm.body.bus).bus)
    for answer, status in (("no", 1), ("yes", 0)):
        person = SimpleNamespace(tell=lambda text: None, answer=lambda answer=answer: answer)
        monkeypatch.setattr("ontogeny.agent.doctor.visits.keyboard", lambda person=person: person)
        assert cli("body", "relax", "arm.yaml").status == status
        assert [motor.on for motor in arm.bench.motors] == [bool(status)] * 6
