"""Keeping the simulated world's looks in the log, so that the console can draw any past tick."""

from __future__ import annotations

import sqlite3
import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ontogeny.agent.runs.blocks import unpack
from ontogeny.agent.runs.durable import Damaged

if TYPE_CHECKING:
    from ontogeny.agent.runs.reader import Log
    from ontogeny.hardware.interface import Array
    from ontogeny.hardware.sim.scenery import Scenery, Sketcher

ROW_TICKS = 64
STEP = 1e-4
"""Poses are kept to this [m or rad]."""


@dataclass
class _Row:
    first_tick: int
    robot: bytes | None
    setting: str
    poses: list[Array] = field(default_factory=list)
    id: int | None = None


class SceneryKeeper:
    """The row being filled is rewritten at each commit, so where commits fall leaves no trace."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._robot = ""
        self._open: _Row | None = None
        self._unwritten: dict[int, _Row] = {}

    def add(self, tick: int, sketcher: Sketcher) -> None:
        (setting, pose), row = sketcher.now(), self._open
        robot = None if sketcher.robot == self._robot else zlib.compress(sketcher.robot.encode())
        if not row or robot or setting != row.setting or len(row.poses) >= ROW_TICKS:
            row = self._open = _Row(tick, robot, setting)
        row.poses.append(pose)
        self._robot, self._unwritten[row.first_tick] = sketcher.robot, row

    def end_row(self) -> None:
        """A resume can go back only to the end of a row."""
        self._open = None

    def store(self) -> None:
        for row in self._unwritten.values():
            steps = np.nan_to_num(np.array(row.poses) / STEP).clip(-1e9, 1e9).round()
            moves = np.diff(steps, axis=0, prepend=0).T.astype("<i4")
            packed = (zlib.compress(each, 3) for each in (row.setting.encode(), moves.tobytes()))
            row.id = self._database.execute(
                "INSERT OR REPLACE INTO scenery (id, first_tick, last_tick, robot, setting, poses) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                (row.id, row.first_tick, row.first_tick + len(steps) - 1, row.robot, *packed),
            ).lastrowid
        self._unwritten.clear()


class SceneryReader:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._row = lru_cache(maxsize=8)(self._read_row)
        self._robot = lru_cache(maxsize=2)(self._read_robot)

    def at(self, tick: int) -> tuple[str, Scenery] | None:
        """Return the robot and its scenery at a tick, if the robot was a simulated one."""
        from ontogeny.hardware.sim.scenery import Scenery

        found = self._log.fetch(
            "SELECT id, first_tick, last_tick FROM scenery WHERE first_tick <= ? AND aside = ? "
            "ORDER BY first_tick DESC LIMIT 1",
            *(tick, self._log.aside),
        )
        if not found:
            return None
        robot, setting, poses = self._row(*found[0].values())
        pose = poses[min(tick, found[0]["last_tick"]) - found[0]["first_tick"]]
        return self._robot(robot), Scenery(setting, pose)

    def _read_row(self, id_: int, first_tick: int, last_tick: int) -> tuple[int, str, Array]:
        """The last tick is part of the cache's key, since a live run's last row grows."""
        row = self._log.fetch(
            "SELECT last_tick, setting, poses, (SELECT max(id) FROM scenery WHERE id <= ?1 "
            "AND robot IS NOT NULL) AS robot FROM scenery WHERE id = ?1",
            id_,
        )[0]
        try:
            moves = np.frombuffer(self._unpack(row["poses"]), "<i4")
            poses = moves.reshape(-1, row["last_tick"] + 1 - first_tick).cumsum(axis=1).T * STEP
            return int(row["robot"]), self._unpack(row["setting"]).decode(), poses
        except (ValueError, TypeError) as error:
            raise Damaged(self._log.path, f"the scenery at tick {first_tick}: {error}") from error

    def _read_robot(self, id_: int) -> str:
        row = self._log.fetch("SELECT robot FROM scenery WHERE id = ?", id_)[0]
        return self._unpack(row["robot"]).decode(errors="replace")

    def _unpack(self, packed: Any) -> bytes:
        return unpack(packed, self._log.path, "the scenery")
