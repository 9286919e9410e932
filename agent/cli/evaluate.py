"""`ontogeny evaluate`."""

import statistics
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
    seed: Seed = 0,
    changes: Set = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Have the referee score fresh trials of a skill, with learning off."""
    from ontogeny.agent.evaluation import Evaluation
    from ontogeny.agent.runs.brains import find_brain
    from ontogeny.agent.runtime.settings import Settings
    from ontogeny.hardware.documents import BadInput, assignments, override

    settings = override(Settings(), assignments(changes or []))
    stored = find_brain(brain, skill.value)
    if skill in stored.locked:
        raise BadInput(f"{stored.source} cannot try {skill}: {stored.locked[skill]}")
    evaluation = Evaluation(stored.state, skill.value, seed, settings, scene, plugins=plugins or ())
    if why := evaluation.being.cannot(skill):
        raise BadInput(f"{stored.source} cannot try {skill}: {why}")
    progress(f"Trying {skill} with the brain of {stored.source}.")
    scores = []
    for number in range(1, trials + 1):
        scores.append(score := evaluation.trial())
        verdict = "success" if score["success"] else "failure"
        details = [f"{value:.1f} {unit}" for unit, value in _errors(score).items()]
        progress(f"{number:4} " + ", ".join(filter(None, [verdict, *details, score["reason"]])))

    successes = sum(score["success"] for score in scores)
    agreed = sum(score["success"] == score["believed"] for score in scores)
    result = {"skill": skill.value, "brain": stored.source, "success_rate": successes / trials}
    text = f"{skill}: {successes} of {trials} by the referee; the robot agreed on {agreed}."
    for unit in _UNITS:
        if errors := [errors[unit] for errors in map(_errors, scores) if unit in errors]:
            result[f"median_error_{unit}"] = median = statistics.median(errors)
            text += f" Median error {median:.1f} {unit}."
    finish(result | {"trials": scores}, text, True, as_json)


_UNITS = ("mm", "px", "deg")


def _errors(score: dict[str, Any]) -> dict[str, float]:
    return {u: score[f"error_{u}"] for u in _UNITS if score.get(f"error_{u}") is not None}
