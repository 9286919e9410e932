import io
import json

import numpy as np
import pytest
from client import Client
from PIL import Image
from websockets.sync.client import connect

from ontogeny.agent.console.launch import Options, serving
from ontogeny.agent.runs import inbox
from ontogeny.hardware.sources.video import read_video, video_writer

pytestmark = pytest.mark.slow


def jpeg(picture):
    Image.fromarray(picture).save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


def test_a_person_is_told_from_a_table(cli, run, shared_data, models):
    def shown(video, *more):
        return cli("demo", shared_data / video, "--to", run, "--json", *more).json

    person = shown("video/asl_thanks.mkv", "--models", models)
    assert person["kind"] == "gesture" and person["understood"]["seconds"] > 0.5
    table = shown("tabletop/tin_to_tray.mp4", "--models", models)
    assert table["kind"] == "task" and " in black_thing" in table["understood"]["steps"][0]
    assert "find_objects" in table["understood"]["tree"]
    told = shown("tabletop/tin_to_tray.mp4", "--as", "task", "--models", "nowhere")
    assert told["understood"] == table["understood"]


def test_a_task_on_video_is_done_by_the_robot_and_kept(robot, shared_data, tmp_path):
    video = (shared_data / "tabletop" / "tin_to_tray.mp4").read_bytes()
    asked = {"as": "task", "keep": True, "wait": "done"}
    robot.client.ask("POST", "/api/controls", {"pace": "full"})
    found = robot.client.send("tin.mp4", video, **asked).json
    assert (found["state"], found["kept"]) == ("done", str(tmp_path / "tasks" / "tin.yaml"))


def test_a_video_of_nothing_says_what_was_looked_for(cli, run, models, tmp_path):
    wall = np.random.default_rng(0).integers(60, 200, (12, 16, 3), np.uint8).repeat(10, 0)
    with video_writer(tmp_path / "wall.mp4", 10) as add:
        for _ in range(15):
            add(wall.repeat(10, 1))
    result = cli("demo", "wall.mp4", "--to", run, "--models", models)
    assert result.status == 2
    assert "wall.mp4: it shows no gesture (nobody's right arm is seen) and no task" in result.err


def test_a_person_beside_a_task_is_not_guessed_at(cli, run, shared_data, models, tmp_path):
    _, person = next(read_video(shared_data / "video" / "asl_thanks.mkv"))
    with video_writer(tmp_path / "both.mp4", 10) as add:
        for _, table in read_video(shared_data / "tabletop" / "tin_to_tray.mp4", gap=0.09):
            halves = (
                Image.fromarray(table).resize((640, 360)),
                Image.fromarray(person).resize((480, 360)),
            )
            add(np.hstack(halves))
    result = cli("demo", "both.mp4", "--to", run, "--models", models)
    assert result.status == 2 and "both a person and things being moved" in result.err


def test_what_watch_wrote_is_sent_with_its_looks_and_scene(cli, run, shared_data):
    assert (
        cli("watch", shared_data / "tabletop" / "plate_push.mp4", "--out", "push.yaml").status == 0
    )
    result = cli("demo", "push.yaml", "--to", run, "--json")
    assert result.status == 0 and "stand_in" in result.json["understood"]["tree"]
    assert len(inbox.entry(run, result.json["card"]).details["scene"]["toys"]) == 2


def test_a_cameras_pictures_are_tracked_recorded_and_never_queued(run, shared_data, models):
    frames = [jpeg(each) for _, each in read_video(shared_data / "video" / "asl_thanks.mkv", 640)]
    with serving(run, Options(browser=False, models=models), print) as address:
        token = {"Authorization": f"Bearer {address.token}"}
        url = f"ws://127.0.0.1:{address.port}/api/camera"
        with connect(url, additional_headers=token, proxy=None, open_timeout=120) as socket:

            def say(message):
                socket.send(message if isinstance(message, bytes) else json.dumps(message))
                return json.loads(socket.recv(120))

            assert json.loads(socket.recv(120)) == {"ready": True}
            assert "not a whole JPEG" in say(frames[0][:2000])["error"]
            assert "4096" in say(jpeg(np.zeros((8, 5000, 3), np.uint8)))["error"]
            say({"record": True})
            answers = [say(frame) for frame in frames]
            assert np.mean([answer["seen"] for answer in answers]) > 0.5
            points = answers[len(frames) // 2]["points"]
            assert 0 < points["right_shoulder"][0] < points["left_shoulder"][0] < 1
            assert say({"record": False, "name": "thanks"})["demonstration"]["kind"] == "gesture"

            for frame in [frames[0]] * 100 + [b"the last"]:
                socket.send(frame)
            answered = 0
            while "error" not in json.loads(socket.recv(120)):
                answered += 1
            assert answered < 100
        kinds = {each["kind"] for each in Client(address.url, address.token).all()}
        assert kinds == {"mirror", "gesture"}
