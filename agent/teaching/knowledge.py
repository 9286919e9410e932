"""What a stored brain knows, as data and in words."""

from typing import Any

from ontogeny.agent.runs.brains import StoredBrain
from ontogeny.skills.brain import Brain
from ontogeny.skills.tasks.affordances import QUESTIONS, SOURCES, Affordances

_HEADINGS = {
    "grasp_above": "grasp from above",
    "grasp_side": "grasp from the side",
    "rolls": "rolls",
    "supports": "things stack on it",
}


def knowledge(stored: StoredBrain) -> dict[str, Any]:
    brain = Brain.from_state(stored.state)
    model, knows = brain.model, Affordances(brain.extras)
    return {
        "brain": stored.source,
        "passed": stored.passed,
        "locked": stored.locked,
        "eyes": model is not None,
        "arm": bool(model and model.hand),
        "postures": brain.postures,
        "sightings": len(brain.sightings.thing),
        "seized": sorted(brain.seized),
        "affordances": {
            kind: {
                question: {"verdict": knows.verdict(kind, question)}
                | {source: knows.counts(kind, question, source) for source in SOURCES}
                for question in QUESTIONS
            }
            for kind in sorted(knows.kinds)
        },
    }


def told(known: dict[str, Any]) -> str:
    parts = " and ".join(part for part in ("eyes", "arm") if known[part])
    lines = [
        f"The brain of {known['brain']}",
        f"Stages passed: {', '.join(known['passed']) or 'none'}",
        *(f"Locked: {why}" for why in known["locked"].values()),
        f"Body: a model of its {parts}, from {known['sightings']} sightings and "
        f"{known['postures']} babbled postures"
        if parts
        else "Body: no model yet",
        *(f"Seized: {joint}" for joint in known["seized"]),
    ]
    if not known["affordances"]:
        lines.append("Objects: it has handled none, and seen none handled")
    for kind, questions in known["affordances"].items():
        lines.append(f"\n{kind}")
        for question, answer in questions.items():
            verdict = {True: "yes", False: "no", None: "unknown"}[answer["verdict"]]
            evidence = [
                f"{s} {answer[s][0]} of {sum(answer[s])}" for s in SOURCES if any(answer[s])
            ]
            lines.append(f"  {_HEADINGS[question]:21}{verdict:9}{', '.join(evidence)}".rstrip())
    return "\n".join(lines)
