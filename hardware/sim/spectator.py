"""A picture of the robot for people, from wherever shows the scene best."""

import numpy as np

from ontogeny.hardware.interface import Image
from ontogeny.hardware.sim.individual import looking
from ontogeny.hardware.sim.render import View, render
from ontogeny.hardware.sim.world import World

# Where the spectator stands, what they look at, and the focal length in image widths.
_AT_THE_TABLE = (1.15, -1.2, 0.8), (0.27, -0.08, 0.24), 1.45
_FACING_THE_ROBOT = (2.4, -0.65, 0.55), (0.1, -0.2, 0.31), 1.25
_BETWEEN_THE_TWO = (0.95, -2.6, 0.75), (0.72, 0.0, 0.33), 1.2


def picture(world: World, width: int) -> Image:
    stand = _AT_THE_TABLE
    if not world.table:
        stand = _BETWEEN_THE_TWO if world.figure_shown else _FACING_THE_ROBOT
    position, towards = np.array(stand[0]), np.subtract(stand[1], stand[0])
    return render(world, View(position, looking(towards), stand[2] * width, width), shadows=True)
