"""Recovers the depth that a picture loses, and above all its sign.

A picture gives a bone's heading. What is left is its tilt out of the picture, and foreshortening
gives only the size of that. So weigh every tilt, first of the trunk and then of the arm, against
the bones' lengths, a network's guess if there is one, the joints' limits, and the moments around.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ontogeny.skills.people.anatomy import LENGTHS, strain
from ontogeny.skills.people.belief import TILTS, Evidence, believe
from ontogeny.skills.people.keypoints import LIMBS, NOSE, SHOULDERS, TRUNK, Keypoints, bones
from ontogeny.skills.people.pose import MIRROR, Array, Side, torso_frame, unit

_LENGTH_ERROR = 0.11  # of a bone's length: people's builds, and the tracker
_GUESS_ERROR = np.radians(20)
_LEAN = np.radians(20)
_SQUARENESS = 0.2  # the cosine between the shoulder line and the spine
_NOSE_AHEAD, _NOSE_ERROR = 0.13, 0.07  # [m]; heads turn, so this is only a hint
_TRUNK_AGILITY, _ARM_AGILITY = 0.6, 1.6
_SCALE_LAG_S = 0.3
_IMAGE_UP = np.array([0.0, -1.0])


@dataclass(frozen=True)
class View:
    """A frame's keypoints, and their scale [px/m] under scaled orthographic projection."""

    time: float
    keypoints: Keypoints | None
    scale: float = np.nan

    @property
    def spans(self) -> Array:
        """Each bone as it looks, over its true length. With no hips, the back is upright."""
        if self.keypoints is None:
            return np.full((len(LENGTHS), 2), np.nan)
        spans = bones(self.keypoints.pixels) / LENGTHS[:, None] / self.scale
        if np.isnan(spans[1]).any():
            spans[1] = _IMAGE_UP
        return spans


@dataclass(frozen=True)
class Lifted:
    """A view with depth: the torso's axes and the arm's directions, in the camera's frame."""

    view: View
    torso: Array | None
    limbs: Array | None


def scaled(frames: Iterable[tuple[float, Keypoints | None]]) -> Iterator[View]:
    """No bone looks longer than it is, so those that look longest give the scale."""
    last = None
    for time, keypoints in frames:
        if keypoints is None or not keypoints.size:
            yield View(time, None)
            continue
        scales = np.linalg.norm(bones(keypoints.pixels), axis=1) / LENGTHS
        scale = float(np.sort(scales[np.isfinite(scales)])[-2:].mean())
        if last:
            scale += (last.scale - scale) * np.exp((last.time - time) / _SCALE_LAG_S)
        yield (last := View(time, keypoints, scale))


def lift(views: Iterable[View], side: Side, hindsight: int) -> Iterator[Lifted]:
    """Solve for depth, with `hindsight` later frames to go by: none when live."""
    trunks = believe(((view, _trunk(view)) for view in views), _TRUNK_AGILITY, hindsight)
    torsos = ((view, None if trunk is None else _torso(trunk)) for view, trunk in trunks)
    arms = (((view, torso), _arm(view, torso, side)) for view, torso in torsos)
    for (view, torso), limbs in believe(arms, _ARM_AGILITY, hindsight):
        yield Lifted(view, torso, limbs)


def lift_forward(views: Iterable[View], side: Side) -> Iterator[Lifted]:
    """The papers' way: dZ = sqrt(L^2 - l^2/s^2), with every bone tilted toward the camera."""
    for view in views:
        spans = view.spans
        depth = np.sqrt(np.maximum(1 - (spans**2).sum(axis=1), 0))
        directions = unit(np.column_stack([spans, -depth]))
        torso, limbs = _torso(directions[TRUNK]), directions[LIMBS[side]]
        seen = np.isfinite(torso).all() and np.isfinite(limbs).all()
        yield Lifted(view, torso, limbs) if seen else Lifted(view, None, None)


def _torso(trunk: Array) -> Array:
    return torso_frame(np.zeros(3), *trunk)


def _trunk(view: View) -> Evidence | None:
    if view.keypoints is None:
        return None
    directions, (across, spine) = _bones(view, view.keypoints, TRUNK)
    pixels = view.keypoints.pixels
    if np.isnan(bones(pixels)[1]).any():
        spine = 0.5 * (TILTS / 0.1) ** 2  # a guess at hips that are out of sight is worth nothing
    cost = across[:, None] + spine + 0.5 * (TILTS / _LEAN) ** 2
    cost += 0.5 * (directions[0] @ directions[1].T / _SQUARENESS) ** 2
    # The nose sits ahead of the shoulders, so it shows which way the chest is turned.
    ahead = _NOSE_AHEAD * unit(np.cross(directions[0][:, None], directions[1]))[..., :2]
    nose = (pixels[NOSE] - pixels[SHOULDERS].mean(axis=0)) / view.scale
    sideways = unit(view.spans[1, ::-1] * [-1, 1])
    cost += np.nan_to_num(np.minimum(0.5 * ((ahead - nose) @ sideways / _NOSE_ERROR) ** 2, 4))
    return Evidence(view.time, directions, cost)


def _arm(view: View, torso: Array | None, side: Side) -> Evidence | None:
    if view.keypoints is None or torso is None:
        return None
    directions, (upper, fore) = _bones(view, view.keypoints, LIMBS[side])
    own = directions @ torso.T * (MIRROR if side == "left" else 1)
    cost = upper[:, None] + fore + strain(own[0][:, None], own[1][None])
    return Evidence(view.time, directions, cost) if np.isfinite(cost).all() else None


def _bones(view: View, keypoints: Keypoints, rows: list[int]) -> tuple[Array, Array]:
    """Return two bones' directions at every tilt, and what each tilt costs by itself."""
    spans = view.spans[rows]
    length = np.linalg.norm(spans, axis=1, keepdims=True)
    heading = np.where(length == 0, _IMAGE_UP, unit(spans))
    directions = np.empty((2, len(TILTS), 3))
    directions[..., :2] = heading[:, None] * np.cos(TILTS)[:, None]
    directions[..., 2] = np.sin(TILTS)
    cost = _surprise((np.minimum(length, 1.05) - np.cos(TILTS)) / _LENGTH_ERROR)
    if keypoints.guess is not None:
        guessed = np.arcsin(np.nan_to_num(unit(bones(keypoints.guess)[rows])[:, 2:]))
        cost += _surprise((guessed - TILTS) / _GUESS_ERROR)
    return directions, cost


def _surprise(deviations: Array) -> Array:
    """Student's t with 4 degrees of freedom: one wild cue cannot overrule the rest."""
    return 2.5 * np.log1p(deviations**2 / 4)
