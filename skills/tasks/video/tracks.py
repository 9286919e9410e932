"""A video's objects, named and followed, as the moments that every source of a task gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ontogeny.skills.arrays import Array, length, turn
from ontogeny.skills.maps.near_space import Thing
from ontogeny.skills.tasks.events import Demonstration, Moment
from ontogeny.skills.tasks.video.footage import Footage, colours
from ontogeny.skills.tasks.video.journeys import Journey, find_journeys
from ontogeny.skills.tasks.video.landmarks import find_landmarks
from ontogeny.skills.tasks.video.person import find_person, grown
from ontogeny.skills.tasks.video.rests import Rest, find_rests
from ontogeny.skills.tasks.video.table import HAND, Table, Touch, breadth, touch
from ontogeny.skills.vision.looks import Look, named

_USUAL_OBJECT = 0.07
"""[m] What an object is taken to measure if no hand shows the scale."""


@dataclass(frozen=True)
class Stay:
    """An object lies still on these pixels, from one frame to another."""

    first: int
    last: int
    pixels: Array
    taken_by: Touch | None = None

    @property
    def centre(self) -> Array:
        return (self.pixels.min(axis=0) + self.pixels.max(axis=0)) / 2


@dataclass(frozen=True)
class Track:
    look: Look
    stays: tuple[Stay, ...]
    places: Array
    """Its x and y [px] in every frame; NaN while it is out of the picture."""
    moved: bool


@dataclass(frozen=True)
class Tracks:
    footage: Footage
    objects: dict[str, Track]
    metres: float
    """The length of a pixel."""
    by_hand: bool
    """Whether that was measured on the demonstrator's hand."""
    to_person: Array
    """The way from the objects to the demonstrator, in the picture."""

    def demonstration(self, table: Table) -> Demonstration:
        warps, ones = self.footage.warps, np.ones(len(self.footage.times))
        return Demonstration(
            self._moments(table),
            {name: track.look for name, track in self.objects.items()},
            {n: turn(warps, np.column_stack([t.places, ones])) for n, t in self.objects.items()},
            np.append(-self.to_person[::-1], 0.0),
        )

    def _moments(self, table: Table) -> list[Moment]:
        times = self.footage.times
        moments: list[tuple[dict[str, Thing], dict[str, Array]]] = [({}, {}) for _ in times]
        placed = self._placed(table)
        for name, track in self.objects.items():
            for frame, (things, touched) in enumerate(moments):
                begun = [stay for stay in track.stays if stay.first <= frame]
                stay = begun[-1] if begun else track.stays[0]
                thing, place = placed[id(stay)], track.places[frame]
                if stay.first <= frame <= stay.last:
                    things[name] = thing
                    continue
                x, y = stay.taken_by.to_hand if stay.taken_by else (0.0, 0.0)
                touched[name] = np.array([0.0, -x, -y])
                if np.isfinite(place).all():
                    # How high it is held is unknown; but it is known to be off its place.
                    shift = table.shift(place - stay.centre) + np.array([0, 0, thing.size])
                    things[name] = replace(thing, centre=thing.centre + shift)
        return [Moment(float(time), *moment) for time, moment in zip(times, moments, strict=True)]

    def _placed(self, table: Table) -> dict[int, Thing]:
        """Set each stay on the table, or on what its foot is seen against."""
        stays = [(stay, track) for track in self.objects.values() for stay in track.stays]
        stays.sort(key=lambda each: (each[0].first, -each[0].pixels[:, 1].max()))
        shape = self.footage.seen.shape
        usual = np.median([len(stay.pixels) for stay, track in stays if track.moved] or [0])
        placed: dict[int, Thing] = {}
        for index, (stay, track) in enumerate(stays):
            width, height = np.ptp(stay.pixels, axis=0)
            flat = not track.moved and len(stay.pixels) > 2 * usual and width > height
            thing = table.thing(stay.pixels, flat)
            foot = np.array([stay.centre[0], stay.pixels[:, 1].max()])
            for other, _ in stays[:index] if track.moved else ():
                base = placed[id(other)]
                there = other.first <= stay.first <= other.last
                mask = np.zeros(shape, bool)
                mask[tuple(other.pixels.T[::-1])] = True
                # One that merely begins behind another also has its foot at the other's rim.
                under = grown(mask, 5) if stay.first else ~grown(~mask, 3)
                if not (there and under[int(foot[1]), int(foot[0])]):
                    continue
                offset = (thing.centre - base.centre) * [1, 1, 0]
                if base.shape == "mat":
                    within = offset * min(1, 0.3 * base.size / (length(offset) + 1e-9))
                    thing = replace(thing, centre=thing.centre - offset + within)
                elif abs(offset[1]) < base.size / 2 and stay.centre[1] < other.centre[1]:
                    thing = replace(
                        thing, centre=np.append(base.centre[:2], base.top + thing.size / 2)
                    )
            placed[id(stay)] = thing
        return placed


def follow(footage: Footage) -> Tracks:
    person = find_person(footage)
    journeys = find_journeys(footage, person, find_rests(footage, person))
    chains = _chains(journeys)
    found, touches = [], []
    for rests, ways in chains:
        places, stays = np.full((len(footage.times), 2), np.nan), list[Stay]()
        for index, rest in enumerate(rests):
            # A rest that no journey leads to, or from, was only hidden for the rest of the time.
            first = rest.first if index or id(rest) in _ends(journeys) else 0
            last = rest.last if id(rest) in ways else len(places) - 1
            if stays:  # Even a hidden journey takes time.
                first = min(max(first, stays[-1].last + 2), last)
                way = ways[id(rests[index - 1])]
                places[stays[-1].last + 1 : first] = stays[-1].centre
                places[stays[-1].last + 1 :][: len(way)] = way
            hand = touch(footage, person, rest, last if id(rest) in ways else first)
            touches += [hand] if hand else []
            stays.append(Stay(first, last, rest.pixels, hand))
            places[first : last + 1] = rest.centre
        clearest = min(rests, key=lambda rest: rest.doubt)
        found.append(Track(Look.of(colours(clearest.tones)), tuple(stays), places, True))
    rests = [rest for chain, _ in chains for rest in chain]
    for mark in find_landmarks(footage, rests) if rests else ():
        stay = Stay(0, len(footage.times) - 1, mark.pixels)
        places = np.tile(stay.centre, (len(footage.times), 1))
        found.append(Track(Look.of(colours(mark.tones)), (stay,), places, False))
    hand_px = breadth(touches)
    size = np.median([rest.size for rest in rests]) if rests else footage.side / 10
    metres = HAND / hand_px if hand_px else _USUAL_OBJECT / float(size)
    to_person = (
        np.mean([each.to_arm for each in touches], axis=0) if touches else np.array([0, -1.0])
    )
    objects = dict(zip(named([track.look for track in found]), found, strict=True))
    return Tracks(footage, objects, metres, hand_px is not None, to_person)


def _ends(journeys: Sequence[Journey]) -> set[int]:
    return {id(journey.end) for journey in journeys}


def _chains(journeys: Sequence[Journey]) -> list[tuple[list[Rest], dict[int, Array]]]:
    """Return each object's rests, and the way onward from those that it left."""
    onward = {id(journey.start): journey for journey in journeys if journey.start}
    reached = {id(journey.end) for journey in journeys if journey.start}
    every = {id(rest): rest for j in journeys for rest in (j.start, j.end) if rest}
    chains = []
    for rest in (rest for key, rest in every.items() if key not in reached):
        rests, ways = [rest], {}
        while (journey := onward.get(id(rests[-1]))) and id(rests[-1]) not in ways:
            ways[id(rests[-1])] = journey.way
            rests += [journey.end] if journey.end else []
        chains.append((rests, ways))
    return sorted(chains, key=lambda chain: chain[0][0].centre[0])
