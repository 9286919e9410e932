"""Wall time for a watched robot: real time or full speed, pauses, breakpoints and snapshots.

Nothing here touches the robot's own clock, so a run is the same however it is watched.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from py_trees.visitors import VisitorBase

from ontogeny.agent.live import portrait
from ontogeny.agent.live.listener import POLL_S, Listener
from ontogeny.agent.live.snapshot import ABANDONED_S, Controls, Pace
from ontogeny.agent.runs.values import plain
from ontogeny.agent.runtime import signals
from ontogeny.behaviours.engine.node import RUNNING, Node
from ontogeny.hardware.clock import TICK_S

if TYPE_CHECKING:
    from ontogeny.agent.runtime.agent import Agent, Notes
    from ontogeny.behaviours.engine.tree import Tree

LEAD_S = 0.5
"""At real time, a simulated robot that is on its own may work this far ahead of what is shown,
so that a fit or a checkpoint does not make it late."""
_PAUSED_EVERY_S = 0.1


class _Tripwire(VisitorBase):
    """Notices a node with a breakpoint begin, even one that ends within the same tick."""

    def __init__(self, tree: Tree, paths: list[str]) -> None:
        super().__init__(full=False)
        self.tripped: str | None = None
        self._idle = {n for n in tree.nodes if n.status is not RUNNING and n.path in paths}
        self._paths, self._known = paths, set(tree.nodes)

    def run(self, behaviour: Node) -> None:  # type: ignore[override]
        if behaviour.path in self._paths:
            if behaviour in self._idle or behaviour not in self._known:
                self.tripped = self.tripped or behaviour.path
            if behaviour.status is not RUNNING:
                self._idle.add(behaviour)


class Pacer:
    def __init__(
        self, agent: Agent, listener: Listener, describe: Callable[[], dict[str, Any]]
    ) -> None:
        """`describe` gives the fields of a snapshot that say what the robot is about."""
        self.pace: Pace = "full"
        """Until a person asks for another."""
        self.announce: Callable[[str], None] = lambda _: None
        self._agent, self._listener, self._describe = agent, listener, describe
        self._obeyed = Controls()
        self._paused: str | None = None
        self._steps = self._paced = self._late = 0
        self._due: float | None = None
        self._shown_at = self._lost_s = 0.0
        self._deserted = -math.inf
        self._real = False
        self._tripwire: _Tripwire | None = None
        self._notes: Notes = []
        self._seen: tuple[Any, int | None] = None, None
        agent.watchers.append(self._watch)

    def before(self, tree: Tree) -> None:
        if (paths := self._listener.controls.breakpoints) and self._listener.heard > self._deserted:
            self._tripwire = _Tripwire(tree, paths)
            tree.visitors.append(self._tripwire)

    def after(self, tree: Tree, in_company: bool) -> None:
        """Show the tick that has ended, and wait until the next is due.

        A robot `in_company` waits for a person or moves with one, and so keeps real time.
        """
        listener, being = self._listener, self._agent.being
        if tripwire := self._tripwire:
            tree.visitors.remove(tripwire)
            self._tripwire = None
            if tripwire.tripped:
                self._paused, self._steps = f"at the breakpoint on {tripwire.tripped}", 0
        if listener.controls is not self._obeyed:
            self._obey(listener.controls)
        physical = being is not None and not being.simulated
        self._real = physical or in_company or self.pace == "real"
        lead = LEAD_S if self._real and not (physical or in_company or self._paused) else 0.0
        if listener.watched and (self._real or time.monotonic() > self._shown_at + TICK_S):
            in_turn = self._real and (lead or listener.behind) and not self._paused
            self._show(tree, self._due if in_turn else None)
        if self._real:
            self._keep_time(physical, lead)
        if self._paused or not self._real:
            self._due = None
        if self._paused:
            self._stand_still(tree, physical)

    def _watch(self, notes: Notes) -> None:
        self._notes, being = notes, self._agent.being
        if self._listener.watched and being and being.mind.looked:
            self._seen = being.detections, self._agent.context.tick

    def _obey(self, controls: Controls) -> None:
        before, self._obeyed = self._obeyed, controls
        self.pace = controls.pace or self.pace
        steps = max(controls.steps - before.steps, 0)
        if not (steps or controls.pauses != before.pauses or controls.resumes != before.resumes):
            return
        if controls.last == "step":
            self._steps += steps if self._paused else 0
            self._paused = "after a step"
        else:
            self._paused, self._steps = "on request" if controls.last == "pause" else None, 0

    def _keep_time(self, physical: bool, lead: float) -> None:
        now = time.monotonic()
        if self._due is None:
            self._due = now
        else:
            # A physical body waits for its own tick as it senses, so it is judged end to end.
            behind = now - self._due - (TICK_S / 2 if physical else 0)
            self._paced, self._late = self._paced + 1, self._late + (behind > 0)
            self._lost_s += max(behind, 0.0)
        if not (physical or self._paused) and now < self._due - lead:
            time.sleep(self._due - lead - now)
        self._due = (now if physical else max(self._due, now)) + TICK_S

    def _stand_still(self, tree: Tree, physical: bool) -> None:
        listener, being = self._listener, self._agent.being
        began, told = time.monotonic(), None
        while self._paused and not self._steps:
            signals.check()
            now = time.monotonic()
            if now > max(began, listener.heard) + ABANDONED_S:
                alone = f"paused, and nobody has watched for {ABANDONED_S:g} s"
                if physical:
                    raise signals.Stopped(f"it was {alone}")
                self.announce(f"Going on: the robot was {alone}")
                self._paused, self._deserted = None, now
                return
            if told != self._paused or now > self._shown_at + _PAUSED_EVERY_S:
                told = self._paused
                self._show(tree)
            if being:
                being.wait()
            time.sleep(0 if physical else POLL_S / 2)
            if listener.controls is not self._obeyed:
                self._obey(listener.controls)
        self._steps = max(self._steps - 1, 0)

    def _show(self, tree: Tree, at: float | None = None) -> None:
        self._shown_at, being = time.monotonic(), self._agent.being
        about = self._describe()
        moment = portrait.moment(tree, being) | {
            **{key: about.pop(key) for key in ("stage", "trial")},
            "tree": Path(tree.name).stem,
            "detections": self._seen[0],
            "detections_tick": self._seen[1],
            "notes": [{"kind": kind, "details": plain(details)} for kind, details in self._notes],
        }
        self._listener.show(
            about
            | {
                "moment": moment,
                "pace": "real" if self._real else "full",
                "paused": None if self._steps else self._paused,
                "breakpoints": self._obeyed.breakpoints,
                "scenery": portrait.scenery(being),
                "eyes": portrait.eyes(being),
                "paced_ticks": self._paced,
                "late_ticks": self._late,
                "lost_s": round(self._lost_s, 3),
            },
            at,
        )
