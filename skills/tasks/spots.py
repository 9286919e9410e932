"""Making a relation true: whether it already is, where the toy must go, and what is in the way."""

from collections.abc import Mapping, Sequence

import numpy as np

from ontogeny.skills.arrays import Array, length
from ontogeny.skills.maps.near_space import Thing
from ontogeny.skills.tasks.relations import SIDES, Relation, is_in

GAP = 0.035
"""[m] Left between toys that are set side by side, so that a finger fits."""
NEAR_SPOT = 0.015
_BESIDE, _ASKEW = 0.06, np.radians(35)
_ELBOW_ROOM = 0.028
"""[m] A toy nearer than this to one being set down is in the fingers' way."""
_ASIDE = 0.07
_RIM = 0.01
Things = Mapping[str, Thing]


def holds(relation: Relation, name: str, things: Things) -> bool:
    toy, others = things[name], [things[other] for other in relation.others]
    if relation.how == "on":
        return toy.stands_on(others[0])
    if relation.how == "aside":
        return length(toy.centre[:2] - relation.spot) > _ASIDE
    if any(toy.stands_on(other) and other.height for other in things.values()):
        return False
    if relation.how == "in":
        inset = length((toy.centre - others[0].centre)[:2]) < (others[0].size - toy.size) / 2
        return inset and is_in(toy, others[0])
    if relation.how in SIDES:
        offset = (toy.centre - others[0].centre)[:2]
        on_that_side = offset @ SIDES[relation.how] > length(offset) * np.cos(_ASKEW)
        return bool(on_that_side and length(offset) - (toy.size + others[0].size) / 2 < _BESIDE)
    return (
        length(destination(relation, name, things, np.zeros((2, 2))) - toy.centre[:2]) < NEAR_SPOT
    )


def destination(relation: Relation, name: str, things: Things, area: Array) -> Array:
    """Return the x and y [m] at which a toy would make a relation true."""
    toy, others = things[name], [things[other] for other in relation.others]
    if relation.how == "aside":
        return free_place(name, things, area, [np.array(relation.spot)])
    if relation.how == "in":
        return _room_in(others[0], name, things)
    if relation.how in SIDES:
        apart = (toy.size + others[0].size) / 2 + GAP
        return others[0].centre[:2] + np.multiply(SIDES[relation.how], apart)
    return np.mean([other.centre[:2] for other in others] or [np.array(relation.spot)], axis=0)


def obstacle(relation: Relation, name: str, things: Things, spot: Array) -> str | None:
    """Return the toy that must be moved first: off this one, off its base, or from its spot."""
    toy = things[name]
    bases = [name, *(relation.others if relation.how == "on" else ())]
    covers = [n for n in things if n != name and any(things[n].stands_on(things[b]) for b in bases)]
    if relation.how not in ("on", "in", "aside"):
        covers += [
            n
            for n, other in things.items()
            if n not in (name, *relation.others)
            and other.height
            and _gap(toy, spot, other) < _ELBOW_ROOM
        ]
    if not covers:
        return None
    top = covers[0]
    while above := [n for n, other in things.items() if other.stands_on(things[top])]:
        top = above[0]
    return top


def free_place(
    name: str, things: Things, area: Array, avoid: Sequence[Array], shy: Sequence[str] = ()
) -> Array:
    """Return a spot in an area with room for a hand, near where a toy is and off those to avoid.

    It keeps farther from the `shy` toys, which a brush of a finger would set rolling.
    """
    toy = things[name]
    grid = np.stack(np.meshgrid(*np.linspace(area[0], area[1], 24).T), axis=-1).reshape(-1, 2)
    gaps = [_gap(toy, grid, other) - 0.015 * (n in shy) for n, other in things.items() if n != name]
    gaps += [_gap(toy, grid - spot + toy.centre[:2], toy) for spot in avoid]
    far = np.linalg.norm(grid - toy.centre[:2], axis=1)
    return grid[np.argmax(20 * np.minimum(np.min(gaps, axis=0), 0.055) - far)]


def _room_in(tray: Thing, name: str, things: Things) -> Array:
    """Fill a tray round its rim, from the far side, each toy a finger's width from the last."""
    toy = things[name]
    radius = max(tray.size / 2 - _RIM - 0.71 * toy.size, 0.0)
    turns = np.radians(np.arange(0, 360, 3))
    ring = tray.centre[:2] + radius * np.column_stack([np.cos(turns), np.sin(turns)])
    spots = np.vstack([ring, tray.centre[:2]])
    gaps = [_gap(toy, spots, other) for n, other in things.items() if n != name and other.height]
    room = np.min([*gaps, np.full(len(spots), 0.6 * toy.size)], axis=0)
    return spots[np.argmax(room)]


def _gap(toy: Thing, spots: Array, other: Thing) -> Array:
    return np.linalg.norm(spots - other.centre[:2], axis=-1) - (toy.size + other.size) / 2
