"""Settings that change how the robot learns and acts."""

from typing import Literal

from pydantic import Field

from ontogeny.hardware.documents import Strict


class LearningSettings(Strict):
    head: bool = Field(default=True, description="Learn the geometry of the head and its cameras.")
    arm: bool = Field(default=True, description="Learn the arm's sensory-motor map.")
    babbling: Literal["uniform", "goal", "curiosity"] = Field(
        default="curiosity",
        description="Babble to any posture, to places to grasp at, or to where it will learn most.",
    )


class GraspSettings(Strict):
    servo: bool = Field(
        default=True, description="Correct the hand by sight; if off, grasp open loop."
    )
