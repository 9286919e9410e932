"""What each kind of object allows, as counts of what the robot has tried and has watched."""

from typing import Any, Literal, get_args

import numpy as np

from ontogeny.skills.arrays import Array, length
from ontogeny.skills.maps.near_space import Thing

Grip = Literal["above", "side"]
Question = Literal["grasp_above", "grasp_side", "rolls", "supports"]
Source = Literal["tried", "watched"]
QUESTIONS: tuple[Question, ...] = get_args(Question)
SOURCES: tuple[Source, ...] = get_args(Source)
_LARGE = 0.06
_SURE = 0.75
"""A belief this far from even settles a question: two of a kind, and none against."""


def kind_of(thing: Thing) -> str:
    return f"large {thing.shape}" if thing.size > _LARGE and thing.height else thing.shape


def grip_of(approach: Array) -> Grip:
    """Name a grasp by the way in which a hand comes to the object, the robot's or a person's."""
    return "above" if -approach[2] >= length(approach) * np.sin(np.pi / 4) - 1e-9 else "side"


class Affordances:
    def __init__(self, extras: dict[str, Any]) -> None:
        """Keep the counts, as kind -> question -> source -> [yes, no], among a brain's extras."""
        self._extras = extras

    @property
    def kinds(self) -> dict[str, Any]:
        return self._extras.get("affordances", {}).get("kinds", {})

    def note(self, thing: Thing, question: Question, source: Source, answer: bool) -> None:
        """Replace the counts and never change them, since a stored brain may share them."""
        kind = kind_of(thing)
        yes, no = self.counts(kind, question, source)
        questions = self.kinds.get(kind, {})
        sources = questions.get(question, {}) | {source: [yes + bool(answer), no + (not answer)]}
        kinds = self.kinds | {kind: questions | {question: sources}}
        self._extras["affordances"] = {"version": 1, "kinds": kinds}

    def counts(self, kind: str, question: Question, source: Source) -> tuple[int, int]:
        yes, no = self.kinds.get(kind, {}).get(question, {}).get(source, (0, 0))
        return int(yes), int(no)

    def verdict(self, kind: str, question: Question) -> bool | None:
        """Answer by Laplace's rule, or with None. Its own tries outrank what a person can do."""
        tried, watched = (self.counts(kind, question, source) for source in SOURCES)
        for yes, no in (tried, np.add(tried, watched)):
            belief = (yes + 1) / (yes + no + 2)
            if max(belief, 1 - belief) >= _SURE:
                return bool(belief > 0.5)
        return None
