"""A toy's shape, size and turn, from its silhouettes.

A convex solid's width in any direction has a closed form, so each shape and yaw is tried against
the widths that were seen.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ontogeny.skills.arrays import UP, Array, across, cross, length, normalised
from ontogeny.skills.maps.model import Camera
from ontogeny.skills.vision.blobs import Blob

_SWEEP = np.linspace(0, np.pi, 16, endpoint=False)
_YAWS = np.radians(np.arange(0, 90, 2.0))
_FACES = np.array([[np.cos(_YAWS), np.sin(_YAWS)], [-np.sin(_YAWS), np.cos(_YAWS)]])
_EDGE = 0.6
"""[px] How much wider a silhouette is than the hull of its pixels' centres."""


@dataclass(frozen=True)
class Form:
    shape: str
    size: float
    yaw: float
    misfit: float
    """The silhouettes' departure from this form, as a share of its size."""


def recognise(centre: Array, views: Sequence[tuple[Camera, Blob]]) -> Form:
    """Name the form of the thing at `centre`: a cube, ball, cylinder or mat, standing upright."""
    directions, widths, sights, areas = [], [], [], []
    for camera, blob in views:
        distance = length(centre - camera.position)
        sight = normalised(centre - camera.position)
        upward = across(UP + 1e-6, sight)
        sweep = np.outer(np.cos(_SWEEP), upward) + np.outer(np.sin(_SWEEP), cross(sight, upward))
        extents = np.ptp(camera.rays(blob.outline) @ sweep.T, axis=0) + _EDGE / camera.focal
        directions.append(sweep)
        widths.append(extents * distance)
        sights.append(sight)
        areas.append(np.pi * camera.radius(centre, np.array(blob.area)) ** 2)
    seen, along, sight = np.concatenate(widths), np.vstack(directions), np.array(sights)

    def cube(vectors: Array) -> Array:
        level = np.abs(np.einsum("fcy,vc->yfv", _FACES, vectors[:, :2])).sum(axis=1)
        return level + np.abs(vectors[:, 2])

    level, slant = np.hypot(*along[:, :2].T), np.hypot(*sight[:, :2].T)
    disc = np.pi / 4 * np.abs(sight[:, 2])
    # For each form, of unit size: its widths, and its area in each view.
    forms = [("mat", 0.0, level, disc)]
    if centre[2] > 0.25 * seen.mean():
        forms = [
            ("ball", 0.0, np.ones(len(seen)), np.full(len(sight), np.pi / 4)),
            ("cylinder", 0.0, level + np.abs(along[:, 2]), disc + slant),
            *zip(["cube"] * len(_YAWS), _YAWS, cube(along), cube(sight), strict=True),
        ]
    sizes = np.sqrt(np.sum(areas) / np.array([form[3] for form in forms]).sum(axis=1))
    misfits = np.sqrt(((seen / sizes[:, None] - [form[2] for form in forms]) ** 2).mean(axis=1))
    best = int(misfits.argmin())
    return Form(forms[best][0], float(sizes[best]), float(forms[best][1]), float(misfits[best]))


def centred(form: Form, centre: Array, camera: Camera, blob: Blob) -> Blob:
    """Move a blob from the middle of a silhouette to where the form's own centre is seen.

    A solid's near side looks the larger. Uncorrected, a cube on a table seems a millimetre too far.
    """
    if form.shape == "ball":
        return blob
    sides, radius = (4, 0.5**0.5) if form.shape == "cube" else (24, 0.5)
    turns = form.yaw + 2 * np.pi * (np.arange(sides) + 0.5) / sides
    ring = radius * np.column_stack([np.cos(turns), np.sin(turns), np.zeros(sides)])
    half = UP / 2 * (form.shape != "mat")
    corners = camera.project(centre + form.size * np.vstack([ring - half, ring + half]))
    area = cv2.moments(cv2.convexHull((corners - camera.project(centre)).astype(np.float32)))
    off = np.array([area["m10"], area["m01"]]) / max(area["m00"], 1.0)
    return replace(blob, centre=blob.centre - off)
