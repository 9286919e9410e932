"""How the referee scores one trial of each skill.

A note from the robot says only when to look, and at which toy. What is there is the referee's.
"""

from collections.abc import Sequence
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from ontogeny.agent.runtime.being import Being, subclasses
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Array
from ontogeny.hardware.sim.referee import SPOT_TOLERANCE, Referee
from ontogeny.skills.control.mimic import likeness

Notes = Sequence[tuple[str, dict[str, Any]]]
Score = dict[str, Any]
ATTEMPTS = 3


class Examiner:
    """Scores one trial of the stage `stage`. `watch` is called after each tick."""

    stage: ClassVar[str]

    def __init__(self, being: Being) -> None:
        self.being, self.referee = being, Referee(being.caregiver)
        self.toy: str | None = None
        self.closings = 0
        """How many times the gripper has shut, on a toy or on nothing."""
        self._grip = float(being.command.targets[being.mind.anatomy.grip])
        self._shut = self._closed(self._grip)

    def question(self, chance: np.random.Generator) -> dict[str, Any]:
        """Return inputs for the stage's tree, so that the robot cannot pick an easy toy."""
        if not self.referee.solids():
            raise BadInput(f"{self.stage} needs a toy, and the scene has none; add one to `toys`")
        self.toy = str(chance.choice(self.referee.solids()))
        return {"toy": self.toy}

    def watch(self, notes: Notes) -> None:
        grip = float(self.being.command.targets[self.being.mind.anatomy.grip])
        if grip > self._grip:
            self._shut = False
        elif grip < self._grip and not self._shut and self._closed(grip):
            self._shut, self.closings = True, self.closings + 1
        self._grip = grip
        for kind, details in notes:
            self.toy = self.toy or details.get("toy")
            self.noted(kind, details)

    def _closed(self, grip: float) -> bool:
        anatomy = self.being.mind.anatomy
        return bool(grip <= anatomy.low[anatomy.grip] or self.referee.pinching())

    def noted(self, kind: str, details: dict[str, Any]) -> None:
        """Take in something that the robot says has just happened."""

    def score(self) -> Score:
        """Return `success`, and any measures."""
        raise NotImplementedError


class _Foveation(Examiner):
    stage = "foveation"
    _saccades: int | None = None
    _error: float | None = None
    _head: Array | None = None
    _moving = False

    def watch(self, notes: Notes) -> None:
        super().watch(notes)
        head = self.being.command.targets[self.being.mind.anatomy.head]
        moving = self._head is not None and bool((head != self._head).any())
        if self._saccades is not None and self._error is None:
            self._saccades += moving and not self._moving
        self._head, self._moving = head, moving

    def noted(self, kind: str, details: dict[str, Any]) -> None:
        if kind == "foveating" and self._saccades is None:
            self._saccades = 0
        if kind == "foveated" and self._error is None and self.toy in self.referee.objects():
            self._error = self.referee.gaze_error(self.toy, np.array(details["centres"]))

    def score(self) -> Score:
        success = self._error is not None and self._error <= 2 and (self._saccades or 0) <= 3
        return {"success": success, "error_px": self._error, "saccades": self._saccades}


class _Reach(Examiner):
    stage = "reach"
    _error: float | None = None

    def noted(self, kind: str, details: dict[str, Any]) -> None:
        if kind == "reached" and self._error is None and self.toy in self.referee.objects():
            meant = self.referee.objects()[self.toy] + [0, 0, details["above"]]
            self._error = 1000 * float(np.linalg.norm(self.referee.grasp_point() - meant))

    def score(self) -> Score:
        return {"success": self._error is not None and self._error <= 10, "error_mm": self._error}


class _Grasp(Examiner):
    stage = "grasp"
    _aloft = _longest = 0
    _layout: dict[str, Array] | None = None

    def question(self, chance: np.random.Generator) -> dict[str, Any]:
        if not self.referee.goal():
            raise BadInput("grasp needs a spot to put the toy on; add a toy with `shape: mat`")
        return super().question(chance) | {"goal": self.referee.goal()}

    def noted(self, kind: str, details: dict[str, Any]) -> None:
        if kind == "grasping" and self._layout is None:
            self._layout = self.referee.objects()

    def watch(self, notes: Notes) -> None:
        super().watch(notes)
        there = self.toy in self.referee.objects()
        high = there and self.referee.height_above_table(str(self.toy)) >= 0.05
        self._aloft = self._aloft + 1 if high and self.referee.pinching() else 0
        self._longest = max(self._longest, self._aloft)

    def score(self) -> Score:
        objects, goal = self.referee.objects(), self.referee.goal()
        if self.toy not in objects or goal not in objects:
            return {"success": False, "error_mm": None, "attempts": self.closings}
        error = float(np.linalg.norm((objects[self.toy] - objects[goal])[:2]))
        down = abs(self.referee.gap_between(self.toy, goal)) < 0.005 and not self._shut
        held = self._longest >= round(2 / TICK_S)
        others = [(name, at) for name, at in (self._layout or {}).items() if name != self.toy]
        shoves = [np.linalg.norm(objects[name] - at) for name, at in others if name in objects]
        return {
            "success": held and down and error <= SPOT_TOLERANCE and self.closings <= ATTEMPTS,
            "error_mm": 1000 * error,
            "attempts": self.closings,
            "others_moved_mm": 1000 * float(max(shoves, default=0.0)),
        }


class _Gesture(Examiner):
    stage = "gesture"

    def __init__(self, being: Being) -> None:
        super().__init__(being)
        self._shown: list[Array] = []
        self._done: list[Array] = []

    def question(self, chance: np.random.Generator) -> dict[str, Any]:
        return {}

    def watch(self, notes: Notes) -> None:
        if shown := self.referee.shown_limbs():
            self._shown.append(np.array(shown))
            self._done.append(np.array(self.referee.limbs()))

    def score(self) -> Score:
        error = float(np.degrees(likeness(self._shown, self._done))) if self._shown else None
        return {"success": error is not None and error <= 10, "error_deg": error}


class _Task(Examiner):
    stage = "task"

    def question(self, chance: np.random.Generator) -> dict[str, Any]:
        return {}

    def score(self) -> Score:
        errors, moves = self.referee.task_errors(), self.referee.moves_shown()
        worst = max(errors) if errors else np.inf
        attempts = max(self.closings - moves + 1, 1)
        return {
            "success": bool(worst <= SPOT_TOLERANCE and attempts <= ATTEMPTS),
            "error_mm": 1000 * worst if 0 < worst < np.inf else None,
            "attempts": attempts,
            "moves": moves,
        }


def examiner_for(stage: str, being: Being, plugins: Sequence[ModuleType] = ()) -> Examiner | None:
    shipped: list[type[Examiner]] = [_Foveation, _Reach, _Grasp, _Gesture, _Task]
    kinds = [*subclasses(Examiner, plugins), *shipped]
    return next((kind(being) for kind in kinds if kind.stage == stage), None)


def objects(being: Being) -> dict[str, list[float]]:
    """Return each toy's true centre [m]."""
    return {name: at.round(5).tolist() for name, at in Referee(being.caregiver).objects().items()}


def limbs(being: Being) -> tuple[Array, Array]:
    """Return the true unit directions of the robot's upper arm and forearm, in its torso frame."""
    return Referee(being.caregiver).limbs()
