"""The log as tables and arrays, for notebooks, spreadsheets and scripts."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ontogeny.agent.runs import moments
from ontogeny.agent.runs.changes import IDLE, STATUSES
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput, suggest

if TYPE_CHECKING:
    from ontogeny.agent.runs.reader import Log, Row

_HEADING = ("tick", "time", "stage", "trial")
_COLUMNS = {
    "ticks": (
        *(*_HEADING, "tree", "status", "wall_ms", "changes", "failures", "wrote"),
        *("measures", "detections", "notes", "limited"),
    ),
    "nodes": (*_HEADING, "node", "status", "reason", "read"),
    "blackboard": (*_HEADING, "key", "value"),
    "trials": ("number", "stage", "probe", "first_tick", "last_tick", "success", "reason"),
    "events": ("tick", "kind", "details"),
}
NAMES = tuple(_COLUMNS)
_SPREAD = {"ticks": ("joints", "commands", "contact"), "trials": ("measures", "referee")}
"""The mappings that get a column for each of their keys."""


def require(table: str) -> None:
    if table not in NAMES:
        fix = suggest(table, NAMES, f"name one of: {', '.join(NAMES)}")
        raise BadInput(f"there is no table '{table}'; {fix}")


def rows(log: Log, table: str, stretches: Sequence[range]) -> Iterator[Row]:
    require(table)
    if table == "ticks":
        return _ticks(log, stretches)
    if table == "nodes":
        return moments.history(log, stretches, statuses=(*STATUSES, moments.HALTED))
    if table == "blackboard":
        return _blackboard(log, stretches)
    found, when = (log.trials(), "first_tick") if table == "trials" else (log.events(), "tick")
    return (_spread(row, table) for row in found if any(row[when] in ticks for ticks in stretches))


def columns(log: Log, table: str) -> list[str]:
    """Return every column that any row of a table has."""
    samples = {
        "ticks": lambda: log.rows(first=log.span.start, last=log.span.start),
        "trials": lambda: log.rows("trials"),
    }
    found = samples[table]() if table in samples else ()
    return list(dict.fromkeys([*_COLUMNS[table], *(key for row in found for key in row)]))


def arrays(log: Log, stretches: Sequence[range]) -> dict[str, NDArray[Any]]:
    names: list[str] = []
    ticks, trials, wall_us = ([np.zeros(0, int)] for _ in range(3))
    motion = []
    for block, some in log.blocks(stretches):
        execution = log.execution(block.execution)
        part = slice(some.start - block.first_tick, some.stop - block.first_tick)
        names = execution.joints
        ticks.append(np.arange(some.start, some.stop))
        trials.append(np.full(len(some), execution.trial or 0))
        wall_us.append(block.wall_us[part])
        motion.append(block.motion[part])
    tick = np.concatenate(ticks)
    moved = np.concatenate(motion) if motion else np.zeros((0, 0))
    joints, commands, contact = np.split(moved, [len(names), 2 * len(names)], axis=1)
    return {
        "tick": tick,
        "time": tick * TICK_S,
        "trial": np.concatenate(trials),
        "wall_s": np.concatenate(wall_us) / 1e6,
        "joint_names": np.array(names, str),
        "joints": joints,
        "commands": commands,
        "contact": contact,
    }


def _spread(row: Row, table: str) -> Row:
    for name in _SPREAD.get(table, ()):
        for key, value in (row.pop(name) or {}).items():
            unknown = isinstance(value, float) and not math.isfinite(value)
            row[f"{name}.{key}"] = None if unknown else value
    return row


def _ticks(log: Log, stretches: Sequence[range]) -> Iterator[Row]:
    for block, ticks in log.blocks(stretches):
        standing = block.standing(ticks.start - 1)
        for tick in ticks:
            changes = block.changes[tick - block.first_tick]
            failures = standing.apply(tick, changes)
            row = {
                **moments.heading(log, block, tick),
                "tree": log.execution(block.execution).tree,
                "status": STATUSES[standing.status.get(standing.layout[0], IDLE)],
                "wall_ms": int(block.wall_us[tick - block.first_tick]) / 1000,
                "changes": {
                    log.node(change >> 2).path: STATUSES[change & 3]
                    for change in changes.get("status", ())
                },
                "failures": [
                    {"node": log.node(one.node).path, "reason": one.reason, "read": one.read}
                    for one in failures
                ],
                "wrote": changes.get("wrote", {}),
                "measures": changes.get("measures"),
                "detections": changes.get("seen"),
                "notes": moments.notes(changes),
                "limited": changes.get("limited"),
                **moments.motion(log, block, tick),
            }
            yield _spread(row, "ticks")


def _blackboard(log: Log, stretches: Sequence[range]) -> Iterator[Row]:
    for block, ticks in log.blocks(stretches):
        for tick in ticks:
            for key, value in block.changes[tick - block.first_tick].get("wrote", {}).items():
                yield {**moments.heading(log, block, tick), "key": key, "value": value}
