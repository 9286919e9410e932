import json

import cv2
import numpy as np
import pytest

from ontogeny.agent.teaching.watch import events, learn
from ontogeny.agent.teaching.watch_sources import Viewing, from_pictures, see
from ontogeny.hardware.documents import BadInput

RED, BLUE = ((190, 40, 50), (240, 220, 60)), ((40, 70, 180),)
AREA = np.array([[0.21, -0.27], [0.39, 0.06]])


def watched(clip, frames=None):
    return from_pictures("clip", lambda: frames or clip.frames, clip.size, Viewing())


def assert_finds(clip, frames=None):
    """Every event is found, with no others, and under one name for each object."""
    found, names = events(watched(clip, frames)), {}
    assert [event["kind"] for event in found] == [kind for kind, *_ in clip.events]
    for event, (_, time, place, name) in zip(found, clip.events, strict=True):
        assert event["t"] == pytest.approx(time, abs=0.6)
        assert event["xy"] == pytest.approx(place, abs=16)
        assert names.setdefault(name, event["object"]) == event["object"]
    assert len(set(names.values())) == len(names)


def test_a_pause_in_mid_air_is_no_release(clip):
    assert_finds(clip({"a": ((80, 150), *RED)}).move("a", (300, 160), (190, 110), 3.0).leave())


def test_a_hand_that_passes_over_and_rests_moves_nothing(clip):
    shown = clip({"a": ((200, 150), *RED)}).go((200, 140)).wait(1.5).go((300, 120)).wait(1.5)
    assert events(watched(shown.leave())) == []


def test_identical_objects_are_told_apart_through_a_swap(clip):
    shown = clip({"a": ((90, 160), *BLUE), "b": ((290, 160), *BLUE)})
    assert_finds(shown.move("a", (190, 110)).move("b", (90, 160)).move("a", (290, 160)).leave())
    steps = learn([watched(shown)], AREA, None, "moves").task.steps()
    assert [step.split()[0] for step in steps] == ["detect", *["grasp", "release"] * 3]
    assert steps[-1] == "release blue_thing_1 where blue_thing_2 was"


@pytest.mark.parametrize("skin", [(110, 72, 52), (60, 160, 220)], ids=["dark skin", "a glove"])
def test_any_hand_will_do_on_a_checked_cloth(clip, skin):
    assert_finds(clip({"a": ((80, 150), *RED)}, skin, cloth=True).move("a", (300, 160)).leave())


def test_objects_may_leave_and_enter(clip):
    shown = clip({"a": ((200, 150), *RED), "b": ((-60, 120), *BLUE)})
    assert_finds(shown.move("a", (-60, 170)).move("b", (300, 140)).leave())


def test_changing_exposure_drift_and_repeated_frames_do_not_mislead(clip):
    shown = clip({"a": ((80, 150), *RED)}).move("a", (300, 160)).leave()
    frames = []
    for index, (time, _) in enumerate(shown.frames):
        shift = np.float32([[1, 0, 6 * np.sin(time)], [0, 1, time]])
        picture = shown.frames[index // 2 * 2][1]
        picture = cv2.warpAffine(picture, shift, shown.size, borderMode=cv2.BORDER_REFLECT)
        frames.append((time, cv2.convertScaleAbs(picture, alpha=0.6 if time > 2 else 1.0)))
    assert_finds(shown, frames)


def test_a_black_first_frame_does_not_set_the_exposure(clip):
    shown = clip({"a": ((80, 150), *RED)}).move("a", (300, 160)).leave()
    frames = [(0.0, 0 * shown.frames[0][1]), *shown.frames[1:]]
    assert {event["object"] for event in events(watched(shown, frames))} == {"red_yellow_thing"}


def test_a_camera_that_pans_is_refused_with_the_time(clip):
    shown = clip({"a": ((80, 150), *RED)}, cloth=True).wait(4)
    frames = [(t, np.roll(p, round(40 * max(t - 1, 0)), axis=1)) for t, p in shown.frames]
    with pytest.raises(BadInput, match=r"the camera moves.* by [12]\.\d s"):
        watched(shown, frames)


def test_the_demonstrators_left_becomes_the_robots(clip):
    shown = clip({"a": ((80, 130), *RED), "b": ((260, 160), *BLUE)}).move("a", (305, 160)).leave()
    showing = watched(shown)
    inferred, corrected = (learn([showing], AREA, side, "moves") for side in (None, "near"))
    assert inferred.sides == ["far"]
    assert str(inferred.task.goals[0]) == "red_yellow_thing left of blue_thing"
    assert str(corrected.task.goals[0]) == "red_yellow_thing right of blue_thing"
    assert showing.width == pytest.approx(384 / 30 * 0.08, rel=0.2)


@pytest.mark.parametrize("name", ["tin_to_tray", "wood_blocks"])
def test_real_clips_give_their_labelled_events(shared_data, name):
    path = shared_data / "tabletop" / f"{name}.mp4"
    labels, showing = (
        json.loads(path.with_suffix(".json").read_text()),
        see(str(path), Viewing(), print),
    )
    for event, label in zip(events(showing), labels["events"], strict=True):
        assert event["kind"] == label["kind"]
        assert event["t"] == pytest.approx(label["t"], abs=1)
        assert event["xy"] == pytest.approx(label["xy"], abs=labels["size"][0] / 15)
    hows = [goal.where.how for goal in learn([showing], AREA, None, "moves").task.goals]
    assert hows == {"tin_to_tray": ["in"], "wood_blocks": ["right_of", "on", "on"]}[name]
