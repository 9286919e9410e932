"""What a run tells its log: ticks, trials, stages and other events."""

from __future__ import annotations

import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ontogeny.agent.runs import state
from ontogeny.agent.runs.blocks import Tick, to_json
from ontogeny.agent.runs.differences import TreeWatcher
from ontogeny.agent.runs.inbox import Entry
from ontogeny.agent.runs.store import Store
from ontogeny.agent.runs.values import plain

if TYPE_CHECKING:
    from ontogeny.agent.runtime.being import Being
    from ontogeny.behaviours.engine.context import Context
    from ontogeny.behaviours.engine.tree import Tree


class LogWriter:
    def __init__(self, path: Path, tick: int = 0, mark: Mapping[str, int] | None = None) -> None:
        """Open a log to go on from a checkpoint's tick and mark, or else from the beginning."""
        self._store = store = Store(path)
        try:
            store.go_back(tick, mark or {})
            with store.transaction() as database:
                rows = database.execute("SELECT tree, path, kind, parent, id FROM nodes")
                self._nodes: dict[tuple[Any, ...], int] = {row[:4]: row[4] for row in rows}
            self.trials = store.last("trials", "number", "aside = 0")
            """How many trials have begun."""
            self._session = store.insert("sessions", started=time.time(), first_tick=tick)
        except BaseException:
            store.close()
            raise
        self._trial: int | None = None
        self._watcher: TreeWatcher | None = None

    @property
    def tick(self) -> int:
        """The number of the next tick."""
        return self._store.tick

    @property
    def trial(self) -> int | None:
        """The number of the trial under way."""
        return self.trials if self._trial else None

    def record(
        self, tree: Tree, context: Context, being: Being | None, wall_s: float, acted: bool = True
    ) -> None:
        """Log the tick that has just ended. One that broke off has not `acted`."""
        store, watcher = self._store, self._watcher
        if watcher is None or watcher.tree is not tree:
            joints = [joint.name for joint in being.spec.joints] if being else []
            store.begin_execution(Path(tree.name).stem, self._trial, joints)
            watcher = self._watcher = TreeWatcher(tree, self._identify)
        changes, motion = watcher.changes(context), b""
        with store.lock:
            if being:
                seen = being.observation
                sent = being.command.targets if acted else np.full(len(seen.joints), np.nan)
                motion = np.concatenate([seen.joints, sent, seen.contact], dtype="<f8").tobytes()
                if acted and being.command.limited:
                    changes["limited"] = being.command.limited
                if acted and being.detections is not None:
                    changes["seen"] = plain(being.detections)
                if acted and being.images is not None:
                    store.frames.saw(store.tick, (being.images[0], being.images[1]))
                if "failed" in changes:
                    store.frames.failed(store.tick)
                if being.sketcher:
                    store.scenery.add(store.tick, being.sketcher)
            for index, seconds in tree.journal.busy.items():
                store.tallies.busy_s[watcher.ids[index]] += seconds
            store.add(Tick(changes, motion, int(wall_s * 1e6)))

    def begin_trial(self, stage: str, probe: bool = False) -> int:
        """Return the trial's number, counted from 1 over the whole run."""
        self.trials += 1
        self._watcher = None
        self._trial = self._store.insert(
            "trials", number=self.trials, stage=stage, probe=probe, first_tick=self.tick
        )
        return self.trials

    def end_trial(
        self,
        success: bool | None,
        measures: Mapping[str, Any],
        referee: Mapping[str, Any] | None = None,
        reason: str = "",
    ) -> None:
        """One that was broken off for something else has no verdict: its `success` is None."""
        success = None if success is None else bool(success)
        with self._store.lock:
            if success is False or (referee and referee.get("success") is False):
                self._store.frames.failed(self.tick - 1, final=True)
            scores = to_json(plain(measures)), to_json(plain(referee))
            with self._store.transaction() as database:
                database.execute(
                    "UPDATE trials SET last_tick = ?, success = ?, reason = ?, measures = ?, "
                    "referee = ? WHERE id = ?",
                    (self.tick - 1, success, plain(reason), *scores, self._trial),
                )
        self._trial = self._watcher = None

    def stage(self, name: str, state: str, /, **details: Any) -> None:
        self.event("stage", **{**details, "stage": name, "state": state})

    def event(self, kind: str, /, **details: Any) -> None:
        """Log something that happened before the next tick."""
        self._event(kind, details, None)

    def received(self, entry: Entry) -> None:
        payload = None if entry.payload is None else state.encode(entry.payload, compress=True)
        self._event(
            "inbox",
            {"id": entry.id, "kind": entry.kind, "details": entry.details, "trial": self.trial},
            payload,
        )

    def mark(self) -> dict[str, int]:
        """Return a place to which a resume can go back. The next tick must be a fresh tree's."""
        self._watcher = None
        return self._store.mark()

    def close(self, ending: str) -> None:
        try:
            with self._store.transaction() as database:
                query = "UPDATE sessions SET ending = ? WHERE id = ?"
                database.execute(query, (ending, self._session))
        finally:
            self._store.close()

    def _event(self, kind: str, details: Mapping[str, Any], payload: bytes | None) -> None:
        # A replay is fed from these, so an entry's details are stored whole.
        text = to_json(details if kind == "inbox" else plain(details))
        self._store.insert("events", tick=self.tick, kind=kind, details=text, payload=payload)

    def _identify(self, tree: Tree) -> list[int]:
        name, ids = Path(tree.name).stem, list[int]()
        with self._store.transaction() as database:
            for node in tree.nodes:
                key = name, node.path, node.kind, ids[node.parent.index] if node.parent else None
                if key not in self._nodes:
                    query = "INSERT INTO nodes (tree, path, kind, parent) VALUES (?, ?, ?, ?)"
                    self._nodes[key] = database.execute(query, key).lastrowid or 0
                ids.append(self._nodes[key])
        return ids
