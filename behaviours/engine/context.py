"""What the nodes of one agent's trees share: the clock, the mind, and this tick's outputs."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from py_trees.composites import Parallel

from ontogeny.behaviours.engine.node import Crash, Node
from ontogeny.hardware.clock import TICK_S

if TYPE_CHECKING:
    from ontogeny.behaviours.mind import Mind


@dataclass
class Context:
    mind: Mind | None = None
    tick: int = 0
    locked: dict[str, str] = field(default_factory=dict)
    """Why each stage's behaviours may not run yet."""
    measures: dict[str, float] = field(default_factory=dict)
    """What the robot has measured of the present trial."""
    notes: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    """What happened in this tick, for the log and the examiner: a kind and JSON-able details."""
    proposals: dict[Node, dict[int, float]] = field(default_factory=dict)
    """The joint targets that each leaf has asked for in this tick, in the order of asking."""

    @property
    def now(self) -> float:
        """The robot's clock [s]."""
        return self.tick * TICK_S

    def after(self, seconds: float) -> int:
        """Return the first tick that is at least `seconds` from now."""
        return self.tick + math.ceil(min(seconds, 1e12) / TICK_S - 1e-6)

    def check_proposals(self) -> None:
        """Raise Crash if two branches that run side by side have commanded one joint."""
        owners: dict[int, Node] = {}
        for leaf, targets in self.proposals.items() if len(self.proposals) > 1 else ():
            for rival in dict.fromkeys(owners[joint] for joint in targets if joint in owners):
                if _side_by_side(rival, leaf):
                    joints = ", ".join(
                        self._joint_name(joint) for joint in targets if owners.get(joint) is rival
                    )
                    raise Crash(
                        leaf.path,
                        f"it and {rival.path} both command joint {joints} in one tick; "
                        "run them one after the other",
                    )
            owners.update(dict.fromkeys(targets, leaf))

    def _joint_name(self, joint: int) -> str:
        return self.mind.spec.joints[joint].name if self.mind else str(joint)

    def take_proposals(self) -> dict[int, float]:
        """Merge and clear this tick's proposed targets, by joint index."""
        merged: dict[int, float] = {}
        for targets in self.proposals.values():
            merged.update(targets)
        self.proposals.clear()
        return merged


def _side_by_side(first: Node, second: Node) -> bool:
    """A leaf may overrule one that has just ended before it, but not one in a parallel branch."""
    above = set()
    node: Node | None = first
    while node is not None:
        above.add(node)
        node = node.parent
    node = second
    while node is not None and node not in above:
        node = node.parent
    return isinstance(node, Parallel)
