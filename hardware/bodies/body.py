"""The body file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from ontogeny.hardware import documents
from ontogeny.hardware.colours import Colour
from ontogeny.hardware.documents import Strict

SHIPPED = "ontogeny.hardware.bodies"


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] >= span[1]:
        raise ValueError("the first number must be below the second")
    return span


Span = Annotated[tuple[float, float], AfterValidator(_rising)]
Point = tuple[float, float, float]


class Joint(Strict):
    range: Span = Field(description="Lowest and highest position [rad, or m for a slide].")
    rest: float = Field(description="Its position at birth, with the hand above the table.")
    max_speed: float = Field(gt=0, description="[rad/s, or m/s for a slide]")

    @model_validator(mode="after")
    def _rests_in_range(self) -> Self:
        if not self.range[0] <= self.rest <= self.range[1]:
            raise ValueError("rest is outside the range; move it inside")
        return self


class Joints(Strict):
    """Joints by their names in the model, each group in order from the trunk outwards."""

    head: dict[str, Joint] = Field(default_factory=dict)
    arm: dict[str, Joint] = Field(min_length=3)
    gripper: dict[str, Joint] = Field(min_length=1, max_length=1)


class Marker(Strict):
    part: Literal["finger", "wrist"]
    link: str = Field(description="The model's body that wears it.")
    at: Point = Field(description="Its centre in that link's frame [m].")
    radius: float = Field(gt=0)
    facing: Point | None = Field(
        default=None, description="With this it is no ball, but a round sticker that faces so."
    )

    @model_validator(mode="after")
    def _faces_somewhere(self) -> Self:
        if self.facing and not any(self.facing):
            raise ValueError("`facing` is a direction; give one that is not zero")
        return self


class Camera(Strict):
    link: str = Field(description="The model's body that carries it, or `world`.")
    at: Point
    towards: Point = Field(description="The direction in which it looks; the link's z is up.")
    view_deg: float = Field(ge=20, le=120, description="Horizontal field of view.")


class Cameras(Strict):
    left: Camera
    right: Camera


class Area(Strict):
    x: Span
    y: Span


class Worn(Strict):
    """The colour of the ball that the caregiver wears on each part."""

    shoulder: Colour = "mint"
    other_shoulder: Colour = "azure"
    elbow: Colour = "purple"
    hand: Colour = "pink"


def check_markers(parts: Mapping[str, str], worn: Worn) -> None:
    if sorted(parts.values()) != ["finger", "finger", "wrist"]:
        raise ValueError("markers must be one on each of two fingers and one on the wrist")
    colours = [*parts, *worn.model_dump().values()]
    if len(set(colours)) < len(colours):
        raise ValueError("two markers, the caregiver's included, share a colour; change one")


class Adaptation(Strict):
    """How a maker's model is made fit to simulate. Its links then go by their joints' names."""

    origin: Point = Field(default=(0, 0, 0), description="The table under the arm, in the model.")
    facing_deg: float = Field(default=0, description="The way the arm faces, from the model's x.")
    gearing: dict[str, float] = Field(
        default_factory=dict,
        description="How far each joint of the hand moves for a unit of the gripper's position.",
    )
    grip_force: float = Field(default=8, gt=0, le=200, description="Of each finger [N].")

    @model_validator(mode="after")
    def _gears_turn(self) -> Self:
        if 0 in self.gearing.values():
            raise ValueError("a joint geared by 0 never moves; leave it out of `gearing`")
        return self


class Body(Strict):
    description: str = ""
    model: str = Field(description="An MJCF or URDF file.")
    adapt: Adaptation | None = Field(
        default=None, description="Without this, the model is MJCF with a motor on each joint."
    )
    joints: Joints
    markers: dict[Colour, Marker]
    cameras: Cameras
    varied_links: list[str] = Field(
        default_factory=list, description="Links whose length differs from seed to seed."
    )
    table: Area = Field(description="The table's top, at z = 0 in the model's frame.")
    play_area: Area = Field(description="Where toys are set out: in sight and within reach.")
    toy_size: float = Field(default=0.04, ge=0.02, le=0.065, description="Unless a scene says [m].")
    caregiver: Worn = Field(default_factory=Worn)
    rig: SkipJsonSchema[str] = ""
    """The adapted model as MJCF text. A brain keeps it, and so needs the maker's files no more."""

    @model_validator(mode="after")
    def _markers_suffice(self) -> Self:
        check_markers({colour: m.part for colour, m in self.markers.items()}, self.caregiver)
        return self

    @property
    def model_file(self) -> Path:
        """A bare name is that of a shipped model."""
        return Path(__file__).parent / self.model


def load_body(name_or_path: str | Path) -> Body:
    document = documents.read(name_or_path, Body, shipped=SHIPPED)
    body = document.value
    named, beside = Path(body.model).expanduser(), Path(str(document.place("model").file)).parent
    for file in (beside / named, named):
        if documents.disk.get().is_file(file):
            shipped = file.parent == Path(__file__).parent
            return body if shipped else body.model_copy(update={"model": str(file.resolve())})
    return body
