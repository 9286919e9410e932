"""A whole log at a glance, from the totals that its writer kept."""

from __future__ import annotations

from collections import defaultdict
from statistics import median
from typing import TYPE_CHECKING, Any

from ontogeny.agent.runs import moments
from ontogeny.agent.runs.blocks import OVERRUN_US
from ontogeny.agent.runs.changes import IDLE, STATUSES
from ontogeny.agent.runs.database import require_sound

if TYPE_CHECKING:
    from ontogeny.agent.runs.reader import Log, Row

MOST_FAILURES, MOST_OVERRUNS = 20, 5
_NO_CHANGE = ("held", "released", "refused")
_OF_THIS_RUN = (
    "JOIN executions ON executions.id = execution JOIN nodes ON nodes.id = node WHERE aside = ?"
)


def summarise(log: Log) -> Row:
    require_sound(log.database, log.path)
    totals = log.fetch(
        "SELECT total(last_tick - first_tick + 1) AS ticks, total(wall_us) AS wall_us, "
        "total(overruns) AS overruns FROM blocks WHERE aside = ?",
        log.aside,
    )[0]
    trials = log.trials()
    return {
        "ticks": int(totals["ticks"]),
        "robot_s": moments.seconds(int(totals["ticks"])),
        "ticking_s": totals["wall_us"] / 1e6,
        "status": _last_status(log),
        "trials": len(trials),
        "stages": _stages(log, trials),
        "failures": _failures(log),
        "nodes": _nodes(log),
        "overruns": {"count": int(totals["overruns"]), "slowest": _slowest(log)},
        "crashes": [{"tick": e["tick"], **e["details"]} for e in log.events("crash")],
        "inbox": [{"tick": e["tick"], **e["details"]} for e in log.events("inbox")],
        "frames": len(log.frames(images=False)),
        "sessions": log.fetch("SELECT started, first_tick, ending FROM sessions ORDER BY id"),
        "set_aside": log.fetch(
            "SELECT aside, min(first_tick) AS first_tick, max(last_tick) AS last_tick FROM blocks "
            "WHERE aside > 0 GROUP BY aside"
        ),
    }


def _last_status(log: Log) -> str | None:
    if not (span := log.span):
        return None
    standing = log.block_at(span[-1]).standing(span[-1])
    return STATUSES[standing.status.get(standing.layout[0], IDLE)]


def _stages(log: Log, trials: list[Row]) -> list[Row]:
    states = {c["stage"]: c["state"] for c in log.stages() if c["state"] not in _NO_CHANGE}
    by_stage: dict[str, list[Row]] = {name: [] for name in states}
    for trial in trials:
        by_stage.setdefault(trial["stage"], []).append(trial)
    stages, end = [], log.span.stop - 1
    for name, own in by_stage.items():
        ticks = sum(
            (end if trial["last_tick"] is None else trial["last_tick"]) + 1 - trial["first_tick"]
            for trial in own
        )
        judged = [t["referee"]["success"] for t in own if "success" in (t["referee"] or {})]
        stages.append(
            {
                "name": name,
                "state": states.get(name),
                "passed": states.get(name) in ("passed", "promoted"),
                "trials": len(own),
                "successes": sum(bool(trial["success"]) for trial in own),
                "referee_successes": sum(map(bool, judged)) if judged else None,
                "ticks": ticks,
                "robot_s": moments.seconds(ticks),
                "medians": _medians([trial["measures"] for trial in own]),
            }
        )
    return stages


def _medians(measures: list[dict[str, Any]]) -> dict[str, float]:
    values = defaultdict(list)
    for trial in measures:
        for name, value in trial.items():
            if isinstance(value, int | float):
                values[name].append(value)
    return {name: median(numbers) for name, numbers in values.items()}


def _failures(log: Log) -> list[Row]:
    """Count failures where they arose: a parent that only passes one on gives no reason."""
    return log.fetch(
        "SELECT nodes.tree, path AS node, sum(count) AS count, max(last_tick) AS last_tick, "
        f"last_reason AS reason FROM failures {_OF_THIS_RUN} "
        "AND (pattern != '' OR node NOT IN (SELECT parent FROM nodes WHERE parent NOT NULL)) "
        "GROUP BY node, pattern ORDER BY 3 DESC, 4 DESC LIMIT ?",
        *(log.aside, MOST_FAILURES),
    )


def _nodes(log: Log) -> list[Row]:
    nodes = log.fetch(
        "SELECT nodes.tree, path AS node, kind, sum(running_ticks) AS running_ticks, "
        "total(busy_us) / 1e6 AS busy_s, "
        "node NOT IN (SELECT parent FROM nodes WHERE parent NOT NULL) AS leaf "
        f"FROM node_times {_OF_THIS_RUN} GROUP BY node ORDER BY 4 DESC, 5 DESC",
        log.aside,
    )
    return [
        node | {"leaf": bool(node["leaf"]), "robot_s": moments.seconds(node["running_ticks"])}
        for node in nodes
    ]


def _slowest(log: Log) -> list[Row]:
    heads = log.fetch(
        "SELECT first_tick FROM blocks WHERE aside = ? AND overruns "
        "ORDER BY slowest_us DESC LIMIT ?",
        *(log.aside, MOST_OVERRUNS),
    )
    ticks = [
        (wall_us, tick)
        for block in (log.block_at(head["first_tick"]) for head in heads)
        for tick, wall_us in zip(block.ticks, block.wall_us.tolist(), strict=False)
        if wall_us > OVERRUN_US
    ]
    slowest = []
    for wall_us, tick in sorted(ticks, reverse=True)[:MOST_OVERRUNS]:
        block = log.block_at(tick)
        leaves = moments.running_leaves(log, block.standing(tick).status)
        leaves = leaves or moments.running_leaves(log, block.standing(tick - 1).status)
        running = [log.node(leaf).path for leaf in leaves[:10]]
        heading = moments.heading(log, block, tick)
        slowest.append({**heading, "wall_ms": wall_us / 1000, "running": running})
    return slowest
