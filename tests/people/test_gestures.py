from pathlib import Path

import numpy as np
import pytest
from repertoire import GESTURES, perform

from ontogeny.behaviours.library import Library, read_gesture
from ontogeny.hardware.documents import BadInput
from ontogeny.skills.people.gesture import Gesture
from ontogeny.skills.people.pose import ArmPose
from ontogeny.skills.people.recognition import Recogniser

BRAIN = ("--brain", "graduate", "--json")


def poses(name, rng, speed=1.0):
    return [ArmPose(time, *limbs) for time, limbs in zip(*perform(name, rng, speed), strict=True)]


def taught(names, rng):
    recogniser = Recogniser(lambda limbs: limbs)
    for name in names:
        recogniser.teach(name, Gesture.shown(poses(name, rng)))
    return recogniser


def play(cli, root):
    Path("tree.yaml").write_text(f"root: {root}")
    return cli("play", "tree.yaml", "--no-log", *BRAIN)


def test_fresh_performances_are_named_at_any_speed_and_others_are_not():
    rng = np.random.default_rng(0)
    known, strange = list(GESTURES)[::2], list(GESTURES)[1::2]
    recogniser = taught(known, rng)

    def name(gesture):
        matches = recogniser.survey(poses(gesture, rng, rng.choice([0.3, 0.6, 1.8])))
        return next((match.name for match in matches if match.name), None)

    assert np.mean([name(gesture) == gesture for gesture in known * 3]) >= 0.9
    assert np.mean([name(gesture) is not None for gesture in strange * 3]) <= 0.1


def test_a_wave_with_more_swings_is_the_same_wave(monkeypatch):
    rng = np.random.default_rng(0)
    recogniser = taught(["wave", "flap", "salute"], rng)
    monkeypatch.setitem(GESTURES, "wave", GESTURES["wave"] * 2)
    assert [match.name for match in recogniser.survey(poses("wave", rng))] == ["wave"]


def test_a_saved_gesture_is_recognised_from_behind_and_performed(cli, recording):
    for name in ("salute", "flap"):
        assert cli("imitate", recording(name), "--save", name, *BRAIN).status == 0
    several = recording("flap", "punch", "salute", seed=1, speed=1.4, yaw=160)
    seen = cli("recognise", several, *BRAIN).json["gestures"]
    assert [each["gesture"] for each in seen] == ["flap", "unknown", "salute"]
    stranger = cli("recognise", recording("circle"), *BRAIN)
    assert (stranger.status, stranger.json["gesture"]) == (1, "unknown")

    tree = "{{sequence: [{{ask: {{what: make_room}}}}, {{perform: {{gesture: flap, speed: {}}}}}]}}"
    slow, usual = (play(cli, tree.format(speed)).json for speed in (0.5, 1))
    assert usual["status"] == "success" and usual["measures"]["error_deg"] < 5
    seconds = read_gesture(Path("gestures/flap.yaml")).seconds
    assert slow["robot_s"] - usual["robot_s"] == pytest.approx(seconds, abs=0.2)


def test_a_low_gesture_is_whole_only_once_room_is_made(cli):
    Path("gestures").mkdir()
    hanging = "0, -0.1, -1, 0.1, -0.1, -1"
    Path("gestures/low.yaml").write_text(f"version: 1\nposes: [[0, {hanging}], [1, {hanging}]]")
    wary = play(cli, "{perform: {gesture: low}}").json
    free = play(cli, "{sequence: [{ask: {what: make_room}}, {perform: {gesture: low}}]}").json
    assert wary["status"] == free["status"] == "success"
    assert free["measures"]["error_deg"] < 5 < 20 < wary["measures"]["error_deg"]


def test_a_gesture_at_the_table_leaves_the_toys_alone(cli):
    before = play(cli, "scan").json["objects"]
    result = play(cli, "{sequence: [scan, {perform: {gesture: wave}}, rest]}").json
    assert result["status"] == "success"
    assert np.allclose(list(result["objects"].values()), list(before.values()), atol=1e-3)


def test_the_recognise_leaf_hands_its_name_on_or_fails_as_unknown(cli, recording):
    cli("imitate", recording("salute"), "--save", "salute", *BRAIN)
    steps = "[{recognise: {gesture: $seen}}, {say: {message: I saw $seen}}]"
    Path("tree.yaml").write_text(f"root: {{sequence: {steps}}}")
    known = cli("imitate", recording("salute", seed=2), "--tree", "tree.yaml", *BRAIN)
    assert known.status == 0 and "I saw salute" in known.err
    strange = cli("imitate", recording("flap"), "--tree", "tree.yaml", *BRAIN)
    assert strange.status == 1 and "unknown" in strange.json["reason"]


@pytest.mark.parametrize(("clip", "waves"), [("fair1_wave_hello", True), ("cmu_12_01", False)])
def test_the_robot_waves_back_at_a_real_wave_and_not_at_a_walk(cli, shared_data, clip, waves):
    source = shared_data / "mocap" / f"{clip}.bvh"
    result = cli("imitate", source, "--tree", "wave_back", "--out", "o.csv", *BRAIN)
    forearm_up = np.genfromtxt("o.csv", delimiter=",", skip_header=1)[:, -1]
    assert result.json["recognised"] == ["wave"] * waves
    assert (forearm_up.max() > 0.8) == waves


def test_the_robot_waves_back_at_the_caregiver_it_sees(cli):
    assert cli("play", "wave_back", "--no-log", *BRAIN).json["status"] == "success"


def test_a_gesture_is_not_replaced_unasked(cli, recording):
    cli("imitate", recording("salute"), "--save", "hello", *BRAIN)
    kept = Path("gestures/hello.yaml").read_bytes()
    assert cli("imitate", recording("flap"), "--save", "hello", *BRAIN).status == 2
    assert Path("gestures/hello.yaml").read_bytes() == kept
    assert cli("imitate", recording("flap"), "--save", "hello", "--replace", *BRAIN).status == 0
    assert Path("gestures/hello.yaml").read_bytes() != kept


def test_a_missing_gesture_or_library_is_explained(cli, recording):
    assert "did you mean 'wave'" in play(cli, "{perform: {gesture: wove}}").json["reason"]
    assert "teach one with" in cli("recognise", recording("wave"), *BRAIN).json["error"]


@pytest.mark.parametrize(
    ("version", "second", "message"),
    [
        (2, "1, 0, 0, 1", "version"),
        (1, "0, 0, 0, 1", "must increase"),
        (1, "1, 0, 0, 0", "0, 0, 0"),
    ],
)
def test_a_broken_gesture_file_is_explained(version, second, message):
    rows = f"[[0, 0, 0, -1, 0, 0, -1], [{second}, 0, 0, 1]]"
    Path("odd.yaml").write_text(f"version: {version}\nposes: {rows}")
    with pytest.raises(BadInput, match=message):
        Library(".").load("odd")
