"""The console's pause and stop, on emulated servos in the middle of a move."""

import time
from pathlib import Path

import pytest

from ontogeny.agent.live.remote import Remote
from ontogeny.agent.runtime import physical


@pytest.fixture
def turn(body_file, cli, tmp_path, monkeypatch):
    """Turn a joint by 0.5 rad, calling `meddle(bench, turned)` at each step of the world."""
    monkeypatch.chdir(tmp_path)
    Path("turn.yaml").write_text("root: {move_joints: {to: {joint1: 0.5}}}", encoding="utf-8")
    connect, benches = physical.connect, []

    def turn(meddle):
        def connected(*arguments):
            devices, bench = connect(*arguments)
            step, start = bench.step, bench.world.joints[0]

            def meddling():
                step()
                meddle(bench, abs(bench.world.joints[0] - start))

            bench.step = meddling
            benches.append((bench, step, start))
            return devices, bench

        monkeypatch.setattr(physical, "connect", connected)
        played = cli("play", "turn.yaml", "--body", body_file, "--out", "run", "--json")
        bench, step, start = benches[-1]
        for _ in range(30):
            step()
        assert all(motor.on for motor in bench.motors)
        return played.json["status"], abs(bench.world.joints[0] - start)

    return turn


def test_a_pause_neither_trips_nor_drops_the_arm(turn):
    when = {}

    def meddle(bench, turned):
        if "paused" not in when and turned > 0.1:
            Remote(Path("run")).pause()
            time.sleep(1)
            when["paused"] = bench.now()
        elif "paused" in when and "held at" not in when and bench.now() > when["paused"] + 1:
            when["held at"] = turned
            Remote(Path("run")).resume()

    assert turn(meddle) == ("success", pytest.approx(0.5, abs=0.06))
    assert 0.1 < when["held at"] < 0.35


def test_stop_halts_the_arm_where_it_is(turn):
    when = {}

    def meddle(bench, turned):
        if not when and turned > 0.1:
            Remote(Path("run")).stop()
            time.sleep(1)
            when["stopped at"] = turned

    assert turn(meddle) == ("stopped", pytest.approx(when["stopped at"], abs=0.12))
