"""A plugin for `faults.py`: cameras that need no device, and a leaf that sways the arm.

Each goes wrong once a file of its name appears in the working directory.
"""

import time
from pathlib import Path

import cv2
import numpy as np

from ontogeny.behaviours.engine.leaf import Input
from ontogeny.behaviours.leaves.motion import MovingLeaf


class StandInCapture:
    def __init__(self, device):
        self._chance = np.random.default_rng()

    def read(self):
        time.sleep(1 / 30)
        while Path("camera").exists():
            time.sleep(0.1)
        return True, self._chance.integers(100, 110, (120, 160, 3), np.uint8)

    def isOpened(self):
        return True

    def set(self, key, value):
        return True

    def release(self):
        pass


cv2.VideoCapture = StandInCapture


class Sway(MovingLeaf):
    """Turn a joint steadily for as long as its range lasts."""

    joint: int = Input("Which.")
    speed: float = Input("[rad/s]")

    def run(self):
        Path("moving").touch()
        while True:
            if Path("exception").exists():
                raise ZeroDivisionError("a fault in a behaviour")
            self.command({self.joint: self.mind.commanded[self.joint] + self.speed / 30})
            yield
