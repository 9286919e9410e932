"""Fresh trials of a raised robot, with learning off."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from py_trees.common import Status

from ontogeny.agent.evaluation.examiners import Score, examiner_for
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
    ) -> None:
        frozen = override(settings or Settings(), {"learning.head": False, "learning.arm": False})
        self._skill, self._inputs = skill, inputs or {}
        self._scene = scene if isinstance(scene, Scene) else load_scene(scene or SCENES[skill])
        self._registry, self._chance = Registry(plugins), Streams(seed)("questions")
        self.being = Being.raised(brain, seed, frozen, plugins=self._registry.modules)
        self.agent = Agent(self.being)

    def trial(self) -> Score:
        """Return the referee's score of one more trial, with what the robot `believed`."""
        agent, context = self.agent, self.agent.context
        self.being.set_scene(self._scene)
        examiner = examiner_for(self._skill, self.being)
        assert examiner
        inputs = self._inputs | examiner.question(self._chance)
        tree = load_tree(self._skill, context, self._registry, inputs)
        context.measures.clear()
        agent.watchers.append(examiner.watch)
        start, deadline = context.now, context.after(TRIAL_SECONDS)
        while (status := agent.tick(tree)) is Status.RUNNING and context.tick < deadline:
            pass
        reason = "it ran out of time" if status is Status.RUNNING else tree.reason
        agent.halt(tree)
        agent.watchers.remove(examiner.watch)
        believed = status is Status.SUCCESS
        return (
            {"believed": believed, "attempts": 1, "toy": examiner.toy}
            | examiner.score()
            | {"reason": "" if believed else reason, "robot_s": round(context.now - start, 2)}
        )
