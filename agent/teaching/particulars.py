"""What a sender may say about a demonstration: the options of `demo`, and the HTTP parameters."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, TypeAdapter, model_validator

from ontogeny.hardware.documents import BadInput, Place, Strict
from ontogeny.hardware.documents.validation import validate

MAX_NAME_CHARACTERS = 200
Arm = Literal["right", "left"]
Handedness = Literal["anatomical", "mirror"]
Name = Annotated[str, Field(max_length=MAX_NAME_CHARACTERS)]


class Particulars(Strict):
    kind: Literal["gesture", "task", "tree"] | None = Field(default=None, alias="as")
    name: Name = ""
    keep: bool = False
    replaces: PositiveInt | None = None
    """The demonstration of which this is a retake."""
    swap: bool = False
    start: float = Field(default=0.0, ge=0)
    end: float | None = None

    arm: Arm | None = None
    mapping: Handedness | None = None
    person: Literal["main", "left", "right"] = "main"
    tracker: Literal["full", "heavy", "papers"] = "full"
    joint: list[Name] = Field(default=[], max_length=20)
    fps: float | None = Field(default=None, ge=0.1, le=10_000)

    copy_: Literal["moves", "outcome"] = Field(default="moves", alias="copy")
    side: Literal["near", "far", "left", "right"] | None = None
    width: float | None = Field(default=None, ge=0.05, le=20)
    tilt: float = Field(default=45, ge=5, le=90)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end is not None and self.end <= self.start:
            raise ValueError("'end' must be later than 'start'")
        return self

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        particulars = validate(dict(given), cls.model_validate, cls, Place(None, None))
        joint_names(particulars.joint)
        return particulars

    def written(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_defaults=True)


def as_name(text: str, what: str = "name") -> str:
    return validate(text, TypeAdapter(Name).validate_python, Name, Place(None, None), what)


def sides(arm: Arm | None, mapping: Handedness | None) -> tuple[Arm, bool]:
    """Return which of the person's arms to watch, and whether to swap left and right."""
    arm = arm or ("left" if mapping == "mirror" else "right")
    return arm, mapping == "mirror" if mapping else arm == "left"


def joint_names(pairs: Iterable[str]) -> dict[str, str]:
    joints = {}
    for text in pairs:
        joint, equals, name = text.partition("=")
        if not equals:
            raise BadInput(f"--joint {text}: write JOINT=NAME, such as right_elbow=Bone12")
        joints[joint.strip().lower()] = name.strip()
    return joints
