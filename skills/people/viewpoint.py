"""The viewpoint transforms: from a person as seen to the arm as its owner would feel it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ontogeny.skills.people.depth import lift, lift_forward, scaled
from ontogeny.skills.people.keypoints import ARMS, SHOULDERS, TRUNK, Keypoints, bones
from ontogeny.skills.people.pose import MIRROR, ArmPose, Array, Side, arm_pose, torso_frame, unit

HINDSIGHT = 12
"""How many later frames of a recording are consulted about each one."""

_FACING_CAMERA = np.array([[0.0, 0, -1], [1, 0, 0], [0, -1, 0]])
_JITTER_S = 0.035


@dataclass(frozen=True)
class Sighting:
    """One frame of a source: the arm if it was seen, and the person's `JOINTS` if anyone was."""

    time: float
    arm: ArmPose | None
    points: Array | None = None


@dataclass(frozen=True)
class Viewpoint:
    side: Side = "right"
    mirror: bool = False
    """Swap left and right. That makes a left arm move like a right one."""
    flat: bool = False
    """The 2D transform: copy the picture, and do not ask which way the person is turned."""
    depth: Literal["solve", "forward"] = "solve"

    def from_space(self, frames: Iterable[tuple[float, Array]]) -> Iterator[Sighting]:
        """Transform joints that were measured in three dimensions."""
        up = np.full(3, np.nan)
        for time, points in frames:
            if np.isfinite(spine := bones(points)[TRUNK[1]]).all():
                up = spine  # hip markers drop out behind a chair, and backs move little
            torso = torso_frame(points[SHOULDERS[0]], points[SHOULDERS[1]], up)
            yield Sighting(time, self._arm(time, torso, points[ARMS[self.side]]), points)

    def from_pictures(
        self, frames: Iterable[tuple[float, Keypoints | None]], live: bool = False
    ) -> Iterator[Sighting]:
        """Transform joints that one camera saw. Unless `live`, answers lag by some frames."""
        return _steadied(self._unsteady(frames, live), ahead=0 if live else 3)

    def _unsteady(
        self, frames: Iterable[tuple[float, Keypoints | None]], live: bool
    ) -> Iterator[Sighting]:
        forward = self.flat or self.depth == "forward"
        views, hindsight = scaled(frames), 0 if live else HINDSIGHT
        for frame in (
            lift_forward(views, self.side) if forward else lift(views, self.side, hindsight)
        ):
            time, keypoints, arm = frame.view.time, frame.view.keypoints, None
            if frame.torso is not None and frame.limbs is not None:
                joints = np.cumsum([np.zeros(3), *frame.limbs], axis=0)
                arm = self._arm(time, _FACING_CAMERA if self.flat else frame.torso, joints)
            yield Sighting(time, arm, keypoints.pixels if keypoints else None)

    def _arm(self, time: float, torso: Array, joints: Array) -> ArmPose | None:
        shoulder, elbow, wrist = joints
        return arm_pose(
            time, torso * MIRROR[:, None] if self.mirror else torso, shoulder, elbow, wrist
        )


def _steadied(sightings: Iterable[Sighting], ahead: int) -> Iterator[Sighting]:
    """Take out a tracker's jitter with a straight line fitted around each frame: it has no lag."""
    past: deque[Sighting] = deque(maxlen=8)
    coming: deque[Sighting] = deque()
    width = _JITTER_S if ahead else 2 * _JITTER_S

    def settle() -> Sighting:
        past.append(now := coming.popleft())
        if now.arm is None:
            return now
        arms = [near.arm for near in (*past, *coming) if near.arm]
        times = np.array([arm.time - now.time for arm in arms]) / width
        weights = np.exp(-0.5 * times**2)
        basis = np.column_stack([np.ones_like(times), times])
        limbs = np.array([[*arm.upper, *arm.fore] for arm in arms])
        normal = basis.T * weights @ basis + np.diag([0, 1e-3])
        upper, fore = unit(np.linalg.solve(normal, basis.T * weights @ limbs)[0].reshape(2, 3))
        return replace(now, arm=ArmPose(now.time, upper, fore))

    for sighting in sightings:
        coming.append(sighting)
        if len(coming) > ahead:
            yield settle()
    while coming:
        yield settle()
