"""A person's joints, frame by frame as a script or a tracker gives them, made into arm poses."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ontogeny.agent.teaching.particulars import Arm, Handedness, sides
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.sources.joints import match_joints
from ontogeny.skills.arrays import Array
from ontogeny.skills.people.keypoints import JOINTS, Keypoints
from ontogeny.skills.people.pose import ArmPose
from ontogeny.skills.people.viewpoint import Sighting, Viewpoint


class Follower:
    """The viewpoint transforms pull their frames; this lets each be pushed as it comes."""

    def __init__(self, arm: Arm | None = None, mapping: Handedness | None = None) -> None:
        self._viewpoint = Viewpoint(*sides(arm, mapping))
        self._next: deque[Any] = deque()
        self.forget()

    def forget(self) -> None:
        """Begin afresh, as when the frames' clock starts again."""
        self._in_pictures = self._viewpoint.from_pictures(self._frames(), live=True)
        self._in_space = self._viewpoint.from_space(self._frames())

    def see(self, time: float, person: Keypoints | Array | None) -> ArmPose | None:
        """`person` is in a picture, or is a row in space for each of `JOINTS`."""
        self._next.append((time, person))
        sightings: Iterator[Sighting]
        sightings = self._in_space if isinstance(person, np.ndarray) else self._in_pictures
        with np.errstate(all="ignore"):
            return next(sightings).arm

    def _frames(self) -> Iterator[Any]:
        while True:
            yield self._next.popleft()


def person_from(joints: Mapping[str, Sequence[float] | None]) -> Keypoints | Array | None:
    """Read joints that are named as in any motion file. One that is unseen is None, or absent."""
    seen = {name: point for name, point in joints.items() if point is not None}
    sizes = {len(point) for point in seen.values()}
    if not sizes:
        return None
    if sizes not in ({2}, {3}):
        raise BadInput("every joint is [x, y] in a picture, or every joint is [x, y, z] in space")
    found = _matched(names := tuple(joints))
    if not found:
        raise BadInput(f"none of those joints is known; name them {', '.join(JOINTS)}")
    points = np.full((len(JOINTS), sizes.pop()), np.nan)
    for row, joint in zip(points, JOINTS, strict=True):
        if joint in found:
            row[:] = seen.get(names[found[joint]], np.nan)
    return Keypoints(points) if points.shape[1] == 2 else points


@lru_cache(maxsize=16)
def _matched(names: tuple[str, ...]) -> dict[str, int]:
    return match_joints(Path("keypoints"), names, {}, ())
