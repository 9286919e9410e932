"""Roadmap paper, Figs. 11, 14 and 15: segmenting a task that is seen once, and repeating it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from PIL import Image
from pydantic import Field

from ontogeny.agent.evaluation import Evaluation, Examiner
from ontogeny.agent.experiments.protocol import Protocol, Row, Subject
from ontogeny.agent.runtime.agent import Notes
from ontogeny.hardware.documents import override
from ontogeny.skills import arrays
from ontogeny.skills.arrays import Array, length
from ontogeny.skills.tasks.events import find_carries

METHODS: dict[str, dict[str, Any]] = {
    "papers": {
        "reach": {"method": "minimum_order", "criterion": "minimum_motion"},
        "servo": {"method": "broyden", "rate": 0.1},
    },
    "chain": {"reach": "chain", "servo": "chain"},
}
STRIPS = "shown.jpg", "repeated.jpg"
TIMELY = 1.0
"""[s] An event that is found further than this from the true one is not found."""
_STIRS, _CARRIED = 0.0005, 0.03
"""[m] How far a toy that is moving goes in a tick; and in all, if it has been carried."""


class Move(NamedTuple):
    toy: str
    grasped: float
    released: float


class TaskReplay(Protocol):
    """Watch the caregiver move two cubes, and do the same from another layout.

    A group is the methods and the task. `swap` has the paper's seven steps; `shift` is like its
    last move, which changes no relation and so must be copied by its place.
    """

    name: ClassVar[str] = "task_replay"
    swaps: int = Field(default=2, ge=0)
    shifts: int = Field(default=1, ge=0)

    def rows(self, subject: Subject) -> Iterator[Row]:
        brain, pictured = subject.wake().brain(), False
        for task, count in (("swap", self.swaps), ("shift", self.shifts)):
            for trial in range(count):
                seed = int(subject.chance("tasks").integers(2**31))
                for way, methods in METHODS.items():
                    settings = override(subject.settings, methods)
                    test = Evaluation(brain, "task", seed, settings, "two_cubes", {"task": task})
                    witness = _Witness(test, filming=not pictured)
                    score = test.trial()
                    if not pictured:
                        witness.save(subject.folder)
                    pictured = True
                    yield {
                        "group": f"{way}_{task}",
                        "trial": trial,
                        "repeated": score["success"],
                        "reason": score["reason"],
                        "duration_s": score["robot_s"],
                    } | witness.segmentation()


class _Witness:
    """Follows one trial, for where the toys truly were while the robot watched."""

    def __init__(self, test: Evaluation, filming: bool) -> None:
        self._being, self._context = test.being, test.agent.context
        self._referee, self._filming = Examiner(test.being).referee, filming
        self._began: float | None = None
        self._situation = test.being.mind.situation
        """The one in which it watched, which it drops as soon as the toys are set out again."""
        self._understood: dict[str, Any] = {}
        self._found: list[Move] = []
        self._layouts: dict[float, dict[str, Array]] = {}
        self._views: dict[float, arrays.Image] = {}
        self._deeds: list[arrays.Image] = []
        self._holding = False
        test.agent.watchers.append(self._watch)

    def _watch(self, notes: Notes) -> None:
        being, now = self._being, self._context.now
        for kind, details in notes:
            if kind == "watching":
                if self._began is None:
                    self._began, self._situation = now - details["time"], being.mind.situation
                if self._filming and being.images:
                    self._views[details["time"]] = being.images[0]
            elif kind == "demonstration" and (shown := self._situation.shown):
                self._understood = details
                self._found = [
                    Move(carry.name, carry.grasped or 0.0, carry.released or np.inf)
                    for carry in find_carries(shown.moments)[1]
                ]
        if self._began is not None and not self._understood:
            self._layouts[now - self._began] = self._referee.objects()
        if self._filming and self._holding != (holding := bool(being.mind.situation.held)):
            self._holding = holding
            self._deeds.append(being.picture(320))

    def segmentation(self) -> Row:
        steps = self._understood.get("steps", [])
        return compared(self._found, true_moves(self._layouts)) | {
            "steps": len(steps),
            "metric_goal": bool(steps) and steps[-1].split()[2] == "at",
            "understood": "; ".join(steps),
        }

    def save(self, folder: Path) -> None:
        """Keep the left eye's view at each event found, and the robot at each of its own."""
        times = [time for move in self._found for time in move[1:] if time in self._views]
        for name, frames in zip(
            STRIPS, ([self._views[t] for t in times], self._deeds), strict=True
        ):
            if frames:
                Image.fromarray(np.hstack(frames)).save(folder / name, quality=85)


def true_moves(layouts: dict[float, dict[str, Array]]) -> list[Move]:
    """Return, in order, when each toy that was carried began to move and came to rest."""
    times, moves = list(layouts), []
    for toy in next(iter(layouts.values()), {}):
        track = np.array([layout[toy] for layout in layouts.values()])
        moving = np.linalg.norm(np.diff(track, axis=0), axis=1) > _STIRS
        for start, end in np.flatnonzero(np.diff([0, *moving, 0])).reshape(-1, 2):
            if length(track[end] - track[start]) > _CARRIED:
                moves.append(Move(toy, times[start], times[end]))
    return sorted(moves, key=lambda move: move.grasped)


def compared(found: Sequence[Move], true: Sequence[Move]) -> Row:
    """Say whether every grasp and release was found, in order, on time, and with no other."""
    if not true or [move.toy for move in found] != [move.toy for move in true]:
        return {"segmented": False}
    off = np.abs(np.subtract([move[1:] for move in found], [move[1:] for move in true]))
    if off.max() > TIMELY:
        return {"segmented": False}
    return {"segmented": True, "timing_s": float(off.mean())}
