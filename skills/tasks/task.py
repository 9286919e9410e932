"""What a demonstration meant: each move's goal, put so that it holds in another layout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ontogeny.skills.arrays import length
from ontogeny.skills.maps.near_space import Thing
from ontogeny.skills.tasks.events import Carry

SIDES = {"left_of": (0, 1), "right_of": (0, -1), "in_front_of": (-1, 0), "behind": (1, 0)}
"""Directions on the table, as the robot sees it: what is in front is nearer."""
BESIDE = 0.06
"""[m] Objects with a gap below this stand side by side."""
_SAME_PLACE = 0.025


@dataclass(frozen=True)
class Step:
    """Put `toy` on, or to a side of, `other`; in the `place_of` other; `at` a spot; or `aside`."""

    toy: str
    how: str
    other: str = ""
    spot: tuple[float, float] = (0.0, 0.0)
    gap: float = 0.0


def understand(start: Mapping[str, Thing], carries: Sequence[Carry]) -> list[Step]:
    now, steps = dict(start), []
    for index, carry in enumerate(carries):
        del now[carry.name]
        again = any(later.name == carry.name for later in carries[index + 1 :])
        steps.append(Step(carry.name, "aside") if again else _goal(carry, start, now))
        now[carry.name] = carry.end
    return steps


def _goal(carry: Carry, start: Mapping[str, Thing], others: Mapping[str, Thing]) -> Step:
    """Prefer a relation to another object. As in the paper, a move that makes none is metric."""
    toy, end = carry.name, carry.end
    if under := [name for name, other in others.items() if end.stands_on(other)]:
        return Step(toy, "on", max(under, key=lambda name: others[name].top))
    for name in others:
        if length((end.centre - start[name].centre)[:2]) < _SAME_PLACE:
            return Step(toy, "place_of", name)
    gaps = {
        name: length((end.centre - other.centre)[:2]) - (end.size + other.size) / 2
        for name, other in others.items()
    }
    if gaps and gaps[nearest := min(gaps, key=gaps.__getitem__)] < BESIDE:
        offset = (end.centre - others[nearest].centre)[:2]
        side = max(SIDES, key=lambda side: float(offset @ np.array(SIDES[side])))
        return Step(toy, side, nearest, gap=max(gaps[nearest], 0.0))
    return Step(toy, "at", spot=(float(end.centre[0]), float(end.centre[1])))
