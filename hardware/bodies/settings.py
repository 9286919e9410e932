"""Settings that change a simulated body and its world."""

from pydantic import Field

from ontogeny.hardware.documents import Strict


class BodySettings(Strict):
    model: str | None = Field(
        default=None, description="Your copy of the maker's MJCF or URDF file, or its folder."
    )
    seed: int | None = Field(
        default=None,
        ge=0,
        description="Build the body of this seed, whatever the run's or brain's.",
    )
    knock_deg: float = Field(
        default=0.0,
        ge=0,
        le=20,
        description="Slip every arm joint's zero by this much, either way.",
    )
    backlash_deg: float = Field(
        default=0.0, ge=0, le=3, description="Play between each hinge and its encoder."
    )
    sag_deg: float = Field(
        default=0.0, ge=0, le=5, description="How far gravity bends the most loaded joint at rest."
    )
    encoder_noise: float = Field(
        default=0.0003, ge=0, le=0.05, description="Standard deviation of a hinge's encoder [rad]."
    )


class CameraSettings(Strict):
    width: int = Field(
        default=320, ge=64, le=1280, description="Image width [px]; the shape is 4:3."
    )
    noise: float = Field(
        default=3.0, ge=0, le=40, description="Standard deviation of a pixel, of 255."
    )
    late_s: float = Field(default=0.0, ge=0, le=0.5, description="How old a new frame is [s].")
    dropped: float = Field(default=0.0, ge=0, le=0.8, description="The share of frames lost.")
    covered: bool = Field(default=False, description="Put a cap on both lenses.")


class ToySettings(Strict):
    size: float = Field(
        default=0.04,
        ge=0.02,
        le=0.065,
        description="Width [m] of each toy whose scene gives it none.",
    )
