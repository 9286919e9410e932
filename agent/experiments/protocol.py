"""Protocols: short measured experiments on a robot, which give a sweep rows of numbers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from ontogeny.agent.runs.state import State
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput, Place, Strict, override
from ontogeny.skills.chance import Streams

if TYPE_CHECKING:
    from ontogeny.agent.runtime.being import Being

Row = dict[str, Any]
"""`group` (text), `trial`, `step` and `robot_s` say what was measured. Any other key is a measure:
a number, a truth value, a text or None."""


@dataclass(frozen=True)
class Subject:
    """The robot that a protocol is given."""

    seed: int
    settings: Settings
    brain: State | None
    registry: Registry
    folder: Path
    """What a protocol writes here comes back with its rows."""
    run: Path | None = None
    """A copy of the childhood's folder, if there was one."""
    plugins: Sequence[Path] = ()

    @cached_property
    def chance(self) -> Streams:
        """Streams that depend on the seed alone, and so are the same in every condition."""
        return Streams(self.seed)

    def wake(self, changes: Mapping[str, Any] = {}) -> Being:
        """Return a fresh robot with this brain, in its own body. `changes` are more settings."""
        from ontogeny.agent.runtime.being import Being

        if self.brain is None:
            raise BadInput("this protocol needs a robot; give the sweep a childhood or a `brain`")
        settings = override(self.settings, changes)
        return Being.raised(self.brain, self.seed, settings, plugins=self.registry.modules)


class Protocol(Strict):
    """Subclass this in a plugin. Its fields are the parameters that a sweep may set."""

    name: ClassVar[str]

    def prepared(self, registry: Registry, place: Place) -> Self:
        """Read every file that `rows` will, so that it is checked now and travels to the workers.

        Return the protocol with those files named from anywhere. `place` is where it was written.
        """
        return self

    def rows(self, subject: Subject) -> Iterator[Row]:
        raise NotImplementedError
