"""What an examination found, in words and in a picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from ontogeny.hardware.colours import HUES
from ontogeny.hardware.interface import Image
from ontogeny.skills.vision.blobs import WIDTH, Blob, Palette

_SHOWN = (480, 360)
_LEAST_AREA = 16
"""[px2] A smaller marker is lost whenever it moves away, or a finger hides its rim."""


@dataclass
class Findings:
    facts: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What would stop learning, each with its cure."""
    panels: list[Image] = field(default_factory=list)

    def show(self, title: str, image: Image) -> None:
        """Add a camera's picture, with each colour that the robot would see in it outlined."""
        panel = cv2.resize(image, _SHOWN)
        for colour, blob in colours_in(image).items():
            outline = (blob.outline * _SHOWN[0] / WIDTH + np.divide(_SHOWN, 2)).astype(np.int32)
            cv2.polylines(panel, [outline], True, (0, 0, 0), 1, cv2.LINE_AA)
            _write(panel, colour, (int(outline[:, 0].max()) + 3, int(outline[:, 1].mean()) + 4))
        self.add_panel(title, np.asarray(panel, np.uint8))

    def add_panel(self, title: str, image: Image) -> None:
        self.panels.append(panel := np.asarray(cv2.resize(image, _SHOWN), np.uint8))
        _write(panel, title, (8, _SHOWN[1] - 10))

    def draw(self, path: Path) -> None:
        _, encoded = cv2.imencode(".png", np.hstack(self.panels)[..., ::-1])
        path.write_bytes(encoded.tobytes())


def colours_in(image: Image) -> Mapping[str, Blob]:
    return {colour: blobs[0] for colour, blobs in Palette(HUES).find(image).items()}


def unseen_markers(images: Sequence[Image], markers: Sequence[str]) -> list[str]:
    """Say what is wrong with each camera's view of each marker."""
    troubles = []
    for eye, image in zip(("left", "right"), images, strict=True):
        seen = colours_in(image)
        for colour in markers:
            if colour not in seen or seen[colour].clipped:
                troubles.append(
                    f"the {eye} camera cannot see the {colour} marker; "
                    "move the marker, the camera or the rest posture"
                )
            elif seen[colour].area < _LEAST_AREA:
                troubles.append(
                    f"the {colour} marker is only {seen[colour].area:.0f} pixels to the {eye} "
                    "camera; use a larger one, uncover it, or bring the camera nearer"
                )
    return troubles


def _write(panel: np.ndarray, text: str, at: tuple[int, int]) -> None:
    """Write on a white label, which can be read in a dark room too."""
    font, (x, y) = cv2.FONT_HERSHEY_SIMPLEX, at
    (width, height), _ = cv2.getTextSize(text, font, 0.45, 1)
    cv2.rectangle(panel, (x - 1, y - height), (x + width + 1, y + 3), (255, 255, 255), cv2.FILLED)
    cv2.putText(panel, text, at, font, 0.45, (0, 0, 0), 1, cv2.LINE_AA)
