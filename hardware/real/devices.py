"""The devices of a physical robot, opened and closed together."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Protocol, Self

from ontogeny.hardware.real.body import Line
from ontogeny.hardware.real.cameras import Camera, OpenCVCamera
from ontogeny.hardware.servos.bus import Bus, open_bus


class Clock(Protocol):
    def now(self) -> float: ...

    def wait_until(self, moment: float) -> None: ...


class WallClock:
    def now(self) -> float:
        return time.monotonic()

    def wait_until(self, moment: float) -> None:
        time.sleep(max(moment - self.now(), 0))


@dataclass(frozen=True)
class Devices:
    bus: Bus
    cameras: Sequence[Camera]
    clock: Clock

    @classmethod
    def open(cls, line: Line, cameras: Sequence[int | str]) -> Self:
        with ExitStack() as undo:
            bus, opened = open_bus(line.driver, line.port, line.baud), []
            undo.callback(bus.close)
            for device in cameras:
                opened.append(camera := OpenCVCamera(device))
                undo.callback(camera.close)
            undo.pop_all()
        return cls(bus, opened, WallClock())

    def close(self) -> None:
        self.bus.close()
        for camera in self.cameras:
            camera.close()
