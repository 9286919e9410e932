"""Brings a source's frames onto the robot's clock: one moment a tick."""

from __future__ import annotations

import threading
import time
from collections.abc import Generator, Iterable
from dataclasses import replace

from ontogeny.agent.teaching.demonstrator import Demonstrator, Moment
from ontogeny.hardware.clock import TICK_S
from ontogeny.skills.people.gesture import blend
from ontogeny.skills.people.pose import ArmPose

STALE_S = 0.3
"""A frame further than this from a tick says nothing about it."""

Tick = tuple[float, Moment]


def ticks(demonstrator: Demonstrator) -> Generator[Tick, None, None]:
    """Yield each tick's time on the source's clock, and what is to be seen then."""
    return _live(demonstrator) if demonstrator.live else recorded(demonstrator.moments())


def recorded(moments: Iterable[Moment]) -> Generator[Tick, None, None]:
    before, count, start = None, 0, 0.0
    for after in moments:
        if before is None:
            before, start = after, after.sighting.time
        # Files round their frame times, so a tick that is a millisecond late is still on time.
        while (now := start + count * TICK_S) <= after.sighting.time + 1e-3:
            yield now, _between(before, after, now)
            count += 1
        before = after


def _between(before: Moment, after: Moment, now: float) -> Moment:
    first, second = before.sighting, after.sighting
    gap = second.time - first.time
    share = min((now - first.time) / gap, 1.0) if gap else 1.0
    nearest = before if share < 0.5 else after
    if first.arm and second.arm and gap <= 2 * STALE_S:
        return _showing(nearest, ArmPose(now, *blend(first.arm.limbs, second.arm.limbs, share)))
    return _unless_stale(nearest, now)


def _live(demonstrator: Demonstrator) -> Generator[Tick, None, None]:
    """Track in a thread, so that a slow network or a stalled camera never delays a tick."""
    newest: list[Moment] = []
    failure: list[Exception] = []
    closing = threading.Event()

    def track() -> None:
        try:
            for moment in demonstrator.moments():
                newest[:] = [moment]
                if closing.is_set():
                    break
        except Exception as error:
            failure.append(error)

    thread = threading.Thread(target=track, name="tracker", daemon=True)
    thread.start()
    try:
        while thread.is_alive() and not newest:
            time.sleep(0.001)
        due = time.monotonic()
        while thread.is_alive():
            now = time.monotonic() - demonstrator.epoch
            yield now, _unless_stale(newest[0], now)
            due = max(due + TICK_S, time.monotonic() - TICK_S)
            time.sleep(max(due - time.monotonic(), 0))
    finally:
        closing.set()
        thread.join(2.0)
    if failure:
        raise failure[0]


def _unless_stale(moment: Moment, now: float) -> Moment:
    return moment if abs(now - moment.sighting.time) <= STALE_S else _showing(moment, None)


def _showing(moment: Moment, arm: ArmPose | None) -> Moment:
    return replace(moment, sighting=replace(moment.sighting, arm=arm))
