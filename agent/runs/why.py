"""Following a failure down to the leaves that caused it.

A node's causes are the failures of its children between the beginning of its attempt and its own
failure. They may be long past: a selector's first choice can fail minutes before its last.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from ontogeny.agent.runs import moments
from ontogeny.agent.runs.changes import FAILURE, IDLE, STATUSES, Failure, Standing
from ontogeny.agent.runs.locks import is_live

if TYPE_CHECKING:
    from ontogeny.agent.runs.reader import Log, Row

MOST_ATTEMPTS = 5
"""Of one child's failures within one attempt of its parent, the latest that are explained."""
MOST_CAUSES = 2000
MOST_BLOCKS = 12
"""Beyond this many causes, or blocks read, only each child's last failure is given."""
_KILLED = {
    "node": None,
    "error": "its process was killed, or lost power, soon after",
    "traceback": "",
}
Place = tuple[int, int]
"""A tick, and a position among its failures."""


def explain(log: Log, tick: int | None, trial: int | None) -> Row:
    """Return `failures`, each a tree of `causes`, and `leaves`, the ends of those trees."""
    record, ending = None if trial is None else log.trial(trial), _ending(log)
    killed, chosen = ending == "killed", tick is None and not record
    context = {"stopped": chosen and ending == "stopped", "recovered": False}
    if record:
        tick = _undoing(
            log, log.span.stop - 1 if record["last_tick"] is None else record["last_tick"]
        )
    elif chosen and killed and log.span:
        tick = log.span[-1]
    elif chosen:
        grave, slight = _last_failures(log)
        tick = slight if grave is None else _undoing(log, grave)
        context["recovered"] = grave is None and slight is not None
    if tick is None:
        crash = _KILLED if killed else None
        return {
            "tick": None,
            "failed": killed,
            "failures": [],
            "leaves": [],
            "crash": crash,
        } | context
    block = log.block_at(tick)
    heading, standing = moments.heading(log, block, tick), block.standing(tick)
    record = record or (log.trial(heading["trial"]) if heading["trial"] else None)
    verdict = record if record and record["last_tick"] == tick else None
    # A play that is cut short while running has no success, and no reason either.
    trial_failed = bool(verdict and verdict["success"] is False and verdict["reason"])
    tracer = _Tracer(log, standing)
    root = standing.layout[0]
    status = standing.status.get(root, IDLE)
    now = [failure for failure in standing.failure.values() if failure.tick == tick]
    if not now and trial_failed:
        now = list(standing.failure.values())  # it ran out of time: show what held it up
    failures = tracer.topmost(now, [root] if status == FAILURE else [])
    crashes = log.events("crash", tick)
    if tick == log.span[-1]:
        crashes += log.events("crash", tick + 1)  # a leaf that raised as its tree was halted
        crashes += [{"details": _KILLED}] * killed
    context["stopped"] &= not crashes  # a safety stop is on record as one, with its own reason
    return {
        **heading,
        **context,
        "failed": bool(failures or trial_failed or crashes),
        "status": STATUSES[status],
        "verdict": verdict,
        "failures": failures,
        "leaves": list(_leaves(failures)),
        "running": [
            {"node": log.node(leaf).path, "since": standing.began[leaf]}
            for leaf in moments.running_leaves(log, standing.status)
        ],
        "crash": crashes[0]["details"] if crashes else None,
        "blackboard": standing.blackboard,
        "detections": standing.seen,
        "detections_tick": standing.seen_tick,
        "frames": [
            frame["tick"]
            for frame in log.frames(heading["trial"], images=False)
            if tracer.earliest <= frame["failure_tick"] <= tick or frame["failure_tick"] == tick
        ],
        "earlier_failure": max((f.tick for f in standing.failure.values()), default=None),
    }


def _ending(log: Log) -> str | None:
    """A killed process can write nothing, and is known by a session that it left open."""
    # In this order, since a process closes its session before it gives up its lock.
    if is_live(log.path.parent) or log.aside:
        return None
    sessions = log.fetch("SELECT ending FROM sessions ORDER BY id DESC LIMIT 1")
    return next((session["ending"] or "killed" for session in sessions), None)


def _undoing(log: Log, tick: int) -> int:
    """Return when the tree of a trial that failed at a tick did: clearing up may have followed."""
    found = log.fetch(
        "SELECT max(last_root_failure) AS tick FROM trials JOIN blocks USING (aside) "
        "WHERE aside = ? AND trials.last_tick = ? AND NOT success "
        "AND last_root_failure BETWEEN trials.first_tick AND trials.last_tick",
        log.aside,
        tick,
    )[0]["tick"]
    return tick if found is None else int(found)


def _last_failures(log: Log) -> tuple[int | None, int | None]:
    """Return the last that ended a tree or a trial, and the last of any node."""
    last = log.fetch(
        "SELECT max(last_root_failure) AS root, max(last_failure) AS node, "
        "(SELECT max(last_tick) FROM trials WHERE aside = ?1 AND NOT success "
        "AND reason != '' AND last_tick >= first_tick) AS trial, "
        "min(max(last_tick), (SELECT max(tick) FROM events WHERE aside = ?1 AND kind = 'crash')) "
        "AS crash "
        "FROM blocks WHERE aside = ?1",
        log.aside,
    )[0]
    grave = [last[name] for name in ("root", "trial", "crash") if last[name] is not None]
    return max(grave, default=None), last["node"]


class _Tracer:
    def __init__(self, log: Log, standing: Standing) -> None:
        self.earliest = max((failure.tick for failure in standing.failure.values()), default=0)
        self._log, self._latest = log, standing.failure
        self._children = moments.children_of(log, [*standing.layout, *standing.failure])
        self._blocks: dict[range, tuple[Standing, dict[int, list[Failure]]]] = {}
        self._explained: set[Place] = set()

    def topmost(self, failures: list[Failure], first: list[int]) -> list[Row]:
        """Explain, latest first, those failures that are not causes of the others."""
        failures = sorted(failures, key=lambda f: (f.node in first, _place(f)), reverse=True)
        return [self._explain(one) for one in failures if _place(one) not in self._explained]

    def _explain(self, failure: Failure) -> Row:
        self._explained.add(_place(failure))
        self.earliest = min(self.earliest, failure.tick)
        previous = next(self._before(failure.node, _place(failure), failure.began), None)
        start = _place(previous) if previous else (failure.began, -1)
        causes, more = [], False
        for child in self._children[failure.node]:
            most = 1 if len(self._explained) > MOST_CAUSES else MOST_ATTEMPTS
            earlier = islice(self._before(child, _place(failure), start[0]), most + 1)
            attempts = [attempt for attempt in earlier if _place(attempt) > start]
            causes += attempts[:most]
            more |= len(attempts) > most
        more |= bool(self._children[failure.node]) and len(self._blocks) >= MOST_BLOCKS
        node = self._log.node(failure.node)
        return {
            "node": node.path,
            "kind": node.kind,
            "tick": failure.tick,
            "began": failure.began,
            "reason": failure.reason,
            "read": failure.read,
            "causes": [self._explain(cause) for cause in sorted(causes, key=_place)],
            "earlier_causes_omitted": more,
        }

    def _before(self, node: int, place: Place, since: int) -> Iterator[Failure]:
        """Yield a node's failures before a place, latest first, leaping over quiet blocks."""
        tick = place[0]
        while True:
            if len(self._blocks) >= MOST_BLOCKS and not any(tick in held for held in self._blocks):
                if (last := self._latest.get(node)) and last.tick >= since and _place(last) < place:
                    yield last
                return
            opening, failures = self._failures_around(tick)
            for failure in reversed(failures.get(node, ())):
                if failure.tick < since:
                    return
                if _place(failure) < place:
                    yield failure
            last = opening.failure.get(node)
            if last is None or not since <= last.tick < tick:
                return
            yield last
            place, tick = _place(last), last.tick

    def _failures_around(self, tick: int) -> tuple[Standing, dict[int, list[Failure]]]:
        for ticks, found in self._blocks.items():
            if tick in ticks:
                return found
        block = self._log.block_at(tick)
        failures = defaultdict(list)
        for failure in chain.from_iterable(block.failures.values()):
            failures[failure.node].append(failure)
        return self._blocks.setdefault(block.ticks, (block.opening(), failures))


def _place(failure: Failure) -> Place:
    return failure.tick, failure.order


def _leaves(failures: list[Row]) -> Iterator[Row]:
    for failure in failures:
        if failure["causes"]:
            yield from _leaves(failure["causes"])
        else:
            yield {key: failure[key] for key in ("node", "kind", "tick", "reason", "read")}
