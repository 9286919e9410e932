import csv
from pathlib import Path

import numpy as np
import pytest
from fake_camera import FakeCamera
from mannequin import Mannequin

from ontogeny.agent.authoring.play import Setup
from ontogeny.agent.teaching.demonstrator import Demonstrator, Watching
from ontogeny.agent.teaching.imitate import Imitation, Imitator
from ontogeny.agent.teaching.pacing import ticks
from ontogeny.hardware.sim.referee import Referee
from ontogeny.hardware.sources.video import read_video, video_writer
from ontogeny.skills.people.pose import MIRROR, angle_between


@pytest.fixture
def imitate(cli):
    def run(source, *options):
        result = cli("imitate", source, "--brain", "graduate", "--out", "o.csv", "--json", *options)
        if result.status != 2:
            rows = np.genfromtxt("o.csv", delimiter=",", skip_header=1)
            result.times = rows[:, 0]
            result.seen, result.done = (rows[:, n : n + 6].reshape(-1, 2, 3) for n in (1, 7))
        return result

    return run


def test_the_robot_directs_traffic_within_five_degrees(imitate, shared_data):
    result = imitate(shared_data / "mocap" / "cmu_13_26.bvh")
    assert result.status == 0
    assert result.json["frames"] == result.json["frames_tracked"] == 3029
    assert np.allclose(result.times, np.arange(758) / 30, atol=1e-5)
    medians = np.degrees(np.median(angle_between(result.seen[:-2], result.done[2:]), axis=0))
    assert medians.max() < 5
    assert list(result.json["score"]["median"].values()) == pytest.approx(medians, abs=0.01)
    with Path("o.csv").open() as file:
        header = next(csv.reader(file))
    assert header[:2] + header[-4:] == [
        "t",
        "seen_upper_x",
        "upper_z",
        "fore_x",
        "fore_y",
        "fore_z",
    ]


def test_a_left_arm_is_mirrored_unless_asked_otherwise(imitate, recording):
    swapped = [4, 5, 6, 7, 0, 1, 2, 3, 8]
    right = imitate(recording("salute")).seen
    left = recording("salute", yaw=70, change=lambda _, points: points[:, swapped] * MIRROR)
    assert np.allclose(imitate(left, "--arm", "left").seen, right, atol=1e-3)
    assert np.allclose(imitate(left, "--mapping", "mirror").seen, right, atol=1e-3)
    same_way = imitate(left, "--arm", "left", "--mapping", "anatomical")
    assert np.allclose(same_way.seen, right * MIRROR, atol=1e-3)


@pytest.mark.parametrize("metric", ["hand", "image"])
def test_the_free_elbow_map_matches_the_wrist_and_not_the_elbow(imitate, recording, metric):
    result = imitate(recording("wave", speed=0.7), "--metric", metric)
    assert result.json["score"]["unit"] == "mm"
    assert result.json["score"]["median"]["wrist"] < 10
    assert np.degrees(np.median(angle_between(result.seen[:-2, 0], result.done[2:, 0]))) > 10


def test_while_the_arm_is_unseen_the_robot_says_so_and_holds_still(imitate, recording):
    def hide(times, points):
        points[(times > 1) & (times < 2.5), 2] = np.nan
        return points

    result = imitate(recording("flap", change=hide))
    hidden = (result.times > 1.01) & (result.times < 2.49)
    assert np.isnan(result.seen[hidden]).all() and np.isfinite(result.seen[~hidden]).all()
    assert np.ptp(result.done[hidden][4:], axis=0).max() < 0.002
    assert "the arm is not seen; holding still" in result.err
    assert result.json["unseen"] == [[1.033, 2.467]]
    resumed = angle_between(*result.done[np.flatnonzero(hidden)[-1] + [1, 3]])
    assert np.degrees(resumed.max()) < 6


@pytest.mark.parametrize("scene", ["open_floor", "two_cubes"])
def test_a_wild_arm_is_followed_within_limits_and_clear_of_everything(recording, scene):
    def through_the_body(times, points):
        aims = np.random.default_rng(1).normal([0, 0.15, -0.05], 0.25, (len(times) // 12 + 1, 2, 3))
        # Over a table nearly every random aim is blocked, so it ends with a jump to a clear one.
        aims[-3:] = points[0, 0] + np.array([[0.1, -0.25, 0.05], [0.3, -0.3, 0.2]])
        points[:, 1:3] = np.repeat(aims, 12, axis=0)[: len(times)]
        return points

    watching = Watching(source=str(recording("wave", "flap", change=through_the_body)))
    imitator = Imitator(Imitation(watching=watching, setup=Setup(brain="graduate", scene=scene)))
    being, bound = imitator.being, set()
    for row in imitator.follow(ticks(Demonstrator(watching, print))):
        bound.add(row.bound_by)
        assert not Referee(being.caregiver).collided()
        assert not being.command.limited or being.command.limited.startswith("held")
    assert {"speed", "clearance"} <= bound


def test_an_empty_room_moves_nothing(imitate, models):
    with video_writer(Path("room.mp4"), 30) as add:
        for _ in range(15):
            add(Mannequin(np.random.default_rng(0)).room)
    result = imitate("room.mp4", "--models", models, "--save", "nothing")
    assert (result.status, result.json["frames"], result.json["frames_tracked"]) == (1, 15, 0)
    assert np.ptp(result.done, axis=0).max() < 1e-3
    assert not Path("gestures").exists()


def test_the_video_shows_the_skeleton_beside_a_moving_robot(imitate, models, shared_data):
    clip = shared_data / "video" / "asl_thanks.mkv"
    result = imitate(clip, "--models", models, "--end", 0.8, "--video", "both.mp4")
    assert result.json["frames_tracked"] == result.json["frames"] > 20
    frames = np.array([picture for _, picture in read_video(Path("both.mp4"))]).astype(int)
    assert len(frames) == len(result.times)
    skeleton = abs(frames[:, :360, :480] - [255, 110, 20]).max(axis=-1) < 40
    assert skeleton.sum(axis=(1, 2)).min() > 150
    assert (abs(frames[0] - frames[-1])[:360, 480:] > 50).sum() > 500


def test_a_webcam_is_followed_live(imitate, models, monkeypatch):
    picture = Mannequin(np.random.default_rng(0)).draw([0, -1, 0], [0, 0, 1])
    monkeypatch.setattr("cv2.VideoCapture", lambda _: FakeCamera([picture] * 9000))
    result = imitate("webcam", "--models", models, "--end", 3)
    assert result.status == 0 and result.json["latency_ms"]["median"] > 0
    assert np.degrees(angle_between(result.done[-1], [[0, -1, 0], [0, 0, 1]]).max()) < 25


def test_a_logged_imitation_replays_exactly(imitate, recording, cli):
    assert imitate(recording("salute"), "--log", "kept").status == 0
    assert cli("replay", "kept", "--json").json["matches"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["missing.bvh"], "no such file"),
        (["notes.txt"], ".bvh, .trc"),
        (["fake.mp4"], "not a video"),
        (["{}", "--out", "{}"], "would overwrite the source"),
        (["{}", "--video", "nowhere/a.mp4"], "a folder that exists"),
        (["{}", "--save", "../up"], "cannot name a gesture"),
        (["{}", "--start", "99"], "ends before --start"),
        (["{}", "--joint", "right_elbo=nose"], "did you mean 'right_elbow'"),
        (["{}", "--skin", "1,2"], "four fractions"),
        (["{}", "--brain", "nobody"], "no brain"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(cli, recording, options, message):
    source = recording("salute")
    for name in ("notes.txt", "fake.mp4"):
        Path(name).write_text("hello")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = cli("imitate", "--brain", "graduate", *(each.format(source) for each in options))
    assert result.status == 2 and message in result.err.splitlines()[-1]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_unknown_kind_of_file_is_answered_with_every_known_kind(cli):
    Path("a.png").touch()
    result = cli("imitate", "a.png", "--brain", "graduate")
    assert result.status == 2
    assert all(kind in result.err for kind in (".mp4", ".bvh", ".trc", ".csv", ".tsv", ".json"))
