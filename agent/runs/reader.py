"""Reading a tick log, finished or live. `Log(run).arrays()` and `.rows()` suit a notebook."""

from __future__ import annotations

import json
import os
import sqlite3
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from numpy.typing import NDArray

from ontogeny.agent.runs import moments, state, summary, tables, why
from ontogeny.agent.runs.blocks import BLOCK_TICKS, Block
from ontogeny.agent.runs.database import explained
from ontogeny.agent.runs.durable import Damaged
from ontogeny.agent.runs.frames import from_jpeg
from ontogeny.agent.runs.manifest import MANIFEST, read_manifest
from ontogeny.agent.runs.store import LOG, SCHEMA
from ontogeny.hardware.documents import BadInput, suggest

Row = dict[str, Any]
_BLOCK = "execution, first_tick, last_tick, timing, opening, changes, motion"
_FOREVER = 2**62
_BLOBS = {"touched", "timing", "opening", "changes", "motion", "payload", "left_jpeg", "right_jpeg"}
_TEXTS = {"tree", "path", "kind", "stage", "reason", "measures", "referee", "details", "joints"}
_OPTIONAL = {"parent", "last_tick", "success", "reason", "measures", "referee", "payload"}


@dataclass(frozen=True)
class Node:
    tree: str
    path: str
    kind: str
    parent: int | None


@dataclass(frozen=True)
class Execution:
    """One tree, ticked from its beginning."""

    tree: str
    trial: int | None
    stage: str | None
    joints: list[str]


class Log:
    def __init__(self, run: str | os.PathLike[str], aside: int = 0) -> None:
        """Open a run's folder or its log file. `aside=N` reads what the Nth resume set aside."""
        path = Path(run)
        if path.name == MANIFEST:
            path = path.parent
        if not path.is_file() and ((path / MANIFEST).exists() or not (path / LOG).exists()):
            read_manifest(path)
        self.path = path if path.is_file() else path / LOG
        self.aside = aside
        self.database = SCHEMA.read(self.path)
        self.close = weakref.finalize(self, self.database.close)
        self._nodes: dict[int, Node] = {}
        self._executions: dict[int, Execution] = {}
        self._block = lru_cache(maxsize=8)(self._read_block)
        if aside and not self.span:
            raise BadInput(f"no ticks were set aside as number {aside}; `log summary` lists them")

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close()

    def query(self, sql: str, *parameters: Any) -> list[Row]:
        """Return the rows of any SQL query."""
        with explained(self.path):
            try:
                return self._execute(sql, parameters)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_READONLY:
                    raise BadInput("a query cannot change a log; use SELECT") from error
                if error.sqlite_errorcode == sqlite3.SQLITE_ERROR:
                    raise BadInput(f"the query cannot be run: {error}") from error
                raise

    def fetch(self, sql: str, *parameters: Any) -> list[Row]:
        """Return the rows of a query of our own, which only a damaged log can refuse."""
        with explained(self.path):
            return self._execute(sql, parameters)

    def _execute(self, sql: str, parameters: tuple[Any, ...]) -> list[Row]:
        cursor = self.database.execute(sql, parameters)
        names = [column[0] for column in cursor.description or ()]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    @property
    def span(self) -> range:
        """The ticks on record."""
        query = "SELECT first_tick, last_tick FROM blocks WHERE aside = ? ORDER BY id {} LIMIT 1"
        first, last = (self._stored(query.format(order), self.aside) for order in ("ASC", "DESC"))
        return (
            range(first[0]["first_tick"], last[0]["last_tick"] + 1) if first and last else range(0)
        )

    @property
    def ticks(self) -> int:
        return len(self.span)

    def trials(self, stage: str | None = None, number: int | None = None) -> list[Row]:
        """Return the trials in order. One that never ended has no `last_tick` or `success`."""
        trials = self._stored(
            "SELECT number, stage, probe, first_tick, last_tick, success, reason, measures, referee"
            " FROM trials WHERE aside = ?1 AND (?2 IS NULL OR stage = ?2)"
            " AND (?3 IS NULL OR number = ?3) ORDER BY id",
            *(self.aside, stage, number),
        )
        for trial in trials:
            trial["probe"] = bool(trial["probe"])
            trial["success"] = None if trial["success"] is None else bool(trial["success"])
            trial["measures"] = self._json(trial["measures"] or "{}")
            trial["referee"] = self._json(trial["referee"] or "null")
        return trials

    def trial(self, number: int) -> Row:
        if found := self.trials(number=number):
            return found[0]
        trials = self.trials()
        known = f"trials {trials[0]['number']} to {trials[-1]['number']}" if trials else "no trials"
        raise BadInput(f"there is no trial {number}; this run has {known}")

    def events(
        self, kind: str | None = None, tick: int | None = None, payloads: bool = False
    ) -> list[Row]:
        """Return `tick`, `kind` and `details` of what happened between ticks, in order.

        With `payloads`, each also has the arrays that came with it through the inbox, or None.
        """
        events = self._stored(
            f"SELECT tick, kind, details{', payload' * payloads} FROM events "
            "WHERE aside = ?1 AND (?2 IS NULL OR kind = ?2) AND (?3 IS NULL OR tick = ?3) "
            "ORDER BY id",
            *(self.aside, kind, tick),
        )
        for event in events:
            event["details"] = self._json(event["details"])
            if event.get("payload"):
                event["payload"] = state.decode(event["payload"], self.path)
        return events

    def stages(self) -> list[Row]:
        """Return every change of a stage: `tick`, `stage`, `state`, and its evidence."""
        return [{**event["details"], "tick": event["tick"]} for event in self.events("stage")]

    def frames(self, trial: int | None = None, images: bool = True) -> list[Row]:
        """Return pictures kept around failures: `tick`, `failure_tick`, RGB `left`, `right`."""
        ticks = self.select(trial=trial)[0] if trial is not None else range(_FOREVER)
        frames = self._stored(
            f"SELECT tick, failure_tick{', left_jpeg, right_jpeg' * images} FROM frames "
            "WHERE aside = ? AND tick >= ? AND tick < ? ORDER BY tick",
            *(self.aside, ticks.start, ticks.stop),
        )
        for frame in frames if images else ():
            frame |= {side: from_jpeg(frame.pop(f"{side}_jpeg")) for side in ("left", "right")}
        return frames

    def summary(self) -> Row:
        return summary.summarise(self)

    def at(self, tick: int | None = None) -> Row:
        """Return everything as it stood after a tick, by default the last."""
        return moments.moment(self, self.span.stop - 1 if tick is None else tick)

    def why(self, tick: int | None = None, trial: int | None = None) -> Row:
        """Explain the failure of a tick or trial, by default the last."""
        return why.explain(self, tick, trial)

    def rows(self, table: str = "ticks", **where: Any) -> Iterator[Row]:
        """Yield the rows of one of `tables.NAMES`, within what `select` chooses."""
        return tables.rows(self, table, self.select(**where))

    def arrays(self, **where: Any) -> dict[str, NDArray[Any]]:
        """Return one array for each quantity, a row a tick, within what `select` chooses."""
        return tables.arrays(self, self.select(**where))

    def select(
        self,
        first: int | None = None,
        last: int | None = None,
        stage: str | None = None,
        trial: int | None = None,
    ) -> list[range]:
        """Return the stretches of ticks that meet all the given conditions."""
        if first is not None and last is not None and first > last:
            raise BadInput(f"the range from tick {first} to {last} runs backwards; swap them")
        start, stop = first or 0, _FOREVER if last is None else last + 1
        if stage is None and trial is None:
            return [range(start, stop)]
        trials = self.trials() if trial is None else [self.trial(trial)]
        if stage is not None:
            names = {row["stage"] for row in self.trials() + self.stages()}
            if stage not in names:
                fix = suggest(stage, names, f"it has {', '.join(sorted(names)) or 'no stages'}")
                raise BadInput(f"this run has no stage '{stage}'; {fix}")
            trials = [row for row in trials if row["stage"] == stage]
        return [
            range(
                max(start, row["first_tick"]),
                stop if row["last_tick"] is None else min(stop, row["last_tick"] + 1),
            )
            for row in trials
        ]

    def block_at(self, tick: int) -> Block:
        found = self._heads(range(tick, tick + 1), "") if 0 <= tick < _FOREVER else []
        if found:
            return self._block(found[0]["id"], found[0]["last_tick"])
        if not (span := self.span):
            raise BadInput(f"{self.path.parent} has no ticks on record yet")
        if tick in span:
            raise Damaged(self.path, f"tick {tick} is missing")
        raise BadInput(f"there is no tick {tick}; the log has ticks {span[0]} to {span[-1]}")

    def blocks(
        self, stretches: Sequence[range] = (range(_FOREVER),), touching: int | None = None
    ) -> Iterator[tuple[Block, range]]:
        """Yield each block that overlaps a stretch, with the ticks that they share.

        `touching` is a set of status changes, as bits: blocks with none of them are passed over.
        """
        for stretch in stretches:
            for head in self._heads(stretch, "" if touching is None else ", touched"):
                if touching is None or touching & int.from_bytes(head["touched"], "little"):
                    block = self._read_block(head["id"], head["last_tick"])
                    start = max(stretch.start, block.first_tick)
                    yield block, range(start, min(stretch.stop, head["last_tick"] + 1))

    def nodes(self) -> dict[int, Node]:
        rows = self._stored("SELECT id, tree, path, kind, parent FROM nodes")
        self._nodes = {row.pop("id"): Node(**row) for row in rows}
        if not all((node.parent or 0) < id_ for id_, node in self._nodes.items()):
            raise Damaged(self.path, "a node comes before its parent")
        return self._nodes

    def node(self, id_: int) -> Node:
        if id_ not in self._nodes and id_ not in self.nodes():
            raise Damaged(self.path, f"node {id_} is missing")
        return self._nodes[id_]

    def execution(self, id_: int) -> Execution:
        if id_ not in self._executions:
            rows = self._stored(
                "SELECT tree, joints, coalesce(trial, 0) AS trial FROM executions WHERE id = ?", id_
            )
            if not rows:
                raise Damaged(self.path, f"execution {id_} is missing")
            tree, joints, trial = rows[0].values()
            trials = self._stored("SELECT number, stage FROM trials WHERE id = ?", trial)
            number, stage = trials[0].values() if trials else (None, None)
            self._executions[id_] = Execution(tree, number, stage, self._json(joints))
        return self._executions[id_]

    def _heads(self, ticks: range, more: str) -> list[Row]:
        if not ticks:
            return []
        return self._stored(
            f"SELECT id, last_tick{more} FROM blocks WHERE last_tick >= ?1 AND first_tick < ?2"
            f" AND last_tick < ?2 + {BLOCK_TICKS} AND aside = ?3 ORDER BY last_tick",
            *(min(ticks.start, _FOREVER), min(ticks.stop, _FOREVER), self.aside),
        )

    def _read_block(self, id_: int, last_tick: int) -> Block:
        """The last tick is part of the cache's key, since a live run's last block grows."""
        rows = self._stored(f"SELECT {_BLOCK} FROM blocks WHERE id = ?", id_)
        if not rows:
            raise Damaged(self.path, f"block {id_} is missing")
        block = Block(self.path, *rows[0].values())
        whole = block.last_tick is not None and len(block.wall_us) == len(block.ticks)
        if not whole or last_tick not in block.ticks:
            raise Damaged(self.path, f"block {id_} has lost its place")
        return block

    def _stored(self, sql: str, *parameters: Any) -> list[Row]:
        """Return rows of the log's own columns. SQLite does not notice one of the wrong type."""
        rows = self.fetch(sql, *parameters)
        for row in rows:
            for name, value in row.items():
                kind = bytes if name in _BLOBS else str if name in _TEXTS else int
                if not isinstance(value, kind) and not (value is None and name in _OPTIONAL):
                    raise Damaged(self.path, f"a row's '{name}' is unreadable")
        return rows

    def _json(self, text: str) -> Any:
        with explained(self.path):
            return json.loads(text)
