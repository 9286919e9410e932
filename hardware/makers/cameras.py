"""Where two fixed cameras should stand."""

import itertools
from typing import Any

import numpy as np

from ontogeny.hardware.bodies.body import Area
from ontogeny.hardware.interface import Array
from ontogeny.hardware.sim.individual import FOCAL_SPREAD, MOUNT_SPREAD, looking

OVERHANG = 0.025
"""[m] How far a toy at the edge of the play area reaches beyond it."""
_VIEW_DEG = 55
_Z = np.array([0.0, 0.0, 1.0])


def place_cameras(area: Area, outlook: Array, resting: float) -> dict[str, Any]:
    """Stand them off the area towards `outlook`, to see it and a hand at the height `resting`.

    They go back until the narrowest lens on the worst mount still has every toy whole in view.
    """
    middle, corners = np.array([np.mean(area.x), np.mean(area.y), 0]), outline(area)
    edges = np.tan(np.radians(_VIEW_DEG) / 2) * np.array([1, 0.75]) / (1 + FOCAL_SPREAD)
    edges = np.tan(np.arctan(edges) - MOUNT_SPREAD)
    for scale in max(resting / 0.16, 0.95) * 1.02 ** np.arange(50):
        aim = middle + max(resting / 0.16, 0.95) * (0.09 * _Z - 0.02 * outlook)
        spots = [
            middle + scale * (0.44 * outlook + 0.4 * _Z + way * 0.115 * np.cross(_Z, outlook))
            for way in (-1, 1)
        ]
        seen = np.vstack([(corners - at) @ looking(aim - at) for at in spots])
        if (np.abs(seen[:, :2]) < edges * seen[:, 2:]).all():
            break
    return {
        eye: {"link": "world", "at": at, "towards": aim - at, "view_deg": _VIEW_DEG}
        for eye, at in zip(("left", "right"), spots, strict=True)
    }


def outline(area: Area) -> Array:
    """Return the farthest points of the table that toys at an area's corners cover."""
    corners = np.array([(x, y, 0.0) for x, y in itertools.product(area.x, area.y)])
    return corners + OVERHANG / np.sqrt(2) * np.sign(corners - corners.mean(axis=0))
