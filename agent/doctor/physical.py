"""Examining a physical robot's devices. Nothing here writes to a servo."""

from collections.abc import Container, Iterable
from contextlib import closing
from functools import partial

import numpy as np

from ontogeny.agent.doctor.findings import Findings, unseen_markers
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.real.body import Line, RealBody
from ontogeny.hardware.real.cameras import OpenCVCamera
from ontogeny.hardware.real.devices import Devices
from ontogeny.hardware.real.robot import RealRobot
from ontogeny.hardware.servos.bus import Bus, BusError, Servo, open_bus, persistently

USUAL_IDS = range(13)
_CAMERA_NUMBERS = range(8)


def find_servos(bus: Bus, ids: Iterable[int]) -> dict[int, Servo]:
    asks = {number: partial(persistently, partial(bus.describe, number)) for number in ids}
    found = {number: ask() or ask() for number, ask in asks.items()}
    return {number: servo for number, servo in found.items() if servo}


def unanswered(named: Iterable[int], found: Container[int]) -> list[str]:
    return [
        f"servo {number} does not answer; check its cable, and its number in --ids or --head"
        for number in named
        if number not in found
    ]


def list_servos(
    bus: Bus, ids: Iterable[int], findings: Findings, named: Iterable[int] = ()
) -> None:
    servos = find_servos(bus, ids)
    if not servos:
        findings.problems.append("no servo answers; check their power, --driver, --baud and --ids")
    else:
        findings.problems += unanswered(named, servos)
    for number, servo in servos.items():
        if servo.unfit:
            findings.problems.append(f"servo {number} ({servo.model}): {servo.unfit}")
            continue
        (reading,) = persistently(partial(bus.read, [number]))
        findings.facts.append(
            f"servo {number}: {servo.model}, at {np.degrees(reading.angle):.0f} degrees of "
            f"{np.degrees(servo.low):.0f} to {np.degrees(servo.high):.0f}, {reading.celsius:.0f} C"
        )
        if reading.error:
            findings.problems.append(f"servo {number} says that {reading.error}")


def find_devices(
    line: Line,
    ids: Iterable[int],
    cameras: list[int | str] | None,
    findings: Findings,
    named: Iterable[int] = (),
) -> None:
    """List the servos on a port, or with no port the ports, and picture each camera."""
    if line.port:
        with closing(open_bus(line.driver, line.port, line.baud)) as bus:
            list_servos(bus, ids, findings, named)
    else:
        findings.problems.append(f"name the servos' port with --port{_ports()}")
    for device in _CAMERA_NUMBERS if cameras is None else cameras:
        try:
            with closing(OpenCVCamera(device)) as camera:
                findings.show(f"camera {device}", image := camera.latest().image)
            findings.facts.append(f"camera {device}: {image.shape[1]} x {image.shape[0]}")
        except BadInput as error:
            if cameras:
                findings.problems.append(str(error))
    if len(findings.panels) < 2:
        findings.problems.append(
            f"the robot needs two cameras, and {len(findings.panels)} could be opened"
        )


def _ports() -> str:
    try:
        from serial.tools.list_ports import comports
    except ImportError:
        return ""
    ports = [f"{port.device} ({port.description})" for port in comports() if port.vid]
    return f"; USB has {', '.join(ports) or 'none: is the adapter plugged in?'}"


def examine_physical(body: RealBody, devices: Devices, findings: Findings) -> None:
    try:
        list_servos(devices.bus, [joint.id for _, _, joint in body.joints.listed], findings)
        RealRobot(body, devices)
    except (BadInput, BusError) as error:
        findings.problems.append(str(error))
    clock, ages = devices.clock, []
    for _ in range(round(1 / TICK_S)):
        clock.wait_until(clock.now() + TICK_S)
        ages.append([clock.now() - camera.latest().time for camera in devices.cameras])
    images = [camera.latest().image for camera in devices.cameras]
    for eye, image, age in zip(("left", "right"), images, np.max(ages, axis=0), strict=True):
        findings.show(f"{eye} camera", image)
        findings.facts.append(f"{eye} camera: frames wait at most {1000 * age:.0f} ms")
        if age > body.safety.stale_s:
            findings.problems.append(
                f"the {eye} camera pauses for {age:.2f} s, so the arm would halt; give it more "
                "light or a USB port of its own, or raise safety.stale_s"
            )
    if not body.joints.head:
        findings.problems += unseen_markers(images, list(body.markers))
