"""From a task to the tree that does it: for each goal, "already true, or else make it true"."""

from collections.abc import Sequence
from typing import Any

from ontogeny.hardware.documents import dump
from ontogeny.skills.tasks.affordances import grip_of
from ontogeny.skills.tasks.task import Goal, Task

ROUNDS = 4
"""How often the whole list of goals is gone through, to mend what was missed or undone."""
_GRIPS = {"above": "from above", "side": "from the side"}


def plan(task: Task, looks: str | dict[str, Any] | None = None) -> dict[str, Any]:
    """Return a tree document. `looks` says how its objects look, or names the file that does."""
    found = {"names": task.objects} | ({"looks": looks} if looks else {})
    places = dict.fromkeys(name for goal in task.goals if (name := _began(goal)))
    steps = [_subtree(task, index) for index in range(len(task.goals))]
    checks = [{"lies": _wish(goal)} for goal in task.goals if goal.last]
    check = {"sequence": {"name": "check every goal", "children": ["rest", "scan", *checks]}}
    rounds = {"name": "until all hold", "attempts": ROUNDS, "child": {"sequence": [*steps, check]}}
    return {
        "description": f"Put {', then '.join(map(str, task.goals))}.",
        "root": {
            "sequence": [
                "rest",
                {"find_objects": found},
                *({"locate": {"target": name, "spot": f"${name}_at_first"}} for name in places),
                {"retry": rounds},
            ]
        },
    }


def told(task: Task, index: int) -> str:
    """Say one step in plain words, with its time in the source."""
    goal = task.goals[index]
    carry = goal.carry
    times = " to ".join(f"{t:.1f}" for t in (carry.grasped, carry.released) if t is not None)
    grip = "" if carry.hand is None or not carry.hand.any() else f" {_GRIPS[grip_of(-carry.hand)]}"
    words = f"{times} s: take {goal.toy}{grip}, and put it {goal.where}."
    if index and index - 1 not in goal.after:
        return f"{words} It was also shown before {task.goals[index - 1].toy}'s move."
    return words


def written(task: Task, looks: str | None, preamble: Sequence[str]) -> str:
    """Return the tree as YAML, with each step told in a comment above it."""
    lines, names = dump(plan(task, looks)).splitlines(), [_name(goal) for goal in task.goals]
    after = 0
    for index, name in enumerate(names):
        after = next(n for n in range(after, len(lines)) if lines[n].strip() == f"name: {name}")
        item = next(n for n in range(after, 0, -1) if lines[n].lstrip().startswith("- "))
        lines.insert(item, f"{lines[item].partition('-')[0]}# {told(task, index)}")
        after += 2
    comments = [f"# {part}" for line in preamble for part in line.splitlines()]
    return "\n".join([*comments, *lines, ""])


def _subtree(task: Task, index: int) -> dict[str, Any]:
    goal = task.goals[index]
    done = [goal]
    if not goal.last:  # Once the toy is where it is bound, it need not make way again.
        done += [final for final in task.goals if final.toy == goal.toy and final.last]
    put = {"subtree": {"file": "put", "inputs": _wish(goal)}}
    children = [*({"lies": _wish(each)} for each in done), put]
    subtree = {"selector": {"name": _name(goal), "children": children}}
    later = task.goals[index + 1 :]
    if later and not any(index in other.after for other in later):
        # Nothing has to wait for it, so a failure here does not hold up the others.
        return {"force_success": {"child": subtree}}
    return subtree


def _name(goal: Goal) -> str:
    return f"{goal.toy} at its spot" if goal.where.how == "at" else str(goal)


def _began(goal: Goal) -> str | None:
    """Return the object, if any, by whose first place the goal is given."""
    how = goal.where.how
    return goal.toy if how == "aside" else goal.where.others[0] if how == "place_of" else None


def _wish(goal: Goal) -> dict[str, Any]:
    how, others = goal.where.how, list(goal.where.others)
    where: dict[str, Any]
    if name := _began(goal):
        where = {"away_from" if how == "aside" else "at": f"${name}_at_first"}
    elif how == "at":
        where = {"at": [round(value, 3) for value in goal.where.spot]}
    else:
        where = {how: others if how == "between" else others[0]}
    return {"toy": goal.toy, "where": where}
