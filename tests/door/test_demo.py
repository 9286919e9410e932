import subprocess
import sys
import zipfile

import pytest
from client import ONTOGENY, until, wave_csv, workers_of
from filelock import FileLock
from flood import flood

from ontogeny.agent.console.served import Served
from ontogeny.agent.runs import inbox
from ontogeny.agent.teaching import backlog, intake, media
from ontogeny.agent.teaching.demonstrations import Demonstrations
from ontogeny.hardware.sources import video


@pytest.fixture
def no_worker(run):
    """Holds the workers' lock, until it is released."""
    with FileLock(intake.lock_of(run, intake.OTHERS)) as lock:
        yield lock


def kinds(run):
    return [entry.kind for entry in inbox.headings(run)]


def test_demo_says_what_was_understood(cli, run, wave):
    result = cli("demo", wave, "--to", run, "--name", "hello", "--keep", "--json")
    assert result.status == 0 and result.json["accepted"] is True
    assert result.json["understood"]["steps"] == ["A gesture of 1.0 s, by the right arm."]
    assert (run.parent / "gestures" / "hello.yaml").exists()
    assert not intake.stored_files(run)


def test_nothing_heavy_is_imported_before_the_acknowledgement(run, wave, no_worker):
    arguments = ["demo", str(wave), "--to", str(run), "--wait", "stored"]
    script = (
        f"import sys; from ontogeny.agent.cli.main import invoke; assert not invoke({arguments})\n"
        "assert not {'numpy', 'av', 'cv2', 'fastapi'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_video_that_can_be_read_can_be_sent():
    assert media.VIDEO.suffixes == video.SUFFIXES


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.csv", None, "no such file"),
        ("webcam", None, "ontogeny console"),
        ("a.txt", b"x", "not a kind of file"),
        ("a.csv", b"a,b\n1,2", "no header"),
    ],
)
def test_a_bad_source_is_not_accepted(cli, run, tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    result = cli("demo", name, "--to", run, "--json")
    assert (result.status, result.json["accepted"]) == (2, False)
    assert cause in result.json["error"] and cause in result.err


def test_a_folder_that_is_no_run_is_left_alone(cli, wave, tmp_path):
    assert cli("demo", wave, "--to", tmp_path).status == 2
    assert "no robot is running" in cli("demo", wave).err
    assert list(tmp_path.iterdir()) == [wave]


def test_a_run_that_can_be_resumed_takes_it_and_says_that_it_waits(cli, held, wave):
    held.__exit__(None, None, None)
    result = cli("demo", wave, "--to", held.path, "--wait", "done", "--json")
    assert (result.status, result.json["accepted"], result.json["live"]) == (1, True, False)
    assert "not running" in result.json["why"] and "--resume" in result.err
    until(lambda: not workers_of(held.path))


def test_an_upload_is_understood_once_after_its_worker_was_killed(cli, run, wave, no_worker):
    id_ = cli("demo", wave, "--to", run, "--wait", "stored", "--json").json["id"]
    demonstrations, (file,) = Demonstrations.of(run), intake.stored_files(run)
    assert demonstrations.one(id_)["state"] == "understanding"
    wave.unlink()
    no_worker.release()
    demonstrations.wait(id_, "understood")
    for worker in workers_of(run):
        worker.kill()
    file.write_bytes(wave_csv())  # as if the kill had come just before it was removed
    demonstrations.wait(id_, "understood")
    assert kinds(run) == ["upload", "gesture"]


def test_a_file_that_kills_every_worker_is_given_up(cli, run, wave, no_worker):
    id_ = cli("demo", wave, "--to", run, "--wait", "stored", "--json").json["id"]
    intake.stored_files(run)[0].with_suffix(".attempts").write_bytes(b"." * backlog.MAX_ATTEMPTS)
    no_worker.release()
    assert cli("demo", wave, "--to", run).status == 0
    assert "died 3 times" in Demonstrations.of(run).one(id_)["why"]


def test_one_discarded_before_it_is_understood_never_reaches_the_robot(cli, run, wave, no_worker):
    id_ = cli("demo", wave, "--to", run, "--wait", "stored", "--keep", "--json").json["id"]
    demonstrations = Demonstrations.of(run)
    demonstrations.discard(id_)
    no_worker.release()
    demonstrations.wait(id_, "understood")
    assert demonstrations.one(id_)["state"] == "discarded" and "gesture" not in kinds(run)


def test_the_inbox_has_a_length(cli, run, wave, no_worker, monkeypatch):
    monkeypatch.setattr(intake, "MAX_WAITING", 2)

    def send(key):
        return cli("demo", wave, "--to", run, "--wait", "stored", "--key", key, "--json").json

    assert [send(key)["accepted"] for key in "abca"] == [True, True, False, True]
    Demonstrations.of(run).discard(1)
    assert send("c")["accepted"]


def test_an_entry_cannot_name_a_file_outside_the_uploads(cli, run, wave):
    label = {"file": "../../wave.csv", "source": "a.csv", "digest": "", "particulars": {}}
    inbox.post(run, "upload", label)
    assert cli("demo", wave, "--to", run).status == 0
    assert wave.exists() and len(Demonstrations.of(run).all()) == 1


def test_one_person_is_mirrored_at_a_time(run, monkeypatch):
    monkeypatch.setattr("ontogeny.agent.console.served._SILENT_S", 1e9)
    served = Served(run)
    served.give_floor("ada")
    with pytest.raises(intake.Conflict, match="someone else"):
        served.give_floor("bob")
    served.yield_floor("ada")
    served.give_floor("bob")


def test_every_kind_of_motion_file_is_understood(cli, run, shared_data, tmp_path):
    packed = shared_data / "keypoints" / "openpose_cam01.zip"
    with zipfile.ZipFile(packed) as archive:
        archive.extractall(tmp_path / "frames")
    for source in (
        shared_data / "mocap" / "cmu_jumping_jacks.bvh",
        shared_data / "keypoints" / "pose2sim_balancing.trc",
        packed,
        next((tmp_path / "frames").rglob("*.json")).parent,
    ):
        result = cli("demo", source, "--to", run, "--json")
        assert result.status == 0 and result.json["understood"]["seconds"] > 0.5, result.err


@pytest.mark.slow
def test_a_headless_robot_does_what_it_is_shown(cli, wave, tmp_path):
    command = [ONTOGENY, "play", "idle", "--brain", "graduate", "--awake"]
    (tmp_path / "broken.yaml").write_text("root: fail", encoding="utf-8")
    with subprocess.Popen(command) as robot:
        try:
            until(lambda: list(tmp_path.glob("runs/*/manifest.json")))
            assert cli("demo", "broken.yaml", "--wait", "done").status == 1
            result = cli("demo", wave, "--wait", "done", "--json")
            assert (result.status, result.json["state"]) == (0, "done")
        finally:
            robot.terminate()


@pytest.mark.slow
def test_no_acknowledged_demonstration_is_lost_or_doubled_by_a_kill(tmp_path):
    result = flood(tmp_path, 24)
    assert result["faults"] == []
    assert result["acknowledged"] == result["listed"] == 21
    assert result["acknowledged_before_the_kill"] < 21


def test_a_gesture_that_was_kept_can_be_shown_again(cli, run, wave):
    cli("demo", wave, "--to", run, "--name", "hello", "--keep")
    kept = run.parent / "gestures" / "hello.yaml"
    shown = cli("demo", kept, "--to", run, "--json").json
    assert (shown["kind"], shown["understood"]["steps"]) == ("gesture", ["A gesture of 1.0 s."])
    kept.write_text("version: 1\nposes: [[0, 1]]", encoding="utf-8")
    broken = cli("demo", kept, "--to", run, "--json")
    assert broken.status == 2 and broken.json["error"].startswith("hello.yaml:2: ")
