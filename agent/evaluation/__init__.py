"""Scoring by the referee, which the robot never sees."""

from ontogeny.agent.evaluation.examiners import Examiner, examiner_for, limbs, objects
from ontogeny.agent.evaluation.filming import Film, film
from ontogeny.agent.evaluation.trials import Evaluation

__all__ = ["Evaluation", "Examiner", "Film", "examiner_for", "film", "limbs", "objects"]
