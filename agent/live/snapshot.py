"""What passes over the link: the robot's present, and how a person wants its time to go."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, Field

Pace = Literal["real", "full"]
Activity = Literal["school", "play", "idle", "demonstration"]
MAX_BREAKPOINTS = 100
WATCHED_S = 2.0
"""A robot makes snapshots for this long after the last was asked for."""
ABANDONED_S = 60.0
"""A paused robot that nobody has watched for this long goes on, or if it is physical, stops."""
HELD_STILL_S = 0.3
"""A mirrored arm holds still once its newest pose is this old."""
LOST_S = 10.0
"""Mirroring ends when no pose has come for this long."""


class Controls(BaseModel):
    """What has been asked of the clock. The counts only grow, so that no request is missed."""

    pace: Pace | None = None
    pauses: int = 0
    resumes: int = 0
    steps: int = 0
    last: Literal["pause", "resume", "step"] = "resume"
    breakpoints: list[str] = Field(default=[], max_length=MAX_BREAKPOINTS)


@dataclass(frozen=True)
class Snapshot:
    """The robot as it stood after a tick."""

    number: int
    """Grows with each snapshot of one process, also while the robot is paused."""
    moment: dict[str, Any]
    """As `Log.at` gives it: `tick`, `time`, `stage`, `trial`, `tree`, `status`, `nodes` (`path`,
    `kind`, `depth`, `status`, `reason`), `blackboard`, `measures`, `joints`, `commands`, `contact`,
    `limited`, `detections`, `detections_tick` and `notes`."""
    activity: Activity
    pace: Pace
    paused: str | None = None
    """Why it is paused, in words."""
    thinking: bool = False
    """Whether its clock is waiting for a fit."""
    breakpoints: list[str] = field(default_factory=list)
    demonstration: int | None = None
    """The id of the one under way."""
    prompt: str = ""
    """What the person should know or do now, such as "Drag the toys, then say you are done"."""
    draggable: bool = False
    """Whether `Remote.pick` would now be obeyed."""
    work: str = ""
    """The name of the tree that a swap would replace."""
    work_file: str = ""
    """Its file, from which the relative paths of an edit start."""
    work_text: str = ""
    """Its YAML."""
    scenery: dict[str, Any] | None = None
    """A sketcher's `robot`, `setting` and `pose` (a list); None for a physical robot."""
    eyes: list[str] | None = None
    """The left and right pictures, as JPEG in base64: in simulation, only if it looked anyway."""
    paced_ticks: int = 0
    """How many ticks it has lived at real time."""
    late_ticks: int = 0
    """How many of those ended after they should have been shown."""
    lost_s: float = 0.0
    """By how much they were late, in all. The robot does not hurry to make it up."""

    @property
    def tick(self) -> int:
        return int(self.moment["tick"])
