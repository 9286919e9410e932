import itertools

import numpy as np
import pytest
from mannequin import Mannequin
from repertoire import perform

from ontogeny.hardware.sources.tables import read_trc
from ontogeny.hardware.sources.video import read_video
from ontogeny.skills.people.keypoints import HIPS, JOINTS, SHOULDERS
from ontogeny.skills.people.silhouette import Patch, SilhouetteTracker
from ontogeny.skills.people.tracker import NetworkTracker
from ontogeny.skills.people.viewpoint import Viewpoint

RAISED = np.array([[0.2, -1, -0.2], [0.2, 0, 1]])


def every(step, path, count=None):
    return itertools.islice(read_video(path), 0, count and count * step, step)


def test_the_wrist_is_near_four_cameras_truth_and_twice_as_near_as_the_papers(
    shared_data, networks
):
    tracker = NetworkTracker(networks)
    video = every(3, shared_data / "video" / "pose2sim_cam01.mp4")
    frames = [(time, tracker.see(time, picture)) for time, picture in video]
    joints = read_trc(shared_data / "keypoints" / "pose2sim_balancing.trc", {}).joints
    points = np.stack([joints[name][::3, 0] for name in JOINTS], axis=1)
    truth = np.array([each.arm.limbs for each in Viewpoint().from_space(enumerate(points))])

    def error(depth):
        seen = [each.arm.limbs for each in Viewpoint(depth=depth).from_pictures(frames)]
        return np.linalg.norm([0.27, 0.25] @ (seen - truth), axis=1).mean()

    assert error("solve") < min(0.15, error("forward") / 2)


@pytest.mark.parametrize("clip", ["bottles", "neg_hand_gestures"])
def test_hands_and_things_are_not_taken_for_a_person(shared_data, networks, clip):
    tracker, fooled = NetworkTracker(networks), 0
    for time, picture in every(20, shared_data / "tabletop" / f"{clip}.mp4", 30):
        fooled += bool(networks.detect(picture))
        assert tracker.see(time, picture) is None
    assert fooled


def test_a_signer_is_tracked_with_the_hips_cut_off(shared_data, networks):
    tracker = NetworkTracker(networks)
    for time, picture in list(every(6, shared_data / "video" / "asl_book.mkv"))[4:12]:
        pixels = tracker.see(time, np.ascontiguousarray(picture[:372])).pixels
        assert np.isfinite(pixels[:3]).all() and np.isnan(pixels[HIPS]).all()


@pytest.mark.parametrize(("which", "column"), [("main", 290), ("right", 560)])
def test_of_two_people_one_is_followed_throughout(shared_data, networks, which, column):
    tracker = NetworkTracker(networks, which)
    video = every(5, shared_data / "video" / "pose2sim_two_people.mp4")
    seen = [person for time, picture in video if (person := tracker.see(time, picture))]
    hips = np.array([person.pixels[HIPS, 0].mean() for person in seen])
    assert len(seen) >= 18
    assert abs(hips[0] - column) < 90 and abs(np.diff(hips)).max() < 60


def test_a_stranger_who_takes_the_persons_place_is_not_followed(networks):
    ours, stranger = (Mannequin(np.random.default_rng(0)) for _ in range(2))
    ours.shirt, stranger.shirt = (170, 50, 50), (60, 90, 160)
    tracker = NetworkTracker(networks)
    figures = [ours, ours, stranger, stranger, ours]
    seen = [tracker.see(n / 5, figure.draw(*RAISED)) for n, figure in enumerate(figures)]
    assert [person is not None for person in seen] == [True, True, False, False, True]


@pytest.mark.parametrize("marked", [False, True])
def test_the_papers_pipeline_follows_a_hand_under_changing_light(marked):
    rng = np.random.default_rng(3)
    figure, (times, limbs) = Mannequin(rng), perform("wave", rng, fps=10)
    hand = figure.project([figure.joints(*limbs[0])[2] - [0, 0, 0.04]])[0][0] / figure.size
    patch = Patch((*(hand - 0.006), *(hand + 0.006)), 1.5) if marked else None
    tracker = SilhouetteTracker("right", patch=patch)

    def filmed(picture):
        light = rng.uniform(0.85, 1.0)
        return (picture * light + rng.integers(0, 6, picture.shape)).astype(np.uint8)

    assert not any(tracker.see(time, filmed(figure.room)) for time in np.arange(0, 1.5, 0.1))
    errors = []
    for time, each in zip(times + 1.5, limbs, strict=True):
        seen = tracker.see(time, filmed(figure.draw(*each))).pixels
        errors.append(np.linalg.norm(seen - figure.project(figure.joints(*each))[0], axis=1))
    centimetres = np.median(np.nan_to_num(errors, nan=1e3), axis=0) * figure.distance / 5.76
    assert centimetres[[*SHOULDERS, 1, 2]].max() < 6
