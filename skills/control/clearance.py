"""How far the arm keeps from the table, the trunk and the eyes, by the learned model.

The robot cannot see how thick it is, so these sizes are generous ones for a desk-sized arm.
"""

import numpy as np

from ontogeny.skills.arrays import Array, length
from ontogeny.skills.maps.model import BodyModel

OBSTACLES = ("the table", "its own trunk", "its own head")
DOUBT = 0.002
"""[m] The model may be wrong by about this much, so no move may leave a smaller gap."""
_LIMB = 0.032
"""[m] Half a limb's thickness."""
_TRUNK = 0.56
"""The trunk's half width, as a share of the way from the neck to the shoulder."""
_EYE = 0.06


class Clearance:
    def __init__(self, model: BodyModel) -> None:
        self._model = model
        hand = model.known_hand
        shoulder = model.screws.points[hand.chain[0]]
        # With a neck, the base frame's origin lies under it; without, under the shoulder.
        beside = length(shoulder[:2])
        self._trunk, self._top = (_TRUNK * beside if beside > 0.05 else None), shoulder[2]
        self._weights, limb_points = _samples(len(hand.chain), *model.limbs)
        # The palm is taken for a ball as wide as the resting fingers are apart.
        palm = length(hand.markers[0] - hand.markers[1]) / 2
        self._radii = np.concatenate([np.full(limb_points, _LIMB), hand.radii, [palm]])
        eyes = np.array([eye.camera.position for eye in model.eyes])
        self._heads, self._head_radius = eyes, _EYE
        if shared := sorted(set(model.eyes[0].chain) & set(model.eyes[1].chain)):
            # The head stays in a ball about the last joint that carries both eyes.
            axis, point = model.screws.axes[shared[-1]], model.screws.points[shared[-1]]
            pivot = point + axis * ((eyes.mean(axis=0) - point) @ axis)
            self._heads, self._head_radius = pivot[None], length(eyes[0] - pivot) + 0.015

    def gaps(self, posture: Array, table: float | None) -> Array:
        """Return (..., obstacle): the gap [m] to each of OBSTACLES, negative when inside it.

        `table` is the height of its top, or None if it has been taken away.
        """
        pose = self._model.hand_pose(posture)
        points = self._weights @ np.concatenate([pose.arm.points, pose.markers], axis=-2)
        gaps = np.full((*points.shape[:-1], len(OBSTACLES)), np.inf)
        if table is not None:
            # The palm is flat, and the fingers and the wrist keep it off the table.
            gaps[..., :-1, 0] = points[..., :-1, 2] - table
        if self._trunk is not None:
            above = np.maximum(points[..., 2] - self._top, 0)
            gaps[..., 1] = np.sqrt((points[..., :2] ** 2).sum(axis=-1) + above**2) - self._trunk
        to_heads = np.linalg.norm(points[..., None, :] - self._heads, axis=-1)
        gaps[..., 2] = to_heads.min(axis=-1) - self._head_radius
        return (gaps - self._radii[:, None]).min(axis=-2)

    def allows(self, start: Array, end: Array, table: float | None, margin: float) -> bool:
        """Say whether a straight move keeps `margin` clear, or as clear as its ends are."""
        count = int(np.abs(end - start).max() / 0.06) + 3
        gaps = self.gaps(np.linspace(start, end, count), table)
        needed = np.minimum(margin, np.minimum(gaps[0], gaps[-1]) - 0.002)
        return bool((gaps >= needed).all())


def _samples(joints: int, upper: int, fore: int) -> tuple[Array, int]:
    """Return the weights that mix joint points and markers into limbs, markers and palm."""
    corners = np.eye(joints + 3)
    rows = [corners[upper] * (1 - s) + corners[upper + 1] * s for s in (0.6, 0.8, 1.0)]
    rows += [corners[fore] * (1 - s) + corners[fore + 1] * s for s in (0.2, 0.4, 0.6, 0.8, 1.0)]
    palm = corners[fore + 1] / 2 + (corners[joints] + corners[joints + 1]) / 4
    return np.array([*rows, *corners[joints:], palm]), len(rows)
