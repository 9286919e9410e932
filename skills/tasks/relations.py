"""Where an object is, said in ways that mean the same in another layout."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ontogeny.skills.arrays import Array, length
from ontogeny.skills.maps.near_space import Thing

SIDES = {"left_of": (0, 1), "right_of": (0, -1), "in_front_of": (-1, 0), "behind": (1, 0)}
"""Directions on the table, for one who faces along x: what is in front is nearer."""
_BESIDE, _BESIDE_AT_MOST = 1.5, 0.12
"""Objects stand side by side if their gap is under so many of the moved one's widths; and [m]."""
_SAME_PLACE = 0.6
"""Two places are one if they are nearer than this share of the object's width."""


@dataclass(frozen=True)
class Relation:
    """`how` is a side, on, in, between, `place_of` (where the other began), `at`, or `aside`."""

    how: str
    others: tuple[str, ...] = ()
    spot: tuple[float, float] = (0.0, 0.0)

    def __str__(self) -> str:
        names = " and ".join(self.others)
        return {
            "aside": "aside",
            "at": f"at {self.spot[0]:.2f}, {self.spot[1]:.2f}",
            "place_of": f"where {names} was",
        }.get(self.how, f"{self.how.replace('_', ' ')} {names}")


def holds_several(container: Thing, toy: Thing) -> bool:
    """A flat thing with room for more than the one toy is a tray, and the toy goes in it."""
    return container.shape == "mat" and container.size > 2 * toy.size


def is_in(toy: Thing, container: Thing) -> bool:
    inside = length((toy.centre - container.centre)[:2]) < container.size / 2
    return holds_several(container, toy) and inside


def side_of(toy: Thing, other: Thing) -> str:
    offset = (toy.centre - other.centre)[:2]
    return max(SIDES, key=lambda side: float(offset @ np.array(SIDES[side])))


def same_place(toy: Thing, spot: Array) -> bool:
    return length(toy.centre[:2] - spot[:2]) < _SAME_PLACE * toy.size


def relations(
    toy: Thing, others: Mapping[str, Thing], vacated: Mapping[str, Thing]
) -> list[Relation]:
    """Return all that is true of a toy's place, the most telling first, and its spot last.

    `vacated` is where other objects began.
    """
    gaps = {
        name: length((toy.centre - other.centre)[:2]) - (toy.size + other.size) / 2
        for name, other in others.items()
    }
    trays = [name for name, other in others.items() if is_in(toy, other)]
    under = [n for n, other in others.items() if toy.stands_on(other) and n not in trays]
    found = [Relation("on", (max(under, key=lambda name: others[name].top),))] if under else []
    found += [Relation("in", (name,)) for name in trays]
    if not found:
        found += [
            Relation("place_of", (n,)) for n, was in vacated.items() if same_place(toy, was.centre)
        ]
        near = [
            name
            for name in sorted(gaps, key=gaps.__getitem__)
            if gaps[name] < min(_BESIDE * toy.size, _BESIDE_AT_MOST)
            and not any(others[name].stands_on(base) for base in others.values())
        ]
        found += [
            Relation("between", tuple(sorted(pair)))
            for pair in combinations(near, 2)
            if same_place(toy, (others[pair[0]].centre + others[pair[1]].centre) / 2)
        ]
        found += [Relation(side_of(toy, others[name]), (name,)) for name in near]
    return [*found, Relation("at", spot=(float(toy.centre[0]), float(toy.centre[1])))]
