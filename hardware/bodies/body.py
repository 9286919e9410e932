"""The body file."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ontogeny.hardware import documents
from ontogeny.hardware.colours import Colour
from ontogeny.hardware.documents import Strict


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


class Body(Strict):
    description: str = ""
    model: str = Field(description="An MJCF file, with a position actuator on each joint.")
    joints: Joints
    markers: dict[Colour, Marker]
    cameras: Cameras
    varied_links: list[str] = Field(
        default_factory=list, description="Links whose length differs from seed to seed."
    )
    table: Area = Field(description="The table's top, at z = 0 in the model's frame.")
    play_area: Area = Field(description="Where toys are set out: in sight and within reach.")
    caregiver: Worn = Field(default_factory=Worn)

    @model_validator(mode="after")
    def _markers_suffice(self) -> Self:
        if sorted(marker.part for marker in self.markers.values()) != ["finger", "finger", "wrist"]:
            raise ValueError("markers must be one on each of two fingers and one on the wrist")
        colours = [*self.markers, *self.caregiver.model_dump().values()]
        if len(set(colours)) < len(colours):
            raise ValueError("two markers, the caregiver's included, share a colour; change one")
        return self

    @property
    def model_file(self) -> Path:
        """A bare name is that of a shipped model."""
        return Path(__file__).parent / self.model


def load_body(name_or_path: str | Path) -> Body:
    body = documents.load(name_or_path, Body, shipped="ontogeny.hardware.bodies")
    beside = Path(name_or_path).parent / body.model
    if Path(name_or_path).is_file() and beside.is_file():
        return body.model_copy(update={"model": str(beside.resolve())})
    return body
