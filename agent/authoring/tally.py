"""A py_trees visitor that counts how often each node starts, ends and is halted."""

from collections import Counter

from py_trees.visitors import VisitorBase

from ontogeny.behaviours.engine.node import FAILURE, RUNNING, SUCCESS, Node
from ontogeny.behaviours.engine.tree import Tree


class Tally(VisitorBase):
    def __init__(self, tree: Tree) -> None:
        super().__init__(full=False)
        self._tree = tree
        self._counts: Counter[tuple[Node, str]] = Counter()
        self._running: set[Node] = set()
        self._starts: list[Node] = []
        self._tick_began = 0

    def initialise(self) -> None:
        self._tick_began = len(self._starts)

    def run(self, behaviour: Node) -> None:  # type: ignore[override]
        if behaviour not in self._running:
            self._counts[behaviour, "runs"] += 1
            # py_trees visits children first, though their parent started before them.
            this_tick = range(self._tick_began, len(self._starts))
            below = (i for i in this_tick if self._starts[i].parent is behaviour)
            self._starts.insert(next(below, len(self._starts)), behaviour)
        self._running.discard(behaviour)
        if behaviour.status is RUNNING:
            self._running.add(behaviour)
        elif behaviour.status in (SUCCESS, FAILURE):
            self._counts[behaviour, "successes" if behaviour.status is SUCCESS else "failures"] += 1
        if behaviour.children:
            self._notice_halts()

    def _notice_halts(self) -> None:
        halted = [node for node in self._running if node.status is not RUNNING]
        self._running.difference_update(halted)
        self._counts.update((node, "halts") for node in halted)

    def labels(self) -> list[str]:
        return list(dict.fromkeys(label for node in self._tree.nodes for label in node.labels))

    def count(self, label: str, event: str) -> int:
        """Return the runs, successes, failures or halts of all the nodes that a label names."""
        return sum(
            count
            for (node, what), count in self._counts.items()
            if what == event and label in node.labels
        )

    def follows(self, labels: list[str]) -> int:
        """Return how many of `labels` were started in that order, whatever came between."""
        reached = 0
        for node in self._starts:
            reached += reached < len(labels) and labels[reached] in node.labels
        return reached
