"""An object's look: the few colours that it is made of, by which to know it again.

Colours are compared by their ratios, which the shading of a face leaves alone.
"""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ontogeny.skills.arrays import Array

ALIKE = 0.09
"""Colours whose shares of red, green and blue are nearer than this are one."""
_HUES = {
    "red": 0,
    "orange": 28,
    "yellow": 55,
    "green": 120,
    "teal": 175,
    "blue": 220,
    "purple": 280,
    "pink": 325,
}


def ratios(rgb: NDArray[Any]) -> NDArray[Any]:
    colours = np.asarray(rgb, np.float32) + 2
    return colours / (colours @ np.ones((3, 1), np.float32))


@dataclass(frozen=True)
class Look:
    colours: Array
    """One RGB row each, the commonest first."""
    shares: Array

    @classmethod
    def of(cls, pixels: NDArray[Any], most: int = 3, least: float = 0.12) -> Self:
        """Return the look of RGB pixels: their `most` colours, if they have the `least` share."""
        pixels = pixels[:: max(len(pixels) // 400, 1)]
        tints = ratios(pixels)
        alike = np.linalg.norm(tints[:, None] - tints, axis=2) < ALIKE
        colours, shares = list[Array](), list[float]()
        left = np.ones(len(pixels), bool)
        while len(colours) < most and left.any():
            members = alike[(alike[:, left].sum(axis=1) * left).argmax()] & left
            if colours and members.mean() < least:
                break
            colours.append(np.median(pixels[members], axis=0))
            shares.append(float(members.mean()))
            left &= ~members
        return cls(np.array(colours), np.array(shares) / sum(shares))

    def unlike(self, other: "Look") -> float:
        """Return 0 for the same colours, and 1 if they have none in common."""
        apart = np.linalg.norm(ratios(self.colours)[:, None] - ratios(other.colours), axis=2)
        misses = np.minimum(apart / (2 * ALIKE), 1)
        return float(misses.min(axis=1) @ self.shares + misses.min(axis=0) @ other.shares) / 2

    @property
    def hue(self) -> float:
        """That of its most telling colour [degrees]."""
        vivid = np.ptp(ratios(self.colours), axis=1) * self.shares
        return 360 * colorsys.rgb_to_hsv(*self.colours[vivid.argmax()])[0]

    def words(self) -> str:
        """Return a name for it, such as `blue_yellow`."""
        return "_".join(list(dict.fromkeys(_word(colour) for colour in self.colours))[:2])


def named(looks: Sequence[Look]) -> dict[str, Look]:
    """Name objects by their colours, and number those that share a name."""
    words = [f"{look.words()}_thing" for look in looks]
    numbers = [words[: index + 1].count(word) for index, word in enumerate(words)]
    return {
        f"{word}_{number}" if words.count(word) > 1 else word: look
        for word, number, look in zip(words, numbers, looks, strict=True)
    }


def _word(rgb: Array) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb / 255)
    if value < 0.16 or saturation < 0.12:
        return "black" if value < 0.25 else "grey" if value < 0.75 else "white"
    word = min(_HUES, key=lambda name: abs((_HUES[name] - 360 * hue + 180) % 360 - 180))
    if word == "orange" and (saturation < 0.55 or value < 0.55):
        return "tan" if value > 0.55 else "brown"
    return word
