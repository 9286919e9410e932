"""All that a robot has learned: immutable models, and the samples behind them, which only grow."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.maps.sightings import Sightings


@dataclass
class Brain:
    sightings: Sightings
    model: BodyModel | None = None
    postures: int = 0
    """How many arm postures it has babbled."""
    extras: dict[str, Any] = field(default_factory=dict)
    """What other learners keep, by name: nested dicts of plain values and arrays."""

    def state(self) -> dict[str, Any]:
        return {
            "sightings": asdict(self.sightings),
            "model": self.model and self.model.state(),
            "postures": self.postures,
            "extras": self.extras,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        model = state["model"] and BodyModel.from_state(state["model"])
        return cls(Sightings(**state["sightings"]), model, state["postures"], dict(state["extras"]))
