"""The Python interface: write behaviours, and load, tick, play and check trees."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ontogeny.agent.authoring.checking import check_files
from ontogeny.agent.authoring.expectations import load_cases
from ontogeny.agent.authoring.marking import mark
from ontogeny.agent.authoring.play import Outcome, Player, Setup, Source
from ontogeny.behaviours.engine.leaf import Failure, Input, Leaf, Output, Steps
from ontogeny.behaviours.engine.node import Crash
from ontogeny.behaviours.engine.registry import Plugin, Registry
from ontogeny.hardware.documents import BadInput, Place, Problem
from ontogeny.hardware.documents.validation import validate

__all__ = [
    "BadInput",
    "Crash",
    "Failure",
    "Input",
    "Leaf",
    "Outcome",
    "Output",
    "Player",
    "Problem",
    "Steps",
    "check",
    "expect",
    "load",
    "play",
]
Plugins = Plugin | Iterable[Plugin]


def load(tree: Source, plugins: Plugins = (), **options: Any) -> Player:
    """Return a tree ready to tick, from a shipped name, a path or a dict.

    A plugin is a file, a module or a class. The options are those of `ontogeny play`: `inputs`,
    `fake`, `set`, `brain`, `body`, `scene`, `seed` and `ticks`. Nothing is written to disk.
    """
    return Player(tree, _setup(options), Registry(plugins))


def play(tree: Source, plugins: Plugins = (), **options: Any) -> Outcome:
    """Play a tree to its end. If a behaviour raises, so does this, with Crash."""
    player = load(tree, plugins, **options)
    outcome = player.play()
    if player.crash:
        raise player.crash
    return outcome


def expect(tree: Source, file: str | Path, plugins: Plugins = (), **options: Any) -> None:
    """Play each case of an expectation file, and raise AssertionError with all that was missed."""
    registry, setup, misses = Registry(plugins), _setup(options), []
    for name, case in load_cases(file).items():
        result = mark(Player(tree, case.given.under(setup), registry), name, case)
        misses += [f"{name}: {miss}" if name else miss for miss in result.misses]
    if misses:
        raise AssertionError("\n".join(misses))


def check(
    *paths: str | Path, plugins: Plugins = (), body: str | Path | None = None
) -> list[Problem]:
    """Return every problem in some files or folders, as `ontogeny check` does."""
    return check_files(paths, Registry(plugins), body)[1]


def _setup(options: dict[str, Any]) -> Setup:
    return validate(options, Setup.model_validate, Setup, Place(None, None))
