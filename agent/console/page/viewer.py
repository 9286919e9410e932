"""One browser's view of a run. A frame holds only what has changed in it."""

import time
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ontogeny.agent.console.page import outline, standing
from ontogeny.agent.console.page.eyes import Eyes
from ontogeny.agent.console.page.growth import Growth
from ontogeny.agent.console.page.history import History
from ontogeny.agent.console.page.markup import render
from ontogeny.agent.console.page.playhead import Playhead
from ontogeny.agent.console.page.sights import Past, Sight, present
from ontogeny.agent.console.page.teaching import Teaching
from ontogeny.agent.console.page.world import WorldView
from ontogeny.agent.console.served import Served
from ontogeny.agent.live.snapshot import Snapshot
from ontogeny.agent.runs.reader import Log
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput

_SLOW_S = 0.25
"""How often the panels that seldom change are made again."""
Frame = dict[str, Any]


class Viewer:
    """Use it from one thread."""

    def __init__(self, served: Served, teaching: Teaching) -> None:
        self._served, self._remote = served, served.remote
        self._log = Log(served.run)
        self._history = History(self._log)
        self.playhead, self._teaching = Playhead(self._history), teaching
        self._past = lru_cache(maxsize=1)(Past(self._log).at)
        self._why = lru_cache(maxsize=1)(self._log.why)
        self._eyes = Eyes()
        self._world: WorldView | None = None
        self._growth: Growth | None = None
        self._tab, self._opened, self._covered = "watch", set[str](), False
        self._live, self._slow_at, self._trouble = False, 0.0, ""
        self.snapshot: Snapshot | None = None
        self._present: Sight | None = None
        self._shown: dict[str, Any] = {}

    def close(self) -> None:
        self._eyes.close()
        self._log.close()

    def open_tab(self, tab: str) -> None:
        self._tab = tab
        self._shown.pop("flags", None)  # the page waits for them to open its editor
        if tab in ("teach", "author"):
            self.playhead.to_present()

    def cover_eyes(self, covered: bool) -> None:
        """The webcam's picture takes their place, and needs the time that they would take."""
        self._covered = covered

    def unfold(self, path: str) -> None:
        self._opened.add(path)

    def toggle_breakpoint(self, path: str) -> None:
        self._remote.set_breakpoints({*self._remote.controls().breakpoints} ^ {path})

    def hurry(self) -> None:
        """Have the next frame make every panel, since the person has just done something."""
        self._slow_at, self._trouble = 0.0, ""

    def frame(self) -> Frame:
        """What cannot be shown, such as a damaged stretch of the log, leaves the rest working."""
        parts: Frame = {}
        panels: dict[str, str] = {}
        try:
            self._gather(parts, panels)
        except BadInput as error:
            self._trouble = str(error)
        panels["trouble"] = render("trouble", trouble=self._trouble) if self._trouble else ""
        parts["panels"] = {name: html for name, html in panels.items() if self._is_new(name, html)}
        return {name: part for name, part in parts.items() if part}

    def _gather(self, parts: Frame, panels: dict[str, str]) -> None:
        slow = time.monotonic() - self._slow_at > _SLOW_S
        if slow:
            self._slow_at, was_live = time.monotonic(), self._live
            self._live = self._remote.live
            self._history.refresh(now=was_live != self._live)
        self._listen()
        self.playhead.advance()
        parts["slider"] = self._if_new("slider", self._slider())
        if slow:
            panels |= self._headings()
        sight = self._sight()
        moved = self._is_new("sight", sight)
        if moved or slow:
            panels |= self._quick_panels(sight)
        if slow or (moved and self.playhead.tick is not None):
            panels |= self._slow_panels(sight)
        parts["flags"] = self._if_new("flags", self._flags(sight))
        if sight and sight.scenery and self._tab != "learning" and self._is_new("posed", sight):
            if not self._world or self._world.robot != sight.robot:
                self._world = WorldView(sight.robot)
            parts["world"] = self._world.changes(sight.scenery)
        in_view = self._tab in ("watch", "teach") and not self._covered
        pair = self._eyes.at(sight) if sight and in_view else None
        if pair and self._is_new("eyes", pair):
            parts["eyes"], panels["seen"] = pair.as_json(), render("seen", pair=pair)

    def _if_new(self, name: str, value: Any) -> Any:
        return value if self._is_new(name, value) else None

    def _is_new(self, name: str, value: Any) -> bool:
        known, self._shown[name] = self._shown.get(name, ...), value
        return known != value

    def _listen(self) -> None:
        if not self._live:
            self.snapshot = self._present = None
        elif new := self._remote.snapshot():
            self.snapshot, self._present = new, present(new, self._present)

    def _sight(self) -> Sight | None:
        if self.playhead.tick is not None:
            return self._past(self.playhead.tick)
        last = self._history.ticks - 1
        return self._present or (self._past(last) if last >= 0 else None)

    def _flags(self, sight: Sight | None) -> dict[str, str]:
        past, snapshot = self.playhead.tick is not None, self.snapshot
        flags = {
            "live": self._live,
            "known": sight or not self._live,
            "past": past,
            "draggable": snapshot and snapshot.draggable and not past and self._tab == "teach",
            "world": sight and sight.scenery,
            "robot": not sight or sight.moment["joints"],
            "eyes": sight and (sight.scenery or sight.eyes),
            "curriculum": self._remote.manifest.kind == "run",
        }
        return {name: "true" if value else "false" for name, value in flags.items()}

    def _slider(self) -> dict[str, Any]:
        last = max(self._history.ticks - 1, 0)
        tick = last if self.playhead.tick is None else self.playhead.tick
        return {"last": last, "tick": tick, "text": f"tick {tick}, {tick * TICK_S:.1f} s"}

    def _quick_panels(self, sight: Sight | None) -> dict[str, str]:
        moment = sight.moment if sight else None
        panels = {"clock": render("clock", moment=moment)}
        if self._tab in ("watch", "author"):
            rows = outline.rows(moment["nodes"], moment["tick"], self._opened) if moment else []
            stops = self.snapshot.breakpoints if self.snapshot else []
            panels["tree"] = render("tree", rows=rows, breakpoints=stops, live=self._live)
            panels["treetop"] = render("treetop", moment=moment, breakpoints=stops)
        if self._tab == "watch":
            panels["blackboard"] = render("blackboard", moment=moment)
        if not (sight and sight.scenery):
            panels["joints"] = render("joints", moment=moment, live=self._live)
        return panels

    def _headings(self) -> dict[str, str]:
        history, playhead, snapshot = self._history, self.playhead, self.snapshot
        if self._live:
            stands = standing.of_live(snapshot)
        else:
            stands = standing.of_ended(self._remote, history.ending)
        names = ["standing", "controls", "notice", "ended"]
        names += ["track", "transport", "failures"] * (self._tab in ("watch", "learning"))
        about = {"standing": stands, "snapshot": snapshot, "playhead": playhead, "history": history}
        pace = snapshot and (self._remote.controls().pace or snapshot.pace)
        return {name: render(name, **about, pace=pace) for name in names}

    def _slow_panels(self, sight: Sight | None) -> dict[str, str]:
        history, playhead, snapshot = self._history, self.playhead, self.snapshot
        panels = self._curriculum(sight) if self._tab in ("watch", "learning") else {}
        if self._tab == "watch":
            failure = history.failure_at(sight.tick) if sight else None
            settled = not playhead.replaying and (playhead.tick is not None or not self._live)
            why = self._why(failure.tick) if failure and settled else None
            panels["why"] = render("why", why=why, failure=failure)
        if self._tab in ("teach", "author"):
            panels |= self._teaching.panels(snapshot, self._live)
        return panels

    def _curriculum(self, sight: Sight | None) -> dict[str, str]:
        if not self._growth and self._remote.manifest.kind == "run":
            with suppress(BadInput):  # until the first checkpoint, which holds the curriculum
                self._growth = Growth(self._served.run, self._log, self._history)
        growth = self._growth
        stages = growth.at(sight.tick if sight else -1) if growth else []
        now = sight.moment["stage"] if sight else None
        if self._tab == "watch":
            news = self._is_new("stages", (now, stages))
            return {"curriculum": render("curriculum", stages=stages, now=now)} if news else {}
        curves = {stage.name: growth.curves(stage) for stage in stages if growth}
        news = self._is_new("curves", (curves, stages))
        return {"learning": render("learning", stages=stages, curves=curves)} if news else {}
