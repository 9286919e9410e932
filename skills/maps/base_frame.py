"""The base frame, which the table and the body itself define: z up, x forward, y left."""

from dataclasses import replace

import numpy as np

from ontogeny.skills.arrays import Array, across, cross, length
from ontogeny.skills.maps.estimate import Estimate
from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.maps.sightings import MARKERS


def upright(estimate: Estimate, radii: Array) -> BodyModel:
    """Re-express a model in the base frame, given each thing's radius [m]."""
    model = estimate.model
    eyes = np.mean([eye.camera.position for eye in model.eyes], axis=0)
    up, level = _table(estimate.toys, radii[MARKERS:], eyes)
    origin, forward = eyes, estimate.toys.mean(axis=0) - eyes
    if model.hand:
        model = _with_skeleton(replace(model, hand=replace(model.hand, radii=radii[:MARKERS])))
        origin = shoulder = model.screws.points[model.known_hand.chain[0]]
        forward = estimate.toys.mean(axis=0) - shoulder
        if (neck := _neck(model, up, shoulder)) is not None:
            square = cross(neck - shoulder, up)
            origin, forward = neck, square * np.sign(square @ forward)
    forward = across(forward, up)
    rotation = np.column_stack([forward, cross(up, forward), up])
    origin = origin + up * (level - origin @ up)
    spots = ((estimate.toys - origin) @ rotation)[:, :2]
    area = np.array([spots.min(axis=0), spots.max(axis=0)])
    return replace(model.rebased(rotation, origin), play_area=area)


def _table(centres: Array, radii: Array, eyes: Array) -> tuple[Array, float]:
    """Return the normal and the height of the plane that balls rest on, despite a stray one."""
    up, weights = np.zeros(3), np.ones(len(centres))
    for _ in range(8):
        feet = centres - radii[:, None] * up
        middle = np.average(feet, axis=0, weights=weights)
        up = np.linalg.svd((feet - middle) * np.sqrt(weights)[:, None])[2][2]
        up *= np.sign(up @ (eyes - middle))
        off = (feet - middle) @ up
        weights = 1 / (1 + (off / max(2 * np.median(np.abs(off)), 1e-3)) ** 2)
    return up, float(middle @ up)


def _with_skeleton(model: BodyModel) -> BodyModel:
    """Slide each arm joint's point along its axis to the foot of the next one's.

    Starting from between the fingers, that finds the wrist, the elbow and the shoulder, which
    therefore need no markers.
    """
    axes, points = model.screws.axes, model.screws.points.copy()
    tip = model.known_hand.markers[:2].mean(axis=0)
    for joint in reversed(model.known_hand.chain):
        points[joint] = tip = points[joint] + axes[joint] * ((tip - points[joint]) @ axes[joint])
    return replace(model, screws=replace(model.screws, points=points))


def _neck(model: BodyModel, up: Array, shoulder: Array) -> Array | None:
    """Return the point level with the shoulder on an upright neck beside it, if there is one."""
    for joint in model.eyes[0].chain[:1]:
        axis, point = model.screws.axes[joint], model.screws.points[joint]
        if abs(axis @ up) > 0.9:
            neck = point + axis * ((shoulder - point) @ up) / (axis @ up)
            if length(neck - shoulder) > 0.05:
                return neck
    return None
