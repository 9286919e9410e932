"""From the steps of a task to the tree that does them."""

from collections.abc import Sequence
from typing import Any

from ontogeny.skills.tasks.task import SIDES, Step

ATTEMPTS = 3


def describe(step: Step) -> str:
    where = {
        "aside": "aside",
        "at": f"at {step.spot[0]:.2f} {step.spot[1]:.2f}",
        "place_of": f"where {step.other} was",
    }.get(step.how, f"{step.how.replace('_', ' ')} {step.other}")
    return f"{step.toy} {where}"


def plan(steps: Sequence[Step]) -> dict[str, Any]:
    """Return a tree document: look, make each move, then check that every goal holds."""
    nodes: list[Any] = ["rest", "scan"]
    nodes += [
        {"locate": {"target": other, "spot": f"{other}_at_first"}}
        for other in dict.fromkeys(step.other for step in steps if step.how == "place_of")
    ]
    for step in steps:
        move = {"sequence": [{"servo_grasp": {"target": step.toy}}, {"place": _where(step)}]}
        nodes.append(
            {"retry": {"name": f"put {describe(step)}", "attempts": ATTEMPTS, "child": move}}
        )
    nodes += ["rest", "scan"]
    nodes += [{"is_placed": {"toy": s.toy} | _where(s)} for s in steps if s.how != "aside"]
    told = ", then ".join(describe(step) for step in steps)
    return {"description": f"Put {told}.", "root": {"sequence": nodes}}


def _where(step: Step) -> dict[str, Any]:
    if step.how in SIDES:
        return {step.how: step.other, "gap": round(step.gap, 3)}
    goals: dict[str, dict[str, Any]] = {
        "on": {"on": step.other},
        "at": {"at": [round(value, 3) for value in step.spot]},
        "place_of": {"at": f"${step.other}_at_first"},
        "aside": {},
    }
    return goals[step.how]
