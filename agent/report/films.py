"""Short animations of a raised robot, to embed in a page."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ontogeny.agent.runs.state import State

CAPTIONS = {"grasp": "Grasping", "gesture": "Imitating the caregiver"}
"""The skills that are filmed."""


@dataclass(frozen=True)
class Animation:
    skill: str
    caption: str
    spectator: bytes
    eyes: bytes
    success: bool
    """The referee's verdict on the trial."""


def animate(brain: State, skill: str, seed: int) -> Animation | None:
    """Film one fresh trial, unless it ends before there is anything to see."""
    from ontogeny.agent.evaluation import film

    shot = film(brain, skill, seed)
    if not shot.spectator:
        return None
    width = shot.spectator[0].shape[1]
    spectator, eyes = (webp(frames, width, shot.fps) for frames in (shot.spectator, shot.eyes))
    return Animation(skill, CAPTIONS[skill], spectator, eyes, shot.success)


def webp(frames: list[np.ndarray], width: int, fps: float) -> bytes:
    size = width, round(frames[0].shape[0] * width / frames[0].shape[1])
    first, *rest = (Image.fromarray(frame).resize(size) for frame in frames)
    file = io.BytesIO()
    first.save(
        file, "WEBP", save_all=True, append_images=rest, duration=round(1000 / fps), quality=75
    )
    return file.getvalue()
