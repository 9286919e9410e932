"""Fresh trials of a raised robot, with learning off."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from py_trees.common import Status

from ontogeny.agent.curriculum.pairing import deal
from ontogeny.agent.evaluation.examiners import Notes, Score, examiner_for
from ontogeny.agent.runtime.agent import Agent
from ontogeny.agent.runtime.being import Being, State
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import override
from ontogeny.hardware.sim.scene import Scene, load_scene
from ontogeny.skills.chance import Streams

SCENES = {
    "foveation": "balls",
    "reach": "toys",
    "grasp": "toys_and_mat",
    "gesture": "open_floor",
    "task": "toys",
}
"""Each skill that the referee scores, and its usual scene. Its tree has the skill's name."""
TRIAL_SECONDS = 180
_ERRORS = dict.fromkeys(SCENES, "error_mm") | {"foveation": "error_px", "gesture": "error_deg"}


class Evaluation:
    def __init__(
        self,
        brain: State,
        skill: str,
        seed: int,
        settings: Settings | None = None,
        scene: str | Path | Scene | None = None,
        inputs: dict[str, Any] | None = None,
        plugins: Sequence[str | Path] = (),
        body: str | None = None,
    ) -> None:
        frozen = override(settings or Settings(), {"learning.head": False, "learning.arm": False})
        self._skill, self._inputs = skill, inputs or {}
        self._scene = scene if isinstance(scene, Scene) else load_scene(scene or SCENES[skill])
        self._registry, self._chance = Registry(plugins), Streams(seed)("questions")
        self.being = Being.raised(brain, seed, frozen, body, self._registry.modules)
        self.agent = Agent(self.being)
        self._seed, self._trials, self._astray = seed, 0, 0.0
        self.agent.watchers.append(self._listen)

    def trial(self) -> Score:
        """Return the referee's score of one more trial, with what the robot `believed`.

        A physical robot has no referee, so its `success` is None, and it picks its own toy.
        """
        agent, context, being = self.agent, self.agent.context, self.being
        deal(being, self._seed, f"evaluate/{self._skill}/{self._trials}")
        self._trials, self._astray = self._trials + 1, 0.0
        being.set_scene(self._scene)
        examiner = examiner_for(self._skill, being) if being.simulated else None
        inputs = self._inputs | (examiner.question(self._chance) if examiner else {})
        tree = load_tree(self._skill, context, self._registry, inputs)
        context.measures.clear()
        if examiner:
            agent.watchers.append(examiner.watch)
        start, deadline = context.now, context.after(TRIAL_SECONDS)
        while (status := agent.tick(tree)) is Status.RUNNING and context.tick < deadline:
            pass
        reason = "it ran out of time" if status is Status.RUNNING else tree.reason
        agent.halt(tree)
        believed = status is Status.SUCCESS
        if examiner:
            agent.watchers.remove(examiner.watch)
            score = {"attempts": 1, "toy": examiner.toy} | examiner.score()
        else:
            score = dict.fromkeys(("success", "attempts", "toy", _ERRORS[self._skill]))
        reasons = [] if believed else [reason]
        if self._astray and not (believed and score["success"] is not False):
            reasons.append(
                f"the body has changed: its hand was {self._astray:.0f} px from where its model "
                "puts it, and learning is off"
            )
        return (
            {"believed": believed}
            | score
            | {"reason": "; ".join(reasons), "robot_s": round(context.now - start, 2)}
        )

    def _listen(self, notes: Notes) -> None:
        offs = [details["off_px"] for kind, details in notes if kind == "estranged"]
        self._astray = max([self._astray, *offs])
