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
    experience: int = 0
    """How many of them count for the body as it is now."""
    doubt_since: int | None = None
    """The look at which the hand was first seen out of place, until that is settled."""
    seized: dict[str, float] = field(default_factory=dict)
    """Where each joint that no longer moves is stuck."""
    extras: dict[str, Any] = field(default_factory=dict)
    """What other learners keep, by name: nested dicts of plain values and arrays."""

    def state(self) -> dict[str, Any]:
        return {
            "sightings": asdict(self.sightings),
            "model": self.model and self.model.state(),
            "postures": self.postures,
            "experience": self.experience,
            "doubt_since": self.doubt_since,
            "seized": dict(self.seized),
            "extras": self.extras,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        model = state["model"] and BodyModel.from_state(state["model"])
        return cls(
            Sightings(**state["sightings"]),
            model,
            state["postures"],
            state["experience"],
            state["doubt_since"],
            dict(state["seized"]),
            dict(state["extras"]),
        )
