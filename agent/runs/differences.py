"""Noticing what one tick changed in a tree and around it."""

from __future__ import annotations

from collections.abc import Callable
from itertools import compress, count
from operator import is_not
from typing import TYPE_CHECKING, Any

from ontogeny.agent.runs.changes import FAILURE, IDLE, RUNNING, SUCCESS, Changes
from ontogeny.agent.runs.values import plain

if TYPE_CHECKING:
    from ontogeny.behaviours.engine.context import Context
    from ontogeny.behaviours.engine.tree import Tree

_CODES = {"INVALID": IDLE, "RUNNING": RUNNING, "SUCCESS": SUCCESS, "FAILURE": FAILURE}


class TreeWatcher:
    """Compares statuses after each tick, which works for any py_trees node with no hook in it."""

    def __init__(self, tree: Tree, identify: Callable[[Tree], list[int]]) -> None:
        self.tree = tree
        self.ids: list[int] = []
        """The log's id of each of the tree's nodes."""
        self._identify = identify
        self._statuses: list[Any] = []
        self._failures: dict[int, tuple[str, dict[str, Any], str]] = {}
        self._blackboard: dict[str, str] = {}
        self._measures: dict[str, float] = {}

    def changes(self, context: Context) -> Changes:
        journal = self.tree.journal
        changes: Changes = {}
        statuses = [node.status for node in self.tree.nodes]
        if journal.reshaped or not self.ids:
            changed = self._reshape(statuses)
            changes["layout"] = self.ids
        else:
            ids = self.ids
            changed = [
                4 * ids[at] + _CODES[statuses[at]._name_]
                for at in compress(count(), map(is_not, statuses, self._statuses))
            ]
        self._statuses = statuses
        if changed:
            changes["status"] = changed
        if journal.failures:
            changes["failed"] = [self._failure(*failure) for failure in journal.failures]
        if journal.writes and (wrote := self._news(journal.writes)):
            changes["wrote"] = wrote
        if context.measures != self._measures:
            self._measures = dict(context.measures)
            changes["measures"] = plain(self._measures)
        if context.notes:
            changes["notes"] = [(kind, plain(details)) for kind, details in context.notes]
        return changes

    def _failure(self, index: int, reason: str, read: dict[str, Any]) -> Any:
        """Describe a failure, or just name the node if it has failed as it did last time."""
        id_ = self.ids[index]
        last = self._failures.get(id_)
        # A node that read no variable hands over the same constant parameters each time.
        if last and read is last[1] and reason == last[0]:
            return id_
        described = id_, plain(reason), plain(read)
        self._failures[id_] = reason, read, repr(described)
        return id_ if last and last[2] == self._failures[id_][2] else described

    def _reshape(self, statuses: list[Any]) -> list[int]:
        before = {id_: _CODES[was.name] for id_, was in zip(self.ids, self._statuses, strict=True)}
        self.ids = self._identify(self.tree)
        after = dict.fromkeys(before, IDLE)
        after |= {id_: _CODES[now.name] for id_, now in zip(self.ids, statuses, strict=True)}
        return [4 * id_ + code for id_, code in after.items() if code != before.get(id_, IDLE)]

    def _news(self, writes: list[tuple[str, Any]]) -> dict[str, Any]:
        news = {}
        for key, written in dict(writes).items():
            value = plain(written)
            text = repr(value)  # tells 1 from True, which == does not
            if self._blackboard.get(key) != text:
                self._blackboard[key], news[key] = text, value
        return news
