"""Running totals for each node, kept as the log is written so that a summary reads no ticks."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from ontogeny.agent.runs.blocks import to_json
from ontogeny.agent.runs.changes import Failure

MAX_PATTERN = 200
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")


@lru_cache(maxsize=1024)
def pattern_of(reason: str) -> str:
    """Return a reason without its numbers: '0.61 m away' and '0.7 m away' are one failure."""
    return _NUMBER.sub("#", reason[:MAX_PATTERN])


class Tallies:
    """What has been counted since the last commit."""

    def __init__(self) -> None:
        self.busy_s: defaultdict[int, float] = defaultdict(float)
        self._running: Counter[int] = Counter()
        self._counts: defaultdict[tuple[int, str], int] = defaultdict(int)
        self._latest: dict[tuple[int, str], Failure] = {}

    def count(self, running: Iterable[int], failures: list[Failure]) -> None:
        """Count one tick."""
        self._running.update(iter(running))
        for failure in failures:
            key = failure.node, pattern_of(failure.reason)
            self._counts[key] += 1
            self._latest[key] = failure

    def store(self, database: sqlite3.Connection, execution: int) -> None:
        # One statement for all rows: the thread that commits for a stalled loop has to win back
        # the interpreter after every statement.
        times = [
            (node, self._running[node], round(self.busy_s[node] * 1e6))
            for node in self._running.keys() | self.busy_s.keys()
        ]
        database.execute(
            f"INSERT INTO node_times SELECT ?, {_items(3)} FROM json_each(?) WHERE true "
            "ON CONFLICT (execution, node) DO UPDATE SET busy_us = busy_us + excluded.busy_us, "
            "running_ticks = running_ticks + excluded.running_ticks",
            (execution, to_json(times)),
        )
        if self._counts:
            failures = [
                (*key, count, self._latest[key].tick, self._latest[key].reason)
                for key, count in self._counts.items()
            ]
            database.execute(
                f"INSERT INTO failures SELECT ?, {_items(5)} FROM json_each(?) WHERE true "
                "ON CONFLICT (execution, node, pattern) DO UPDATE SET "
                "count = count + excluded.count, last_tick = excluded.last_tick, "
                "last_reason = excluded.last_reason",
                (execution, to_json(failures)),
            )
        for tally in (self.busy_s, self._running, self._counts, self._latest):
            tally.clear()


def _items(count: int) -> str:
    return ", ".join(f"json_extract(value, '$[{index}]')" for index in range(count))
