"""Watching a live run's changes as they are committed."""

import time
from collections.abc import Collection, Iterator

from ontogeny.agent.runs import moments
from ontogeny.agent.runs.folder import is_live
from ontogeny.agent.runs.reader import Log, Row
from ontogeny.hardware.documents import BadInput

POLL_S = 0.1
RECENT_TICKS = 30


def follow(
    log: Log,
    node: str | None,
    statuses: Collection[str],
    first: int | None,
    last: int | None,
    stage: str | None,
    trial: int | None,
) -> Iterator[Row]:
    """Yield changes from `first`, or else from a second ago, until the run or the range ends."""
    log.select(first, last)
    if first is None:
        first = 0 if stage or trial or last else max(0, log.span.stop - RECENT_TICKS)
    while True:
        live, end = is_live(log.path.parent), log.span.stop
        if last is not None and last < end:
            live, end = False, last + 1
        try:
            nodes = None if node is None else moments.named(log, node)
            stretches = log.select(first, max(first, end - 1), stage, trial) if first < end else []
        except BadInput:
            if not live:
                raise  # until then, that node, stage or trial may be yet to come
        else:
            yield from moments.history(log, stretches, nodes, statuses)
            first = max(first, end)
        if not live:
            return
        time.sleep(POLL_S)
