"""Rebuilding the past from changes: everything at one tick, and the history of chosen nodes."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from ontogeny.agent.runs.blocks import Block
from ontogeny.agent.runs.changes import FAILURE, IDLE, RUNNING, STATUSES, Failure, Standing
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput, suggest

if TYPE_CHECKING:
    from ontogeny.agent.runs.reader import Log, Row

Children = dict[int | None, list[int]]
HALTED = "halted"
"""In a history, a node that went from running to idle: pre-empted, or stopped with its tree."""
NEWSWORTHY = ("running", "success", "failure", HALTED)
_CODES = {name: code for code, name in enumerate(STATUSES)} | {HALTED: IDLE}


def seconds(tick: int) -> float:
    return round(tick * TICK_S, 4)


def tick_at(time: float) -> int:
    """Return the tick under way at a time [s], forgiving one that was rounded for print."""
    return math.floor(time / TICK_S + 0.2)


def heading(log: Log, block: Block, tick: int) -> Row:
    execution = log.execution(block.execution)
    return {"tick": tick, "time": seconds(tick), "stage": execution.stage, "trial": execution.trial}


def motion(log: Log, block: Block, tick: int) -> dict[str, dict[str, float]]:
    """Return joints and commands by joint name, and contact by finger number."""
    names = log.execution(block.execution).joints
    values, size = block.motion[tick - block.first_tick].tolist(), len(names)
    return {
        "joints": dict(zip(names, values, strict=False)),
        "commands": dict(zip(names, values[size:], strict=False)),
        "contact": {str(finger): force for finger, force in enumerate(values[2 * size :])},
    }


def moment(log: Log, tick: int) -> Row:
    block = log.block_at(tick)
    standing, changes = block.standing(tick), block.changes[tick - block.first_tick]
    nodes, children = [], children_of(log, standing.layout)
    for id_, depth in _outline(standing.layout[0], children):
        node, status = log.node(id_), standing.status.get(id_, IDLE)
        row: Row = {"path": node.path, "kind": node.kind, "depth": depth}
        row |= {"status": STATUSES[status], "since": standing.began.get(id_)}
        # A node may fail and be reset by its parent within one tick.
        failure = standing.failure.get(id_)
        if failure and (status == FAILURE or failure.tick == tick):
            reason = failure.reason or _inherited(failure, children, standing)
            row |= {"reason": reason, "own_reason": bool(failure.reason)}
            row |= {"read": failure.read, "failed_at": failure.tick}
        else:
            row |= {"reason": None, "own_reason": False, "read": None, "failed_at": None}
        nodes.append(row)
    return {
        **heading(log, block, tick),
        "tree": log.execution(block.execution).tree,
        "status": nodes[0]["status"],
        "nodes": nodes,
        "blackboard": standing.blackboard,
        "measures": standing.measures,
        **motion(log, block, tick),
        "limited": changes.get("limited"),
        "detections": standing.seen,
        "detections_tick": standing.seen_tick,
        "notes": notes(changes),
        "events": log.events(tick=tick),
        "wall_ms": int(block.wall_us[tick - block.first_tick]) / 1000,
    }


def notes(changes: dict[str, Any]) -> list[Row]:
    return [{"kind": kind, "details": details} for kind, details in changes.get("notes", ())]


def history(
    log: Log,
    stretches: Sequence[range],
    nodes: Collection[int] | None = None,
    statuses: Collection[str] = NEWSWORTHY,
) -> Iterator[Row]:
    """Yield each change of status, and every failure, in order of tick."""
    touching = sum(
        1 << 4 * node + code
        for node in (log.nodes() if nodes is None else nodes)
        for code in {_CODES[status] for status in statuses}
    )
    for block, ticks in log.blocks(stretches, touching):
        standing = block.opening()
        for tick, changes in zip(block.ticks, block.changes, strict=True):
            was_running = set(standing.began)
            failures = standing.apply(tick, changes)
            if tick not in ticks:
                continue
            news: list[tuple[int, str, str | None, Any]]
            news = [(one.node, "failure", one.reason, one.read) for one in failures]
            failed = {failure.node for failure in failures}
            for change in changes.get("status", ()):
                node, code = change >> 2, change & 3
                if code != FAILURE or node not in failed:
                    halted = code == IDLE and node in was_running and node not in failed
                    news.append((node, HALTED if halted else STATUSES[code], None, None))
            for node, status, reason, read in news:
                if status in statuses and (nodes is None or node in nodes):
                    yield {
                        **heading(log, block, tick),
                        "node": log.node(node).path,
                        "status": status,
                        "reason": reason,
                        "read": read,
                    }


def named(log: Log, wanted: str) -> set[int]:
    """Return the nodes that a path, the end of one, a name, a kind or a `*` pattern means."""
    nodes = log.nodes()
    pattern = wanted.replace("[", "[[]")
    found = {
        id_
        for id_, node in nodes.items()
        if wanted in (node.kind, _name(node.path))
        or fnmatchcase(node.path, pattern)
        or fnmatchcase(node.path, f"*/{pattern}")
    }
    if not found:
        names = {name for node in nodes.values() for name in (node.kind, _name(node.path))}
        fix = suggest(wanted, names, "`log show RUN --json` lists a tree's paths")
        raise BadInput(f"no node in this log is called '{wanted}'; {fix}")
    return found


def running_leaves(log: Log, status: dict[int, int]) -> list[int]:
    running = [node for node, code in status.items() if code == RUNNING]
    parents = {log.node(node).parent for node in running}
    return sorted(node for node in running if node not in parents)


def children_of(log: Log, nodes: Iterable[int]) -> Children:
    children: Children = defaultdict(list)
    for node in dict.fromkeys(nodes):
        children[log.node(node).parent].append(node)
    return children


def _name(path: str) -> str:
    return re.sub(r"\[\d+\]$", "", path.rpartition("/")[2])


def _inherited(failure: Failure, children: Children, standing: Standing) -> str:
    """Return the reason that a node passes on: that of the last of its children to fail."""
    below = [standing.failure[c] for c in children[failure.node] if c in standing.failure]
    last = max(below, key=lambda one: (one.tick, one.order), default=None)
    return (last.reason or _inherited(last, children, standing)) if last else ""


def _outline(node: int, children: Children, depth: int = 0) -> Iterator[tuple[int, int]]:
    yield node, depth
    for child in children[node]:
        yield from _outline(child, children, depth + 1)
