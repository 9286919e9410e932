"""What demonstrations meant: a chain of world states, and the goals that lead along it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ontogeny.skills.maps.near_space import Thing
from ontogeny.skills.tasks.events import Carry, apart
from ontogeny.skills.tasks.relations import Relation, relations, same_place

Copy = Literal["moves", "outcome"]


@dataclass(frozen=True)
class Goal:
    toy: str
    ways: tuple[Relation, ...]
    """All that the move made true. The first is taken to be its point."""
    carry: Carry
    last: bool = True
    """Whether the toy stays there. If not, the move only makes way for others."""
    after: tuple[int, ...] = ()
    """The goals, by their place in the task, that must come before it."""

    @property
    def where(self) -> Relation:
        return self.ways[0]

    def __str__(self) -> str:
        return f"{self.toy} {self.where}"


@dataclass(frozen=True)
class Task:
    start: Mapping[str, Thing]
    goals: tuple[Goal, ...]
    dropped: tuple[str, ...] = ()
    """What was seen and left out, and why."""

    @property
    def objects(self) -> list[str]:
        return list(dict.fromkeys(n for goal in self.goals for n in (goal.toy, *goal.where.others)))

    def steps(self) -> list[str]:
        """Return the task as the paper spells it out: detect, then each grasp and release."""
        steps = [f"detect {', '.join(self.objects)}"]
        for goal in self.goals:
            steps += [f"grasp {goal.toy}", f"release {goal}"]
        return steps


def understand(start: Mapping[str, Thing], carries: Sequence[Carry], copy: Copy = "moves") -> Task:
    moves, dropped = _meant(carries)
    now, goals = dict(start), list[Goal]()
    for index, carry in enumerate(moves):
        now.pop(carry.name, None)
        to_move = {later.name for later in moves[index + 1 :]}
        last, end = carry.name not in to_move, carry.end
        if end is None or not last:
            ways = [Relation("aside")]
        else:
            # An object that has yet to move is no landmark: it will not be there in the end.
            settled = {name: thing for name, thing in now.items() if name not in to_move}
            moved = {m.name for m in moves[:index]} - {carry.name}
            ways = relations(end, settled, {n: start[n] for n in start if n in moved})
            # As in the paper, a move that changes no relation has a metric goal.
            held = relations(start[carry.name], settled, {})[:-1] if carry.name in start else []
            ways.sort(key=lambda way: way in held and not moved & {*way.others})
        if last or copy == "moves":
            goals.append(Goal(carry.name, tuple(ways), carry, last, tuple(range(len(goals)))))
        if end:
            now[carry.name] = end
    return Task(start, tuple(goals), tuple(dropped))


def _meant(carries: Sequence[Carry]) -> tuple[list[Carry], list[str]]:
    """Join a move to the one that corrects it, and drop those that are taken back."""
    moves: list[Carry] = []
    dropped = []
    for carry in carries:
        if carry.rolled:
            dropped.append(f"{carry.name}'s move at {carry.grasped:.1f} s: it rolled or fell")
            continue
        earlier = next(
            (i for i in reversed(range(len(moves))) if moves[i].name == carry.name), None
        )
        if earlier is not None and not _made_way(moves[earlier], moves[earlier + 1 :]):
            first = moves.pop(earlier)
            carry = replace(first, released=carry.released, end=carry.end)
            dropped.append(f"{carry.name}'s stop at {first.released:.1f} s: it was moved on")
        if carry.start and carry.end and not apart(carry.start, carry.end):
            dropped.append(f"{carry.name}'s move at {carry.grasped:.1f} s: it was put back")
        elif carry.start or carry.end:
            moves.append(carry)
    return moves, dropped


def _made_way(move: Carry, since: Sequence[Carry]) -> bool:
    """Say whether anything was then put where the object had been, or taken from under it."""
    places = [thing for other in since for thing in (other.start, other.end) if thing]
    return move.start is not None and any(same_place(thing, move.start.centre) for thing in places)


def shared(tasks: Sequence[Task]) -> Task:
    """Keep the relations that held every time, and an order only where it never varied."""
    first = tasks[0]
    if len(tasks) == 1:
        return first
    kept: list[tuple[Goal, list[int]]] = []
    dropped = [line for task in tasks for line in task.dropped]
    for goal in first.goals:
        places = [
            next(
                (i for i, g in enumerate(t.goals) if (g.toy, g.last) == (goal.toy, goal.last)), None
            )
            for t in tasks
        ]
        if None in places:
            dropped.append(f"{goal}: it was not done every time")
            continue
        indices = [index for index in places if index is not None]
        twins = [task.goals[index] for task, index in zip(tasks, indices, strict=True)]
        ways = [common for way in goal.ways if (common := _common(way, twins))]
        if ways:
            kept.append((replace(goal, ways=tuple(ways)), indices))
        else:
            dropped.append(f"{goal}: it ended somewhere else each time")
    known = {goal.toy for goal in first.goals}
    dropped += [
        f"{g}: it was not done every time" for t in tasks for g in t.goals if g.toy not in known
    ]
    goals = [
        replace(
            goal, after=tuple(n for n, (_, its) in enumerate(kept) if all(np.less(its, indices)))
        )
        for goal, indices in kept
    ]
    return Task(first.start, tuple(goals), tuple(dropped))


def _common(way: Relation, goals: Sequence[Goal]) -> Relation | None:
    if way.how != "at":
        return way if all(way in goal.ways for goal in goals) else None
    ends = [goal.carry.end for goal in goals if goal.carry.end]
    middle = np.mean([end.centre for end in ends], axis=0)
    if len(ends) < len(goals) or not all(same_place(end, middle) for end in ends):
        return None
    return Relation("at", spot=(float(middle[0]), float(middle[1])))
