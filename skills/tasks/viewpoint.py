"""Carrying a task from the demonstrator's side of the table, and scale, to the robot's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from ontogeny.skills.arrays import UP, Array, rotations
from ontogeny.skills.maps.near_space import Thing
from ontogeny.skills.tasks.events import Moment
from ontogeny.skills.tasks.task import Task

Side = Literal["near", "left", "far", "right"]
SIDES: dict[Side, tuple[int, int]] = {
    "near": (-1, 0),
    "left": (0, 1),
    "far": (1, 0),
    "right": (0, -1),
}
"""Where the demonstrator may be, for a watcher who faces along x."""


def side_towards(direction: Array) -> Side:
    return max(SIDES, key=lambda side: float(direction[:2] @ np.array(SIDES[side])))


def as_seen_from(side: Side, moments: Sequence[Moment], middle: Array) -> list[Moment]:
    """Turn the table about a point, so that the demonstrator's left becomes the watcher's."""
    x, y = SIDES[side]
    turn = rotations(UP, np.array(-np.arctan2(-y, -x)))
    pivot = np.append(middle[:2], 0.0)
    return [
        Moment(
            moment.time,
            {
                n: replace(t, centre=turn @ (t.centre - pivot) + pivot)
                for n, t in moment.things.items()
            },
            {name: turn @ way for name, way in moment.touched.items()},
        )
        for moment in moments
    ]


def fitted(task: Task, area: Array) -> tuple[Task, float]:
    """Move a task's places into an area (least and most x and y), shrunk only if need be.

    Returns the task and its scale.
    """
    things = [task.start[name] for name in task.objects if name in task.start]
    things += [goal.carry.end for goal in task.goals if goal.carry.end]
    points = np.array([thing.centre[:2] for thing in things])
    scale = float(min(1, *(np.ptp(area, axis=0) / (np.ptp(points, axis=0) + 1e-9))))
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return _moved(task, lambda spot: (spot - middle) * scale + area.mean(axis=0)), scale


def _moved(task: Task, to: Callable[[Array], Array]) -> Task:
    def thing(old: Thing) -> Thing:
        return replace(old, centre=np.append(to(old.centre[:2]), old.centre[2]))

    goals = [
        replace(
            goal,
            ways=tuple(
                replace(way, spot=tuple(to(np.array(way.spot)).tolist()))
                if way.how == "at"
                else way
                for way in goal.ways
            ),
        )
        for goal in task.goals
    ]
    start = {name: thing(old) for name, old in task.start.items()}
    return replace(task, start=start, goals=tuple(goals))
