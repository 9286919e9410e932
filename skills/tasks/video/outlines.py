"""Finding objects with no model of them: an object is what one frame has and another lacks.

Where two frames differ, the object is in the one whose edges run round the difference. The other
shows the place without it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from ontogeny.skills.tasks.video.footage import Footage, Mask, Tones, slopes, summed_squares, unlike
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
    def pixels(self) -> Tones:
        """Return the x and y of each of its pixels."""
        return np.argwhere(self.mask)[:, ::-1] + [self.box[1].start, self.box[0].start]


def find_outlines(footage: Footage, person: Person) -> Iterator[Outline]:
    last, step = len(footage.times) - 1, footage.frames(_EVERY_S)
    lags = [sign * footage.frames(lag) for lag in _LAGS_S for sign in (-1, 1)]
    frames, spells, done = sorted({*range(0, last, step), last}), _spells(footage), set()

    @lru_cache(maxsize=2 * max(lags) // step + 3)
    def edges(frame: int) -> Tones:
        """Return the steepest slope near each pixel."""
        return cv2.dilate(steepness(slopes(footage.tones[frame])), np.ones((5, 5), np.uint8))

    for frame in frames:
        for other in sorted({min(max(frame + lag, 0), last) for lag in lags}):
            pair = spells[frame], spells[other]
            if abs(other - frame) >= 2 * step and pair[0] != pair[1] and pair not in done:
                done.add(pair)
                yield from _compare(footage, person, frame, other, edges)


def _spells(footage: Footage) -> list[int]:
    """Give each frame the first of the run of frames, in which nothing happens, that it is in."""
    spells = [0]
    for frame, tones in enumerate(footage.tones[1:], start=1):
        changed = opened((unlike(tones, footage.tones[spells[-1]]) > 0.5) & footage.seen, 1)
        spells.append(frame if changed.mean() > _SIZES[0] else spells[-1])
    return spells


def _compare(
    footage: Footage, person: Person, frame: int, other: int, edges: Callable[[int], Tones]
) -> Iterator[Outline]:
    here, there = footage.tones[frame], footage.tones[other]
    now, then = edges(frame), edges(other)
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
    found = [patch for way in (things, parts, bold, differs) for patch in patches(way)]
    for box, own in {_roughly(*patch): patch for patch in reversed(found)}.values():
        mask, seen = hull(own), footage.seen[box]
        ring = grown(mask, 5) & ~grown(mask, 2) & seen
        solid, skinned = own.sum() / mask.sum(), skin[box][own].mean()
        if solid < 0.6 or skinned > 0.6 or not ring.any() or not opened(mask, 3).any():
            continue
        free = 1 - float(things[box][ring].mean())
        if free < 0.5:
            continue
        # Like on like, as in a stack, differs only in part, and that part need not be convex.
        shapes = [mask] if solid > 0.92 else [mask, _filled(own)]
        edged = max(_edged(now[box], then[box], way, seen, hidden[box]) for way in shapes)
        if edged < 0.5:
            continue
        cut_off = _at_border(mask) or (grown(mask, 1) & ~seen).any()
        beside_skin = skin[box][ring].mean() > 0.06
        an_arm = skinned > 0.1 and (
            cut_off or solid < 0.8 or _has_a_hand(here[box], own, skin[box])
        )
        # Nothing on a table hangs from the top of the picture.
        if an_arm or mask[0].any() or (mask[2:] & ~seen[:-2]).sum() > 6:
            continue
        touched = beside_skin or (skinned > 0.1 and person.skin[frame][box][ring].mean() > 0.06)
        yield Outline(frame, other, box, mask, own, edged, free, bool(touched), bool(cut_off))


def _has_a_hand(tones: Tones, own: Mask, skin: Mask) -> bool:
    """Wood may pass for skin in patches, but then the rest of it is of much the same colour."""
    hand, rest = opened(skin & own, 3), own & ~grown(skin, 1)
    if hand.sum() < 0.1 * own.sum() or not rest.any():
        return False
    return bool(unlike(np.median(tones[hand], axis=0), np.median(tones[rest], axis=0)) > 4)


def _roughly(box: Box, own: Mask) -> tuple[int, ...]:
    edges = (end // 2 for span in box for end in (span.start, span.stop))
    return *edges, round(8 * np.log(own.sum()))


def _ground(tones: Tones, known: Mask) -> Tones:
    """Return the mean of the known tones around each pixel."""
    weights = known[::2, ::2].astype(np.float32)
    total = cv2.blur(tones[::2, ::2] * weights[..., None], (21, 21))
    return cv2.resize(total / (cv2.blur(weights, (21, 21))[..., None] + 1e-6), known.shape[::-1])


def patches(mask: Mask) -> Iterator[tuple[Box, Mask]]:
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for contour in contours:
        if _SIZES[0] < cv2.contourArea(contour) / mask.size < _SIZES[1]:
            x, y, width, height = cv2.boundingRect(contour)
            rows = slice(max(y - _MARGIN, 0), y + height + _MARGIN)
            box = rows, slice(max(x - _MARGIN, 0), x + width + _MARGIN)
            inside = np.zeros(mask[box].shape, np.uint8)
            cv2.fillPoly(inside, [contour], (1,), offset=(-box[1].start, -rows.start))
            yield box, (inside > 0) & mask[box]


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
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.fillConvexPoly(filled, cv2.convexHull(np.vstack(contours)), (1,))
    return filled > 0


def _filled(mask: Mask) -> Mask:
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.fillPoly(np.zeros(mask.shape, np.uint8), contours, (1,)) > 0


def steepness(gradients: Tones) -> Tones:
    return np.sqrt(summed_squares(gradients.reshape(*gradients.shape[:-2], 6)))


def _edged(now: Tones, then: Tones, mask: Mask, seen: Mask, hidden: Mask) -> float:
    # The picture's own border is no edge of anything, and a hand over the place shows nothing.
    rim = mask & grown(~mask & seen, 1)
    clear = rim & ~hidden
    if np.count_nonzero(clear) < max(8, np.count_nonzero(rim) / 2):
        return 0.0
    now, then = now[clear], then[clear]
    gained, lost = now > np.maximum(1.3 * then, EDGE), then > np.maximum(2 * now, EDGE)
    return float(gained.mean() - lost.mean() / 4)
