"""The settings that choose a method. Any key beside `method` is one of that method's own."""

from typing import Any

from pydantic import ConfigDict, Field, model_validator

from ontogeny.hardware.documents import Strict


class Choice(Strict):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Any] = Field(init=False)
    method: str

    @model_validator(mode="before")
    @classmethod
    def _by_name_alone(cls, value: Any) -> Any:
        return {"method": value} if isinstance(value, str) else value


class ReachChoice(Choice):
    method: str = Field(
        default="chain",
        description="The open-loop map: chain, minimum_order, lwpr, lwlr, gaussian_process, "
        "or a plugin's.",
    )


class ServoChoice(Choice):
    method: str = Field(
        default="chain",
        description="The visual servo: chain, broyden, correlation, direct_inverse, or a plugin's.",
    )


class MimicChoice(Choice):
    method: str = Field(
        default="chain",
        description="The map that imitates: chain, full_arm, free_elbow, or a plugin's.",
    )


class MethodSettings(Strict):
    reach: ReachChoice = Field(default_factory=ReachChoice)
    servo: ServoChoice = Field(default_factory=ServoChoice)
    mimic: MimicChoice = Field(default_factory=MimicChoice)
