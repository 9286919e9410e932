"""Watching and steering. Most need no robot, so they are quick."""

import subprocess
import sys
import time
from pathlib import Path

import pytest

from ontogeny.agent.live import pacer
from ontogeny.agent.live.link import Link
from ontogeny.agent.live.remote import Remote
from ontogeny.agent.runs.reader import Log

FOREVER = "root: {repeat: {child: {sequence: [{wait: {seconds: 0.2}}, {succeed: {name: mark}}]}}}"
PLAY = "play", "forever.yaml", "--ticks", 10**9


@pytest.fixture(autouse=True)
def forever(project, write):
    write("forever.yaml", FOREVER)


def test_a_headless_play_can_be_paused_stepped_and_resumed(visit):
    def act(person):
        person.pause()
        still = person.sees(lambda now: now.paused)
        assert person.sees(lambda now: now.number > still.number + 1).tick == still.tick
        for _ in range(3):
            person.step()
        stepped = person.sees(lambda now: now.paused and now.tick >= still.tick + 3)
        assert person.sees(lambda now: now.number > stepped.number + 1).tick == still.tick + 3
        person.resume()
        person.sees(lambda now: not now.paused and now.tick > still.tick + 100)

    result = visit(act, *PLAY)
    assert (result.status, result.json["status"]) == (1, "stopped")


def test_a_breakpoint_pauses_each_time_that_even_an_instant_node_runs(visit):
    ticks = []

    def act(person):
        person.set_breakpoints(["repeat/sequence/mark"])
        for _ in range(3):
            now = person.sees(lambda now: now.paused and now.tick > max(ticks, default=-1))
            assert "repeat/sequence/mark" in now.paused
            ticks.append(now.tick)
            person.resume()
        person.sees(lambda now: now.paused)

    visit(act, *PLAY)
    assert ticks[1] - ticks[0] == ticks[2] - ticks[1] in (6, 7)


def test_a_snapshot_says_what_the_log_says_of_that_tick(visit):
    seen = []

    def act(person):
        person.pause()
        seen.append(person.sees(lambda now: now.paused and now.tick > 0))

    visit(act, "play", "grasp", "--brain", "graduate", "--scene", "toys_and_mat", "--ticks", 10**6)
    now, logged = seen[0].moment, Log("run").at(seen[0].tick)
    for key in ("time", "stage", "trial", "tree", "status", "blackboard", "joints", "commands"):
        assert now[key] == logged[key], key
    outline = [[(n["path"], n["depth"], n["status"]) for n in at["nodes"]] for at in (now, logged)]
    assert outline[0] == outline[1]
    assert seen[0].scenery["pose"] and "servo_grasp" in seen[0].work_text


def test_real_time_is_no_faster_than_life(visit):
    def act(person):
        person.set_pace("real")
        began, first = time.monotonic(), person.sees(lambda now: now.pace == "real")
        person.sees(lambda now: now.tick >= first.tick + 20)
        assert time.monotonic() - began > 18 / 30

    visit(act, *PLAY)


def test_a_paused_robot_whose_watcher_has_gone_goes_on(visit, monkeypatch):
    monkeypatch.setattr(pacer, "ABANDONED_S", 0.5)

    def act(person):
        person.set_breakpoints(["repeat/sequence/mark"])
        tick = person.sees(lambda now: now.paused).tick
        person.until(lambda: Log("run").ticks > tick + 5000)

    assert "nobody has watched" in visit(act, *PLAY).err


def test_watching_and_pausing_never_change_a_run(visit, cli):
    def act(person):
        person.set_breakpoints(["sequence/reach"])
        person.pause()
        person.sees(lambda now: now.paused)
        person.step()
        while person.live:
            person.snapshot()
            person.resume()
            time.sleep(0.03)

    command = "play", "reach", "--brain", "graduate", "--ticks", 400
    visit(act, *command)
    cli(*command, "--out", "alone")
    result = cli("log", "diff", "run", "alone", "--json").json
    assert result["identical"] and result["ticks"] == [400, 400]


SLOW = """
import time
from pathlib import Path
from ontogeny.behaviours.engine.leaf import Leaf

class Ponder(Leaf):
    def run(self):
        while not Path("go").exists():
            yield
        time.sleep(3600)
"""


def test_stop_breaks_into_a_tick_that_takes_an_hour(visit, write):
    def act(person):
        Path("go").touch()
        person.sees(lambda now: now.thinking)

    write("slow.yaml", "root: ponder")
    result = visit(act, "play", "slow.yaml", "--ticks", 10**9, "--plugin", write("slow.py", SLOW))
    assert result.json["reason"] == "stopped by a stop request"
    assert Log("run").summary()["sessions"][0]["ending"] == "stopped"


def test_a_stop_meant_for_an_earlier_process_does_not_reach_the_next(cli, write):
    write("school.yaml", "stages: {a: {tree: a.yaml, pass: {success_rate: {at_least: 0.5}}}}")
    write("a.yaml", "root: {wait: {seconds: 5}}")
    cli("run", "school.yaml", "--out", "run")
    Remote(Path("run")).stop()
    assert cli("demote", "run", "a").status == 0
    assert cli("run", "--resume", "--out", "run").status == 0


def test_a_message_that_is_half_written_is_not_read():
    link = Link(Path())
    link.write("arm", {"limbs": "whole"})
    assert link.read("arm") == {"limbs": "whole"}
    Path("link").write_bytes(Path("link").read_bytes().replace(b"whole", b"whale"))
    assert link.read("arm") is None
    assert not link.write("arm", "x" * 5000) and link.read("hand") is None


def test_the_outside_end_does_not_import_the_simulator():
    code = "import sys, ontogeny.agent.live.remote; sys.exit('mujoco' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("more", [["--awake", "--no-log"], ["--port", "8000"], ["--no-browser"]])
def test_options_that_cannot_go_together_leave_no_folder(cli, more):
    assert cli("play", "forever.yaml", *more).status == 2
    assert not Path("runs").exists()
