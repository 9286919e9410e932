"""Draws a source, with the skeleton that was tracked in it, beside the robot."""

from __future__ import annotations

from itertools import pairwise

import cv2
import numpy as np

from ontogeny.agent.teaching.demonstrator import Moment
from ontogeny.skills.people.keypoints import ARMS, HIPS, NOSE, SHOULDERS, TRUNK, Image, bones
from ontogeny.skills.people.pose import Array, Side, torso_frame, unit

WIDTH, HEIGHT = 480, 360
"""Of each half [px]."""
_CAPTION = 32
_PAPER, _INK, _FAINT, _ACCENT = (236, 238, 242), (40, 44, 52), (150, 160, 175), (255, 110, 20)
_WARNING = (255, 200, 90)
# A skeleton in space is drawn from a little to its right and above, as the robot is.
_RIGHT = unit([0.2, 0.98, 0.0])
_SPECTATOR = np.array([_RIGHT, np.cross(unit([-0.98, 0.2, -0.08]), _RIGHT)])


class SideBySide:
    def __init__(self, side: Side, title: str) -> None:
        self._side = side
        self._title = title if len(title) < 34 else title[:31] + "..."
        self._window: tuple[Array, float] | None = None

    def draw(self, time: float, moment: Moment, robot: Image, remark: str = "") -> Image:
        halves = np.hstack([self._source(moment), _fitted(robot)[0]])
        frame = np.vstack([halves, np.full((_CAPTION, 2 * WIDTH, 3), _INK, np.uint8)])
        captions = [(10, f"{time:.1f} s   {self._title}", _PAPER), (WIDTH + 10, remark, _PAPER)]
        if moment.sighting.arm is None and not remark:
            captions[1] = (WIDTH + 10, "the arm is not seen", _WARNING)
        for x, text, colour in captions:
            place = (x, HEIGHT + _CAPTION - 11)
            cv2.putText(frame, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.5, colour, 1, cv2.LINE_AA)
        return frame

    def _source(self, moment: Moment) -> Image:
        points = moment.sighting.points
        if moment.picture is not None:
            panel, scale, corner = _fitted(moment.picture)
            points = None if points is None else points * scale + corner
        else:
            panel = np.full((HEIGHT, WIDTH, 3), _PAPER, np.uint8)
            points = None if points is None else self._staged(points)
        if points is not None:
            self._skeleton(panel, points, seen=moment.sighting.arm is not None)
        return panel

    def _staged(self, points: Array) -> Array:
        """Place bare keypoints in the panel, about the neck and at a steady size."""
        neck, trunk = points[SHOULDERS].mean(axis=0), bones(points)[TRUNK]
        size = np.fmax(*np.linalg.norm(trunk, axis=1) * [1.2, 1])
        if np.isfinite(size) and size > 0:
            last_neck, last_size = self._window or (neck, size)
            self._window = (
                last_neck + 0.1 * (neck - last_neck),
                last_size + 0.02 * (size - last_size),
            )
        if self._window is None:
            return np.full((len(points), 2), np.nan)
        if points.shape[1] == 3:
            torso = torso_frame(points[SHOULDERS[0]], points[SHOULDERS[1]], trunk[1])
            flat = (points - neck) @ torso.T @ _SPECTATOR.T
        else:
            flat = points - self._window[0]
        return flat / self._window[1] * 0.31 * HEIGHT + [0.54 * WIDTH, 0.48 * HEIGHT]

    def _skeleton(self, panel: Image, points: Array, seen: bool) -> None:
        def line(start: Array, end: Array, colour: tuple[int, int, int], width: int) -> None:
            if np.isfinite([start, end]).all():
                a, b = np.clip([start, end], -9999, 9999).round().astype(int).tolist()
                cv2.line(panel, a, b, colour, width, cv2.LINE_AA)

        trunk = [*SHOULDERS, *HIPS[::-1], SHOULDERS[0]]
        for chain in (trunk, *ARMS.values()):
            for start, end in pairwise(points[chain]):
                line(start, end, _FAINT, 2)
        neck = points[SHOULDERS].mean(axis=0)
        if self._window:  # with no picture, give the figure a head
            head = (
                points[NOSE] if np.isfinite(points[NOSE]).all() else neck + 0.4 * bones(points)[1]
            )
            line(neck, head, _FAINT, 2)
            line(head, head, _FAINT, 36)
        if seen:
            arm = points[ARMS[self._side]]
            for start, end in pairwise(arm):
                line(start, end, _ACCENT, 4)
            for joint in arm:
                line(joint, joint, _ACCENT, 10)


def _fitted(picture: Image) -> tuple[Image, float, Array]:
    """Return a picture letterboxed into a half, with its scale and its corner there."""
    extent = np.array(picture.shape[1::-1])
    scale = float((np.array([WIDTH, HEIGHT]) / extent).min())
    width, height = np.maximum(extent * scale, 1).round().astype(int).tolist()
    left, top = (WIDTH - width) // 2, (HEIGHT - height) // 2
    panel = np.full((HEIGHT, WIDTH, 3), _INK, np.uint8)
    small = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
    panel[top : top + height, left : left + width] = small
    return panel, scale, np.array([left, top], dtype=float)
