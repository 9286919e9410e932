from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from ontogeny.agent.doctor.findings import Findings
from ontogeny.agent.doctor.visits import Visit
from ontogeny.agent.runtime.rehearsal import connect
from ontogeny.hardware.documents import dump, override
from ontogeny.hardware.real.robot import RealRobot


@pytest.fixture(scope="session")
def recorded():
    """The desk arm behind emulated servos, as `doctor --record` finds it."""
    return Visit.asked("desk", "feetech", ids="1,2,3,4,5,6").record(Findings())


@pytest.fixture(params=["feetech", "dynamixel"])
def driver(request):
    return request.param


@pytest.fixture
def body(recorded, driver):
    return override(recorded, {"bus.driver": driver, "rehearsal.lost": 0})


@pytest.fixture
def body_file(recorded, tmp_path):
    path = tmp_path / "rehearsal.yaml"
    path.write_text(dump(recorded.model_dump(mode="json")))
    return path


@pytest.fixture
def rig(body):
    """Emulated devices, with nothing yet engaged."""
    with ExitStack() as stack:
        devices, bench = connect(body, stack)
        yield SimpleNamespace(
            body=body, devices=devices, bench=bench, bus=devices.bus, servos=bench.wire.servos
        )


@pytest.fixture
def robot(rig):
    """The robot at rest under its own power, with nobody holding it."""
    robot = RealRobot(rig.body, rig.devices)
    robot.engage()
    rig.bench.held = None
    for _ in robot.creep_to_rest():
        pass
    return robot
