"""What the log stores of a tick, which is what changed, and the standing that this adds up to.

A tick's changes are a dict that has only the keys that apply; docs/logs.md lists them.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

Changes = dict[str, Any]
STATUSES = ("idle", "running", "success", "failure")
"""A change of status is stored as `4 * node + index`."""
IDLE, RUNNING, SUCCESS, FAILURE = range(4)


class Failure(NamedTuple):
    node: int
    reason: str
    read: dict[str, Any]
    tick: int
    order: int
    """Its place among the failures of its tick."""
    began: int
    """The tick at which the node began the attempt that failed."""


@dataclass
class Standing:
    """A tree and what surrounds it, as they stood after a tick. Nodes go by their ids."""

    layout: list[int] = field(default_factory=list)
    status: dict[int, int] = field(default_factory=dict)
    began: dict[int, int] = field(default_factory=dict)
    """When each running node began."""
    failure: dict[int, Failure] = field(default_factory=dict)
    """Each node's latest failure."""
    blackboard: dict[str, Any] = field(default_factory=dict)
    measures: dict[str, Any] = field(default_factory=dict)
    seen: Any = None
    seen_tick: int | None = None

    def apply(self, tick: int, changes: Changes) -> list[Failure]:
        """Move on by one tick, and return its failures."""
        began, failures = self.began, []
        for order, entry in enumerate(changes.get("failed", ())):
            node, reason, read = self.failure[entry][:3] if isinstance(entry, int) else entry
            failure = Failure(node, reason, read, tick, order, began.get(node, tick))
            self.failure[node] = failure
            failures.append(failure)
            if node in began:
                began[node] = tick
        for change in changes.get("status", ()):
            node, status = change >> 2, change & 3
            self.status[node] = status
            if status == RUNNING:
                began[node] = tick
            elif node in began:
                del began[node]
        if "layout" in changes:
            self.layout = changes["layout"]
        if "wrote" in changes:
            self.blackboard.update(changes["wrote"])
        if "measures" in changes:
            self.measures = changes["measures"]
        if "seen" in changes:
            self.seen, self.seen_tick = changes["seen"], tick
        return failures

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "status": [4 * node + status for node, status in self.status.items() if status],
            "began": list(self.began.items()),
            "failure": list(self.failure.values()),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            data["layout"],
            {change >> 2: change & 3 for change in data["status"]},
            dict(data["began"]),
            {failure[0]: Failure(*failure) for failure in data["failure"]},
            data["blackboard"],
            data["measures"],
            data["seen"],
            data["seen_tick"],
        )
