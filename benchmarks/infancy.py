"""Raises the robots that the benchmarks of learners and servos examine."""

import tempfile
from pathlib import Path
from typing import Any

from ontogeny.agent.curriculum.school import School
from ontogeny.agent.runs.folder import Run
from ontogeny.agent.runtime.being import State
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.sim.referee import Referee


def explored(seed: int, changes: dict[str, Any]) -> tuple[State, int]:
    """Do `ontogeny run --until exploration`. Return the brain, and the ticks spent in collision."""
    arguments = {"curriculum": "default", "set": changes, "until": "exploration"}
    with (
        tempfile.TemporaryDirectory() as folder,
        Run.create(Path(folder) / "run", "run", seed, arguments, "baltazar") as run,
    ):
        school, touching = School(run, Registry()), []
        referee = Referee(school.being.caregiver)
        school.agent.watchers.append(lambda notes: touching.append(referee.collided()))
        for _ in school.attend("exploration"):
            pass
        return school.being.brain(), sum(touching)
