"""The things that never moved, and that others were put on, in or beside."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ontogeny.skills.tasks.video.footage import Footage, Tones, unlike
from ontogeny.skills.tasks.video.outlines import hull, patches
from ontogeny.skills.tasks.video.person import closed, grown, opened
from ontogeny.skills.tasks.video.rests import Rest


@dataclass(frozen=True)
class Landmark:
    pixels: Tones
    tones: Tones


def find_landmarks(footage: Footage, rests: Sequence[Rest]) -> list[Landmark]:
    """Return the islands in the table, which is the surface round the feet of what was moved."""
    shape = footage.seen.shape
    scene = _without(footage, rests)
    feet = []
    for rest in rests:
        mask = rest.covers(shape)
        below = np.indices(shape)[0] > rest.centre[1]
        feet.append(grown(mask, 6) & ~grown(mask, 2) & below)
    # Some stood on a tray or on another object. The table is the largest of their surfaces.
    table = np.zeros(shape, bool)
    for foot in (foot for foot in feet if foot.any()):
        alike = opened(unlike(scene, np.median(scene[foot], axis=0)) < 1, 1)
        _, labels = cv2.connectedComponents(alike.view(np.uint8))
        surface = alike & np.isin(labels, labels[foot])
        table = surface if surface.sum() > table.sum() else table
    if not table.any():
        return []
    top = hull(table)
    patched = grown(np.any([rest.covers(shape) for rest in rests], axis=0), 2)
    found = []
    for box, own in patches(opened(closed(top & ~table, 1), 2)):
        mask = hull(own)
        around = grown(mask, 3) & ~mask
        is_island = around.any() and table[box][around].mean() > 0.6
        # Where a moved object's place was filled in, a hand may have been filled in with it.
        is_island = is_island and patched[box][mask].mean() < 0.5
        if is_island and own.sum() > 0.7 * mask.sum() and opened(mask, 4).any():
            pixels = np.argwhere(mask)[:, ::-1] + [box[1].start, box[0].start]
            found.append(Landmark(pixels, scene[box][own]))
    return found


def _without(footage: Footage, rests: Sequence[Rest]) -> Tones:
    """Return the usual picture, with each moved object's place as it is when empty."""
    scene = footage.usual.copy()
    for rest in sorted(rests, key=lambda rest: -rest.first):
        mask = grown(rest.covers(footage.seen.shape), 2)
        scene[mask] = footage.tones[rest.outline.without][mask]
    return scene
