"""Starting points for the adjustment, from looks in which one joint at a time left its rest.

From random axes the adjustment finds the body one time in three; from these, nearly always.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np

from ontogeny.skills.arrays import Array, cross, length, normalised, skew
from ontogeny.skills.maps.adjustment import GIVES, USUAL_FOCAL
from ontogeny.skills.maps.model import BodyModel, Camera, Eye, Hand, nearest_to_rays
from ontogeny.skills.maps.residual import Residual
from ontogeny.skills.maps.sag import Sag
from ontogeny.skills.maps.screws import Screws
from ontogeny.skills.maps.sightings import MARKERS, Sightings

_STILL = 0.01
"""A joint within this share of its range from rest has not left it."""


class TooLittleSeenError(Exception):
    """The sightings do not hold what a first guess needs. The message says what is missing."""


@dataclass(frozen=True)
class Anatomy:
    """What a newborn is told of its joints, which are numbered as in a posture."""

    names: tuple[str, ...]
    head: list[int]
    arm: list[int]
    grip: int
    slides: np.ndarray
    rest: Array
    low: Array
    high: Array
    baseline: float
    shown: Array = field(default_factory=lambda: np.empty((0, 0)))
    """(posture, arm joint): safe postures, if a person has shown any by hand."""

    def moved(self, postures: Array, group: list[int]) -> np.ndarray:
        """Return (row, joint of the group): whether the joint has left its rest."""
        return (np.abs(postures - self.rest) > _STILL * (self.high - self.low))[:, group]


def guess_eyes(anatomy: Anatomy, sightings: Sightings) -> BodyModel:
    """Guess the cameras, and which head joints turn each about what axis."""
    left = Camera(np.eye(3), np.zeros(3), USUAL_FOCAL)
    if anatomy.head:
        right = replace(left, position=np.array([anatomy.baseline, 0, 0]))
    else:
        right = _fixed_camera(left, sightings[sightings.in_stereo], anatomy.baseline)
    axes, points = np.zeros((2, len(anatomy.rest), 3))
    axes[:, 2] = 1
    chains: tuple[list[int], list[int]] = ([], [])
    toys = sightings[~sightings.of_hand]
    moved = anatomy.moved(toys.posture, anatomy.head)
    for place, joint in enumerate(anatomy.head):
        alone = toys[moved[:, place] & (moved.sum(axis=1) == 1)]
        turns = [_turn(left, toys[moved.sum(axis=1) == 0], alone, joint, eye) for eye in range(2)]
        carried = [eye for eye in range(2) if length(turns[eye]) > 0.5]
        if not carried:
            raise TooLittleSeenError(
                f"no three toys were seen to shift as {anatomy.names[joint]} turned"
            )
        for eye in carried:
            chains[eye].append(joint)
        axes[joint] = normalised(np.sum([turns[eye] for eye in carried], axis=0))
        points[joint] = np.mean([(left, right)[eye].position for eye in carried], axis=0)
    eyes = (Eye(left, tuple(chains[0])), Eye(right, tuple(chains[1])))
    return BodyModel(
        Screws(axes, points, anatomy.slides, anatomy.rest), eyes, None, np.zeros((2, 2))
    )


def guess_arm(model: BodyModel, anatomy: Anatomy, sightings: Sightings) -> BodyModel:
    """Guess each arm joint's screw from how the markers moved as it alone did."""
    rows = sightings[sightings.of_hand & sightings.in_stereo]
    places = model.triangulate(rows.posture, rows.pixels)
    group = [*anatomy.arm, anatomy.grip]
    moved = anatomy.moved(rows.posture, group)
    resting = [places[~moved.any(axis=1) & (rows.thing == marker)] for marker in range(MARKERS)]
    if not all(len(seen) for seen in resting):
        raise TooLittleSeenError("the three markers were not all in view of both eyes at rest")
    markers = np.array([seen.mean(axis=0) for seen in resting])

    axes, points = model.screws.axes.copy(), model.screws.points.copy()
    spreads = np.zeros((MARKERS, 3))
    for place, joint in enumerate(group):
        alone = moved[:, place] & (moved.sum(axis=1) == 1)
        if len(set(rows.thing[alone])) < 2:
            raise TooLittleSeenError(
                f"the hand was out of sight while {anatomy.names[joint]} moved"
            )
        start, end = markers[rows.thing[alone]], places[alone]
        travel = rows.posture[alone, joint, None] - anatomy.rest[joint]
        if joint == anatomy.grip:
            spreads[rows.thing[alone]] = (end - start) / travel
        elif anatomy.slides[joint]:
            axes[joint] = normalised(((end - start) / travel).sum(axis=0))
            points[joint] = markers.mean(axis=0)
        else:
            axes[joint], points[joint] = _hinge(start, end, travel)
    residual, sag = Residual.none(len(anatomy.arm), GIVES[0]), Sag.none(len(anatomy.arm))
    radii, bends = (
        np.zeros(MARKERS),
        np.zeros((0 if anatomy.slides[anatomy.grip] else 2, MARKERS, 3)),
    )
    hand = Hand(tuple(anatomy.arm), anatomy.grip, markers, spreads, radii, residual, bends, sag)
    return replace(model, screws=replace(model.screws, axes=axes, points=points), hand=hand)


def _fixed_camera(left: Camera, seen: Sightings, baseline: float) -> Camera:
    """Place the right camera.

    Toys on a table lie in a plane, which two placements explain equally well. Only in the true one
    does each toy look as much larger in one image as it is nearer to that camera.
    """
    seen = seen[np.unique(seen.pixels.round().reshape(-1, 4), axis=0, return_index=True)[1]]
    if len(seen) < 8:
        raise TooLittleSeenError("fewer than eight things have been seen by both cameras")
    ours, theirs = (np.ascontiguousarray(seen.pixels[:, eye]) / USUAL_FOCAL for eye in range(2))
    motions: list[tuple[Any, Any]] = []
    # OpenCV raises where points are too alike to give an answer, and then the other way serves.
    with suppress(cv2.error):
        essential = cv2.findEssentialMat(ours, theirs, np.eye(3), method=cv2.LMEDS)[0]
        if essential is not None:
            motions.append(cv2.recoverPose(essential[:3], ours, theirs, np.eye(3))[1:3])
    with suppress(cv2.error):
        plane = cv2.findHomography(ours, theirs, cv2.LMEDS)[0]
        motions += zip(*cv2.decomposeHomographyMat(plane, np.eye(3))[1:3], strict=True)

    def misfit(right: Camera) -> float:
        cameras = (left, right)
        rays = np.stack([c.rays(seen.pixels[:, eye]) for eye, c in enumerate(cameras)], axis=1)
        points = nearest_to_rays(np.array([c.position for c in cameras]), rays)
        if any(np.median(camera.local(points)[:, 2]) <= 0 for camera in cameras):
            return np.inf
        ratios = np.log(
            left.radius(points, seen.areas[:, 0]) / right.radius(points, seen.areas[:, 1])
        )
        missed = np.linalg.norm(left.project(points) - seen.pixels[:, 0], axis=1) / USUAL_FOCAL
        return float(np.minimum(np.abs(ratios - np.median(ratios)) + 10 * missed, 0.2).mean())

    placements = [
        Camera(rotation.T, -baseline * rotation.T @ normalised(shift.ravel()), USUAL_FOCAL)
        for rotation, shift in motions
        if shift.any()
    ]
    if not placements:
        raise TooLittleSeenError("the two cameras seem to look from one place")
    return min(placements, key=misfit)


def _turn(camera: Camera, resting: Sightings, moved: Sightings, joint: int, eye: int) -> Array:
    """Return how far, and about what, an eye turns for each radian of a joint (Kabsch's method)."""
    resting, moved = resting[resting.seen[:, eye]], moved[moved.seen[:, eye]]
    total, travels = np.zeros(3), 1e-9
    for look in np.unique(moved.look):
        rows = moved[moved.look == look]
        _, before, after = np.intersect1d(resting.thing, rows.thing, return_indices=True)
        if len(before) >= 3:
            old, new = (
                camera.rays(resting.pixels[before, eye]),
                camera.rays(rows.pixels[after, eye]),
            )
            u, _, vt = np.linalg.svd(old.T @ new)
            rotation = u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt
            travel = rows.posture[0, joint] - resting.posture[0, joint]
            total += np.sign(travel) * cv2.Rodrigues(rotation)[0].ravel()
            travels += abs(travel)
    return total / travels


def _hinge(start: Array, end: Array, travel: Array) -> tuple[Array, Array]:
    """Solve end - start = 2 tan(travel / 2) (axis x middle + moment), which is linear."""
    origin = start.mean(axis=0)
    middles, gain = (start + end) / 2 - origin, 2 * np.tan(travel / 2)
    design = np.concatenate([-skew(middles), np.broadcast_to(np.eye(3), (len(start), 3, 3))], 2)
    design = (gain[..., None] * design).reshape(-1, 6)
    twist = np.linalg.lstsq(design, (end - start).ravel(), rcond=1e-3)[0]
    moment = twist[3:]
    # Far from the hand, the markers' common motion says more of the axis than their turning does.
    axis = twist[:3]
    if length(moment) > 0.1:
        axis = axis - moment * (axis @ moment) / (moment @ moment)
    axis = normalised(axis)
    return axis, origin + cross(axis, moment)
