import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from client import joints_at, wave_csv
from websockets.sync.client import connect

from ontogeny.behaviours.library import Library


def understood(door, **query):
    return door.send("wave.csv", wave_csv(), wait="understood", **query).json


def stream(door, path="keypoints"):
    headers = {"Authorization": f"Bearer {door.token}"}
    return connect(f"ws://127.0.0.1:{door.port}/api/{path}", additional_headers=headers, proxy=None)


def say(socket, message):
    socket.send(message if isinstance(message, str | bytes) else json.dumps(message))
    return json.loads(socket.recv(60))


def highest_deg(demonstration):
    """How far from hanging the upper arm gets."""
    return np.degrees(np.arccos(-np.array(demonstration["understood"]["preview"])[:, 3].max()))


def test_a_motion_file_is_acknowledged_and_then_understood(door):
    response = door.send("wave.csv", wave_csv(2))
    assert response.status == 202 and response.json["accepted"]
    found = door.one(response.json["id"], wait="understood")
    assert (found["kind"], found["name"], found["state"]) == ("gesture", "wave", "stored")
    assert found["understood"]["seconds"] == pytest.approx(2, abs=0.1)
    assert highest_deg(found) == pytest.approx(np.degrees(1.35), abs=1)
    assert [each["id"] for each in door.all()].count(found["id"]) == 1
    assert found["card"] not in [each["id"] for each in door.all()]


def test_one_key_stores_one_demonstration_however_many_send_it_at_once(door):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: door.send("once.csv", wave_csv(), key="k"), range(8)))
    assert sorted(answer.status for answer in answers) == [200] * 7 + [202]
    assert len({answer.json["id"] for answer in answers}) == 1
    assert [each["name"] for each in door.all()].count("once") == 1
    other = door.send("once.csv", wave_csv(2), key="k")
    assert other.status == 409 and "another file" in other.json["error"]


@pytest.mark.parametrize(
    ("filename", "content", "query", "status", "cause"),
    [
        ("a.exe", b"MZ", {}, 415, "these are: .mp4"),
        ("", b"x", {}, 400, "filename="),
        ("a.csv", b"", {}, 400, "empty"),
        ("a.mp4", b"<html>", {}, 400, "not a video"),
        ("a.bvh", b"hello", {}, 400, "not a BVH"),
        ("a.csv", "time".encode("utf-16"), {}, 400, "UTF-8"),
        ("a.csv", b"x", {"as": "task"}, 400, "holds a gesture, not a task"),
        ("a.csv", b"x", {"nmae": "a"}, 400, "did you mean 'name'"),
        ("a.csv", b"x", {"models": "elsewhere"}, 400, "models"),
        ("a.csv", b"x", {"start": "nan"}, 400, "start"),
        ("a.csv", b"x", {"start": 2, "end": 1}, 400, "later"),
        ("a.csv", b"x", {"wait": "long"}, 400, "understood"),
        ("a.csv", b"x", {"name": "n" * 201}, 400, "200"),
        ("a.csv", b"x", {"swap": "true"}, 400, "only a tree"),
        ("a.csv", b"x", {"replaces": 10**30}, 404, "no demonstration"),
    ],
)
def test_what_is_plainly_bad_is_refused_and_not_stored(
    door, filename, content, query, status, cause
):
    before = len(door.all())
    response = door.send(filename, content, **query)
    assert (response.status, len(door.all())) == (status, before)
    assert cause in response.json["error"]


@pytest.mark.parametrize(
    ("filename", "content", "cause"),
    [
        ("a.csv", wave_csv().replace(b"0.9000", b"oops"), "a.csv:2: 'oops'"),
        ("a.csv", wave_csv(side="left"), "a.csv: the right arm does not move"),
        ("a.csv", wave_csv(140), "a.csv: a gesture lasts at most 120 s"),
        ("a.mp4", b"\0\0\0\x18ftypisom" + bytes(9000), "a.mp4: not a video that can be read"),
        ("a.zip", b"PK and no more", "a.zip: cannot unpack"),
        ("a.yaml", b"root:\n  sequence: [servo_grap]", "a.yaml:2: unknown behaviour"),
    ],
    ids=range(6),
)
def test_what_turns_out_bad_fails_with_its_cause(door, filename, content, cause):
    response = door.send(filename, content, wait="understood")
    assert response.status == 422 and response.json["error"].startswith(cause)
    found = door.one(response.json["id"])
    assert (found["state"], found["card"]) == ("failed", None)
    path = f"/api/demonstrations/{found['id']}"
    assert door.ask("POST", f"{path}/keep").status == 409
    assert door.ask("DELETE", path).json["state"] == "discarded"


@pytest.mark.parametrize("name", ["../../up", "<b>x</b>", "a'); DROP TABLE entries;--", "é\n\0"])
def test_a_name_is_text_and_never_a_path(door, name):
    answer = door.send(f"../..\\{name}.csv", wave_csv(), name=name, wait="understood").json
    assert door.one(answer["id"])["name"] == name
    refusal = door.ask("POST", f"/api/demonstrations/{answer['id']}/keep")
    assert refusal.status == 400 and "cannot name" in refusal.json["error"]
    assert not list(door.run.parent.parent.rglob("up.*"))


def test_keeping_renaming_and_discarding_follow_through_to_the_library(door):
    library = Library(door.run.parent / "gestures")
    path = f"/api/demonstrations/{understood(door)['id']}"
    assert door.ask("PATCH", path, {"name": "hello"}).json["name"] == "hello"
    assert door.ask("POST", f"{path}/keep").json["kept"] == str(library.folder / "hello.yaml")
    assert door.ask("PATCH", path, {"name": "hi"}).json["name"] == "hi"
    assert library.load("hi").seconds == pytest.approx(1, abs=0.1)
    assert "hello" not in library.names()
    again = door.ask("POST", f"{path}/again").json
    assert (again["kind"], f"/api/demonstrations/{again['of']}") == ("again", path)
    assert door.ask("DELETE", path).json["state"] == "discarded"
    assert not (library.folder / "hi.yaml").exists()


def test_a_retake_takes_the_place_of_the_first_only_if_it_is_understood(door):
    library, first = Library(door.run.parent / "gestures"), understood(door, name="bow", keep=True)
    door.send("bad.csv", b"no table", replaces=first["id"], wait="understood")
    assert door.one(first["id"])["kept"] and library.load("bow").seconds < 1.1
    second = door.send("b.csv", wave_csv(3), replaces=first["id"], wait="understood").json
    assert second["name"] == "bow" and library.load("bow").seconds > 2.5
    assert door.one(first["id"])["state"] == "discarded"
    third = understood(door, name="bow", keep=True)
    assert not third["kept"] and "is taken" in third["why"] and library.load("bow").seconds > 2.5


@pytest.mark.parametrize("path", ["/api/demonstrations/999999", "/api/demonstrations/x", "/api/no"])
def test_what_is_not_there_is_said_in_json(door, path):
    response = door.ask("GET", path)
    assert response.status == 404 and response.json["error"]


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b"\xff", b"[" * 10**5, {"action": "dance"}], ids=range(5)
)
def test_bad_json_is_explained(door, body):
    response = door.ask("POST", "/api/controls", body)
    assert response.status == 400 and response.json["error"]


def in_space(t, side):
    return joints_at(t, side=side)


def in_a_picture(t, side):
    return {name: [320 + 300 * y, 600 - 300 * z] for name, (_, y, z) in in_space(t, side).items()}


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize(("joints", "within_deg"), [(in_space, 1), (in_a_picture, 15)])
def test_streamed_keypoints_are_recorded_as_a_gesture(door, joints, within_deg, side):
    with stream(door) as socket:
        assert say(socket, {"arm": side, "record": True}) == {"recording": True}
        for t in np.arange(31) / 30:
            assert say(socket, {"t": t, "joints": joints(t, side)})["seen"]
        recorded = say(socket, {"record": False, "name": "up", "end": True})["demonstration"]
    assert recorded["name"] == "up"
    assert highest_deg(recorded) == pytest.approx(np.degrees(1.35), abs=within_deg)


def test_a_bad_message_leaves_the_stream_working(door):
    with stream(door) as socket:
        for bad in (
            "{",
            b"\xff\xd8",
            '{"joints": {"right_wrist": [NaN, 0]}}',
            {"joints": {"right_wrist": [1, 2], "right_elbow": [1, 2, 3]}},
            {"joints": {"tail": [1, 2]}},
            {"record": False},
        ):
            assert say(socket, bad).keys() == {"error"}
        for unseen in (
            {},
            {"right_wrist": None},
            *(dict.fromkeys(joints_at(0), [0] * n) for n in (2, 3)),
        ):
            assert say(socket, {"joints": unseen})["seen"] is False
        assert say(socket, {"record": True, "t": 0, "joints": joints_at(0)})["seen"]
        assert "must increase" in say(socket, {"t": 0, "joints": joints_at(0)})["error"]
        assert "did not move" in say(socket, {"record": False})["error"]
        say(socket, {"end": True})


def test_keypoints_can_be_posted_and_a_recording_is_stored_once(door):
    for t in np.arange(11) / 10:
        frame = {"t": t, "joints": joints_at(t), "record": True if t == 0 else None}
        assert door.ask("POST", "/api/keypoints", frame).json == {"seen": True, "recording": True}
    last = {"record": False, "key": "posted", "end": True}
    first, second = (door.ask("POST", "/api/keypoints", last).json["demonstration"] for _ in "12")
    assert first["id"] == second["id"] and first["kind"] == "gesture"


def test_a_camera_without_its_models_says_so(door):
    with stream(door, "camera") as socket:
        assert "has no pose_detection.tflite" in json.loads(socket.recv(60))["error"]
