"""The tasks that the caregiver can show, as moves that mean the same in any layout."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ontogeny.hardware.bodies.body import Area
from ontogeny.hardware.interface import Array
from ontogeny.hardware.sim.toys import Piece

KINDS = ("swap", "stack", "beside", "between", "line_up", "shift", "sort", "tidy")
SIDES = {"left_of": (0, 1), "right_of": (0, -1), "in_front_of": (-1, 0), "behind": (1, 0)}
"""As the robot sees them: what is in front is nearer to it."""
GAP = 0.035
"""Between toys set side by side [m]."""
_UNRELATED, _ROOM = 0.075, 0.03
"""[m] The gap beyond which nobody would call two toys neighbours; and that a hand needs."""
_ELSEWHERE = 0.055


@dataclass(frozen=True)
class Move:
    """`how` is on, in, between, a side, `place_of` (where the other began), `at`, or `aside`."""

    toy: str
    how: str
    others: tuple[str, ...] = ()
    spot: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True)
class Script:
    moves: tuple[Move, ...]
    start: Mapping[str, Array]
    """The layout from which the moves are to be made."""
    again: bool = False
    """Whether that is the robot's layout, and no longer the demonstration's."""


def invent(
    kind: str, pieces: Mapping[str, Piece], area: Area, chance: np.random.Generator, most: bool
) -> tuple[Move, ...]:
    """Draw a task of a kind, which may not fit the layout; none if the toys do not suit it.

    With `most` it takes in as many toys as it can, and otherwise as few.
    """
    toys = [str(name) for name in chance.permutation([n for n, p in pieces.items() if not p.flat])]
    trays = [name for name, piece in pieces.items() if piece.shape == "tray"]
    fewest = {"shift": 1, "tidy": 1, "between": 3, "line_up": 2 if most else 3}.get(kind, 2)
    if len(toys) < fewest or len(trays) < {"tidy": 1, "sort": 2}.get(kind, 0):
        return ()
    if kind in ("tidy", "sort"):
        bins = trays[: 1 if kind == "tidy" else None]
        return tuple(Move(toy, "in", (bins[n % len(bins)],)) for n, toy in enumerate(toys))
    toys = toys if most else toys[:fewest]
    side = list(SIDES)[chance.integers(len(SIDES))]

    def to(toy: str, how: str) -> Move:
        return Move(toy, how, spot=(chance.uniform(*area.x), chance.uniform(*area.y)))

    if kind == "swap":
        return tuple(
            move
            for a, b in zip(toys[::2], toys[1::2], strict=False)
            for move in (to(a, "aside"), Move(b, "place_of", (a,)), Move(a, "place_of", (b,)))
        )
    if kind == "stack":
        towers = toys[:3], toys[3:]
        return tuple(Move(b, "on", (a,)) for tower in towers for a, b in pairwise(tower))
    if kind == "line_up":
        line = tuple(Move(b, side, (a,)) for a, b in pairwise(toys))
        return (to(toys[0], "at"), *line) if most else line
    if kind == "between":
        return (Move(toys[0], "between", tuple(sorted(toys[1:3]))),)
    return (Move(toys[0], side, (toys[1],)) if kind == "beside" else to(toys[0], "at"),)


def destinations(
    script: Script, pieces: Mapping[str, Piece], area: Area, crowded: bool = False
) -> list[Array] | None:
    """Return where each move ends, or None if one is too short, cramped or out of the area.

    A demonstration must also leave no doubt of what each move is for. With `crowded`, a toy that
    no goal depends on may be in the way.
    """
    now, ends = dict(script.start), []
    for index, move in enumerate(script.moves):
        toy, end = pieces[move.toy], _end(move, script, now, pieces)
        inside = area.x[0] <= end[0] <= area.x[1] and area.y[0] <= end[1] <= area.y[1]
        if not (inside or move.how == "in") or _apart(end, now[move.toy]) < _ELSEWHERE:
            return None
        gaps = {n: _apart(end, at) - (toy.size + pieces[n].size) / 2 for n, at in now.items()}
        if move.how == "on" and pieces[move.others[0]].shape == "ball":
            return None
        if move.how == "between" and not _ROOM < gaps[move.others[0]] < (
            1 if script.again else 0.05
        ):
            return None
        to_move = {later.toy for later in script.moves[index:]}
        bound = {name for each in script.moves for name in each.others} | now.keys() - to_move
        bound -= {n for n in bound if all(n not in (m.toy, *m.others) for m in script.moves)}
        if move.how not in ("on", "in"):
            for name in gaps.keys() - {move.toy, *(move.others if move.how != "place_of" else ())}:
                least = _ROOM
                if script.again and crowded and (name in to_move or name not in bound):
                    continue
                if (
                    not script.again
                    and name not in to_move
                    and move.how not in ("aside", "place_of")
                ):
                    least = _UNRELATED if move.how == "at" else GAP + 0.02
                if gaps[name] < least:
                    return None
            vacated = [script.start[earlier.toy] for earlier in script.moves[:index]]
            meant = script.again or move.how == "place_of"
            if not meant and any(_apart(end, place) < toy.size for place in vacated):
                return None
        now[move.toy] = end
        ends.append(end)
    return ends


def _end(
    move: Move, script: Script, now: Mapping[str, Array], pieces: Mapping[str, Piece]
) -> Array:
    toy, spot = pieces[move.toy], np.array(move.spot)
    if move.others:
        name = move.others[0]
        other, spot = pieces[name], np.mean([now[each][:2] for each in move.others], axis=0)
        if move.how == "on":
            return now[name] + [0, 0, (toy.height + other.height) / 2]
        if move.how == "in":
            # From the far side round, so that what is put in later hides little of the rest.
            sharing = [each for each in script.moves if each.others == move.others]
            turn = 2 * np.pi * sharing.index(move) / len(sharing) + np.pi / 2
            radius = max(other.size / 2 - 0.012 - 0.71 * toy.size, 0)
            spot = spot + radius * np.array([np.cos(turn), np.sin(turn)])
        elif move.how == "place_of":
            spot = script.start[name][:2]
        elif move.how in SIDES:
            spot = spot + np.multiply(SIDES[move.how], (toy.size + other.size) / 2 + GAP)
    return np.append(spot, toy.height / 2)


def _apart(a: Array, b: Array) -> float:
    return float(np.linalg.norm((a - b)[:2]))
