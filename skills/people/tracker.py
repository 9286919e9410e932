"""Follows one person through a video with BlazePose, and is not fooled by things that are none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ontogeny.skills.people.attention import Attention, Which
from ontogeny.skills.people.blazepose import BlazePose, Landmarks, Region
from ontogeny.skills.people.keypoints import ARMS, HIPS, SHOULDERS, Image, Keypoints
from ontogeny.skills.people.pose import Array

_ROWS = [12, 14, 16, 24, 11, 13, 15, 23, 0]  # BlazePose's numbers for keypoints.JOINTS
_VISIBLE = 0.4
_SEARCH_EVERY_S = 0.09
_MAX_CANDIDATES = 4
# The network sees a body in a hand or a bottle, and is sure of it, but a different one in each
# crop. On a real person its opinions differ by about 0.05 trunk sizes; on those, by over 0.11.
_AGREE_TO_START, _AGREE_IF_SURE = 0.075, 0.11
_AGREE_TO_GO_ON = 0.25
_AGREE_ON_WRIST = 0.2
_DISAGREE = 0.45


@dataclass(frozen=True)
class _Candidate:
    keypoints: Keypoints
    region: Region


class NetworkTracker:
    def __init__(self, networks: BlazePose, which: Which = "main") -> None:
        self._networks = networks
        self._attention = Attention(which)
        self._region: Region | None = None
        self._searched = -np.inf

    def see(self, time: float, image: Image) -> Keypoints | None:
        if self._region is not None:
            looks = self._networks.look(image, self._region)
            sure = [look for look in looks if look.score >= 0.5]
            if person := self._follow(time, [_merge(image, sure, _AGREE_TO_GO_ON)]):
                return person
        if time - self._searched < _SEARCH_EVERY_S:
            return None
        self._searched = time
        regions = self._networks.detect(image)[:_MAX_CANDIDATES]
        return self._follow(time, [self._audition(image, region) for region in regions])

    def _follow(self, time: float, found: Sequence[_Candidate | None]) -> Keypoints | None:
        people = [candidate for candidate in found if candidate]
        index = self._attention.pick(time, [candidate.keypoints for candidate in people])
        self._region = None if index is None else people[index].region
        return None if index is None else people[index].keypoints

    def _audition(self, image: Image, region: Region) -> _Candidate | None:
        """Accept a detection only if several crops of it show the same body."""
        first = max(self._networks.look(image, region), key=lambda look: look.score)
        looks: list[Landmarks] = []
        candidate = None
        for jog in ((1.0, 0.0), (1.15, 0.2), (1.05, -0.2)) if first.score >= 0.5 else ():
            looks += self._networks.look(image, first.region.jogged(*jog))
            score = np.mean([look.score for look in looks])
            tolerance = _AGREE_IF_SURE if score > 0.995 else _AGREE_TO_START
            if score < 0.9 or not (candidate := _merge(image, looks, tolerance)):
                return None
        return candidate


def _merge(image: Image, looks: Sequence[Landmarks], tolerance: float) -> _Candidate | None:
    if not looks:
        return None
    each = np.array([look.pixels[_ROWS] for look in looks])
    pixels = each.mean(axis=0)
    visible = np.mean([look.visible[_ROWS] for look in looks], axis=0)
    seen = visible >= _VISIBLE
    if not seen[SHOULDERS].all():
        return None
    spread = 2 * np.linalg.norm(each - pixels, axis=-1).mean(axis=0) / Keypoints(pixels).size
    if not spread[seen].mean() <= tolerance:
        return None
    # The network doubts a wrist whose hand is cut off or hidden, though the forearm shows where
    # it is. Then its opinions agree, as they do not when it is guessing.
    for _, elbow, wrist in ARMS.values():
        agreed = len(looks) > 1 and spread[wrist] < _AGREE_ON_WRIST and visible[wrist] > 0.05
        seen[wrist] |= seen[elbow] and agreed
        seen[[elbow, wrist]] &= spread[[elbow, wrist]] < _DISAGREE
    guess = np.mean([look.world[_ROWS] for look in looks], axis=0)
    centre, top = np.mean([(look.region.centre, look.region.top) for look in looks], axis=0)
    keypoints = Keypoints(np.where(seen[:, None], pixels, np.nan), guess, _colours(image, pixels))
    return _Candidate(keypoints, Region(centre, top))


def _colours(image: Image, pixels: Array) -> Array:
    """Return a soft histogram of the trunk's colours, of their chroma and, coarsely, lightness."""
    across, down = np.mgrid[0.15:0.85:12j, 0.05:0.9:16j].reshape(2, -1, 1)
    top, bottom = (right + across * (left - right) for right, left in pixels[[SHOULDERS, HIPS]])
    spots = np.clip(top + down * (bottom - top), 0, np.array(image.shape[1::-1]) - 1).astype(int)
    lab = cv2.cvtColor(image[spots[:, 1], spots[:, 0]][None], cv2.COLOR_RGB2Lab)[0]
    centres = (np.linspace(0, 255, 6), *[np.linspace(68, 188, 13)] * 2)
    shares = [
        np.maximum(0, 1 - abs(np.clip(values, c[0], c[-1])[:, None] - c) / (c[1] - c[0]))
        for values, c in zip(lab.T.astype(float), centres, strict=True)
    ]
    return np.einsum("ni,nj,nk->ijk", *shares).ravel() / len(lab)
