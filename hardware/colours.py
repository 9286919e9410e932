"""The colours that toys and markers may have: twelve hues, thirty degrees apart."""

import colorsys
from typing import Literal, get_args

Colour = Literal[
    "red", "orange", "yellow", "lime", "green", "mint",
    "cyan", "azure", "blue", "purple", "magenta", "pink",
]  # fmt: skip
HUES: dict[str, float] = {name: 30.0 * index for index, name in enumerate(get_args(Colour))}
"""Each colour's hue [degrees]."""
HEX = r"^#[0-9a-fA-F]{6}$"


def paint(colour: str) -> tuple[float, float, float, float]:
    """Return the RGBA, from 0 to 1, of a listed colour or of one written `#rrggbb`."""
    if colour.startswith("#"):
        red, green, blue = (value / 255 for value in bytes.fromhex(colour[1:]))
        return red, green, blue, 1.0
    return (*colorsys.hsv_to_rgb(HUES[colour] / 360, 0.88, 0.95), 1.0)
