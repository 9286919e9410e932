from pathlib import Path

import numpy as np
import pytest
import yaml

from ontogeny.agent.runs.brains import find_brain
from ontogeny.agent.teaching import watch, watch_film, watch_sources
from ontogeny.hardware.documents import BadInput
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


def test_a_task_is_fitted_to_the_body_that_the_brain_carries(cli, video, tmp_path):
    brain = find_brain("graduate")
    brain.state["body"]["play_area"] = {"x": [0.5, 0.7], "y": [-0.2, 0.2]}
    brain.save(file := tmp_path / "long_arm.npz")
    seen = cli("watch", video, "--brain", file, "--out", tmp_path / "t.yaml", "--json").json
    toys = yaml.safe_load(Path(seen["files"]["scene"]).read_text())["toys"]
    assert all(0.5 <= toy["at"][0] <= 0.7 for toy in toys.values())


def test_a_physical_robots_reach_is_the_one_that_it_learned(tmp_path):
    brain, file = find_brain("graduate"), tmp_path / "physical.npz"
    brain.state["body"] = {"bus": {"driver": "feetech"}}
    brain.save(file)
    assert np.array_equal(watch.play_area(None, str(file)), brain.state["model"]["play_area"])
    brain.passed.remove("reach")
    brain.save(file)
    with pytest.raises(BadInput, match="does not know its reach"):
        watch.play_area(None, str(file))


def test_the_graduate_is_not_offered_a_task_for_another_body(cli, video, tmp_path):
    said = cli("watch", video, "--body", "desk", "--out", tmp_path / "t.yaml").out
    assert "run --body desk" in said
    assert "--brain graduate" not in said


def test_demonstrations_that_share_nothing_are_each_listed(cli, clip, video, tmp_path):
    other = clip({"b": ((80, 150), (30, 60, 200))}).move("b", (250, 150)).leave()
    said = cli("watch", video, other.save(tmp_path / "other.mp4")).out
    assert "grasp" in said.partition("other.mp4:")[2]
    assert "No change was made every time" in said


def test_labels_at_one_spot_do_not_hide_each_other():
    canvas, taken = np.zeros((200, 300, 3), np.uint8), []
    for ink in (255, 0, 0), (0, 255, 0):
        watch_film._label(canvas, "thing", (100, 150), ink, taken)
    red, green = (canvas[..., channel].any(axis=1) for channel in (0, 1))
    assert red.any() and green.any()
    assert not (red & green).any()


def test_check_finds_a_missing_or_broken_file_of_looks(cli, tmp_path):
    (tree := tmp_path / "t.yaml").write_text(
        "root:\n  find_objects:\n    names: [tin]\n    looks: t.looks.yaml\n"
    )
    (problem,) = cli("check", tree, "--json").json["problems"]
    assert (problem["line"], "no file 't.looks.yaml'" in problem["message"]) == (4, True)
    (tmp_path / "t.looks.yaml").write_text("objects:\n  tin: {colours: {}}\n")
    (problem,) = cli("check", tree, "--json").json["problems"]
    assert (Path(problem["file"]).name, problem["line"]) == ("t.looks.yaml", 2)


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
        (["VIDEO", "--start", "500"], "before --start 500"),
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
