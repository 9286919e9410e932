"""Any source of a person's movement, as one stream of sightings of their arm."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from ontogeny.hardware.documents import BadInput, Strict
from ontogeny.hardware.sources import video
from ontogeny.hardware.sources.bvh import read_bvh
from ontogeny.hardware.sources.models import pose_models
from ontogeny.hardware.sources.motion import Motion, refuse
from ontogeny.hardware.sources.openpose import read_openpose
from ontogeny.hardware.sources.tables import read_csv, read_trc
from ontogeny.hardware.sources.webcam import read_webcam, webcam_named
from ontogeny.skills.people.attention import Attention, Which
from ontogeny.skills.people.keypoints import JOINTS, Image, Keypoints
from ontogeny.skills.people.pose import Side
from ontogeny.skills.people.viewpoint import Sighting, Viewpoint

Tracker = Callable[[float, Image], Keypoints | None]
_FASTEST = 65
"""[Hz] Slow-motion video has more frames than the robot has use for."""
_ROOM_FRAMES = 40


class Watching(Strict):
    """What to watch, and how."""

    source: str
    arm: Side = "right"
    mirror: bool = False
    flat: bool = False
    tracker: Literal["full", "heavy", "papers"] = "full"
    depth: Literal["solve", "forward"] = "solve"
    person: Which = "main"
    models: Path | None = None
    background: Path | None = None
    skin: tuple[float, float, float, float, float] | None = None
    """Left, top, right and bottom as fractions of the picture, and when [s]."""
    joints: dict[str, str] = {}  # noqa: RUF012 (pydantic copies it)
    fps: float | None = None
    start: float = 0.0
    end: float | None = None

    @property
    def webcam(self) -> int | None:
        return webcam_named(self.source)


@dataclass(frozen=True)
class Moment:
    sighting: Sighting
    picture: Image | None = None


class Demonstrator:
    """Opening it reads a motion file, or the first frame of a video, so bad input shows at once."""

    def __init__(self, watching: Watching, announce: Callable[[str], None]) -> None:
        self._watching, self._announce = watching, announce
        self._viewpoint = Viewpoint(watching.arm, watching.mirror, watching.flat, watching.depth)
        self.frames = self.frames_tracked = 0
        self.epoch = 0.0
        """When a webcam's first frame arrived, on `time.monotonic`."""
        self._path, self._motion = Path(watching.source), None
        self.live = watching.webcam is not None
        if not self.live:
            self._motion = self._read_motion()
        if self._motion is None:
            index = watching.webcam
            self._source = video.read_video(self._path) if index is None else read_webcam(index)
            self._first = next(self._source)
            self._tracker = self._open_tracker()

    def moments(self) -> Iterator[Moment]:
        """Yield one for each frame, once, with times [s] from the source's first."""
        for moment in self._recorded(self._motion) if self._motion else self._filmed():
            self.frames += 1
            self.frames_tracked += moment.sighting.arm is not None
            yield moment
        if not self.frames and not self.live:
            raise refuse(self._path, f"it ends before --start {self._watching.start:g}")

    def _read_motion(self) -> Motion | None:
        path, watching, suffix = self._path, self._watching, self._path.suffix.lower()
        if not path.exists():
            raise refuse(path, "there is no such file; for a camera, write webcam")
        if path.is_dir() or suffix in (".json", ".zip"):
            motion = read_openpose(path, watching.joints, watching.arm, watching.fps)
        elif suffix in (".csv", ".tsv"):
            motion = read_csv(path, watching.joints, watching.arm, watching.fps)
        elif suffix in (".bvh", ".trc"):
            motion = (read_bvh if suffix == ".bvh" else read_trc)(
                path, watching.joints, watching.arm
            )
        elif suffix in video.SUFFIXES:
            return None
        else:
            kinds = ", ".join((*video.SUFFIXES, ".bvh", ".trc", ".csv", ".tsv", ".json", ".zip"))
            raise refuse(path, f"not a kind of file that can be imitated; these are: {kinds}")
        if motion.assumed_fps:
            self._announce(
                f"{path} has no clock: taking {motion.assumed_fps:g} frames a second (--fps)."
            )
        return motion

    def _recorded(self, motion: Motion) -> Iterator[Moment]:
        missing = np.full_like(motion.joints["right_shoulder"], np.nan)
        points = np.stack([motion.joints.get(name, missing) for name in JOINTS], axis=2)
        frames = self._excerpt(zip(motion.times.tolist(), points, strict=True))
        if motion.dimensions == 3:
            return map(Moment, self._viewpoint.from_space((t, crowd[0]) for t, crowd in frames))
        attention = Attention(self._watching.person)

        def chosen(time: float, crowd: np.ndarray) -> tuple[float, Keypoints | None]:
            people = [Keypoints(person) for person in crowd]
            index = attention.pick(time, people)
            return time, None if index is None else people[index]

        return map(Moment, self._viewpoint.from_pictures(itertools.starmap(chosen, frames)))

    def _filmed(self) -> Iterator[Moment]:
        waiting: deque[Image] = deque()

        def tracked() -> Iterator[tuple[float, Keypoints | None]]:
            last = -np.inf
            for time, picture in self._excerpt(self._pictures()):
                if time - last >= 1 / _FASTEST or self.live:
                    waiting.append(picture)
                    yield (last := time), self._tracker(time, picture)

        for sighting in self._viewpoint.from_pictures(tracked(), self.live):
            yield Moment(sighting, waiting.popleft())

    def _pictures(self) -> Iterator[tuple[float, Image]]:
        source = self._source
        del self._source  # so that the file or camera closes with this generator
        if not self.live:
            yield from itertools.chain([self._first], source)
            return
        for count, (arrived, picture) in enumerate(source):
            self.epoch = self.epoch if count else arrived
            yield arrived - self.epoch, picture

    def _excerpt(
        self, frames: Iterable[tuple[float, np.ndarray]]
    ) -> Iterator[tuple[float, np.ndarray]]:
        start, end = self._watching.start, self._watching.end or np.inf
        begun = itertools.dropwhile(lambda frame: frame[0] < start - 1e-4, frames)
        return itertools.takewhile(lambda frame: frame[0] <= end, begun)

    def _open_tracker(self) -> Tracker:
        watching = self._watching
        if watching.tracker != "papers":
            from ontogeny.skills.people.blazepose import BlazePose
            from ontogeny.skills.people.tracker import NetworkTracker

            if watching.background or watching.skin:
                raise BadInput("--background and --skin belong to --tracker papers")
            models = pose_models(watching.tracker, watching.models, self._announce)
            return NetworkTracker(BlazePose(*models), watching.person).see

        from ontogeny.skills.people.silhouette import LEARNING_S, Patch, SilhouetteTracker

        room: list[Image] = []
        if watching.background:
            frames = itertools.islice(video.read_video(watching.background), 0, None, 3)
            room = [picture for _, picture in itertools.islice(frames, _ROOM_FRAMES)]
            if room[0].shape != self._first[1].shape:
                raise refuse(watching.background, "its pictures are not the size of the source's")
        else:
            self._announce(f"The first {LEARNING_S:g} s must show the room with nobody in it.")
        patch = Patch(watching.skin[:4], watching.skin[4]) if watching.skin else None
        return SilhouetteTracker(watching.arm, room, patch).see
