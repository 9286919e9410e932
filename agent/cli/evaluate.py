"""`ontogeny evaluate`."""

import statistics
from contextlib import closing
from enum import StrEnum
from typing import Annotated, Any

import typer

from ontogeny.agent.cli.output import Json, Plugins, Seed, Set, finish, progress


class Skill(StrEnum):
    foveation = "foveation"
    reach = "reach"
    grasp = "grasp"
    gesture = "gesture"
    task = "task"


def evaluate(
    skill: Annotated[Skill, typer.Argument(case_sensitive=False, help="What to try.")],
    brain: Annotated[
        str | None, typer.Option(metavar="RUN", help="A run or `graduate`; else the newest run.")
    ] = None,
    trials: Annotated[int, typer.Option(min=1, max=100_000, help="How many.")] = 20,
    scene: Annotated[
        str | None, typer.Option(metavar="FILE", help="Another scene than the skill's own.")
    ] = None,
    body: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="A physical robot moves only if this names it."),
    ] = None,
    seed: Seed = 0,
    changes: Set = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Have the referee score fresh trials of a skill, with learning off."""
    from ontogeny.agent.evaluation import Evaluation
    from ontogeny.agent.runs.brains import find_brain
    from ontogeny.agent.runtime.settings import Settings
    from ontogeny.agent.runtime.signals import Stopped, stop_on_signals
    from ontogeny.hardware.documents import BadInput, assignments, override

    settings = override(Settings(), assignments(changes or []))
    stored = find_brain(brain, skill.value)
    if skill in stored.locked:
        raise BadInput(f"{stored.source} cannot try {skill}: {stored.locked[skill]}")
    evaluation = Evaluation(
        stored.state, skill.value, seed, settings, scene, plugins=plugins or (), body=body
    )
    scores, stopped = list[dict[str, Any]](), ""
    with closing(evaluation.being), stop_on_signals():
        if why := evaluation.being.cannot(skill):
            raise BadInput(f"{stored.source} cannot try {skill}: {why}")
        progress(f"Trying {skill} with the brain of {stored.source}.")
        try:
            for number in range(1, trials + 1):
                scores.append(score := evaluation.trial())
                progress(f"{number:4} {_line(score)}")
        except Stopped as stop:
            # Trials on a physical robot have cost a person's time, so those done are reported.
            stopped = str(stop) or "stopped"

    done, believed = len(scores), sum(score["believed"] for score in scores)
    result: dict[str, Any] = {"skill": skill.value, "brain": stored.source, "success_rate": None}
    result |= {"believed_rate": believed / done if done else None, "stopped": stopped or None}
    if evaluation.being.simulated:
        successes = sum(score["success"] for score in scores)
        agreed = sum(score["success"] == score["believed"] for score in scores)
        result["success_rate"] = successes / done if done else None
        text = f"{skill}: {successes} of {done} by the referee; the robot agreed on {agreed}."
    else:
        text = f"{skill}: {believed} of {done} by the robot's own eyes; it has no referee."
    for unit in _UNITS:
        if errors := [errors[unit] for errors in map(_errors, scores) if unit in errors]:
            result[f"median_error_{unit}"] = median = statistics.median(errors)
            text += f" Median error {median:.1f} {unit}."
    text += f" Halted: {stopped}." if stopped else ""
    finish(result | {"trials": scores}, text, not stopped, as_json)


def _line(score: dict[str, Any]) -> str:
    own = score["success"] is None
    verdict = "success" if score["believed" if own else "success"] else "failure"
    details = [f"{value:.1f} {unit}" for unit, value in _errors(score).items()]
    return ", ".join(filter(None, [verdict + " by its own eyes" * own, *details, score["reason"]]))


_UNITS = ("mm", "px", "deg")


def _errors(score: dict[str, Any]) -> dict[str, float]:
    return {u: score[f"error_{u}"] for u in _UNITS if score.get(f"error_{u}") is not None}
