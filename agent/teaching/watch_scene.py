"""A scene of plain toys in which a task from a real table can be played at once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from ontogeny.hardware.colours import HUES
from ontogeny.hardware.documents import BadInput
from ontogeny.skills.arrays import Array, length
from ontogeny.skills.maps.near_space import Thing
from ontogeny.skills.tasks.relations import SIDES
from ontogeny.skills.tasks.spots import destination
from ontogeny.skills.tasks.task import Task
from ontogeny.skills.vision.looks import Look

_PLAIN = ("red", "orange", "yellow", "green", "mint", "azure", "blue", "purple", "pink")
"""The listed colours that the shipped bodies do not wear."""
_TOY, _MAT, _ROOM = 0.04, 0.06, 0.045
_ROUNDS = 200


def stand_ins(names: Sequence[str], looks: Mapping[str, Look]) -> dict[str, str]:
    """Give each object a listed colour of its own, as near to its real one as is free."""
    chosen = {name: name for name in names if name not in looks}
    for name, look in looks.items():
        free = [colour for colour in _PLAIN if colour not in chosen.values()]
        if not free:
            raise BadInput(f"a task has at most {len(_PLAIN)} objects; show it in parts")
        chosen[name] = min(free, key=lambda c: abs((HUES[c] - look.hue + 180) % 360 - 180))
    return chosen


def stand_in_scene(task: Task, colours: Mapping[str, str], area: Array) -> dict[str, Any]:
    toys = {name: _toy(task, name, area) for name in task.objects}
    bases = {
        name: base
        for name in toys.keys() & task.start.keys()
        for base in toys.keys() & task.start.keys()
        if task.start[name].stands_on(task.start[base]) and task.start[base].height
    }
    _spread(task, toys, bases, area)
    described: dict[str, Any] = {}
    for name in sorted(toys, key=lambda name: toys[name].centre[2]):
        toy = toys[name]
        shape = "tray" if toy.size > _MAT else toy.shape
        place = {"on": bases[name]} if name in bases else {"at": toy.centre[:2].round(3).tolist()}
        described[name] = {"shape": shape, "size": toy.size, "colours": [colours[name]], **place}
    return {
        "description": "Stand-ins for the objects of a task, about as they lay.",
        "toys": described,
    }


def _toy(task: Task, name: str, area: Array) -> Thing:
    """One that was brought in from out of view begins in a corner."""
    real = task.start.get(name) or Thing(np.append(area[0], 0), "cube", _TOY, 0.0)
    if real.shape != "mat" or any(goal.toy == name for goal in task.goals):
        return replace(real, size=_TOY, shape="cube" if real.shape == "mat" else real.shape)
    filling = sum(goal.where.how == "in" and name in goal.where.others for goal in task.goals)
    return replace(real, size=min(0.11 + 0.02 * filling, 0.19) if filling else _MAT)


def _spread(task: Task, toys: dict[str, Thing], bases: Mapping[str, str], area: Array) -> None:
    """Push toys apart until fingers fit between them, and landmarks in until goals are in reach."""

    def shift(name: str, by: Array) -> None:
        centre = toys[name].centre
        toys[name] = replace(
            toys[name], centre=np.append(np.clip(centre[:2] + by, *area), centre[2])
        )

    moved = {goal.toy for goal in task.goals}
    for round_ in range(_ROUNDS):
        ends = dict(toys)
        for goal in (goal for goal in task.goals if goal.last):
            spot = (
                destination(goal.where, goal.toy, ends, area) if goal.where.how != "aside" else None
            )
            if spot is not None and goal.where.how != "place_of":
                ends[goal.toy] = replace(ends[goal.toy], centre=np.append(spot, 0.0))
                if goal.where.how in SIDES and (anchor := goal.where.others[0]) not in moved:
                    shift(anchor, np.clip(spot, *area) - spot)
        for a, b in combinations([name for name in toys if name not in bases], 2):
            way = (toys[a].centre - toys[b].centre)[:2] + 1e-4 * np.cos([round_, 2 * round_])
            overlap = (toys[a].size + toys[b].size) / 2 + _ROOM - length(way)
            for name, sign in ((a, 1), (b, -1)) if overlap > 0 else ():
                shift(name, sign * way / length(way) * overlap / 2)
