"""A raised robot that an experiment drives a move at a time, through the ordinary tick."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from py_trees.common import Status

from ontogeny.agent.evaluation import Examiner
from ontogeny.agent.experiments.protocol import Row
from ontogeny.agent.runtime.agent import Agent
from ontogeny.agent.runtime.being import Being
from ontogeny.behaviours.engine.leaf import Failure, Steps
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.behaviours.leaves.gestures import FollowingLeaf
from ontogeny.behaviours.leaves.moving import Eventually
from ontogeny.behaviours.leaves.reaching import HandLeaf
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.sim.scene import load_scene
from ontogeny.skills.arrays import Array

FROZEN: dict[str, Any] = {"learning.head": False, "learning.arm": False}


class Errand(HandLeaf, FollowingLeaf):
    """Do whatever the experiment hands it."""

    _job: Eventually
    _answer: Any = None

    def run(self) -> Steps:
        self._answer = yield from self._job

    def nudge(self, joints: list[int], change: Array, stride: float) -> Steps:
        """Move some joints by `change`, shortened so that none goes further than `stride`."""
        goal, anatomy = self.mind.posture, self.mind.anatomy
        goal[joints] += change * stride / max(np.abs(change).max(), stride)
        return self.follow([np.clip(goal, anatomy.low, anatomy.high)], joints, pace=1.0)


class Bench:
    """`leaf` is the robot's side of an experiment, and `referee` the experimenter's."""

    def __init__(self, being: Being, scene: str) -> None:
        self.being, self.mind, self.agent = being, being.mind, Agent(being)
        self.referee = Examiner(being).referee
        being.set_scene(load_scene(scene))
        self._tree = load_tree({"root": "errand"}, self.agent.context, Registry([Errand]))
        self.leaf = next(node for node in self._tree.nodes if isinstance(node, Errand))

    def do(self, job: Eventually, until: Callable[[], bool] = lambda: False) -> Any:
        """Tick until one of `leaf`'s moves has ended, and return its result or raise Failure."""
        self.leaf._job, self.leaf._answer = job, None
        while (status := self.agent.tick(self._tree)) is Status.RUNNING:
            if until():
                self.agent.halt(self._tree)
                break
        self.being.sense()  # A frame can be read only before the world moves on.
        if status is Status.FAILURE:
            raise Failure(self.leaf.feedback_message)
        return self.leaf._answer

    def joints(self, *names: str) -> list[int]:
        known = self.mind.anatomy.names
        if lacking := [name for name in names if name not in known]:
            raise BadInput(f"the papers' experiments need the joint {lacking[0]}; use baltazar")
        return [known.index(name) for name in names]


def series(measure: str, values: ArrayLike, last: int) -> Iterator[Row]:
    """Yield a row a step. A trial that ends early holds its value, and so stays in a mean curve."""
    known = np.asarray(values, dtype=float)
    for step in range(last + 1):
        yield {"step": step, measure: float(known[min(step, len(known) - 1)])}
