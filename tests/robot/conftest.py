import pytest
from py_trees.common import Status

from ontogeny.agent.evaluation import Evaluation
from ontogeny.agent.runs.brains import find_brain
from ontogeny.agent.runtime.agent import Agent
from ontogeny.agent.runtime.being import Being
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import override
from ontogeny.hardware.sim.referee import Referee
from ontogeny.hardware.sim.scene import Scene, load_scene


@pytest.fixture(scope="session")
def graduate():
    return find_brain("graduate").state


@pytest.fixture
def scores(graduate):
    """The referee's scores of some trials of the shipped brain."""

    def score(skill, trials, scene=None, changes=None, seed=11):
        settings = override(Settings(), changes or {})
        evaluation = Evaluation(graduate, skill, seed, settings, scene)
        return [evaluation.trial() for _ in range(trials)]

    return score


class Life:
    """A being, and a short way to run trees on it."""

    def __init__(self, being):
        self.being, self.mind, self.agent = being, being.mind, Agent(being)
        self.referee, self.registry = Referee(being.caregiver), Registry()
        self.notes, self.collisions = [], 0
        self.agent.watchers.append(self._watch)

    def _watch(self, notes):
        self.notes += notes
        self.collisions += self.referee.collided()

    def scene(self, scene):
        self.being.set_scene(load_scene(scene) if isinstance(scene, str) else Scene(**scene))

    def do(self, *nodes, tree=None):
        """Run nodes in sequence, or a shipped tree. Returns "" on success, or else the reason."""
        tree = load_tree(
            tree or {"root": {"sequence": list(nodes)}}, self.agent.context, self.registry
        )
        while (status := self.agent.tick(tree)) is Status.RUNNING:
            pass
        return "" if status is Status.SUCCESS else tree.reason


@pytest.fixture
def life(graduate):
    def wake(scene="toys", changes=None, seed=5, brain=graduate):
        living = Life(Being.raised(brain, seed, override(Settings(), changes or {})))
        living.scene(scene)
        return living

    return wake
