"""Signals, kills, full disks, damaged files and second processes."""

import json
import random
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from ontogeny.agent.runs import inbox
from ontogeny.agent.runs.checkpoints import Checkpoint, read_checkpoint
from ontogeny.agent.runs.folder import Run, is_live
from ontogeny.agent.runs.reader import Log

RUN = ("run", "course.yaml", "--plugin", "plugin.py")
SLOW = "root: {toss: {nap: 0.01}}"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def test_a_killed_run_resumes_to_the_log_of_one_that_never_was(write, raise_, start, cli):
    write("toss.yaml", SLOW)
    raise_("calm")
    for ticks, more in ((8, ()), (37, ("--resume",))):
        process = start(*RUN, *more, run="hit", ticks=ticks)
        process.kill()
        process.wait()
        summary = cli("log", "summary", "hit", "--json").json
        assert summary["ticks"] >= ticks
        assert (summary["live"], summary["sessions"][-1]["ending"]) == (False, None)
    assert read_checkpoint(Path("hit")).passed == ["first"]
    assert raise_("hit", "--resume", "--json").json["graduated"]
    assert cli("log", "diff", "calm", "hit", "--json").json["identical"]


@pytest.mark.parametrize("fatal", [1, 2, 7, 8, 9, 15])
def test_dying_at_any_checkpoint_changes_nothing(raise_, cli, monkeypatch, fatal):
    raise_("calm")
    rename, renames = Path.replace, iter(range(1, 99))

    def die(partial, path):
        if path.suffix == ".npz" and next(renames) == fatal:
            raise SystemExit
        return rename(partial, path)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Path, "replace", die)
        raise_("hit")
    assert raise_("hit", "--resume").status == 0
    assert cli("log", "diff", "calm", "hit", "--json").json["identical"]


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_run_cleanly_with_every_tick_saved(write, start, cli, number):
    write("toss.yaml", "root: {repeat: {child: {force_success: {child: {toss: {nap: 0.01}}}}}}")
    process = start(*RUN, "--json", run="run", ticks=3)
    process.send_signal(number)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in err) == (1, False)
    assert not json.loads(out)["graduated"]
    summary = cli("log", "summary", "run", "--json").json
    assert summary["sessions"][-1]["ending"] == "stopped"


def test_a_second_process_is_refused_and_a_reader_is_not(write, raise_, start, cli):
    write("toss.yaml", "root: {repeat: {child: {force_success: {child: {toss: {nap: 0.05}}}}}}")
    process = start(*RUN, run="run", ticks=1)
    for options in ((), ("--resume",)):
        refused = raise_("run", *options)
        assert (refused.status, "in use by another process" in refused.err) == (2, True)
    summary = cli("log", "summary", "run", "--json").json
    assert (summary["live"], len(summary["sessions"]), summary["set_aside"]) == (True, 1, [])
    process.kill()
    process.wait()
    assert not is_live(Path("run"))


def test_a_raising_behaviour_is_logged_and_a_resume_keeps_its_trial(write, raise_, cli):
    write("toss.yaml", "root: {sequence: [toss, divide]}")
    assert raise_("run").status == 1
    crash = cli("log", "why", "run", "--json").json["crash"]
    assert crash["node"] == "sequence/divide"
    assert "return 1 / 0" in crash["traceback"]
    assert raise_("run", "--resume", "--seed", 9).status == 2
    assert cli("log", "summary", "run", "--json").json["set_aside"] == []

    write("plugin.py", Path("plugin.py").read_text().replace("1 / 0", "1 / 1 == 1"))
    assert raise_("run", "--resume").status == 0
    summary = cli("log", "summary", "run", "--json").json
    assert summary["set_aside"] == [{"aside": 1, "first_tick": 0, "last_tick": 5}]
    assert summary["crashes"] == []
    assert "ZeroDivisionError" in cli("log", "why", "run", "--aside", 1).out


def test_a_behaviour_that_raises_as_it_is_halted_is_logged_too(play, cli):
    run = play("root: divide", "--plugin", "plugin.py", "--ticks", 1)
    crash = cli("log", "why", run, "--json").json["crash"]
    assert (crash["node"], crash["error"]) == ("divide", "RuntimeError: stuck")


@posix
def test_a_full_disk_is_named_and_the_run_goes_on_afterwards(raise_, start, cli):
    raise_("calm")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))"
    process = start(*RUN, run="run", ticks=0, prelude=limit)
    _, err = process.communicate(timeout=60)
    assert (process.returncode, "disk is full" in err, "Traceback" in err) == (2, True, False)
    assert 0 < cli("log", "summary", "run", "--json").json["ticks"] < 60
    assert raise_("run", "--resume").status == 0
    assert cli("log", "diff", "calm", "run", "--json").json["identical"]


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def scribble(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 4] + b"\xaa" * (len(content) - len(content) // 4))


def empty(path):
    path.write_bytes(b"")


def from_the_future(path):
    if path.suffix == ".json":
        path.write_text(json.dumps({"format": 2, "unheard_of": True}))
    elif path.suffix == ".npz":
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("ontogeny.agent.runs.state.FORMAT", 2)
            Checkpoint().save(path)
    else:
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 2")


@pytest.mark.parametrize("harm", [truncate, scribble, empty, from_the_future])
@pytest.mark.parametrize("name", ["log.sqlite", "checkpoint.npz", "manifest.json", "inbox.sqlite"])
def test_a_damaged_or_newer_file_is_named_and_left_alone(raise_, cli, fingerprint, harm, name):
    raise_("run", "--until", "first")
    harm(Path("run", name))
    before = fingerprint("run")
    refusals = [raise_("run", "--resume")]
    if name in ("log.sqlite", "manifest.json"):
        refusals += [cli("log", "summary", "run"), cli("replay", "run", "--plugin", "plugin.py")]
    for refused in refusals:
        assert refused.status == 2
        assert name in refused.err
        assert ("newer" if harm is from_the_future else "corrupt") in refused.err
    assert fingerprint("run") == before


def test_flipped_bytes_anywhere_in_a_log_give_an_answer_or_a_refusal(raise_, cli):
    raise_("run")
    chance, sound = random.Random(0), Path("run/log.sqlite").read_bytes()
    used = [at for at, byte in enumerate(sound) if byte]
    statuses = set()
    for _ in range(60):
        content = bytearray(sound)
        for at in chance.sample(used, 8):
            content[at] = chance.randrange(256)
        Path("hit.sqlite").write_bytes(content)
        for command in ("summary", "show", "why", "export", "diff run"):
            statuses.add(cli("log", *command.split(), "hit.sqlite").status)
    assert statuses == {0, 2}


def test_without_its_checkpoint_a_run_goes_back_to_the_last_stage_passed(raise_, cli):
    raise_("run")
    shutil.copytree("run", "hit")
    Path("hit/checkpoint.npz").unlink()
    Path("hit/revisions/000000060.npz").unlink()
    assert raise_("hit", "--resume").status == 0
    assert cli("log", "summary", "hit", "--json").json["set_aside"][0]["first_tick"] == 30
    assert cli("log", "diff", "run", "hit", "--json").json["identical"]


def test_an_acknowledged_entry_is_applied_once_however_the_run_dies(tmp_path):
    path, track = tmp_path / "run", {"track": np.arange(6.0)}
    with Run.create(path, "run", 0, {}) as run:
        inbox.post(path, "demonstration", {"name": "wave"}, track)
        assert [entry.details for entry in run.take_inbox()] == [{"name": "wave"}]
        run.checkpoint({})
        ids = [inbox.post(path, "demonstration", {"name": "nod"}, track, key="n") for _ in "12"]
        assert [entry.id for entry in run.take_inbox()] == ids[:1] == ids[1:]
    inbox.post(path, "hold", {"name": "later"})
    with Run.resume(path) as run:
        assert [entry.details["name"] for entry in run.take_inbox()] == ["nod", "later"]
        assert run.take_inbox() == []
    events = Log(path).events("inbox", payloads=True)
    assert [event["details"]["details"]["name"] for event in events] == ["wave", "nod", "later"]
    assert np.array_equal(events[1]["payload"]["track"], track["track"])
