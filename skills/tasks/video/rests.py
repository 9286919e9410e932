"""The spells for which objects lay still: where, from when and until when.

An object lies where it was for as long as some of its edges do, however much a hand hides. It has
gone only once the place is seen without it.
"""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from ontogeny.skills.arrays import Array
from ontogeny.skills.tasks.video.doubt import Sceptic
from ontogeny.skills.tasks.video.footage import Footage, Mask, Tones, slopes, summed_squares, unlike
from ontogeny.skills.tasks.video.outlines import (
    EDGE,
    Outline,
    find_outlines,
    hull,
    part_of_more,
    steepness,
)
from ontogeny.skills.tasks.video.person import Person, grown

_LEAST_S = 0.5
_SOME, _MOST = 0.3, 0.6
"""Shares of its edges: enough to show that it is still there, and that it is in plain view."""
_PLAY = np.array(list(itertools.product(range(-2, 3), repeat=2)))
"""[px] What steadying may leave over, since near things drift more than far ones."""
_SAMPLES = 120
_DOUBTFUL, _MOST_DOUBT = 0.4, 0.8


@dataclass(frozen=True)
class Rest:
    outline: Outline
    first: int
    last: int
    """The first and last frames in which it is seen there."""
    came: int | None
    went: int | None
    """The nearest frames, before and after, that show the place without it."""
    pixels: Array
    tones: Tones
    """Those of its own pixels, with no skin among them."""
    doubt: float

    @property
    def centre(self) -> Array:
        return (self.pixels.min(axis=0) + self.pixels.max(axis=0)) / 2

    @property
    def size(self) -> float:
        return float(np.sqrt(len(self.pixels)))

    def covers(self, shape: tuple[int, ...]) -> Mask:
        mask = np.zeros(shape, bool)
        mask[tuple(self.pixels.T[::-1].astype(int))] = True
        return mask


def find_rests(footage: Footage, person: Person) -> list[Rest]:
    """Take the clearest outlines first, and of the others only those that show something new."""
    rests: list[tuple[Rest, Mask]] = []
    sceptic = Sceptic(footage, person)
    for outline in sorted(find_outlines(footage, person), key=lambda o: _rank(footage, o)):
        if _is_new(outline, rests) and (rest_ := _rest_of(footage, person, sceptic, outline)):
            rests.append((rest_, grown(rest_.covers(footage.seen.shape), 1)))
    return _fused(footage, [rest for rest, _ in rests])


def _is_new(outline: Outline, rests: list[tuple[Rest, Mask]]) -> bool:
    """One that fills a known place, at a time when that object was lost, may be it, nudged."""
    seen, presumed = np.zeros_like(outline.mask), np.zeros_like(outline.mask)
    for rest, mask in rests:
        if rest.doubt > _DOUBTFUL and len(rest.pixels) > 2 * outline.mask.sum():
            continue  # It may be an object together with the arm that holds it.
        if rest.first <= outline.frame <= rest.last:
            seen |= mask[outline.box]
        if (rest.came or -1) < outline.frame < (rest.went or np.inf):
            presumed |= mask[outline.box]
    return seen[outline.own].mean() < 0.4 and not 0.4 < presumed[outline.own].mean() < 0.9


def _rank(footage: Footage, outline: Outline) -> float:
    """Frames far apart may differ by several neighbouring objects, so near ones are preferred."""
    apart = abs(footage.times[outline.frame] - footage.times[outline.without])
    whole = 0.15 * np.log(outline.own.sum())
    return (
        outline.touched
        + outline.cut_off / 2
        - outline.edged
        - outline.free
        + 0.1 * np.log(apart)
        - whole
    )


def _rest_of(footage: Footage, person: Person, sceptic: Sceptic, outline: Outline) -> Rest | None:
    frame, crops = outline.frame, footage.tones[(slice(None), *outline.box)]
    if (doubt := sceptic.of_look(outline)) > _MOST_DOUBT:
        return None
    if part_of_more(footage.tones[frame], person.skin[frame], outline):
        return None
    edges = _Edges(crops[frame], crops[outline.without], outline.mask)
    if not edges.enough or edges.match(crops[outline.without]) > _MOST:
        return None
    rows, columns = _some(outline.own & ~person.skin[outline.without][outline.box])
    if len(rows) < 10:
        return None
    full, empty = crops[frame][rows, columns], crops[outline.without][rows, columns]
    ends = []
    for frames in (range(frame - 1, -1, -1), range(frame + 1, len(crops))):
        end, gone, lost, streak = frame, None, False, 0
        for index in frames:
            match, now = edges.match(crops[index]), crops[index][rows, columns]
            from_empty, from_full = unlike(now, empty), unlike(now, full)
            bare = np.mean((from_empty < 1.5) & (from_empty < from_full / 2))
            if bare > (0.4 if match < _SOME else 0.8):
                gone = index
                break
            # After a spell out of sight a few like edges may be chance, but not frame after frame.
            lost = lost or match < _SOME / 3
            streak = streak + 1 if match > 2 * _SOME / 3 else 0
            if match > _MOST or (streak >= 3 if lost else match > _SOME):
                end, lost = index, lost and match <= _MOST
        ends.append((end, gone))
        if gone is not None and _half_stayed(
            footage, crops[gone :: frames.step, rows, columns][: footage.frames(2.5)], full, empty
        ):
            return None
    (first, came), (last, went) = ends
    # One that is never let go of is a pause in mid-air, unless the clip begins or ends with it.
    brief = footage.times[last] - footage.times[first] < _LEAST_S - 0.01
    if (brief or outline.touched) and first > 0 and last < len(crops) - 1:
        return None
    doubt += sceptic.of_spell(outline, first, last)
    first, last = (_held_still(person, outline, *end) for end in ends)
    if footage.times[last] - footage.times[first] < _LEAST_S - 0.01 or doubt > _MOST_DOUBT:
        return None
    clean = outline.own & ~person.skin[frame][outline.box]
    return Rest(outline, first, last, came, went, outline.pixels, crops[frame][clean], doubt)


def _half_stayed(footage: Footage, later: Tones, full: Tones, empty: Tones) -> bool:
    """Say whether much of it outlasts the rest, so that it was two objects side by side."""
    from_full = unlike(later, full)
    stayed = ((from_full < 0.5) & (from_full < unlike(later, empty) / 2)).mean(axis=1)
    return bool(len(later) >= footage.frames(1.5) and stayed.min() > 0.25)


def _held_still(person: Person, outline: Outline, seen: int, gone: int | None) -> int:
    """Stretch a spell over the frames in which a hand first lay still on the place, hiding it."""
    if gone is None:
        return seen
    step, end = (1 if gone > seen else -1), None
    for index in range(int(np.clip(seen - 3 * step, 0, len(person.skin) - 1)), gone, step):
        hidden = person.skin[index][outline.box][outline.mask].mean() > 0.15
        if hidden and person.moving[index][outline.box].mean() < 0.06:
            end = index
        elif end is not None:
            break
    return end if end is not None and (end - seen) * step > 0 else seen


def _some(mask: Mask) -> tuple[Tones, ...]:
    return tuple(axis[:: max(len(axis) // _SAMPLES, 1)] for axis in np.nonzero(mask))


class _Edges:
    """The edges that an object brings to a place."""

    def __init__(self, crop: Tones, without: Tones, mask: Mask) -> None:
        gradients = slopes(crop)
        steep = steepness(gradients)
        own = (
            grown(mask, 1) & (steep > EDGE) & (steepness(gradients - slopes(without)) > 0.7 * steep)
        )
        self.enough = own.sum() >= 16
        if not self.enough:
            return
        rows, columns = _some(own & (steep >= np.percentile(steep[own], 30)))
        self._gradients = gradients[rows, columns].reshape(-1, 6)
        self._slack = (0.55 * steep[rows, columns]) ** 2
        shifted = rows + _PLAY[:, :1], columns + _PLAY[:, 1:]
        self._places = np.ravel_multi_index(shifted, mask.shape, mode="clip")
        along = np.abs(self._gradients).reshape(-1, 2, 3).sum(axis=2)
        upright = along[:, 0] > along[:, 1]
        # An edge that runs along the way it slides seems to stay, so both ways must match.
        self._ways = np.array([way for way in (upright, ~upright) if way.mean() > 0.15], float).T

    def match(self, crop: Tones) -> float:
        apart = slopes(crop).reshape(-1, 6).take(self._places, axis=0) - self._gradients
        same = summed_squares(apart) < self._slack
        return float((same @ self._ways / self._ways.sum(axis=0)).min(axis=1).max())


def _fused(footage: Footage, rests: list[Rest]) -> list[Rest]:
    """Join the parts of one object, and the spells before and after it was nudged."""
    slack, shape = footage.frames(0.7), footage.seen.shape
    kept: list[Rest] = []
    for rest in rests:
        for index, other in enumerate(kept):
            if _parts_of_one(other, rest, slack, shape):
                pixels = np.unique(np.vstack([other.pixels, rest.pixels]), axis=0)
                both = replace(other, pixels=pixels, tones=np.vstack([other.tones, rest.tones]))
                kept[index] = both
                break
            pair = sorted((other, rest), key=lambda each: each.first)
            if _nudged(pair[0], pair[1], shape):
                end = max(pair, key=lambda each: each.last)
                kept[index] = replace(
                    other, first=pair[0].first, came=pair[0].came, last=end.last, went=end.went
                )
                break
        else:
            kept.append(rest)
    return sorted(kept, key=lambda rest: rest.first)


def _parts_of_one(a: Rest, b: Rest, slack: int, shape: tuple[int, ...]) -> bool:
    if abs(a.first - b.first) > slack or abs(a.last - b.last) > slack:
        return False
    if max(a.doubt, b.doubt) > _DOUBTFUL:
        return False
    both = a.covers(shape) | b.covers(shape)
    separate = both.sum() > 0.9 * (len(a.pixels) + len(b.pixels))
    return bool(separate and both.sum() > 0.8 * hull(both).sum())


def _nudged(before: Rest, after: Rest, shape: tuple[int, ...]) -> bool:
    """Say whether one lies on the other's place, which was never seen empty between the two."""
    if (before.went or np.inf) <= after.first or (after.came or -1) > before.first:
        return False
    shared = (before.covers(shape) & after.covers(shape)).sum()
    return bool(shared > 0.6 * min(len(before.pixels), len(after.pixels)))
