"""The inbox: the one way into a run from outside. An entry is on disk before it is acknowledged."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontogeny.agent.runs.database import Schema, explained
from ontogeny.agent.runs.manifest import read_manifest
from ontogeny.hardware.documents import BadInput

if TYPE_CHECKING:
    from ontogeny.agent.runs.state import State

INBOX = "inbox.sqlite"
MAX_ENTRY_BYTES = 64 * 10**6
POLL_S = 0.02
SCHEMA = Schema(
    "inbox",
    application_id=0x4F4E5449,
    format=1,
    tables="""CREATE TABLE entries (
        id INTEGER PRIMARY KEY, posted REAL NOT NULL, key TEXT UNIQUE,
        kind TEXT NOT NULL, details TEXT NOT NULL, payload BLOB)""",
)


@dataclass(frozen=True)
class Entry:
    id: int
    kind: str
    details: dict[str, Any]
    payload: State | None = None


@dataclass(frozen=True)
class Heading:
    id: int
    posted: float
    """[Unix time]"""
    key: str | None
    kind: str
    details: dict[str, Any]


def post(
    run: Path,
    kind: str,
    details: Mapping[str, Any],
    payload: State | None = None,
    key: str | None = None,
) -> int:
    """Store an entry for a run, live or not, and return its id.

    A sender that missed the answer may post again with the same `key`; the entry is kept once.
    """
    read_manifest(run)
    text = json.dumps(dict(details))
    blob = None if payload is None else _packed(payload)
    if len(text) + len(blob or b"") > MAX_ENTRY_BYTES:
        raise BadInput(f"the {kind} is larger than {MAX_ENTRY_BYTES // 10**6} MB; shorten it")
    with closing(SCHEMA.write(run / INBOX, check=False)) as database, explained(run / INBOX):
        database.execute("PRAGMA synchronous = FULL")
        cursor = database.execute(
            "INSERT INTO entries (posted, key, kind, details, payload) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (key) DO NOTHING",
            (time.time(), key, kind, text, blob),
        )
        if cursor.rowcount:
            return cursor.lastrowid or 0
        return int(database.execute("SELECT id FROM entries WHERE key = ?", (key,)).fetchone()[0])


def entries(run: Path, after: int = 0) -> list[Entry]:
    """Return what was posted after the entry with the given id."""
    with closing(SCHEMA.read(run / INBOX)) as database:
        return _after(database, run / INBOX, after)


def entry(run: Path, id_: int) -> Entry:
    with closing(SCHEMA.read(run / INBOX)) as database, explained(run / INBOX):
        query = "SELECT kind, details, payload FROM entries WHERE id = ?"
        if not (row := database.execute(query, (id_,)).fetchone()):
            raise BadInput(f"there is no entry {id_} in {run / INBOX}")
        return Entry(id_, row[0], json.loads(row[1]), _unpacked(row[2], run / INBOX))


def headings(run: Path, after: int = 0, key: str | None = None) -> list[Heading]:
    """Return the entries after an id, or the one with a key, without their payloads."""
    with closing(SCHEMA.read(run / INBOX)) as database, explained(run / INBOX):
        query = "SELECT id, posted, key, kind, details FROM entries WHERE "
        query += "id > ? ORDER BY id" if key is None else "key = ?"
        rows = database.execute(query, (after if key is None else key,)).fetchall()
        return [Heading(id_, at, key, kind, json.loads(text)) for id_, at, key, kind, text in rows]


def length(run: Path) -> int:
    with closing(SCHEMA.read(run / INBOX)) as database, explained(run / INBOX):
        return int(database.execute("SELECT coalesce(max(id), 0) FROM entries").fetchone()[0])


class Inbox:
    """The run's own end. `position`, the id last taken, is saved with each checkpoint."""

    def __init__(self, run: Path, position: int) -> None:
        self.position = position
        self._path = run / INBOX
        self._database = SCHEMA.write(self._path)
        self._due = 0.0

    def take(self, hurried: bool) -> list[Entry]:
        """A `hurried` caller, which may ask at every tick, is answered 50 times a second."""
        now = time.monotonic()
        if hurried and now < self._due:
            return []
        self._due = now + POLL_S
        if taken := _after(self._database, self._path, self.position):
            self.position = taken[-1].id
        return taken

    def close(self) -> None:
        self._database.close()


def _after(database: sqlite3.Connection, path: Path, position: int) -> list[Entry]:
    with explained(path):
        query = "SELECT id, kind, details, payload FROM entries WHERE id > ? ORDER BY id"
        return [
            Entry(id_, kind, json.loads(details), _unpacked(blob, path))
            for id_, kind, details, blob in database.execute(query, (position,)).fetchall()
        ]


def _packed(payload: State) -> bytes:
    from ontogeny.agent.runs import state  # a sender with no arrays does not wait for numpy

    return state.encode(payload, compress=True)


def _unpacked(blob: bytes | None, path: Path) -> State | None:
    from ontogeny.agent.runs import state

    return state.decode(blob, path) if blob else None
