"""The tasks that the caregiver can show, as moves that mean the same in any layout."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ontogeny.hardware.bodies.body import Area
from ontogeny.hardware.interface import Array
from ontogeny.hardware.sim.toys import Piece

KINDS = ("swap", "stack", "beside", "line_up", "shift")
SIDES = {"left_of": (0, 1), "right_of": (0, -1), "in_front_of": (-1, 0), "behind": (1, 0)}
"""As the robot sees them: what is in front is nearer to it."""
GAP = 0.035
"""Between toys set side by side [m]."""
CLEAR = 0.125
"""From a spot that is meant as a spot to every other toy [m]."""


@dataclass(frozen=True)
class Move:
    """`how` is on, a side, `place_of` (where the other stood at first), `at`, or `aside`."""

    toy: str
    how: str
    other: str = ""
    spot: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True)
class Script:
    moves: tuple[Move, ...]
    start: Mapping[str, Array]
    """The layout from which the moves are to be made."""
    again: bool = False
    """Whether that is the robot's layout, and no longer the demonstration's."""


def invent(kind: str, toys: list[str], area: Area, chance: np.random.Generator) -> tuple[Move, ...]:
    """Draw a task of a kind, which may not fit the layout; none if the toys are too few."""
    if len(toys) < {"shift": 1, "line_up": 3}.get(kind, 2):
        return ()
    a, b, c = [*map(str, chance.permutation(toys)), "", ""][:3]
    side = list(SIDES)[chance.integers(len(SIDES))]
    spot = (chance.uniform(*area.x), chance.uniform(*area.y))
    return {
        "swap": (Move(a, "aside", spot=spot), Move(b, "place_of", a), Move(a, "place_of", b)),
        "stack": (Move(a, "on", b),),
        "beside": (Move(a, side, b),),
        "line_up": (Move(a, side, b), Move(c, side, a)),
        "shift": (Move(a, "at", spot=spot),),
    }[kind]


def destinations(script: Script, pieces: Mapping[str, Piece], area: Area) -> list[Array] | None:
    """Return where each move ends, or None if one is too short, cramped or out of the area."""
    now, ends = dict(script.start), []
    for move in script.moves:
        toy, other = pieces[move.toy], pieces.get(move.other)
        end = np.array([*move.spot, toy.height / 2])
        room = CLEAR
        if other and move.how == "on":
            if other.shape == "ball":
                return None
            end, room = now[move.other] + [0, 0, (toy.height + other.height) / 2], 0.09
        elif other and move.how == "place_of":
            end[:2], room = script.start[move.other][:2], 0.09
        elif other:
            apart = (toy.size + other.size) / 2 + GAP
            end[:2], room = now[move.other][:2] + np.multiply(SIDES[move.how], apart), 0.095
        avoid = [centre for name, centre in now.items() if name != move.other]
        if move.how != "place_of":
            avoid += [script.start[name] for name in now if name != move.other]
        inside = area.x[0] <= end[0] <= area.x[1] and area.y[0] <= end[1] <= area.y[1]
        if not inside or any(np.linalg.norm((end - centre)[:2]) < room for centre in avoid):
            return None
        now[move.toy] = end
        ends.append(end)
    return ends
