from dataclasses import replace

import numpy as np
import pytest

from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Command, Frame
from ontogeny.hardware.real.robot import RealRobot
from ontogeny.hardware.safety import SafetyError


def swing(robot, ticks, joint=0, speed=0.75, feeling=False):
    """Turn one joint steadily, from wherever it was last sent."""
    robot.observe()
    targets = robot.act(Command(np.full(6, np.nan))).targets.copy()
    for _ in range(ticks):
        robot.observe()
        targets[joint] += speed * TICK_S
        robot.act(Command(targets.copy(), feeling=feeling))


def assert_stops_and_holds(bench, since):
    bench.wait_until(since + 0.2)
    before = bench.world.joints
    bench.step()
    assert np.abs(bench.world.joints - before)[:-1].max() / TICK_S < 0.15
    bench.wait_until(since + 2)
    assert np.abs(bench.world.joints - before)[:-1].max() < 0.06
    assert all(motor.on for motor in bench.motors)


def test_nothing_moves_before_it_is_engaged(rig):
    robot = RealRobot(rig.body, rig.devices)
    robot.observe()
    with pytest.raises(RuntimeError, match="agreed"):
        robot.act(Command(robot.spec.column("rest")))
    rig.bench.step()
    assert not any(motor.on for motor in rig.bench.motors)


def test_it_starts_slowly_from_where_it_is(rig):
    bench = rig.bench
    rest = bench.world.joints
    bench.held = bench.held + np.array([0.4, -0.2, 0, 0.2, -0.3, 0])
    bench.wait_until(1)
    robot, path = RealRobot(rig.body, rig.devices), [bench.world.joints]
    robot.engage()
    bench.held = None
    path += [bench.world.joints for _ in robot.creep_to_rest()]
    assert np.abs(np.diff(path, axis=0)).max() / TICK_S < 0.4
    assert np.abs(path[-1] - rest).max() < 0.04


def test_it_will_not_start_far_from_its_rest(rig):
    rig.bench.held = rig.bench.held + np.array([1.0, 0, 0, 0, 0, 0])
    rig.bench.wait_until(1)
    with pytest.raises(BadInput, match="joint1 is 57 degrees from its rest"):
        RealRobot(rig.body, rig.devices).engage()
    assert not any(motor.on for motor in rig.bench.motors)


def test_a_far_command_goes_out_as_one_step(robot):
    rest = robot.spec.column("rest")
    sent = robot.act(Command(rest + 9))
    assert np.allclose(sent.targets - rest, robot.spec.column("max_speed") * TICK_S)
    assert "speed" in sent.limited


def test_sag_is_trimmed_away(robot):
    rest = robot.spec.column("rest")
    for _ in range(20):
        seen = robot.observe()
        robot.act(Command(rest))
    assert np.abs(seen.joints - rest)[:-1].max() < 0.004


def test_fingers_that_close_on_nothing_feel_nothing(robot):
    shut = robot.spec.column("rest")
    shut[-1] = robot.spec.joints[-1].low
    for _ in range(40):
        assert not robot.observe().contact.any()
        robot.act(Command(shut))


def freeze_camera(bench):
    camera = bench.cameras[1]
    frame = camera.latest()
    camera.frozen = Frame(frame.time, lambda image=frame.image: image)


FAULTS = {
    "right camera has sent nothing": freeze_camera,
    "servo 1 does not answer": lambda bench: setattr(bench.wire, "lost", 1.0),
    "is its cable out": lambda bench: bench.wire.unplug(),
    "joint2 is at 65 C": lambda bench: setattr(bench.motors[1], "celsius", 65),
    "joint3 says that it is overloaded": lambda bench: setattr(bench.motors[2], "overloaded", True),
    "stalled for 0.": lambda bench: bench.wait_until(bench.now() + 0.3),
}


@pytest.mark.parametrize("reason", FAULTS)
def test_a_fault_stops_the_arm_for_good_and_it_holds(rig, robot, reason):
    swing(robot, 15)
    since = rig.bench.now()
    FAULTS[reason](rig.bench)
    with pytest.raises(SafetyError, match=reason):
        swing(robot, 15)
    assert_stops_and_holds(rig.bench, since)
    with pytest.raises(SafetyError, match=reason):
        robot.act(Command(robot.spec.column("rest")))


def press(rig, robot, feeling):
    """Swing the hand onto the table until the arm is stopped. Returns why, and when it touched."""
    bench, step, touches = rig.bench, rig.bench.step, []
    down = np.sign(np.subtract(*bench.encoders(np.array([[1] * 6, [0] * 6])))[1])

    def watched():
        step()
        touches.extend([bench.now()] * bench.world.data.ncon)

    bench.step = watched
    with pytest.raises(SafetyError, match=r"met something|off its course") as stop:
        swing(robot, 80, joint=1, speed=down * 0.75, feeling=feeling)
    return str(stop.value), touches[0]


def test_striking_the_table_stops_the_arm_at_once_and_it_does_not_press_on(rig, robot):
    _, touched = press(rig, robot, feeling=False)
    assert rig.bench.now() < touched + 0.11
    assert_stops_and_holds(rig.bench, touched)
    assert max(abs(motor.load) for motor in rig.bench.motors[:-1]) < 0.3


def test_a_hand_that_expects_a_touch_is_still_stopped_by_its_load(rig, robot):
    reason, _ = press(rig, robot, feeling=True)
    assert "moved it by" not in reason
    rig.bench.wait_until(rig.bench.now() + 0.5)
    assert max(abs(motor.load) for motor in rig.bench.motors[:-1]) < 0.4


def test_a_late_tick_is_not_taken_for_contact(rig, robot):
    start = robot.observe().joints[0]
    for late in (2, 3, 5):
        swing(robot, 12)
        rig.bench.wait_until(rig.bench.now() + late * TICK_S)
    swing(robot, 12)
    assert robot.observe().joints[0] > start + 1


def test_a_slow_reply_is_not_taken_for_contact(rig, robot):
    """Its reading spans two ticks, and the next is then due at once."""
    read, delays = rig.bus.read, [0] * 10 + [TICK_S] + [0] * 20

    def dawdle(ids):
        rig.bench.wait_until(rig.bench.now() + delays.pop())
        return read(ids)

    rig.bus.read = dawdle
    swing(robot, 30)
    assert not any(delays)


@pytest.mark.parametrize("error", [-0.025, 0.1])
def test_one_wrong_angle_is_not_taken_for_contact(rig, robot, error):
    read, wrong = rig.bus.read, [0.0] * 20 + [error] + [0.0] * 15

    def misread(ids):
        first, *others = read(ids)
        return [replace(first, angle=first.angle + wrong.pop()), *others]

    rig.bus.read = misread
    swing(robot, 30)
    assert error not in wrong


def test_a_rehearsal_does_not_time_out_on_a_busy_machine(rig, monkeypatch):
    monkeypatch.setattr("serial.serialutil.Timeout.expired", lambda self: not self.is_infinite)
    assert len(rig.bus.read([1, 2, 3])) == 3


def test_one_wild_reading_and_a_pause_at_rest_stop_nothing(rig, robot):
    read, wild = rig.bus.read, [150]
    rig.bus.read = lambda ids: [replace(r, celsius=wild.pop() if wild else 35) for r in read(ids)]
    robot.observe()
    robot.halt()
    rig.bench.wait_until(rig.bench.now() + 1)
    swing(robot, 5)
    assert robot.observe().joints[0] > robot.spec.joints[0].rest + 0.02


def test_late_frames_pause_the_arm_and_it_goes_on(rig, robot):
    swing(robot, 10)
    freeze_camera(rig.bench)
    camera, thaw, latest = rig.bench.cameras[1], rig.bench.now() + 0.3, rig.bench.cameras[0].latest
    camera.latest = lambda: camera.frozen if rig.bench.now() < thaw else latest()
    targets, remarks = robot.spec.column("rest"), []
    for _ in range(4):
        robot.observe()
        remarks.append(robot.act(Command(targets)).limited)
    assert rig.bench.now() >= thaw
    assert sum("paused" in remark for remark in remarks) == 1


def test_swapped_cameras_are_refused(rig):
    with pytest.raises(BadInput, match="changed places"):
        RealRobot(rig.body, replace(rig.devices, cameras=rig.devices.cameras[::-1]))


def test_an_arm_calibrated_since_is_refused(rig, driver):
    rig.servos[3].memory[{"feetech": 31, "dynamixel": 20}[driver]] += 1
    with pytest.raises(BadInput, match=r"servo 3 .* record the body again"):
        RealRobot(rig.body, rig.devices)
