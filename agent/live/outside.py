"""What reaches a robot from outside, besides its inbox: from people now, or from a log again.

Whatever is streamed to it becomes a note of that tick, which is how a replay is given the same.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from ontogeny.agent.live.cards import EVENT
from ontogeny.agent.live.listener import Listener
from ontogeny.agent.live.pacer import Pacer

if TYPE_CHECKING:
    from ontogeny.agent.runs.blocks import Block
    from ontogeny.agent.runs.folder import Run
    from ontogeny.agent.runs.replay import Rerun
    from ontogeny.agent.runtime.agent import Agent, Notes

ARM, DRAG = "shown_arm", "drag"
"""The kinds of note."""
AWAKE = "awake"
"""The event with which each spell of idling begins."""
_Direction = tuple[FiniteFloat, FiniteFloat, FiniteFloat]


class _Arm(BaseModel):
    key: str
    limbs: tuple[_Direction, _Direction] | None


class _Drag(BaseModel):
    key: str = Field(max_length=64)
    toy: str = Field(max_length=64)
    to: tuple[FiniteFloat, FiniteFloat] | None
    held: bool


_DRAGS = TypeAdapter(list[_Drag])


class People:
    def __init__(self, run: Run, agent: Agent, describe: Callable[[], dict[str, Any]]) -> None:
        self._listener = Listener.of(run)
        self.pacer: Pacer = Pacer(agent, self._listener, describe)
        self.awake = False
        self._arm: str | None = None
        self._hand: Any = None
        self._drags: dict[str, _Drag] = {}

    def lingers(self, over: bool) -> bool:
        """Say whether the robot should now idle, given whether its work is `over`."""
        return over and self.awake

    def work_of(self, entry: int, present: str) -> str:
        """Return the work that was in hand when an entry came."""
        return present

    def streams(self, mirroring: bool) -> Notes:
        """Return what is new since the last tick."""
        notes = self._new_arm() if mirroring else []
        if not mirroring:
            self._arm = None
        if (hand := self._listener.hand) is not self._hand:
            if hand != self._hand:
                notes += self._new_drags(hand)
            self._hand = hand
        return notes

    def _new_arm(self) -> Notes:
        try:
            arm = _Arm.model_validate(self._listener.link.read("arm"))
        except (ValidationError, OSError):
            self._arm = self._arm or ""
            return []
        # What the slot held before the mirroring began may be of any age.
        before, self._arm = self._arm, arm.key
        if before in (None, arm.key):
            return []
        seen = arm.limbs and np.abs(arm.limbs).max(axis=1).min() > 1e-3
        return [(ARM, {"limbs": np.clip(arm.limbs or 0, -1, 1).tolist() if seen else None})]

    def _new_drags(self, hand: Any) -> Notes:
        try:
            drags = {drag.key: drag for drag in _DRAGS.validate_python(hand)}
        except ValidationError:
            return []
        news = [drag for key, drag in drags.items() if self._drags.get(key) != drag]
        self._drags |= drags
        return [(DRAG, drag.model_dump(mode="json")) for drag in news]


class Recorded:
    """The people of a run that is being replayed."""

    pacer = None

    def __init__(self, run: Rerun) -> None:
        self._run, self._span = run, run.original.span
        self._events = run.original.events()
        self._block: Block | None = None
        told = (event["details"] for event in self._events if event["kind"] == EVENT)
        self._works = {each["id"]: each["work"] for each in told if "work" in each}

    def work_of(self, entry: int, present: str) -> str:
        """Only the log knows whether the robot had been told to stop after some stage."""
        return str(self._works.get(entry, present))

    def lingers(self, over: bool) -> bool:
        log = self._run.log
        due = self._events[log.events : log.events + 1]
        return bool(due) and (due[0]["kind"], due[0]["tick"]) == (AWAKE, log.tick)

    def streams(self, mirroring: bool) -> Notes:
        if (tick := self._run.log.tick) not in self._span:
            return []
        if not (self._block and tick in self._block.ticks):
            self._block = self._run.original.block_at(tick)
        notes = self._block.changes[tick - self._block.first_tick].get("notes", ())
        return [(kind, details) for kind, details in notes if kind in (ARM, DRAG)]
