"""The log's file as its one writer sees it: buffered ticks, prompt commits, and going back."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ontogeny.agent.runs.blocks import OpenBlock, Tick, to_json
from ontogeny.agent.runs.changes import Standing
from ontogeny.agent.runs.database import Schema, explained
from ontogeny.agent.runs.durable import Damaged, lasting
from ontogeny.agent.runs.frames import FrameKeeper
from ontogeny.agent.runs.scenery import SceneryKeeper
from ontogeny.agent.runs.tallies import Tallies

LOG = "log.sqlite"
SCHEMA = Schema(
    "tick log",
    application_id=0x4F4E544C,
    format=1,
    tables=Path(__file__).with_name("schema.sql").read_text("utf-8"),
)
TIMELINE = ("trials", "events", "executions", "blocks", "frames", "scenery")
"""The tables whose rows a resume may set aside."""
COMMIT_S = 0.06
STALLED_S = 0.08
"""How long a tick may wait before the loop commits it, and before a thread does so for a loop
that is busy or idle."""


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = threading.RLock()
        self.database = SCHEMA.write(path)
        self._usual, self._forced = ("NORMAL", "FULL") if lasting.get() else ("OFF", "OFF")
        with explained(path):
            self.database.execute(f"PRAGMA synchronous = {self._usual}")
        self.tallies, self.frames = Tallies(), FrameKeeper(self.database)
        self.scenery = SceneryKeeper(self.database)
        self.tick = 0
        """The number of the next tick."""
        self.error: BaseException | None = None
        """What broke a commit. Nothing is written after one fails, so the log never has a gap."""
        self._pending: list[Tick] = []
        self._oldest = 0.0
        self._execution = self._block_id = 0
        self._standing = Standing()
        self._block: OpenBlock | None = None
        self._closing = threading.Event()
        self._minder = threading.Thread(target=self._mind, name="log", daemon=True)
        self._minder.start()

    def add(self, tick: Tick) -> None:
        """Take one tick. The caller holds `lock`."""
        if self.error:
            raise self.error
        now = time.monotonic()
        if not self._pending:
            self._oldest = now
        self._pending.append(tick)
        self.tick += 1
        if now - self._oldest > COMMIT_S:
            self.commit()

    def commit(self) -> None:
        with self.transaction():
            pass

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write the ticks that are waiting, then whatever the caller adds, all or nothing."""
        with self.lock:
            if self.error:
                raise self.error
            try:
                with explained(self.path):
                    self.database.execute("BEGIN IMMEDIATE")
                    self._write_ticks()
                    self.frames.store()
                    self.scenery.store()
                    yield self.database
                    self.database.execute("COMMIT")
            except BaseException as error:
                self.error = error
                with suppress(sqlite3.Error):
                    self.database.rollback()
                raise

    def insert(self, table: str, **columns: Any) -> int:
        with self.transaction():
            return self._insert(table, columns)

    def begin_execution(self, tree: str, trial: int | None, joints: Sequence[str]) -> None:
        with self.lock:
            self._execution = self.insert(
                "executions", tree=tree, trial=trial, joints=to_json(joints)
            )
            self._standing, self._block = Standing(), None
            self.frames.forget()

    def mark(self) -> dict[str, int]:
        """Force all that is written onto the disk, and return where each table ends."""
        with self.lock, explained(self.path):
            self.scenery.end_row()
            self.commit()
            self.database.execute(f"PRAGMA synchronous = {self._forced}")
            with self.transaction() as database:
                # A transaction that writes nothing would sync nothing.
                database.execute(f"PRAGMA user_version = {SCHEMA.format}")
            self.database.execute(f"PRAGMA synchronous = {self._usual}")
            return {table: self.last(table, "id") for table in TIMELINE}

    def go_back(self, tick: int, mark: Mapping[str, int]) -> None:
        """Set aside all that came after a mark."""
        if self.last("blocks", "last_tick + 1", "aside = 0") < tick:
            raise Damaged(self.path, f"it ends before the checkpoint at tick {tick}")
        with self.transaction() as database:
            number = 1 + max(self.last(table, "aside") for table in TIMELINE)
            for table in TIMELINE:
                database.execute(
                    f"UPDATE {table} SET aside = ? WHERE aside = 0 AND id > ?",
                    (number, mark.get(table, 0)),
                )
        self.tick = tick

    def last(self, table: str, column: str, where: str = "true") -> int:
        query = f"SELECT coalesce(max({column}), 0) FROM {table} WHERE {where}"
        with self.lock, explained(self.path):
            return int(self.database.execute(query).fetchone()[0])

    def close(self) -> None:
        self._closing.set()
        self._minder.join()
        self.database.close()

    def _insert(self, table: str, columns: Mapping[str, Any]) -> int:
        names, places = ", ".join(columns), ", ".join("?" * len(columns))
        query = f"INSERT OR REPLACE INTO {table} ({names}) VALUES ({places})"
        return self.database.execute(query, list(columns.values())).lastrowid or 0

    def _write_ticks(self) -> None:
        ticks, self._pending = self._pending, []
        done = 0
        while done < len(ticks):
            if self._block is None or not self._block.room:
                self._block = OpenBlock(self.tick - len(ticks) + done, self._standing)
                self._block_id = 0
            some = ticks[done : done + self._block.room]
            for failures in self._block.extend(some):
                self.tallies.count(self._standing.began, failures)
            done += len(some)
            if done == len(ticks) or not self._block.room:
                row = {"id": self._block_id or None, "execution": self._execution}
                self._block_id = self._insert("blocks", row | self._block.columns())
        if ticks:
            self.tallies.store(self.database, self._execution)

    def _mind(self) -> None:
        while not self._closing.wait(STALLED_S / 2) and not self.error:
            if self._pending and time.monotonic() - self._oldest > STALLED_S:
                with suppress(Exception):  # it is kept in `error`, and raised in the loop
                    self.commit()
