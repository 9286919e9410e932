import numpy as np
import pytest
from mannequin import Mannequin
from repertoire import perform

from ontogeny.skills.people.attention import FORGET_S, Attention
from ontogeny.skills.people.keypoints import HIPS, Keypoints
from ontogeny.skills.people.pose import MIRROR, angle_between
from ontogeny.skills.people.viewpoint import Viewpoint


def shown(name, yaws, hide=()):
    """Return a gesture's true limbs, and its keypoints as the figure turns between two yaws."""
    rng = np.random.default_rng(0)
    figure, (times, limbs) = Mannequin(rng, distance=4), perform(name, rng, fps=30)
    frames = []
    for time, each, yaw in zip(times, limbs, np.linspace(*yaws, len(times)), strict=True):
        figure.turn(yaw)
        pixels = figure.project(figure.joints(*each))[0]
        pixels[list(hide)] = np.nan
        frames.append((time, Keypoints(pixels)))
    return limbs, frames


def error(limbs, frames, live=False, **how):
    seen = [sighting.arm.limbs for sighting in Viewpoint(**how).from_pictures(frames, live)]
    return np.degrees(angle_between(seen, limbs).mean())


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("yaw", [150, 180, -140])
def test_an_arm_that_points_away_is_not_taken_to_point_at_the_camera(yaw, live):
    limbs, frames = shown("beckon", (yaw, yaw))
    assert error(limbs, frames, live) < min(20, error(limbs, frames, depth="forward") / 2)


def test_a_person_may_turn_while_gesturing():
    limbs, frames = shown("wave", (-60, 60))
    assert error(limbs, frames) < 15 < error(limbs, frames, flat=True)


def test_a_seated_person_needs_no_hips():
    assert error(*shown("wave", (10, 10), hide=HIPS)) < 15


def test_a_hidden_wrist_gives_no_pose_and_each_frame_gets_one_answer():
    _, frames = shown("wave", (0, 0))
    for _, keypoints in frames[40:60]:
        keypoints.pixels[2] = np.nan
    frames[70] = frames[70][0], None
    seen = list(Viewpoint().from_pictures(frames))
    assert [sighting.time for sighting in seen] == [time for time, _ in frames]
    assert [n for n, sighting in enumerate(seen) if not sighting.arm] == [*range(40, 60), 70]


def test_live_answers_do_not_wait_for_later_frames():
    frames = iter(shown("wave", (0, 0))[1])
    next(Viewpoint().from_pictures(frames, live=True))
    assert next(frames)[0] == pytest.approx(1 / 30)


def test_a_left_arm_in_a_mirror_is_a_right_arm():
    _, frames = shown("salute", (20, 20))
    swapped = [4, 5, 6, 7, 0, 1, 2, 3, 8]
    mirrored = [(time, Keypoints(seen.pixels[swapped] * [-1, 1])) for time, seen in frames]
    right = np.array([sighting.arm.limbs for sighting in Viewpoint().from_pictures(frames)])
    assert error(right, mirrored, side="left", mirror=True) < 0.01
    assert error(right * MIRROR, mirrored, side="left") < 0.01


def test_the_flat_transform_copies_the_picture():
    _, frames = shown("point_aside", (30, 30))
    time, keypoints = frames[len(frames) // 2]
    (sighting,) = Viewpoint(flat=True).from_pictures([(time, keypoints)])
    across, down = keypoints.pixels[1] - keypoints.pixels[0]
    assert angle_between(sighting.arm.upper[1:], [across, -down]) < 1e-6


def test_attention_stays_with_one_person_until_they_have_long_gone():
    ours = shown("wave", (0, 0))[1][0][1]
    larger = Keypoints(ours.pixels * 1.2 + [150, -40])
    attention = Attention()
    assert attention.pick(0.0, [ours]) == 0
    assert attention.pick(0.1, [larger, ours]) == 1
    assert attention.pick(2.0, [larger]) is None
    assert attention.pick(2.1, [larger, ours]) == 1
    assert attention.pick(2.2 + FORGET_S, [larger]) == 0
    assert [Attention(which).pick(0, [ours, larger]) for which in ("main", "left")] == [1, 0]
