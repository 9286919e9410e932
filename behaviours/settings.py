"""Settings that change how the robot learns and acts."""

from typing import Any, Literal

from pydantic import Field, field_validator

from ontogeny.hardware.documents import Strict


class LearningSettings(Strict):
    head: bool = Field(default=True, description="Learn the geometry of the head and its cameras.")
    arm: bool = Field(default=True, description="Learn the arm's sensory-motor map.")
    babbling: Literal["uniform", "goal", "curiosity"] = Field(
        default="curiosity",
        description="Babble to any posture, to places to grasp at, or to where it will learn most.",
    )
    frozen: list[str] = Field(
        default=[], description="The skills, by their stages' names, that learn nothing more."
    )

    @field_validator("frozen", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> Any:
        return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


class GraspSettings(Strict):
    servo: bool = Field(
        default=True, description="Correct the hand by sight; if off, grasp open loop."
    )
