"""Which object a forearm points to."""

from collections.abc import Mapping

import numpy as np

from ontogeny.skills.arrays import Array, normalised
from ontogeny.skills.maps.near_space import Thing

_CONE = np.radians(25)


def pointed_at(elbow: Array, hand: Array, things: Mapping[str, Thing]) -> str | None:
    """Return the thing nearest to the line from elbow to hand, as seen from the hand, if any is."""
    along = normalised(hand - elbow)
    cosines = {
        name: float(normalised(thing.centre - hand) @ along) for name, thing in things.items()
    }
    best = max(cosines, key=cosines.__getitem__, default=None)
    return best if best is not None and cosines[best] > np.cos(_CONE) else None
