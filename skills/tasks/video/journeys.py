"""Which arrival belongs to which departure, and by what way the object went between them.

Looks settle it where they differ. Between identical objects it is continuity: the cheapest way
through the frames along what looks like the object, or else along the hand that hides it.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from ontogeny.skills.arrays import Array, length
from ontogeny.skills.tasks.video.footage import Footage, Tones, unlike
from ontogeny.skills.tasks.video.person import Person, grown
from ontogeny.skills.tasks.video.rests import Rest

_CELL = 6
_STRIDES = np.arange(-12, 13)
"""The cells by which an object may move from one frame to the next, along each axis."""
_EFFORT = 0.004
_BINS = np.array([64, 8, 8])
_FINGERTIPS = 40
"""[px]"""
_UNPAIRED = 2.3
"""A pairing that costs more than this is no pairing."""
_LONGEST_S, _RIVALS = 60, 3
"""A journey lasts at most so long, and ends at one of the next few arrivals that fit it."""
_SURE = 0.35
"""A rest with less doubt than this needs little to bear it out. A journey has about one such."""


@dataclass(frozen=True)
class Journey:
    """An object's way from one rest to the next. With either missing, it came into view or left."""

    start: Rest | None
    end: Rest | None
    way: Array
    """Its x and y [px] in each frame between the two, NaN where it is out of the picture."""


def find_journeys(footage: Footage, person: Person, rests: list[Rest]) -> list[Journey]:
    last = len(footage.times) - 1
    left = {id(r) for r in rests if r.last < last and _handled(footage, person, r, r.last)}
    brought = {id(r) for r in rests if r.first > 0 and _handled(footage, person, r, r.first)}
    # A glove shows no skin. But then only a plain change of place is believed.
    plain = {id(rest) for rest in rests if rest.doubt < _SURE and _on_still_ground(footage, rest)}
    starts = [rest for rest in rests if rest.last < last and id(rest) in left | plain]
    ends = [rest for rest in rests if rest.first > 0 and id(rest) in brought | plain]
    plain &= {id(rest) for rest in rests if _left_alone(footage, rest)}
    left, brought = left & plain, brought & plain
    costs, ways = np.full((len(starts), len(ends)), _UNPAIRED), {}
    for row, start in enumerate(starts):
        fitting = {
            column: cost
            for column, end in enumerate(ends)
            if (cost := _mismatch(footage, start, end)) < _UNPAIRED
            and (_far(footage, start, end) or (id(start) in left and id(end) in brought))
        }
        soonest = sorted(fitting, key=lambda column: ends[column].first)[:_RIVALS]
        if fitting := {column: fitting[column] for column in soonest}:
            search = _Search(footage, person, start, max(ends[column].first for column in fitting))
            for column, cost in fitting.items():
                toil, ways[row, column] = search.to(ends[column])
                costs[row, column] = min(cost + toil / 2, _UNPAIRED)
    pairs = [
        pair for pair in zip(*linear_sum_assignment(costs), strict=True) if costs[pair] < _UNPAIRED
    ]
    journeys = [Journey(starts[row], ends[column], ways[row, column]) for row, column in pairs]

    nowhere = np.zeros((0, 2))
    for row, start in enumerate(starts):
        if start.went and id(start) in left and all(row != r for r, _ in pairs):
            journeys.append(Journey(start, None, nowhere))
    for column, end in enumerate(ends):
        if end.came is not None and id(end) in brought and all(column != c for _, c in pairs):
            journeys.append(Journey(None, end, nowhere))
    return journeys


def _left_alone(footage: Footage, rest: Rest) -> bool:
    """Say whether it lay whole and untouched long enough to need no other rest to bear it out."""
    outline = rest.outline
    lasting = footage.times[rest.last] - footage.times[rest.first] > 0.9
    return bool(lasting and not outline.touched and not outline.cut_off and outline.free > 0.9)


def _on_still_ground(footage: Footage, rest: Rest) -> bool:
    """What surrounds an object is the table, which stays; what surrounds a cuff does not."""
    outline = rest.outline
    ring = grown(outline.mask, 5) & ~grown(outline.mask, 2)
    around = footage.tones[(slice(None), *outline.box)][:, ring]
    return bool(np.mean(unlike(around[::2], around[outline.frame]) < 1) > 0.8)


def _handled(footage: Footage, person: Person, rest: Rest, frame: int) -> bool:
    """Say whether a moving hand is at a rest at about that frame. Nothing else moves things."""
    near = grown(rest.covers(footage.seen.shape), 4)
    span = footage.frames(0.8)
    frames = range(max(frame - span, 0), min(frame + span + 1, len(footage.times)))
    hand = max((person.skin[i] & grown(person.moving[i], 4))[near].sum() for i in frames)
    # A large thing may be held by the fingertips alone.
    return bool(hand > min(0.05 * near.sum(), _FINGERTIPS))


def _far(footage: Footage, start: Rest, end: Rest) -> bool:
    """What comes back to the same place may only have been hidden."""
    return length(end.centre - start.centre) > min(start.size, footage.side / 20)


def _mismatch(footage: Footage, start: Rest, end: Rest) -> float:
    gap = footage.times[end.first] - footage.times[start.last]
    if (
        start is end
        or not -0.5 < gap < _LONGEST_S
        or end.first <= start.first
        or end.last <= start.last
    ):
        return np.inf
    if (start.went is None and end.came is None) or min(start.doubt, end.doubt) > _SURE + 0.05:
        return np.inf
    if (strange := strangeness(start.tones, end.tones)) > 0.7:
        return np.inf
    growth = abs(np.log(end.size / start.size))
    doubt = start.doubt + end.doubt
    apart = length(end.centre - start.centre) / footage.side
    return 1.5 * strange + growth + 0.7 * doubt + 0.1 * np.log1p(max(gap, 0)) + 0.3 * apart


def strangeness(first: Tones, second: Tones) -> float:
    """Return the share of each one's tones that the other lacks, in whatever light."""
    first, second = (t[:: max(len(t) // 80, 1)].astype(np.float32) for t in (first, second))
    second[:, 0] += np.clip(np.median(first[:, 0]) - np.median(second[:, 0]), -70, 70)
    alike = unlike(first[:, None], second) < 2
    # Either may show only part of the object, or some of the table too.
    found = sorted((alike.mean(axis=axis) > 0.04).mean() for axis in (0, 1))
    return 1 - float(np.average(found, weights=[1, 2]))


class _Search:
    """The least cost of reaching each cell at each frame from a departure (Viterbi's algorithm)."""

    def __init__(self, footage: Footage, person: Person, start: Rest, until: int) -> None:
        self._start = start
        size = tuple(side // _CELL for side in footage.seen.shape[::-1])
        self._scale = np.array(footage.seen.shape[::-1]) / size
        own = np.zeros(256 // _BINS, bool)
        own[tuple((start.tones // _BINS).T)] = True
        before, width = footage.tones[start.outline.without], max(round(start.size * 0.7), 1)
        totals = np.full(size[::-1], 1e6, np.float32)
        totals[self._cell(start.centre)] = 0
        self._totals, self._seen = [totals], [np.ones_like(totals)]
        for frame in range(start.last + 1, until + 1):
            tones = footage.tones[frame]
            new = (unlike(tones, before) > 1) & (unlike(tones, footage.usual) > 1)
            itself = own[tuple(np.moveaxis(tones // _BINS, 2, 0))] & new & ~person.skin[frame]
            busy = person.moving[frame] | (person.skin[frame] & new)
            evidence = cv2.blur(np.maximum(itself, 0.4 * busy).astype(np.float32), (width, width))
            self._seen.append(seen := cv2.resize(evidence, size, interpolation=cv2.INTER_AREA))
            for axis in (0, 1):
                totals = self._spread(totals, axis)
            self._totals.append(totals := totals + 1 - seen)

    def to(self, end: Rest) -> tuple[float, Array]:
        """Return the mean cost of a frame on the best way to a rest, and that way."""
        steps = max(end.first - self._start.last, 0)
        cell, way = np.array(self._cell(end.centre)), []
        cells = np.moveaxis(np.indices(self._totals[0].shape), 0, 2)
        for step in range(steps - 1, 0, -1):
            totals = self._totals[step] + _EFFORT * ((cells - cell) ** 2).sum(axis=2)
            totals[np.abs(cells - cell).max(axis=2) > _STRIDES[-1]] = np.inf
            cell = np.array(np.unravel_index(totals.argmin(), totals.shape))
            there = self._seen[step][tuple(cell)] > 0.03
            way.append((cell[::-1] + 0.5) * self._scale if there else np.full(2, np.nan))
        cost = self._totals[steps][self._cell(end.centre)] / max(steps, 1)
        return min(float(cost), 1.5), np.array(way[::-1]).reshape(-1, 2)

    def _cell(self, point: Array) -> tuple[int, int]:
        column, row = (point / self._scale).astype(int)
        return int(row), int(column)

    @staticmethod
    def _spread(totals: Tones, axis: int) -> Tones:
        padding = [(0, 0), (0, 0)]
        padding[axis] = (_STRIDES[-1], _STRIDES[-1])
        padded = np.pad(totals, padding, constant_values=1e6)
        windows = np.lib.stride_tricks.sliding_window_view(padded, len(_STRIDES), axis)
        return (windows + (_EFFORT * _STRIDES**2).astype(np.float32)).min(axis=2)
