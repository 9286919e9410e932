"""Where a task may be shown: in a video, to a webcam, or to the robot's own cameras."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ontogeny.agent.runtime.signals import Stopped, check, stop_on_signals
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Image
from ontogeny.hardware.sources.motion import refuse
from ontogeny.hardware.sources.video import MAX_SIDE, read_video
from ontogeny.hardware.sources.webcam import read_webcam, webcam_named
from ontogeny.skills.tasks.events import Demonstration
from ontogeny.skills.tasks.video import footage
from ontogeny.skills.tasks.video.table import TILT_DEG, Table
from ontogeny.skills.tasks.video.tracks import follow

ROBOT = "robot"
_READ_SIDE = 704
Frames = Iterable[tuple[float, Image]]


@dataclass(frozen=True)
class Viewing:
    """How to watch, and the user's corrections to what would be inferred."""

    start: float = 0.0
    end: float | None = None
    width: float | None = None
    """What the picture spans from side to side, at the objects [m]."""
    tilt_deg: float = TILT_DEG
    brain: str | None = None
    scene: str = "toys"
    task: str = "any"
    seed: int = 0


@dataclass(frozen=True)
class Showing:
    source: str
    demonstration: Demonstration
    size: tuple[int, int]
    """The width and height of the source's pictures [px]."""
    frames: Callable[[], Frames]
    """The pictures again, to draw on."""
    width: float | None = None
    """What a picture spans [m]. The robot needs none: it sees in metres."""
    ruler: str = "stereo"


def see_all(
    sources: Sequence[str], viewing: Viewing, announce: Callable[[str], None]
) -> list[Showing]:
    """Later demonstrations are taken to be from the first one's camera, and to have its scale."""
    showings = [first := see(sources[0], viewing, announce)]
    for number, source in enumerate(sources[1:], start=1):
        again = replace(viewing, width=first.width, seed=viewing.seed + number)
        showings.append(replace(see(source, again, announce), ruler=first.ruler))
    return showings


def is_robot(source: str) -> bool:
    return source.lower() == ROBOT and not Path(source).is_file()


def see(source: str, viewing: Viewing, announce: Callable[[str], None]) -> Showing:
    if is_robot(source):
        return _through_the_robot(viewing, announce)
    if (index := webcam_named(source)) is not None:
        recording = _record(index, viewing, announce)
        return from_pictures(source, lambda: recording, recording[0][1].shape[1::-1], viewing)
    path = Path(source)
    if not path.is_file():
        raise refuse(path, f"there is no such file; for a camera, write webcam or {ROBOT}")
    size = next(read_video(path, MAX_SIDE))[1].shape[1::-1]

    def frames(longest: int = 1280, gap: float = 0.0) -> Frames:
        return _excerpt(path, longest, gap, viewing)

    return from_pictures(source, frames, size, viewing, frames(_READ_SIDE, 0.9 / footage.RATE))


def from_pictures(
    source: str,
    frames: Callable[[], Frames],
    size: tuple[int, ...],
    viewing: Viewing,
    quick: Frames | None = None,
) -> Showing:
    """Watch any fixed camera's frames. `quick` may give fewer and smaller ones to look at."""
    try:
        tracks = follow(footage.prepare(quick or frames()))
    except footage.UnwatchableError as error:
        raise BadInput(f"{source}: {error}") from None
    columns = tracks.footage.seen.shape[1]
    width = viewing.width or tracks.metres * columns
    ruler = (
        "--width"
        if viewing.width
        else "the hand (--width)"
        if tracks.by_hand
        else "a guess (--width)"
    )
    shown = tracks.demonstration(Table(width / columns, np.radians(viewing.tilt_deg)))
    return Showing(source, shown, (size[0], size[1]), frames, width, ruler)


def _excerpt(
    path: Path, longest: int, gap: float, viewing: Viewing
) -> Iterator[tuple[float, Image]]:
    time = 0.0
    for time, picture in read_video(path, longest, gap):
        if viewing.end is not None and time > viewing.end:
            return
        if time >= viewing.start:
            yield time, picture
    if time < viewing.start:
        raise refuse(path, f"it ends at {time:.1f} s, before --start {viewing.start:g}")


def _record(
    index: int, viewing: Viewing, announce: Callable[[str], None]
) -> list[tuple[float, Image]]:
    """Keep a webcam's frames until Ctrl-C, `end`, or the longest that a demonstration may last."""
    recording: list[tuple[float, Image]] = []
    last = min(viewing.end or np.inf, viewing.start + footage.MAX_SECONDS)
    with stop_on_signals(), suppress(Stopped), closing(read_webcam(index)) as frames:
        for count, (arrived, picture) in enumerate(frames):
            if not count:
                began = arrived
                announce("Watching. Show the task, take your hand away, and press Ctrl-C.")
            check()
            if (time := arrived - began) > last:
                break
            if time >= (recording[-1][0] + 0.9 / footage.RATE if recording else viewing.start):
                shrink = min(480 / max(picture.shape), 1)
                small = cv2.resize(
                    picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA
                )
                recording.append((time, np.asarray(small, np.uint8)))
    if not recording:
        raise BadInput(f"webcam {index} was stopped before it had seen anything")
    return recording


def _through_the_robot(viewing: Viewing, announce: Callable[[str], None]) -> Showing:
    from ontogeny.agent.authoring.play import Player, Setup
    from ontogeny.behaviours.engine.registry import Registry

    steps = ["rest", {"watch_task": {"task": viewing.task, "details": {"most": True}}}]
    setup = Setup(brain=viewing.brain, scene=viewing.scene, seed=viewing.seed)
    player = Player({"root": {"sequence": steps}}, setup, Registry())
    being, pictures = player.being, list[tuple[float, Image]]()
    assert being and player.brain
    announce(f"Watching with the brain of {player.brain.source}.")

    def keep(notes: Any) -> None:
        for kind, details in notes:
            if kind == "watching" and being.images:
                pictures.append((details["time"], being.images[0]))

    player.agent.watchers.append(keep)
    outcome = player.play()
    if not (shown := being.mind.situation.shown):
        raise BadInput(f"the robot was shown nothing: {outcome.reason}")
    height, width = pictures[0][1].shape[:2]
    return Showing(ROBOT, shown, (width, height), lambda: pictures)
