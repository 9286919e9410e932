"""Everything that `--set KEY=VALUE` and a stage's `settings` can change."""

from pydantic import Field

from ontogeny.behaviours.methods.settings import MethodSettings
from ontogeny.behaviours.settings import GraspSettings, LearningSettings
from ontogeny.hardware.bodies.settings import BodySettings, CameraSettings, ToySettings


class Settings(MethodSettings):
    body: BodySettings = Field(default_factory=BodySettings)
    camera: CameraSettings = Field(default_factory=CameraSettings)
    toys: ToySettings = Field(default_factory=ToySettings)
    learning: LearningSettings = Field(default_factory=LearningSettings)
    grasp: GraspSettings = Field(default_factory=GraspSettings)
