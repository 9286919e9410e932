"""What the nodes of one agent's trees share: the clock, the mind, and this tick's outputs."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ontogeny.behaviours.mind import Mind

TICK_S = 1 / 30


@dataclass
class Context:
    mind: Mind | None = None
    tick: int = 0
    locked: dict[str, str] = field(default_factory=dict)
    """Why each stage's behaviours may not run yet."""
    measures: dict[str, float] = field(default_factory=dict)
    """What the robot has measured of the present trial."""
    notes: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    """What happened in this tick, for the log and the examiner: a kind and JSON-able details."""

    @property
    def now(self) -> float:
        """The robot's clock [s]."""
        return self.tick * TICK_S

    def take_proposals(self) -> dict[int, float]:
        """Merge and clear this tick's proposed targets, by joint index."""
        raise NotImplementedError
