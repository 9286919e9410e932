"""Opening SQLite files, and turning SQLite's errors into lines that a person can act on."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ontogeny.agent.runs.durable import Damaged, disk_full, lasting, replace, require_format
from ontogeny.hardware.documents import BadInput

PATIENCE_S = 10.0


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_FULL:
            raise disk_full(path) from error
        if code == sqlite3.SQLITE_IOERR:
            raise disk_full(path, " or failing") from error
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise BadInput(f"{path}: another program is writing to it; close that one") from error
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            raise BadInput(f"{path}: {error}; check its folder's permissions") from error
        raise Damaged(path, error) from error
    except (zlib.error, json.JSONDecodeError, UnicodeDecodeError) as error:
        raise Damaged(path, error) from error


def require_sound(database: sqlite3.Connection, path: Path) -> None:
    """Check the structure of every page."""
    with explained(path):
        verdict = database.execute("PRAGMA quick_check(1)").fetchone()[0]
    if verdict != "ok":
        raise Damaged(path, verdict.splitlines()[-1])


@dataclass(frozen=True)
class Schema:
    """One kind of SQLite file, known by the application id and version in its header."""

    what: str
    application_id: int
    format: int
    tables: str

    def create(self, path: Path) -> None:
        with closing(sqlite3.connect(":memory:")) as blank:
            blank.executescript(
                f"PRAGMA application_id = {self.application_id};"
                f"PRAGMA user_version = {self.format}; {self.tables}"
            )
            replace(path, blank.serialize())

    def write(self, path: Path, check: bool = True) -> sqlite3.Connection:
        """Open for writing. A write-ahead log survives a kill, and never blocks a reader."""
        database = self._open(path, "mode=rw")
        with explained(path), _closed_on_error(database):
            if check:
                require_sound(database, path)
            if not lasting.get():
                database.execute("PRAGMA synchronous = OFF")
            database.execute("PRAGMA journal_mode = WAL")
        return database

    def read(self, path: Path) -> sqlite3.Connection:
        """Open without changing the file, whether its writer is alive, finished or was killed."""
        if path.with_name(f"{path.name}-wal").exists():
            return self._open(path, "mode=ro")
        try:
            # Unlike a read-only connection, this one clears away SQLite's side files as it closes.
            database = self._open(path, "mode=rw")
        except BadInput:
            # A read-only or full disk has no room for those files.
            return self._open(path, "immutable=1")
        database.execute("PRAGMA query_only = ON")
        return database

    def _open(self, path: Path, mode: str) -> sqlite3.Connection:
        if not path.is_file():
            raise BadInput(f"{path}: the {self.what} is missing")
        with explained(path):
            database = sqlite3.connect(
                f"{path.resolve().as_uri()}?{mode}",
                PATIENCE_S,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )
            with _closed_on_error(database):
                database.execute("PRAGMA trusted_schema = OFF")
                if database.execute("PRAGMA application_id").fetchone()[0] != self.application_id:
                    raise Damaged(path, f"it is no {self.what} of Ontogeny's")
                found = database.execute("PRAGMA user_version").fetchone()[0]
                require_format(path, found, self.format)
        return database


@contextmanager
def _closed_on_error(database: sqlite3.Connection) -> Iterator[None]:
    try:
        yield
    except BaseException:
        database.close()
        raise
