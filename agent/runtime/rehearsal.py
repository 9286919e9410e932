"""Connecting to the devices of a recorded body, or to the emulator that stands in for them."""

from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

from ontogeny.hardware.bodies.body import Body, load_body
from ontogeny.hardware.emulator.bench import Bench
from ontogeny.hardware.real.body import Line, RealBody, Rehearsal
from ontogeny.hardware.real.devices import Devices
from ontogeny.hardware.servos.bus import open_bus
from ontogeny.hardware.sim.individual import rigged


def connect(body: RealBody, stack: ExitStack, seed: int = 0) -> tuple[Devices, Bench | None]:
    """Open a body's devices until `stack` closes."""
    bench, eyes = None, [body.cameras.left.device, body.cameras.right.device]
    if body.rehearsal:
        bench = set_up_bench(body.rehearsal, body.bus.driver, seed, body)
        devices = devices_of(stack.enter_context(closing(bench)), body.bus)
        devices = replace(devices, cameras=[bench.cameras[int(eye)] for eye in eyes])
    else:
        devices = Devices.open(body.bus, eyes)
    stack.callback(devices.close)
    return devices, bench


def set_up_bench(
    rehearsal: Rehearsal, driver: str, seed: int = 0, recorded: RealBody | None = None
) -> Bench:
    body = rigged(load_body(rehearsal.body), rehearsal.model)
    return Bench(_dressed(body, recorded) if recorded else body, driver, rehearsal, seed)


def devices_of(bench: Bench, line: Line) -> Devices:
    bus: Any = open_bus(line.driver, bench.wire.port, line.baud)
    bench.wire.answer_at_once(bus.port.ser)
    return Devices(bus, bench.cameras, bench)


def _dressed(body: Body, recorded: RealBody) -> Body:
    """Return a simulated body that wears the colours of a recorded one."""
    colours = sorted(recorded.markers, key=recorded.markers.__getitem__)
    markers = sorted(body.markers.values(), key=lambda marker: marker.part)
    worn = {"markers": dict(zip(colours, markers, strict=True)), "caregiver": recorded.caregiver}
    return body.model_copy(update=worn)
