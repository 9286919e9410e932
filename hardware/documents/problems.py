"""What is wrong with an input, where, and how to fix it."""

import difflib
import re
import reprlib
import shlex
import sys
from collections.abc import Iterable
from dataclasses import dataclass

MAX_PROBLEMS = 200
"""Of one file. Each takes a search for what was meant."""


@dataclass(frozen=True)
class Problem:
    file: str | None
    line: int | None
    message: str

    def __str__(self) -> str:
        where = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{where}: {self.message}" if where else self.message


class BadInput(Exception):
    """Something that a person supplied cannot be used. The command line exits with status 2."""

    def __init__(self, problems: str | Problem | Iterable[Problem]) -> None:
        if isinstance(problems, str):
            problems = Problem(None, None, problems)
        self.problems = (
            [problems] if isinstance(problems, Problem) else list(dict.fromkeys(problems))
        )
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def in_order(problems: Iterable[Problem]) -> list[Problem]:
    return sorted(problems, key=lambda each: (each.file or "", each.line or 0))


def closest(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that `word` most probably misspells."""
    plain = {_plain(choice): choice for choice in choices}
    word = _plain(word)[:80]
    matches = difflib.get_close_matches(word, plain, n=1, cutoff=0.65) or [
        choice for choice in plain if len(word) > 2 and choice.startswith(word)
    ]
    return plain[matches[0]] if matches else None


def slip_for(word: str, choices: Iterable[str]) -> str | None:
    """Like `closest`, where other words are allowed: red_thing is no slip of the finger for red."""
    size = len(_plain(word))
    return closest(word, [each for each in choices if abs(len(_plain(each)) - size) < 2])


def suggest(word: str, choices: Iterable[str], otherwise: str = "") -> str:
    """Return the fix for an unknown word: its likely spelling, or else what is on offer."""
    choices = list(choices)
    if match := closest(word, choices):
        return f"did you mean '{match}'?"
    if otherwise or not choices:
        return otherwise or "remove it"
    return "choose from " + ", ".join(choices[:20]) + (", ..." if len(choices) > 20 else "")


def shown(value: object) -> str:
    """Name a value briefly, in the words of a person who wrote it in YAML."""
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list"
    if isinstance(value, bool):
        return str(value).lower()
    return "nothing" if value is None else reprlib.repr(value)


def quoted(argument: object) -> str:
    """Write a path or a value for a command that we suggest, so that it can be pasted."""
    text = str(argument)
    if sys.platform == "win32":  # Its shells take double quotes, and leave backslashes alone.
        return text if re.fullmatch(r"[\w.:/\\=-]+", text) else f'"{text}"'
    return shlex.quote(text)


def _plain(word: str) -> str:
    return word.casefold().replace("_", "").replace("-", "").replace(" ", "")
