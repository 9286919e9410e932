"""For a process that computes beside a robot: the robot's ticks come first."""

import os
import sys

_NICENESS = 5


def give_way() -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)
