import numpy as np
import pytest

from ontogeny.agent.teaching import watch_sources
from ontogeny.hardware.sources.video import read_video


@pytest.fixture(scope="module")
def tidying(clip):
    tin = {"a": ((80, 150), (190, 40, 50), (240, 220, 60))}
    return clip(tin, tray=(290, 160)).move("a", (290, 152)).leave()


@pytest.fixture(scope="module")
def video(tidying, tmp_path_factory):
    return tidying.save(tmp_path_factory.mktemp("clips") / "tidy up.mp4")


def test_a_video_becomes_a_tree_that_plays_with_stand_ins(cli, video, tmp_path):
    tree, drawn = tmp_path / "task.yaml", tmp_path / "drawn.mp4"
    seen = cli("watch", video, "--out", tree, "--video", drawn, "--json").json
    assert seen["goals"] == ["red_yellow_thing in green_thing"]
    assert len(list(read_video(drawn))) == len(list(read_video(video)))
    assert cli("check", *seen["files"].values()).status == 0
    played = cli("play", tree, "--brain", "graduate", "--no-log", "--json").json
    assert played["status"] == "success"
    offset = np.subtract(played["objects"]["red_yellow_thing"], played["objects"]["green_thing"])
    assert np.hypot(*offset[:2]) < 0.045


def test_an_edited_tree_is_not_replaced_unasked(cli, video, tmp_path):
    tree = tmp_path / "task.yaml"
    assert cli("watch", video, "--out", tree).status == 0
    assert "0.50 m wide" in cli("watch", video, "--out", tree, "--width", 0.5).out
    tree.write_text(mine := tree.read_text().replace("attempts: 4", "attempts: 9"))
    refused = cli("watch", video, "--out", tree)
    assert (refused.status, tree.read_text()) == (2, mine)
    assert "--replace" in refused.err


def test_a_webcam_is_watched_until_it_stops(cli, tidying, monkeypatch):
    frames = ((100 + time, picture) for time, picture in tidying.frames)
    monkeypatch.setattr(watch_sources, "read_webcam", lambda index: frames)
    assert cli("watch", "webcam", "--json").json["goals"] == ["red_yellow_thing in green_thing"]


def test_the_robots_own_cameras_are_a_source(cli, tmp_path):
    options = "--brain", "graduate", "--scene", "two_cubes", "--task", "stack"
    seen = cli("watch", "robot", *options, "--video", tmp_path / "eye.mp4", "--json").json
    assert seen["goals"] in (["red on blue"], ["blue on red"])
    assert [event["kind"] for event in seen["events"]] == ["grasp", "release"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.mp4"], "no such file"),
        ([__file__], "not a video"),
        (["VIDEO", "--end", "0.2"], "too short"),
        (["VIDEO", "--start", "500"], "too short"),
        (["VIDEO", "--start", "2", "--end", "1"], "later than"),
        (["VIDEO", "--video", "VIDEO"], "overwrite the source"),
        (["VIDEO", "--out", "nowhere/task.yaml"], "folder that exists"),
    ],
)
def test_bad_input_is_explained(cli, video, arguments, message):
    result = cli("watch", *(video if each == "VIDEO" else each for each in arguments))
    assert result.status == 2
    assert message in result.err


def test_a_mistyped_place_is_caught_at_its_line(cli, tmp_path):
    (tree := tmp_path / "t.yaml").write_text("root:\n  lies: {toy: red, where: {left_off: blue}}\n")
    (problem,) = cli("check", tree, "--json").json["problems"]
    assert problem["line"] == 2
    assert "left_of" in problem["message"]


def test_brain_shows_what_the_graduate_has_learned_of_objects(cli):
    known = cli("brain", "graduate", "--json").json
    assert "task" in known["passed"]
    assert known["affordances"]["cube"]["grasp_above"]["verdict"] is True
    assert "grasp from above     yes" in cli("brain", "graduate").out
