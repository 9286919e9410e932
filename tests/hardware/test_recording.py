import time
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from ontogeny.agent.doctor import measuring
from ontogeny.agent.doctor.findings import Findings
from ontogeny.agent.doctor.owners import AskedOwner, ScriptedOwner
from ontogeny.agent.doctor.recording import Recorder
from ontogeny.agent.runtime.agent import Agent
from ontogeny.agent.runtime.being import Being
from ontogeny.agent.runtime.rehearsal import devices_of, set_up_bench
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.bodies.body import Worn, load_body
from ontogeny.hardware.colours import paint
from ontogeny.hardware.documents import BadInput, dump, override
from ontogeny.hardware.interface import Request
from ontogeny.hardware.real.body import load_any_body
from ontogeny.hardware.real.cameras import OpenCVCamera
from ontogeny.hardware.real.person import PromptedCaregiver
from ontogeny.hardware.sim.scene import load_scene


def test_the_recording_finds_the_ranges_the_delay_and_which_way_the_gripper_opens(recorded, rig):
    true = [np.ptp(joint.range) for joint in load_body("desk").joints.arm.values()]
    found = [np.ptp(joint.range) for joint in recorded.joints.arm.values()]
    assert np.all(np.array(found) < true)
    assert found == pytest.approx(true, abs=0.16)
    assert recorded.cameras.delay_s == pytest.approx(recorded.rehearsal.camera_delay_s, abs=0.02)
    shut, wide = rig.bench.encoders(np.array([[0.0] * 6, [0.042] * 6]))[:, -1]
    assert recorded.joints.gripper["gripper"].reversed == (wide < shut)
    assert len(recorded.postures) == 16


def test_a_range_across_the_encoders_zero_is_cut_there_and_reported(recorded):
    with closing(set_up_bench(recorded.rehearsal, "feetech")) as bench:
        findings = Findings()
        bench.wire.servos[1].put(9, 4, 4095 << 16)
        with closing(devices := devices_of(bench, recorded.bus)):
            sense = bench._sense

            def off_centre():
                sense()
                bench.motors[0].position += 1500

            bench._sense = off_centre
            recorder = Recorder(devices, ScriptedOwner(bench), range(1, 7), findings)
            low, high = (
                recorder.record(recorded.bus, [0, 1], recorded.rehearsal).joints.arm["joint1"].range
            )
    assert (low, high) == pytest.approx((1500 * np.pi / 2048 - 1.55, np.pi - 0.01), abs=0.03)
    assert "servo 1 passes its encoder's zero" in findings.problems[0]


@pytest.mark.slow
def test_a_moving_head_is_recorded_and_learns_to_look(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("doctor", "--driver=feetech", "--body=baltazar", "--record=head.yaml").status == 0
    body = load_any_body("head.yaml")
    assert [len(body.joints.head), len(body.joints.arm)] == [6, 7]
    being = Being.born("head.yaml", 0, Settings())
    with closing(being):
        being.set_scene(load_scene("balls"))
        agent = Agent(being)
        tree = load_tree("foveation", agent.context, Registry())
        while (status := agent.tick(tree)).name == "RUNNING":
            pass
    assert status.name == "SUCCESS", tree.reason


def test_a_head_servo_that_does_not_answer_is_named(rig):
    with pytest.raises(BadInput, match="servo 9 does not answer"):
        Recorder(rig.devices, ScriptedOwner(rig.bench), [9, *range(1, 7)], Findings(), head=[9])


def test_a_listed_servo_that_is_silent_is_not_left_out_of_the_recording(rig):
    with pytest.raises(BadInput, match="servo 7 does not answer"):
        Recorder(rig.devices, ScriptedOwner(rig.bench), range(1, 8), Findings(), named=range(1, 8))


def test_the_arm_does_not_go_limp_for_someone_who_says_wait_and_then_no(rig):
    heard, typed = [], ["no", "wait"]
    owner = AskedOwner(SimpleNamespace(tell=heard.append, answer=typed.pop), rig.bench)
    for motor in rig.bench.motors:
        motor.on = True
    with pytest.raises(BadInput, match="you said no"):
        Recorder(rig.devices, owner, range(1, 7), Findings()).record(rig.body.bus, [0, 1], None)
    rig.bench.step()
    assert all(motor.on for motor in rig.bench.motors)
    assert "servos 1, 2, 3, 4, 5, and the gripper is servo 6" in heard[0]


def test_swapped_cameras_are_refused_in_a_rehearsal_too(recorded, body_file, cli, tmp_path):
    swapped = override(recorded, {"cameras.left.device": 1, "cameras.right.device": 0})
    body_file.write_text(dump(swapped.model_dump(mode="json")))
    examined = cli("doctor", "--body", body_file, "--out", tmp_path / "seen.png")
    assert (examined.status, "changed places" in examined.out) == (1, True)


def test_a_range_in_degrees_is_refused(recorded):
    with pytest.raises(BadInput, match="radians"):
        override(recorded, {"joints.arm.joint1.range": [-45, 45]})


def test_marker_colours_are_those_that_the_room_lacks():
    room = np.full((240, 320, 3), 220, np.uint8)
    for left, colour in ((20, "cyan"), (120, "lime")):
        room[50:90, left : left + 40] = np.multiply(paint(colour)[:3], 255)
    assert measuring.rarest_colours(measuring.colours_present([room]))[:3] == [
        "magenta",
        "pink",
        "purple",
    ]


def test_doctor_examines_a_rehearsal_and_check_accepts_its_file(body_file, cli, tmp_path):
    examined = cli("doctor", "--body", body_file, "--out", tmp_path / "seen.png", "--json")
    assert examined.json["problems"] == []
    assert sum(fact.startswith("servo") for fact in examined.json["facts"]) == 6
    assert cv2.imread(str(tmp_path / "seen.png")).shape == (360, 960, 3)
    assert cli("check", body_file).status == 0
    body_file.write_text(body_file.read_text().replace("id: 2", "id: 1"))
    assert "the same id" in cli("check", body_file, "--json").json["problems"][0]["message"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--record", "new.yaml"], "--driver"),
        (["--record", "new.yaml", "--driver", "feetech"], "--port and --cameras"),
        (["--record", "rehearsal.yaml", "--driver", "feetech", "--body", "desk"], "exists"),
        (["--record", "new.yaml", "--driver", "feetek", "--body", "desk"], "'feetech'"),
        (["--record", "new.yaml", "--driver", "feetech", "--body", "desk", "--stickers"], "own"),
        (["--driver", "feetek"], "'feetech'"),
        (["--driver", "feetech", "--head", "7,neck"], "--head 7,neck"),
        (["--driver", "feetech", "--ids", "1,1"], "different numbers"),
        (["--out", "seen.txt"], ".png"),
    ],
)
def test_doctor_refuses_what_makes_no_sense(body_file, cli, monkeypatch, words, said):
    monkeypatch.chdir(body_file.parent)
    refused = cli("doctor", *words)
    assert (refused.status, said in refused.err) == (2, True)


def test_a_camera_hands_over_its_latest_frame_and_a_hung_one_ages(monkeypatch):
    shown = SimpleNamespace(level=10)

    def read():
        time.sleep(0.005)
        return True, np.full((90, 160, 3), (shown.level, 0, 0), np.uint8)

    def ignore(*arguments):
        return True

    fake = SimpleNamespace(read=read, isOpened=ignore, set=ignore, release=ignore)
    monkeypatch.setattr(cv2, "VideoCapture", lambda device: fake)
    with closing(OpenCVCamera("stand-in")) as camera:
        first = camera.latest()
        time.sleep(0.05)
        assert camera.latest().time == first.time
        shown.level, deadline = 20, time.monotonic() + 10
        while camera.latest().time == first.time and time.monotonic() < deadline:
            time.sleep(0.005)
        assert camera.latest().image.shape == (90, 120, 3)
        assert camera.latest().image[0, 0].tolist() == [0, 0, 20]


def test_the_person_is_prompted_and_the_robot_watches_only_once_they_begin():
    heard, typed, clock = [], [], [0.0]
    person = SimpleNamespace(tell=heard.append, answer=lambda: typed.pop() if typed else None)
    caregiver = PromptedCaregiver(person, lambda: clock[0], Worn().model_dump())
    caregiver.ask(Request("wave_toy", {"toy": "red", "seconds": 2}))
    assert caregiver.awaited
    assert "red toy" in heard[0]
    typed.append("")
    assert (caregiver.awaited, caregiver.poll().state) == (False, "pending")
    clock[0] = 2.1
    assert caregiver.poll().state == "done"

    caregiver.ask(Request("clear_table"))
    typed.append("")
    caregiver.poll()
    caregiver.ask(Request("clear_table"))
    assert (caregiver.poll().state, len(heard)) == ("done", 2)
    caregiver.ask(Request("stack_blocks"))
    typed.append("no")
    assert caregiver.poll().state == "refused"


@pytest.mark.parametrize("word", ["wait", "stop", "nope", "q"])
def test_a_word_at_a_prompt_does_not_set_the_arm_going(word):
    heard = []
    person = SimpleNamespace(tell=heard.append, answer=lambda: word)
    caregiver = PromptedCaregiver(person, time.monotonic, Worn().model_dump())
    caregiver.ask(Request("show_task"))
    assert caregiver.awaited
    assert "pink ball" in heard[0]
    assert "Enter alone" in heard[1]
