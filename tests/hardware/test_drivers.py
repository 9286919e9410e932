"""Both drivers pass the same tests, through their makers' SDKs and a pseudo-terminal."""

import math

import pytest

from ontogeny.agent.runtime.rehearsal import devices_of
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.emulator import dynamixel
from ontogeny.hardware.emulator.feetech import FeetechServo
from ontogeny.hardware.emulator.servo import Motor
from ontogeny.hardware.servos.bus import BusError, open_bus, persistently

IDS = [1, 2, 3, 4, 5, 6]
STEP = math.tau / 4096


def hold(rig, speed=2.0, load=0.7):
    angles = {n: reading.angle for n, reading in zip(IDS, rig.bus.read(IDS), strict=True)}
    for number, angle in angles.items():
        rig.bus.engage(number, angle, speed, load)
    rig.bench.held = None
    return angles


def wait(rig, seconds):
    rig.bench.wait_until(rig.bench.now() + seconds)


def test_a_servo_describes_itself_and_an_absent_one_does_not(rig):
    servo = rig.bus.describe(2)
    assert (servo.calibration, servo.unfit) == ("offset -102", "")
    assert (servo.low, servo.high) == (rig.servos[2].low * STEP, rig.servos[2].high * STEP)
    assert rig.bus.describe(9) is None


@pytest.mark.parametrize("load", [0.25, -0.25])
def test_readings_have_the_makers_units_whatever_the_loads_sign(rig, load):
    motor = rig.bench.motors[0]
    motor.position, motor.load, motor.celsius = 1024, load, 41
    (reading,) = rig.bus.read([1])
    assert reading.angle == pytest.approx(math.pi / 2)
    assert reading.load == pytest.approx(0.25, abs=0.002)
    assert (reading.celsius, reading.error) == (41, "")


@pytest.mark.parametrize(("counts", "meant"), [(-3, 4093), (4100, 4), (-513, 3583)])
def test_a_reading_past_the_encoders_zero_wraps(rig, counts, meant):
    # -513 is FF FD FF FF, which follows other bytes as a header would.
    rig.bench.motors[0].position = counts
    assert rig.bus.read([1])[0].angle == pytest.approx(meant * STEP)


def test_looking_moves_nothing_and_writes_nothing(rig):
    for number in IDS:
        rig.bus.describe(number)
    rig.bus.read(IDS)
    assert not any(motor.on or motor.goal for motor in rig.bench.motors)


def test_engaging_holds_the_present_posture_within_the_limits_asked(rig):
    before = hold(rig, speed=1.0, load=0.5)
    wait(rig, 0.5)
    for motor, angle in zip(rig.bench.motors, before.values(), strict=True):
        assert motor.on
        assert motor.position * STEP == pytest.approx(angle, abs=0.03)
        assert motor.speed * STEP == pytest.approx(1.0, abs=0.02)
        assert motor.limit == pytest.approx(0.5, abs=0.002)


def test_a_goal_is_reached_no_faster_than_the_limit(rig):
    start = hold(rig, speed=0.5)[1]
    rig.bus.write({1: start + 0.4})
    wait(rig, 0.4)
    assert 0.05 < rig.bus.read([1])[0].angle - start < 0.21
    wait(rig, 1.0)
    assert rig.bus.read([1])[0].angle - start == pytest.approx(0.4, abs=0.01)


def test_stored_calibration_is_never_written(rig):
    stored = [bytes(servo.memory[: servo.STORED]) for servo in rig.servos.values()]
    rig.bus.write(hold(rig))
    for number in IDS:
        rig.bus.release(number)
    assert [bytes(servo.memory[: servo.STORED]) for servo in rig.servos.values()] == stored
    assert not any(servo.stored_writes for servo in rig.servos.values())


def test_closing_leaves_the_arm_holding_and_releasing_lets_it_fall(rig):
    hold(rig)
    height = rig.bench.world.grasp_point()[2]
    rig.bus.close()
    wait(rig, 1.0)
    assert rig.bench.world.grasp_point()[2] > height - 0.02
    bus = devices_of(rig.bench, rig.body.bus).bus
    for number in IDS:
        bus.release(number)
    bus.close()
    wait(rig, 2.0)
    assert rig.bench.world.grasp_point()[2] < height - 0.05


def test_a_servos_own_errors_are_put_into_words(rig):
    rig.bench.motors[1].overloaded, rig.bench.motors[2].celsius = True, 90
    errors = [reading.error for reading in rig.bus.read([1, 2, 3])]
    assert errors == ["", "it is overloaded", "it has overheated"]


def test_a_silent_servo_is_named_and_its_old_reading_is_not_reused(rig):
    rig.bus.read(IDS)
    del rig.servos[4]
    with pytest.raises(BusError, match="servo 4 does not answer"):
        rig.bus.read(IDS)


def test_lost_and_damaged_packets_never_give_a_wrong_reading(rig):
    truth, failures = rig.bus.read(IDS), 0
    rig.bench.wire.lost = 0.15
    for _ in range(25):
        try:
            assert rig.bus.read(IDS) == truth
        except BusError:
            failures += 1
    assert 0 < failures < 25
    assert persistently(lambda: rig.bus.read(IDS), tries=10) == truth


def test_servos_answer_another_program_from_a_thread(rig, driver):
    rig.bus.close()
    rig.bench.wire.serve()
    bus = open_bus(driver, rig.bench.wire.port, 1_000_000)
    (reading,) = persistently(lambda: bus.read([2]), tries=100)
    bus.close()
    assert reading.angle == pytest.approx(rig.bench.motors[1].position * STEP)


def test_a_pulled_cable_is_a_bus_error(rig):
    rig.bench.wire.unplug()
    with pytest.raises(BusError, match="cable"):
        rig.bus.read(IDS)


def test_a_servo_in_wheel_mode_is_unfit(rig, driver):
    rig.servos[1].memory[{"feetech": 33, "dynamixel": 11}[driver]] = 1
    assert "mode 1" in rig.bus.describe(1).unfit


def test_a_port_that_is_missing_or_taken_is_refused(rig, driver, tmp_path):
    for port in (str(tmp_path / "none"), rig.bench.wire.port):
        with pytest.raises(BadInput, match="cannot open"):
            open_bus(driver, port, 1_000_000)


@pytest.mark.parametrize("driver", ["dynamixel"])
def test_a_dynamixel_that_counts_turns_is_sent_within_its_own_turn(rig):
    rig.servos[1].memory[11], rig.servos[1].memory[98] = 4, 0xFF
    rig.bench.motors[0].position = -1000
    rig.bus.engage(1, rig.bus.read([1])[0].angle, 1.0, 0.5)
    assert rig.bench.motors[0].goal == -1000


def test_the_emulators_answer_the_packets_printed_in_the_makers_manuals():
    ping = bytearray.fromhex("00 FFFFFD00 01 0300 01 194E")
    servo = dynamixel.DynamixelServo(1, Motor(), 0, 4095)
    servo.put(0, 2, 1030)
    servo.put(6, 1, 38)
    replies = servo.answer(servo.take(ping), {1: servo})
    assert replies == [bytes.fromhex("FFFFFD00 01 0700 55 00 0604 26 655D")]

    read = bytearray.fromhex("FFFF 01 04 02 38 02 BE")
    servo = FeetechServo(1, Motor(position=1304), 0, 4095)
    assert servo.answer(servo.take(read), {1: servo}) == [bytes.fromhex("FFFF 01 04 00 1805 DD")]
