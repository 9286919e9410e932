"""Finding the first tick at which two logs part. Wall times are left out, and nothing else is."""

import hashlib
import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from ontogeny.agent.runs import moments
from ontogeny.agent.runs.blocks import Block
from ontogeny.agent.runs.reader import Log, Row

Parting = tuple[int, list[Row]]
_OUTCOME = ("last_tick", "success", "reason", "measures", "referee")


def compare(a: Log, b: Log, first: int = 0, end: int | None = None) -> Row:
    """Compare two logs from a tick on.

    With an `end`, only earlier ticks count, and `b` may go on to record more than `a` did.
    """
    prefix = end is not None
    partings = [
        _part_in_ticks(a, b, first, prefix),
        _part_in_records(_events(a, first), _events(b, first), "event", prefix),
        _part_in_records(_trials(a, first), _trials(b, first), "trial", prefix),
    ]
    if end is not None and end < a.span.stop:
        partings = [parting for parting in partings if parting and parting[0] < end]
    tick = min((parting[0] for parting in partings if parting), default=None)
    differences = [one for p in partings if p and p[0] == tick for one in p[1]]
    where: Row = {"stage": None, "trial": None}
    if tick is not None and tick in a.span:
        where = moments.heading(a, a.block_at(tick), tick)
    return {
        "identical": tick is None,
        "first_tick": tick,
        "stage": where["stage"],
        "trial": where["trial"],
        "differences": differences,
        "ticks": [a.ticks, b.ticks],
    }


def _part_in_ticks(a: Log, b: Log, first: int, prefix: bool) -> Parting | None:
    ends = a.span.stop, b.span.stop
    tick = max(first, a.span.start, b.span.start)
    nodes = b.nodes()
    same_ids = all(
        (node.path, node.kind) == (nodes[id_].path, nodes[id_].kind)
        for id_, node in a.nodes().items()
        if id_ in nodes
    )
    while tick < min(ends):
        left, right = a.block_at(tick), b.block_at(tick)
        stop = min(left.ticks.stop, right.ticks.stop)
        if not (same_ids and _content(a, left) == _content(b, right)):
            for at in range(tick, stop):
                apart = at == tick or _text(_step(a, left, at)) != _text(_step(b, right, at))
                if apart and (differences := list(_between(_view(a, at), _view(b, at)))):
                    return at, differences
        tick = stop
    if ends[0] == ends[1] or (prefix and ends[0] < ends[1]):
        return None
    return min(ends), [{"what": "length in ticks", "a": ends[0], "b": ends[1]}]


def _content(log: Log, block: Block) -> tuple[Any, ...]:
    packed = block.packed_opening, block.packed_changes, block.packed_motion
    return block.ticks, log.execution(block.execution).joints, packed


def _step(log: Log, block: Block, tick: int) -> Row:
    """Return a tick's changes, with paths in place of the ids that belong to one log."""
    changes = dict(block.changes[tick - block.first_tick])
    changes["status"] = {log.node(c >> 2).path: c & 3 for c in changes.get("status", ())}
    changes["failed"] = [
        (log.node(one.node).path, one.reason, one.read) for one in block.failures.get(tick, ())
    ]
    changes["layout"] = [(log.node(n).path, log.node(n).kind) for n in changes.get("layout", ())]
    return changes | {"motion": block.motion[tick - block.first_tick].tobytes().hex()}


def _view(log: Log, tick: int) -> Row:
    moment = log.at(tick)
    failed: dict[str, list[Row]] = {}
    for path, reason, read in _step(log, log.block_at(tick), tick)["failed"]:
        failed.setdefault(path, []).append({"reason": reason, "read": read})
    same = ("stage", "trial", "blackboard", "measures", "joints", "commands", "contact", "limited")
    return {
        "node": {node["path"]: f"{node['status']} ({node['kind']})" for node in moment["nodes"]},
        "order of nodes": _digest(_text([node["path"] for node in moment["nodes"]]).encode()),
        "failure of": {path: one[0] if len(one) == 1 else one for path, one in failed.items()},
        **{key: moment[key] for key in (*same, "detections", "detections_tick", "notes")},
    }


def _between(a: Any, b: Any, what: str = "") -> Iterator[Row]:
    if isinstance(a, dict) and isinstance(b, dict):
        for key in a | b:
            where = f"{what} {key}".strip()
            if key in a and key in b:
                yield from _between(a[key], b[key], where)
            else:
                yield {"what": where, "a": a.get(key), "b": b.get(key)}
    elif _text(a) != _text(b):
        yield {"what": what, "a": a, "b": b}


def _part_in_records(a: list[Row], b: list[Row], what: str, prefix: bool) -> Parting | None:
    for left, right in zip_longest(a, b):
        if left is None and prefix:
            break
        if _text(left) != _text(right):
            tick = min(record["tick"] for record in (left, right) if record)
            due = [
                record if record and record["tick"] == tick else None for record in (left, right)
            ]
            return tick, list(_between(due[0], due[1], what))
    return None


def _events(log: Log, first: int) -> list[Row]:
    events = log.events()
    blobs = log.fetch("SELECT id FROM events WHERE aside = ? ORDER BY id", log.aside)
    for event, row in zip(events, blobs, strict=False):
        event["details"].pop("traceback", None)  # it names this machine's files
        if event["kind"] == "inbox":
            payload = log.fetch("SELECT payload FROM events WHERE id = ?", row["id"])[0]["payload"]
            event["payload"] = payload and _digest(payload)
    # A checkpoint falls among the events of its tick, so those of the first are left out.
    return [event for event in events if not first or event["tick"] > first]


def _trials(log: Log, first: int) -> list[Row]:
    records = []
    for trial in log.trials():
        if trial["first_tick"] >= first:
            outcome = {key: trial.pop(key) for key in _OUTCOME}
            records.append({"tick": trial.pop("first_tick"), **trial})
            if (last := outcome.pop("last_tick")) is not None:
                records.append({"tick": last + 1, "number": trial["number"], **outcome})
    return records


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
