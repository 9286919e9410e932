"""The papers' own way to see a person, which needs no download, but a still camera and a bare hand.

A head-and-trunk template is matched to what differs from the empty room. The hand is the largest
patch of skin away from the head, followed by a Kalman filter.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ontogeny.skills.people.anatomy import LENGTHS
from ontogeny.skills.people.background import Background, Mask
from ontogeny.skills.people.keypoints import ARMS, HIPS, JOINTS, SHOULDERS, Image, Keypoints
from ontogeny.skills.people.pose import Array, Side
from ontogeny.skills.people.skin import Skin

WIDTH = 320
"""Pictures are worked on at this width [px]."""
LEARNING_S = 1.0
"""With no pictures of the empty room, the source's own start is taken for them."""

# Boxes as left, top, right, bottom, in metres from midway between the shoulders, y down.
_HEAD = np.array([-0.075, -0.33, 0.075, -0.08])
_TRUNK = np.array([-0.17, -0.05, 0.17, 0.45])
_CLEAR = np.array(
    [[-0.21, -0.33, -0.09, -0.08], [0.09, -0.33, 0.21, -0.08], [-0.1, -0.43, 0.1, -0.34]]
)
_LEAST_MATCH = 0.6
_HAND = 0.09  # from the wrist to the middle of the hand [m]
_COAST_S = 0.2
_SEARCH_EVERY_S = 0.3


@dataclass(frozen=True)
class Patch:
    """A box of skin that the user marked, in fractions of the picture, at a time [s]."""

    box: tuple[float, float, float, float]
    time: float


@dataclass(frozen=True)
class _Body:
    neck: Array
    scale: float
    """Pixels to the metre."""

    def box(self, box: Array) -> tuple[slice, slice]:
        left, top, right, bottom = np.maximum(np.tile(self.neck, 2) + box * self.scale, 0)
        return np.s_[round(top) : round(bottom), round(left) : round(right)]


class SilhouetteTracker:
    def __init__(self, side: Side, room: Sequence[Image] = (), patch: Patch | None = None) -> None:
        """Without a `patch`, skin is learned from the face of the first person found."""
        self._side, self._patch = side, patch
        self._room = [_small(picture) for picture in room]
        self._background = Background(self._room) if room else None
        self._skin: Skin | None = None
        self._body: _Body | None = None
        self._hand = _HandFilter()
        self._found: float | None = None
        self._searched = -np.inf

    def see(self, time: float, image: Image) -> Keypoints | None:
        picture = _small(image)
        if self._background is None:
            self._room.append(picture)
            self._background = Background(self._room) if time >= LEARNING_S else None
            return None
        person = self._background.foreground(picture)
        # Following alone would hold on to a wrong match for ever, so search afresh now and then.
        afresh = time - self._searched > _SEARCH_EVERY_S
        self._searched = time if afresh else self._searched
        self._body = body = _match(person, None if afresh else self._body)
        self._found = None if body is None else time if self._found is None else self._found
        self._skin = self._skin or self._learn_skin(time, picture, person)
        if body is None:
            return None
        person = _joined_to(body, person)
        pixels = np.full((len(JOINTS), 2), np.nan)
        pixels[SHOULDERS] = body.neck + np.outer([-0.5, 0.5], [LENGTHS[0] * body.scale, 0])
        shoulder = pixels[ARMS[self._side][0]]
        if (
            self._skin
            and (hand := self._find_hand(time, self._skin.find(picture) & person, body, shoulder))
            is not None
        ):
            pixels[ARMS[self._side][1:]] = _fit_arm(person, body, shoulder, hand)
        pixels[HIPS] = pixels[SHOULDERS] + [0, LENGTHS[1] * body.scale]
        return Keypoints(pixels * image.shape[1] / WIDTH)

    def _learn_skin(self, time: float, picture: Image, person: Mask) -> Skin | None:
        marked = np.zeros_like(person)
        if self._patch and time >= self._patch.time:
            left, top, right, bottom = np.array(self._patch.box) * np.tile(person.shape[::-1], 2)
            marked[int(top) : int(bottom) + 1, int(left) : int(right) + 1] = True
        elif not self._patch and self._body and time - (self._found or 0) > 0.1:
            marked[self._body.box(np.array([-0.04, -0.21, 0.04, -0.12]))] = True
        other = ~person & ~marked
        if self._body:  # the room is far larger, but clothes matter more
            other[np.random.default_rng(0).random(other.shape) > 0.05] = False
            other[self._body.box(np.array([-0.11, 0.08, 0.11, 0.75]))] = True
        return Skin(picture, marked, other) if marked.any() and other.any() else None

    def _find_hand(self, time: float, skin: Mask, body: _Body, shoulder: Array) -> Array | None:
        skin[body.box(np.array([-0.11, -0.36, 0.11, 0.04]))] = False
        count, labels, stats, centres = cv2.connectedComponentsWithStats(skin.astype(np.uint8))
        outward = np.sign(shoulder[0] - body.neck[0])
        # The other hand hangs beyond the other shoulder; this one seldom reaches so far across.
        ours = (centres[:, 0] - body.neck[0]) * outward > -0.13 * body.scale
        near = np.linalg.norm(centres - shoulder, axis=1) < 0.75 * body.scale
        areas = stats[:, cv2.CC_STAT_AREA] * ours * near * (np.arange(count) > 0)
        if areas.max() < (0.04 * body.scale) ** 2:
            return None
        # A bare forearm joins the hand's patch, so take the end that is further along the arm.
        points = np.argwhere(labels == areas.argmax())[:, ::-1].astype(float)
        start = points[np.linalg.norm(points - shoulder, axis=1).argmin()]
        tip = points[np.linalg.norm(points - start, axis=1).argmax()]
        hand = points[np.linalg.norm(points - tip, axis=1) < 2 * _HAND * body.scale].mean(axis=0)
        return self._hand.update(time, hand / body.scale, 0.01) * body.scale


class _HandFilter:
    """A constant-velocity Kalman filter, in metres."""

    def __init__(self) -> None:
        self._filter = cv2.KalmanFilter(4, 2, 0, cv2.CV_64F)
        self._filter.measurementMatrix = np.eye(2, 4)
        self._time = -np.inf

    def update(self, time: float, place: Array, error: float) -> Array:
        step, self._time = time - self._time, time
        if step > _COAST_S:
            self._filter.statePost = np.array([*place, 0, 0])[:, None]
            self._filter.errorCovPost = np.diag([error**2, error**2, 1, 1])
            return place
        push = 15 * np.array([step**2 / 2, step])  # a waving hand's acceleration [m/s^2]
        self._filter.transitionMatrix = np.eye(4) + step * np.eye(4, k=2)
        self._filter.processNoiseCov = np.kron(np.outer(push, push), np.eye(2))
        self._filter.measurementNoiseCov = np.eye(2) * error**2
        self._filter.predict()
        return np.array(self._filter.correct(place[:, None])[:2, 0], dtype=float)


def _small(image: Image) -> Image:
    size = (WIDTH, max(1, round(WIDTH * image.shape[0] / image.shape[1])))
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), dtype=np.uint8)


def _match(person: Mask, last: _Body | None) -> _Body | None:
    """Slide and scale the template; near the last match, if there was one."""
    height, width = person.shape
    sums = cv2.integral(person.astype(np.uint8))
    if last:
        scales = last.scale * np.array([1, 0.98, 1.02])
        y, x = np.mgrid[-8:9, -8:9] + last.neck[::-1, None, None].astype(int)
    else:
        scales = np.geomspace(0.22 * height, 1.3 * height, 24)
        y, x = np.mgrid[0:height:3, 0:width:3].astype(int)
    places = np.stack([x, y, x, y]).reshape(4, 1, -1)

    def filled(box: Array) -> Array:
        edges = np.rint(places + box[:, None, None] * scales[:, None]).astype(int)
        (left, right), (top, bottom) = edges[::2].clip(0, width), edges[1::2].clip(0, height)
        inside = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        whole = (edges[2] - edges[0]) * (edges[3] - edges[1])
        return inside / np.maximum((right - left) * (bottom - top), np.maximum(whole / 2, 1))

    # One side of the head may have a raised arm beside it. A larger fit is the likelier one.
    left, right, above = map(filled, _CLEAR)
    match = (
        (filled(_HEAD) + 2 * filled(_TRUNK)) / 3
        - 0.5 * np.minimum(left, right)
        - 0.4 * above
        - 0.1 * (left + right)
    )
    best = np.unravel_index((match + 0.2 * np.log(scales)[:, None]).argmax(), match.shape)
    if match[best] < _LEAST_MATCH or filled(_HEAD)[best] < 0.6:
        return _match(person, None) if last else None
    return _Body(places[:2, 0, best[1]].astype(float), float(scales[best[0]]))


def _joined_to(body: _Body, changed: Mask) -> Mask:
    """Drop what has changed elsewhere in the room, such as a screen."""
    _, labels = cv2.connectedComponents(cv2.dilate(changed.astype(np.uint8), np.ones((5, 5))))
    return changed & np.isin(labels, np.unique(labels[body.box(_TRUNK * 0.6)]))


def _fit_arm(person: Mask, body: _Body, shoulder: Array, hand: Array) -> Array:
    """Return the elbow and wrist that lay the arm over most of the silhouette outside the trunk."""
    weights = np.where(person, 1.0, -2.0)
    weights[body.box(_TRUNK)] *= 0.3
    weights = cv2.blur(weights, (max(1, round(0.06 * body.scale)),) * 2)
    upper, fore = LENGTHS[2] * body.scale, (LENGTHS[3] + _HAND) * body.scale
    elbows = shoulder + upper * np.mgrid[-1.1:1.1:23j, -1.1:1.1:23j].reshape(2, -1).T
    spans = np.linalg.norm([(elbows - shoulder) / upper, (hand - elbows) / fore], axis=-1)
    along = np.linspace(0.1, 1, 10)[:, None, None]
    path = np.concatenate([shoulder + along * (elbows - shoulder), hand + along * (elbows - hand)])
    column, row = np.moveaxis(np.clip(path, 0, np.array(person.shape[::-1]) - 1).astype(int), -1, 0)
    merit = weights[row, column].mean(axis=0) - (
        2 * np.maximum(spans - 1, 0) + 0.3 * abs(spans - 1)
    ).sum(axis=0)
    elbow = elbows[(merit + 0.1 * (elbows - shoulder)[:, 1] / upper).argmax()]
    return np.array([elbow, hand + (elbow - hand) * _HAND / (LENGTHS[3] + _HAND)])
