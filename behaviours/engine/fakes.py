"""Standing a scripted result in for a node, to try a tree's other branches."""

from collections.abc import Mapping
from dataclasses import replace

from py_trees.common import Status

from ontogeny.behaviours.engine.blueprint import Blueprint
from ontogeny.behaviours.engine.leaf import Failure, Leaf
from ontogeny.behaviours.engine.node import FAILURE, RUNNING, SUCCESS
from ontogeny.hardware.documents import BadInput, suggest

STATUSES = {"success": SUCCESS, "failure": FAILURE, "running": RUNNING}


class Fake(Leaf):
    """Gives the next of its results at each tick, and then keeps to the last."""

    abstract = True
    timed = False
    _ticks = 0

    def run(self) -> Status:
        results = self.blueprint.inputs["results"]
        self._ticks += 1
        if (status := results[min(self._ticks, len(results)) - 1]) is FAILURE:
            raise Failure(f"{self.name} was faked to fail")
        return status


class Fakes:
    """Results such as `failure` or `running,success`, by a node's path, name or kind."""

    def __init__(self, results: Mapping[str, str]) -> None:
        self._results = {node: _statuses(node, text) for node, text in results.items()}
        self._offered: set[str] = set()

    def apply(self, blueprint: Blueprint, path: str) -> Blueprint:
        """Return the node's stand-in, or the node itself if it has none."""
        if self._results:
            labels = (path, blueprint.name or blueprint.kind, blueprint.kind)
            self._offered.update(labels)
            for label in labels:
                if label in self._results:
                    faked = {"inputs": {"results": self._results[label]}, "included": None}
                    return replace(blueprint, node_class=Fake, children=[], **faked)  # type: ignore[arg-type]
        return blueprint

    def insist_all_used(self) -> None:
        for node in self._results.keys() - self._offered:
            fix = suggest(
                node, sorted(self._offered), "give a name, kind or path from `ontogeny draw`"
            )
            raise BadInput(f"there is no node '{node}' to fake; {fix}")


def _statuses(node: str, text: str) -> list[Status]:
    words = [word.strip().lower() for word in text.split(",")]
    for word in words:
        if word not in STATUSES:
            raise BadInput(f"'{node}' cannot be faked as '{word}'; {suggest(word, STATUSES)}")
    return [STATUSES[word] for word in words]
