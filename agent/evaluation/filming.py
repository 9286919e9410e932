"""Pictures of a raised robot at work."""

from dataclasses import dataclass

import numpy as np

from ontogeny.agent.evaluation.trials import Evaluation
from ontogeny.agent.runtime.being import State
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.interface import Image


@dataclass(frozen=True)
class Film:
    spectator: list[Image]
    eyes: list[Image]
    """The left and right images side by side."""
    fps: float
    success: bool
    """The referee's verdict on the trial."""


def film(brain: State, skill: str, seed: int, width: int = 400, every: int = 4) -> Film:
    """Film one fresh trial of a skill, at every `every`-th tick."""
    evaluation = Evaluation(brain, skill, seed)
    being, spectator, eyes = evaluation.being, [], []

    def shoot(_: object) -> None:
        if evaluation.agent.context.tick % every == every - 1:
            spectator.append(being.picture(width))
            eyes.append(np.hstack(being.eye_images()))

    evaluation.agent.watchers.append(shoot)
    success = evaluation.trial()["success"]
    return Film(spectator, eyes, 1 / (every * TICK_S), success)
