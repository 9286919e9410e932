"""Paired trials: one seed sets out the same scene for the same trial, whatever came before it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ontogeny.agent.curriculum.progress import Progress, Turn
from ontogeny.skills.chance import Streams

if TYPE_CHECKING:
    from ontogeny.agent.runtime.being import Being
    from ontogeny.agent.runtime.settings import Settings

_DEALT = ("caregiver", "choices")
"""The streams that decide what is set out, and which toy the robot picks."""


def deal(being: Being, seed: int, trial: str) -> None:
    """Start those streams afresh, from the seed and the trial's name alone."""
    for name in _DEALT:
        fresh = Streams(seed)(f"{name}/{trial}")
        being.mind.chance(name).bit_generator.state = fresh.bit_generator.state


def prepare(being: Being, settings: Settings, seed: int, progress: Progress, turn: Turn) -> None:
    """Make a robot ready for a trial of its curriculum, before the scene is set."""
    being.apply(settings)
    being.mind.practise(turn.stage)
    standing = progress.standings[turn.stage]
    number = f"probe {standing.probes}" if turn.probe else standing.trials
    deal(being, seed, f"{turn.stage}/{number}")
