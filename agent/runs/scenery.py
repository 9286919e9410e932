"""Keeping the simulated world's looks in the log, so that the console can draw any past tick."""

from __future__ import annotations

import zlib
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ontogeny.agent.runs.blocks import unpack
from ontogeny.agent.runs.durable import Damaged

if TYPE_CHECKING:
    from ontogeny.agent.runs.reader import Log
    from ontogeny.agent.runs.store import Store
    from ontogeny.hardware.interface import Array
    from ontogeny.hardware.sim.scenery import Scenery, Sketcher

ROW_TICKS = 64
STEP = 1e-4
"""Poses are kept to this [m or rad]."""


class SceneryKeeper:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._robot = self._setting = ""
        self._unwritten_robot: bytes | None = None
        self._poses: list[Array] = []
        self._last_tick = 0

    def add(self, tick: int, sketcher: Sketcher) -> None:
        setting, pose = sketcher.now()
        if setting != self._setting or len(self._poses) >= ROW_TICKS:
            self.flush()
        if sketcher.robot != self._robot:
            self.flush()
            self._robot = sketcher.robot
            self._unwritten_robot = zlib.compress(self._robot.encode())
        self._setting, self._last_tick = setting, tick
        self._poses.append(pose)

    def flush(self) -> None:
        poses, self._poses = self._poses, []
        if not poses or self._store.error:
            return
        steps = np.nan_to_num(np.array(poses) / STEP).clip(-1e9, 1e9).round()
        moves = np.diff(steps, axis=0, prepend=0).T.astype("<i4")
        self._store.insert(
            "scenery",
            first_tick=self._last_tick + 1 - len(poses),
            last_tick=self._last_tick,
            robot=self._unwritten_robot,
            setting=zlib.compress(self._setting.encode()),
            poses=zlib.compress(moves.tobytes(), 3),
        )
        self._unwritten_robot = None


class SceneryReader:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._row = lru_cache(maxsize=8)(self._read_row)
        self._robot = lru_cache(maxsize=2)(self._read_robot)

    def at(self, tick: int) -> tuple[str, Scenery] | None:
        """Return the robot and its scenery at a tick, or the last before it that was written."""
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
        row = self._log.fetch(
            "SELECT setting, poses, (SELECT max(id) FROM scenery WHERE id <= ?1 "
            "AND robot IS NOT NULL) AS robot FROM scenery WHERE id = ?1",
            id_,
        )[0]
        try:
            moves = np.frombuffer(self._unpack(row["poses"]), "<i4")
            poses = moves.reshape(-1, last_tick + 1 - first_tick).cumsum(axis=1).T * STEP
            return int(row["robot"]), self._unpack(row["setting"]).decode(), poses
        except (ValueError, TypeError) as error:
            raise Damaged(self._log.path, f"the scenery at tick {first_tick}: {error}") from error

    def _read_robot(self, id_: int) -> str:
        row = self._log.fetch("SELECT robot FROM scenery WHERE id = ?", id_)[0]
        return self._unpack(row["robot"]).decode(errors="replace")

    def _unpack(self, packed: Any) -> bytes:
        return unpack(packed, self._log.path, "the scenery")
