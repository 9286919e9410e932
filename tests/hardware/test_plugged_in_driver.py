import math
import os
import threading
import tomllib
import tty
from contextlib import closing, suppress
from pathlib import Path

import pytest

from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.servos.bus import open_bus

EXAMPLE = Path(__file__).parents[2] / "examples" / "driver"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """What `pip install` leaves of the example's entry point."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    (info := tmp_path / "ontogeny_textbus-0.1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0.1.0\n")
    ((group, points),) = project["entry-points"].items()
    (info / "entry_points.txt").write_text(f"[{group}]\ntextbus = {points['textbus']}\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLE)


@pytest.fixture
def board():
    near, far = os.openpty()
    tty.setraw(far)

    def serve():
        degrees = b"90"
        with suppress(OSError), os.fdopen(near, "r+b", buffering=0) as line:
            for verb, servo, *numbers in map(bytes.split, line):
                degrees = numbers[0] if numbers else degrees
                known = degrees + b" -0.2 30" if servo == b"1" else b"none"
                line.write((known if verb == b"get" else b"ok") + b"\n")

    threading.Thread(target=serve, daemon=True).start()
    yield os.ttyname(far)
    os.close(far)


def test_the_example_driver_is_found_by_its_entry_point_and_drives(installed, board):
    with closing(open_bus("textbus", board, 115200)) as bus:
        assert bus.describe(1)
        assert bus.describe(2) is None
        bus.engage(1, bus.read([1])[0].angle, 1.0, 0.5)
        bus.write({1: math.pi})
        assert bus.read([1])[0].angle == pytest.approx(math.pi)


def test_an_unknown_driver_is_refused_with_a_suggestion(installed):
    with pytest.raises(BadInput, match="did you mean 'textbus'"):
        open_bus("textbuss", "", 115200)
