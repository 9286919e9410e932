"""The run so far, for the timeline: its trials, the changes of its stages, and its failures."""

import time
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import groupby

from ontogeny.agent.runs.reader import Log, Row

_FRESH_S = 0.5
_SCAN_S = 0.03
"""How long one look for failures may take. A long log is read over many."""
MOST_MARKS = 240
_ONE_FAILURE_TICKS = 15
"""A node that fails again within this many ticks, as a polled condition does, has one mark."""


@dataclass(frozen=True)
class Failure:
    tick: int
    reason: str
    grave: bool
    """Whether it ended a tree or a trial. The tree went on after any other."""
    since: int | None = None
    """For a trial's failure, its first tick."""


class History:
    """Reads only what is new, so it costs as little late in a run as early."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._session = -1
        self._read_at = 0.0
        self._forget()

    def _forget(self) -> None:
        self.ticks = self._scanned = self._banded = 0
        self.trials: list[Row] = []
        """Those that have ended with a verdict."""
        self.changes: list[Row] = []
        self.bands: list[tuple[str, int]] = []
        """Each stretch of one stage: its name and first tick."""
        self.ending: str | None = None
        self._failures: dict[int, Failure] = {}
        self._ordered: list[Failure] = []
        self._failed_at: dict[int, int] = {}
        self._counts: Row = {}

    def refresh(self, now: bool = False) -> None:
        if now or time.monotonic() - self._read_at > _FRESH_S:
            self._read()
            self._read_at = time.monotonic()
        if self._scanned < self.ticks:
            self._scan()

    def failures(self, grave_only: bool = False) -> list[Failure]:
        if not self._ordered:
            fatal = -1
            for _, failure in sorted(self._failures.items()):
                # A trial whose tree has failed may end later, once the robot has cleared up.
                if failure.since is None or failure.since > fatal:
                    self._ordered.append(failure)
                fatal = failure.tick if failure.grave else fatal
        return [one for one in self._ordered if one.grave] if grave_only else self._ordered

    def failure_at(self, tick: int) -> Failure | None:
        return self._failures.get(tick)

    def beside(self, tick: int, way: int, grave_only: bool) -> Failure | None:
        """Return the next failure after a tick, or with a `way` of -1 the last before it."""
        failures = self.failures(grave_only)
        ticks = [failure.tick for failure in failures]
        place = bisect_right(ticks, tick) if way > 0 else bisect_left(ticks, tick) - 1
        return failures[place] if 0 <= place < len(failures) else None

    def marks(self, grave_only: bool) -> list[Failure]:
        """Return as many failures as can be told apart on the timeline, the grave ones first."""
        near = groupby(self.failures(grave_only), lambda one: one.tick * MOST_MARKS // self.ticks)
        return [max(group, key=lambda one: one.grave) for _, group in near]

    def _read(self) -> None:
        log = self._log
        session = log.fetch("SELECT id, ending FROM sessions ORDER BY id DESC LIMIT 1")
        if session and session[0]["id"] != self._session:  # a resume may have set ticks aside
            self._session = session[0]["id"]
            self._forget()
        self.ending = session[0]["ending"] if session else None
        counts = log.fetch(
            "SELECT (SELECT max(id) FROM trials WHERE success IS NOT NULL) AS trials, "
            "(SELECT max(id) FROM events) AS events"
        )[0]
        if counts != self._counts:
            self._counts, self.changes = counts, log.stages()
            self.trials = [trial for trial in log.trials() if trial["success"] is not None]
            for trial in self.trials:
                if not trial["success"] and trial["reason"] and trial["last_tick"] >= 0:
                    first, last = trial["first_tick"], trial["last_tick"]
                    self._add(Failure(last, trial["reason"], grave=True, since=first))
        self.ticks = log.span.stop
        self._read_bands()

    def _read_bands(self) -> None:
        for trial in self._log.fetch(
            "SELECT id, stage, first_tick FROM trials WHERE id > ? AND aside = 0 AND NOT probe",
            self._banded,
        ):
            self._banded = trial["id"]
            if not self.bands or self.bands[-1][0] != trial["stage"]:
                self.bands.append((trial["stage"], trial["first_tick"]))

    def _scan(self) -> None:
        log, deadline = self._log, time.monotonic() + _SCAN_S
        troubled = log.fetch(
            "SELECT last_tick FROM blocks WHERE aside = 0 AND last_tick >= ?1 "
            "AND last_failure >= ?1 ORDER BY last_tick LIMIT 100",
            self._scanned,
        )
        for row in troubled:
            unread = range(self._scanned, min(row["last_tick"] + 1, self.ticks))
            self._scanned = unread.stop  # first, so that a damaged block is passed over
            for tick, failures in log.block_at(row["last_tick"]).failures.items():
                if not failures or tick not in unread:
                    continue
                grave = log.node(failures[-1].node).parent is None
                last = self._failed_at.get(failures[0].node, -_ONE_FAILURE_TICKS)
                self._failed_at[failures[0].node] = tick
                if tick - last >= _ONE_FAILURE_TICKS:
                    self._add(Failure(tick, failures[0].reason, grave))
            if time.monotonic() > deadline:
                return
        if len(troubled) < 100:
            self._scanned = self.ticks

    def _add(self, failure: Failure) -> None:
        known = self._failures.get(failure.tick)
        if not known or failure.grave > known.grave:
            self._failures[failure.tick], self._ordered = failure, []
