"""Bundle adjustment of the whole body: one chain from marker, through arm and head, to pixel.

Levenberg-Marquardt with a Cauchy loss and analytic derivatives. The unknowns are stepped on their
manifold (axes stay unit, rotations stay rotations), which scipy's solvers do not offer.
"""

from dataclasses import dataclass, replace

import numpy as np

from ontogeny.skills.arrays import Array, length, normalised, nudges, skew, turn
from ontogeny.skills.maps.model import BodyModel, Camera, Eye
from ontogeny.skills.maps.screws import Carried
from ontogeny.skills.maps.sightings import MARKERS, Sightings

USUAL_FOCAL = 280.0
"""[px] A 60 degree lens: where the search starts, and a faint prior."""
_NOISE = 0.3
"""[px] Errors well above this are discounted."""
_BASELINE_WEIGHT = 1e4
_JOINT, _CAMERA, _MARKER = 6, 7, 6


@dataclass(frozen=True)
class Estimate:
    """A model, and the place of each toy that its sightings number from MARKERS up."""

    model: BodyModel
    toys: Array

    def points(self, sightings: Sightings) -> Array:
        """Return where the thing of each row should be."""
        points = np.empty((len(sightings), 3))
        hand = sightings.of_hand
        points[~hand] = self.toys[sightings.thing[~hand] - MARKERS]
        if hand.any():
            markers = self.model.hand_pose(sightings.posture[hand]).markers
            points[hand] = markers[np.arange(len(markers)), sightings.thing[hand]]
        return points

    def errors(self, sightings: Sightings) -> Array:
        """Return (row, eye, 2): predicted minus seen pixels."""
        points, cameras = self.points(sightings), self.model.cameras(sightings.posture)
        return np.stack([camera.project(points) for camera in cameras], 1) - sightings.pixels

    def stepped(self, step: Array) -> "Estimate":
        model = self.model
        sizes = [len(model.screws.axes) * _JOINT, 2 * _CAMERA, MARKERS * _MARKER]
        joints, cameras, markers, toys = np.split(step, np.cumsum(sizes))
        joints, markers = joints.reshape(-1, _JOINT), markers.reshape(-1, _MARKER)
        screws = replace(
            model.screws,
            axes=normalised(turn(nudges(joints[:, :3]), model.screws.axes)),
            points=model.screws.points + joints[:, 3:],
        )
        eyes = []
        for eye, change in zip(model.eyes, cameras.reshape(2, _CAMERA), strict=True):
            old = eye.camera
            focal = old.focal * float(np.exp(np.clip(change[6], -1, 1)))
            camera = Camera(old.rotation @ nudges(change[:3]), old.position + change[3:6], focal)
            eyes.append(Eye(camera, eye.chain))
        hand = model.hand and replace(
            model.hand,
            markers=model.hand.markers + markers[:, :3],
            spreads=model.hand.spreads + markers[:, 3:],
        )
        model = replace(model, screws=screws, eyes=tuple(eyes), hand=hand)
        return Estimate(model, self.toys + toys.reshape(-1, 3))


def adjust(
    estimate: Estimate, sightings: Sightings, baseline: float, steps: int, noise: float = _NOISE
) -> Estimate:
    """Improve an estimate by at most `steps` steps. The left camera at rest anchors the frame."""
    seen = sightings.seen

    def assess(candidate: Estimate) -> tuple[float, Array, Array]:
        errors = candidate.errors(sightings)[seen]
        priors, _ = _priors(candidate, baseline)
        excess = (errors**2).sum(axis=1) / noise**2
        cost = noise**2 * np.log1p(excess).sum() + priors @ priors
        return float(cost), errors, 1 / np.sqrt(1 + excess)

    cost, errors, weights = assess(estimate)
    damping = 1e-5
    for _ in range(steps):
        priors, prior_slopes = _priors(estimate, baseline)
        slopes = derivatives(estimate, sightings)[seen] * weights[:, None, None]
        slopes = np.vstack([slopes.reshape(-1, slopes.shape[-1]), prior_slopes])
        anchor = len(estimate.model.screws.axes) * _JOINT
        slopes[:, anchor : anchor + 6] = 0
        curvature = slopes.T @ slopes
        gradient = slopes.T @ np.concatenate([(errors * weights[:, None]).ravel(), priors])
        while True:
            brake = np.diag(damping * np.diag(curvature) + 1e-2)
            candidate = estimate.stepped(np.linalg.solve(curvature + brake, -gradient))
            outcome = assess(candidate)
            if outcome[0] < cost:
                break
            damping *= 10
            if damping > 1e3:
                return estimate
        gain, damping = 1 - outcome[0] / cost, max(damping / 10, 1e-9)
        estimate, (cost, errors, weights) = candidate, outcome
        if gain < 1e-3 and damping < 1e-6:
            break
    return estimate


def derivatives(estimate: Estimate, sightings: Sightings) -> Array:
    """Return (row, eye, 2, unknown): how each predicted pixel moves with `Estimate.stepped`."""
    model, screws, posture = estimate.model, estimate.model.screws, sightings.posture
    points = estimate.points(sightings)
    first_camera = len(screws.axes) * _JOINT
    first_marker = first_camera + 2 * _CAMERA
    first_toy = first_marker + MARKERS * _MARKER
    slopes = np.zeros((len(points), 2, 2, first_toy + estimate.toys.size))
    toy_rows, hand_rows = np.flatnonzero(~sightings.of_hand), np.flatnonzero(sightings.of_hand)

    for index, eye in enumerate(model.eyes):
        own = slopes[:, index]
        head = screws.carry(posture, eye.chain)
        camera = eye.on(head)
        local = camera.local(points)
        depth = np.maximum(local[:, 2:], 1e-3)
        by_local = np.zeros((len(points), 2, 3))
        by_local[:, 0, 0] = by_local[:, 1, 1] = camera.focal / depth[:, 0]
        by_local[:, :, 2] = -camera.focal * local[:, :2] / depth**2
        by_point = by_local @ np.swapaxes(camera.rotation, -1, -2)

        start = first_camera + index * _CAMERA
        own[:, :, start : start + 3] = by_local @ skew(local)
        own[:, :, start + 3 : start + 6] = -by_point @ head.turn
        own[:, :, start + 6] = camera.focal * local[:, :2] / depth
        for link, joint in enumerate(eye.chain):
            sway = _sway(head, link, posture[:, joint] - screws.rest[joint], points)
            own[:, :, joint * _JOINT : (joint + 1) * _JOINT] = -by_point @ sway

        columns = first_toy + 3 * (sightings.thing[toy_rows] - MARKERS)
        _scatter(own, toy_rows, columns, by_point[toy_rows])
        if model.hand and len(hand_rows):
            travel, by_marker = posture[hand_rows] - screws.rest, by_point[hand_rows]
            arm = screws.carry(posture[hand_rows], model.hand.chain)
            for link, joint in enumerate(model.hand.chain):
                sway = _sway(arm, link, travel[:, joint], points[hand_rows])
                own[hand_rows, :, joint * _JOINT : (joint + 1) * _JOINT] = by_marker @ sway
            at_rest = by_marker @ arm.turn
            block = np.concatenate([at_rest, at_rest * travel[:, model.hand.grip, None, None]], 2)
            _scatter(own, hand_rows, first_marker + _MARKER * sightings.thing[hand_rows], block)
    return slopes


def _sway(carried: Carried, link: int, travel: Array, points: Array) -> Array:
    """Return (row, 3, 6): how points beyond a joint move as its axis is turned and shifted."""
    before = carried.turns[:, link]
    if carried.slides[link]:
        by_turn = -travel[:, None, None] * skew(carried.axes[:, link]) @ before
        return np.concatenate([by_turn, np.zeros_like(by_turn)], axis=2)
    change = before - carried.turns[:, link + 1]
    return np.concatenate([-skew(points - carried.points[:, link]) @ change, change], axis=2)


def _scatter(slopes: Array, rows: np.ndarray, starts: np.ndarray, blocks: Array) -> None:
    for offset in range(blocks.shape[2]):
        slopes[rows, :, starts + offset] = blocks[:, :, offset]


def _priors(estimate: Estimate, baseline: float) -> tuple[Array, Array]:
    """Return the errors of the told length and of the usual lens, and their derivatives."""
    left, right = (eye.camera for eye in estimate.model.eyes)
    apart = right.position - left.position
    start = len(estimate.model.screws.axes) * _JOINT
    slopes = np.zeros((3, start + 2 * _CAMERA + MARKERS * _MARKER + estimate.toys.size))
    slopes[0, start + _CAMERA + 3 : start + _CAMERA + 6] = _BASELINE_WEIGHT * normalised(apart)
    slopes[1, start + 6] = slopes[2, start + _CAMERA + 6] = 1
    errors = [_BASELINE_WEIGHT * (length(apart) - baseline)]
    errors += [np.log(camera.focal / USUAL_FOCAL) for camera in (left, right)]
    return np.array(errors), slopes
