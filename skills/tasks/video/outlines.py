"""Finding objects with no model of them: an object is what one frame has and another lacks.

Where two frames differ, the object is in the one whose edges run round the difference. The other
shows the place without it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from ontogeny.skills.arrays import Array
from ontogeny.skills.tasks.video.footage import Footage, Mask, Tones, slopes, unlike
from ontogeny.skills.tasks.video.person import Person, closed, grown, opened

_EVERY_S = 0.4
_LAGS_S = (0.8, 1.6, 3.2, 6.4, 12.8)
_SIZES = (0.0007, 0.2)
"""The least and the most of the picture that an object fills."""
_MARGIN = 6
EDGE = 2.5
"""The faintest slope that is an edge [tones a pixel]."""
Box = tuple[slice, slice]


@dataclass(frozen=True)
class Outline:
    """Something that is there in the frame `frame`, and not in the frame `without`."""

    frame: int
    without: int
    box: Box
    mask: Mask
    """Its convex hull, within the box."""
    own: Mask
    """The part of that which differs."""
    edged: float
    """The share of its rim that is an edge only while it is there."""
    free: float
    """The share of its surroundings that is the same with it and without."""
    touched: bool
    """Whether it is joined to the person."""
    cut_off: bool
    """Whether it reaches the border of the picture."""

    @property
    def pixels(self) -> Array:
        """Return the x and y of each of its pixels."""
        return np.argwhere(self.mask)[:, ::-1] + [self.box[1].start, self.box[0].start]


def find_outlines(footage: Footage, person: Person) -> Iterator[Outline]:
    last, step = len(footage.times) - 1, footage.frames(_EVERY_S)
    lags = [sign * footage.frames(lag) for lag in _LAGS_S for sign in (-1, 1)]
    for frame in sorted({*range(0, last, step), last}):
        others = {min(max(frame + lag, 0), last) for lag in lags}
        for other in sorted(others):
            if abs(other - frame) >= 2 * step:
                yield from _compare(footage, person, frame, other)


def _compare(footage: Footage, person: Person, frame: int, other: int) -> Iterator[Outline]:
    here, there = footage.tones[frame], footage.tones[other]
    # A thing as grey as the table still shows by its fine detail, which a soft shadow lacks.
    brighter = here[..., 0].astype(np.float32) - there[..., 0]
    detail = (brighter - cv2.blur(brighter, (9, 9))) / 16
    change = unlike(here, there) + detail**2
    differs = opened(closed((change > 1) & footage.seen, 1), 1)
    skin = person.skin[frame] & differs
    # Whatever only the other frame has leaves this one looking like the unchanged ground around.
    ground = _ground(here, ~differs)
    things = opened(differs & (unlike(here, ground) > np.minimum(unlike(there, ground), 0.8)), 1)
    things = closed(things, 1)
    hands = grown(opened(skin | (person.skin[other] & things), 2), 1)
    parts = opened(things & ~hands, 2)
    bold = opened(closed(things & (change > 4), 1), 1)
    hidden = grown(person.skin[other] & differs, 2)
    for box, own in (patch for way in (things, parts, bold, differs) for patch in patches(way)):
        mask, seen = hull(own), footage.seen[box]
        ring = grown(mask, 5) & ~grown(mask, 2) & seen
        solid, skinned = own.sum() / mask.sum(), skin[box][own].mean()
        if solid < 0.6 or skinned > 0.6 or not ring.any() or not opened(mask, 3).any():
            continue
        edged = _edged(here[box], there[box], mask, seen, hidden[box])
        free = 1 - float(things[box][ring].mean())
        if edged < 0.5 or free < 0.5:
            continue
        cut_off = _at_border(mask) or (grown(mask, 1) & ~seen).any()
        an_arm = skinned > 0.12 and (
            cut_off or solid < 0.85 or person.skin[frame][box][ring].mean() > 0.06
        )
        touched = an_arm or skin[box][ring].mean() > 0.06
        yield Outline(frame, other, box, mask, own, edged, free, bool(touched), bool(cut_off))


def _ground(tones: Tones, known: Mask) -> Tones:
    """Return the mean of the known tones around each pixel."""
    weights = known.astype(np.float32)
    total = cv2.blur(tones * weights[..., None], (41, 41))
    return total / (cv2.blur(weights, (41, 41))[..., None] + 1e-6)


def patches(mask: Mask) -> Iterator[tuple[Box, Mask]]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    for label, (x, y, width, height, area) in enumerate(stats):
        if label and _SIZES[0] < area / mask.size < _SIZES[1]:
            rows = slice(max(y - _MARGIN, 0), y + height + _MARGIN)
            box = rows, slice(max(x - _MARGIN, 0), x + width + _MARGIN)
            yield box, labels[box] == label


def part_of_more(tones: Tones, skin: Mask, outline: Outline) -> bool:
    """Say whether its colour runs on into something far larger, as a fold's does into a shirt."""
    own = tones[outline.box][outline.own]
    usual = np.median(own, axis=0)
    if np.mean(unlike(own, usual) < 0.8) < 0.5:
        return False
    _, labels = cv2.connectedComponents(
        opened((unlike(tones, usual) < 0.8) & ~skin, 1).view(np.uint8)
    )
    counts = np.bincount(labels[outline.box][outline.own], minlength=2)
    if not counts[1:].any():
        return False
    whole = labels == 1 + counts[1:].argmax()
    most = 1.5 if _at_border(whole) else 2.5 if outline.touched else 8
    return bool(whole.sum() > most * outline.mask.sum())


def _at_border(mask: Mask) -> bool:
    return bool(mask[[0, -1]].any() or mask[:, [0, -1]].any())


def hull(mask: Mask) -> Mask:
    filled = np.zeros(mask.shape, np.uint8)
    cv2.fillConvexPoly(filled, cv2.convexHull(np.argwhere(mask)[:, ::-1].astype(np.int32)), (1,))
    return filled > 0


def steepness(gradients: Tones) -> Tones:
    return np.sqrt((gradients**2).sum(axis=(-2, -1)))


def _edged(here: Tones, there: Tones, mask: Mask, seen: Mask, hidden: Mask) -> float:
    # The picture's own border is no edge of anything, and a hand over the place shows nothing.
    rim = mask & grown(~mask & seen, 1)
    if (rim & ~hidden).sum() < max(8, rim.sum() / 2):
        return 0.0
    near = np.ones((5, 5), np.uint8)
    now, then = (cv2.dilate(steepness(slopes(t)), near)[rim & ~hidden] for t in (here, there))
    gained, lost = now > np.maximum(1.3 * then, EDGE), then > np.maximum(2 * now, EDGE)
    return float(gained.mean() - lost.mean() / 4)
