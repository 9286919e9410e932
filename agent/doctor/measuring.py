"""What can be worked out from pictures of a room, and from watching a limp arm being moved."""

from collections.abc import Sequence

import numpy as np

from ontogeny.agent.doctor.findings import colours_in
from ontogeny.hardware.colours import HUES
from ontogeny.hardware.interface import Array, Image

TOYS = ("red", "orange", "yellow", "green", "blue")
"""The colours of the shipped scenes' toys."""
_FAVOURITES = ("cyan", "magenta", "lime", "pink", "purple", "azure", "mint")
_LONGEST_DELAY = 0.5


def colours_present(images: Sequence[Image]) -> dict[str, float]:
    """Return the largest patch [px2] of each colour in any of the images."""
    seen = [colours_in(image) for image in images]
    return {c: max((each[c].area for each in seen if c in each), default=0.0) for c in HUES}


def rarest_colours(present: dict[str, float]) -> list[str]:
    """Return the colours that no toy has, those that the room has least of first."""
    return sorted(_FAVOURITES, key=lambda colour: present[colour])


def camera_delay(times: Array, joints: Array, arrivals: Array, pixels: Array) -> float:
    """Return the delay [s] at which the joints best explain where the markers were seen.

    `joints` were read at `times`, and `pixels` came in frames at `arrivals`. A quadratic stands in
    for the body's geometry, which is not yet known.
    """
    usable = arrivals > times[0] + _LONGEST_DELAY
    arrivals, pixels = arrivals[usable], pixels[usable]

    def misfit(delay: float) -> float:
        then = [np.interp(arrivals - delay, times, joint) for joint in joints.T]
        terms = np.array([np.ones(len(arrivals)), *then])
        first, second = np.triu_indices(len(terms))
        design = (terms[first] * terms[second]).T
        return float(np.abs(design @ np.linalg.lstsq(design, pixels)[0] - pixels).mean())

    return round(float(min(np.arange(0, _LONGEST_DELAY, 0.005), key=misfit)), 3)


def spread_out(postures: Array, first: Array, count: int) -> Array:
    """Return `first`, and of the postures each time the one farthest from those so far."""
    chosen = [first]
    distances = np.linalg.norm(postures - first, axis=1)
    while len(chosen) < count and distances.max() > 0.05:
        chosen.append(postures[distances.argmax()])
        distances = np.minimum(distances, np.linalg.norm(postures - chosen[-1], axis=1))
    return np.array(chosen)
