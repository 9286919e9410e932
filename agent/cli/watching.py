"""The options with which `imitate` and `recognise` are told what to watch, and how."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from ontogeny.agent.teaching.demonstrator import Watching


def _option(help_: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help_, metavar=metavar, case_sensitive=False)


Source = Annotated[
    str,
    typer.Argument(
        help="`webcam` or `webcam:N`; a video; or BVH, TRC, CSV or OpenPose JSON (folder or zip)."
    ),
]
Brain = Annotated[str | None, _option("A run or `graduate`; else the newest run that can.", "RUN")]
Arm = Annotated[
    Literal["right", "left"] | None,
    _option("The person's arm.  [default: right, or left with --mapping mirror]"),
]
Mapping = Annotated[
    Literal["anatomical", "mirror"] | None,
    _option("Keep or swap left and right.  [default: a left arm is mirrored]"),
]
Tracker = Annotated[
    Literal["full", "heavy", "papers"],
    _option("BlazePose's full or heavy model, or the papers' pipeline, which needs no download."),
]
Depth = Annotated[
    Literal["solve", "forward"],
    _option("Solve for the sign of depth, or take it to be toward the camera, as the papers do."),
]
Person = Annotated[Literal["main", "left", "right"], _option("Whom to follow, of several.")]
Models = Annotated[Path | None, _option("BlazePose's files; nothing is downloaded.", "DIR")]
Background = Annotated[Path | None, _option("The empty room, for --tracker papers.", "VIDEO")]
Skin = Annotated[
    str | None,
    _option("A patch of skin at T s, in fractions of the picture.", "LEFT,TOP,RIGHT,BOTTOM,T"),
]
Joints = Annotated[
    list[str] | None,
    typer.Option("--joint", metavar="JOINT=NAME", help="Such as right_elbow=Bone12."),
]
Fps = Annotated[
    float | None, typer.Option(min=0.1, max=10_000, help="For keypoints with no times.  [30]")
]
Start = Annotated[float, typer.Option(min=0, metavar="S", help="Begin at this time.")]
End = Annotated[float | None, typer.Option(min=0, metavar="S", help="Stop at this time.")]
LibraryFolder = Annotated[Path, _option("The folder of gestures.", "DIR")]


def watching_from(options: dict[str, Any], flat: bool = False) -> Watching:
    """Make sense of a command's parameters, which bear the names of the options above."""
    from ontogeny.agent.teaching.demonstrator import Watching
    from ontogeny.agent.teaching.particulars import joint_names, sides
    from ontogeny.hardware.documents import BadInput

    arm, mirror = sides(options["arm"], options["mapping"])
    for name in ("start", "end", "fps"):
        if not math.isfinite(options[name] or 0):
            raise BadInput(f"--{name} takes a number")
    if options["end"] is not None and options["end"] <= options["start"]:
        raise BadInput("--end must be later than --start")
    plain = ("source", "tracker", "depth", "person", "models", "background", "fps", "start", "end")
    return Watching(
        arm=arm,
        mirror=mirror,
        flat=flat,
        joints=joint_names(options["joints"] or []),
        skin=_patch(options["skin"]) if options["skin"] else None,
        **{name: options[name] for name in plain},
    )


def _patch(text: str) -> tuple[float, float, float, float, float]:
    from ontogeny.hardware.documents import BadInput

    try:
        left, top, right, bottom, time = map(float, text.split(","))
        if 0 <= left < right <= 1 and 0 <= top < bottom <= 1 and 0 <= time < math.inf:
            return left, top, right, bottom, time
    except ValueError:
        pass
    raise BadInput(f"--skin {text}: give four fractions and a time, such as 0.2,0.3,0.25,0.35,2")
