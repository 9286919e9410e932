"""The one loop step: sense, decide, act, log."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, Any

from ontogeny.agent.runtime import signals
from ontogeny.behaviours.engine.context import Context

if TYPE_CHECKING:
    from py_trees.common import Status

    from ontogeny.agent.runs.writer import LogWriter
    from ontogeny.agent.runtime.being import Being
    from ontogeny.behaviours.engine.tree import Tree

Notes = list[tuple[str, dict[str, Any]]]


class Agent:
    def __init__(self, being: Being | None = None, log: LogWriter | None = None) -> None:
        self.being, self.log = being, log
        self.context = Context(mind=being.mind if being else None, tick=log.tick if log else 0)
        self.watchers: list[Callable[[Notes], None]] = []
        """Called after each tick with its notes."""

    def tick(self, tree: Tree) -> Status:
        """Live for one tick. Whatever goes wrong, the tree and the robot are halted first."""
        being, context = self.being, self.context
        try:
            signals.check()
            started = perf_counter()
            try:
                if being:
                    being.sense()
                status = _decide(tree)
                proposals = context.take_proposals()
                if being:
                    being.act(proposals)
            except Exception as error:
                self._halt_robot()
                if self.log:
                    tree.journal.failures.append(_log_crash(self.log, tree, error))
                    self.log.record(tree, context, being, perf_counter() - started, acted=False)
                    context.tick += 1
                if stop := _safety_stop(error):
                    raise signals.Stopped(stop) from error
                raise
            if self.log:
                self.log.record(tree, context, being, perf_counter() - started)
            notes, context.notes = context.notes, []
            for watcher in self.watchers:
                watcher(notes)
        except BaseException:
            self._halt_robot()
            self.halt(tree)
            raise
        context.tick += 1
        return status

    def halt(self, tree: Tree) -> None:
        """Abandon a tree that may be running, and hold the robot still."""
        try:
            tree.halt()
        except Exception as error:
            if self.log:
                _log_crash(self.log, tree, error)
            raise
        finally:
            self.context.notes = []
            self._halt_robot()

    def _halt_robot(self) -> None:
        if self.being:
            self.being.halt()


def _decide(tree: Tree) -> Status:
    try:
        signals.deciding = True
        status = tree.tick()
    finally:
        signals.deciding = False
    signals.check_remote()
    return status


def _safety_stop(error: Exception) -> str | None:
    from ontogeny.hardware.safety import SafetyError

    return f"safety stop ({error.kind}): {error}" if isinstance(error, SafetyError) else None


def _log_crash(log: LogWriter, tree: Tree, error: Exception) -> tuple[int, str, dict[str, Any]]:
    """Log an exception with its node and traceback, and return it as that node's failure."""
    path = getattr(error, "path", None)
    node = next((node for node in tree.nodes if node.path == path), None)
    cause = (error.__cause__ if node else None) or error
    stop = _safety_stop(error)
    what = stop or f"{type(cause).__name__}: {cause}"
    trace = "" if stop else "".join(traceback.format_exception(cause))
    log.event("crash", node=node.path if node else None, error=what, traceback=trace)
    return node.index if node else 0, stop or f"raised {what}", {}
