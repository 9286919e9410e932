"""The outside end: all that another process can see of a run, and do to it. Safe in threads."""

from __future__ import annotations

import math
import threading
import time
from collections import deque
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from secrets import token_hex
from typing import Any

from ontogeny.agent.live import requests
from ontogeny.agent.live.cards import Card, Cards
from ontogeny.agent.live.link import Link
from ontogeny.agent.live.snapshot import LOST_S, MAX_BREAKPOINTS, Controls, Pace, Snapshot
from ontogeny.agent.runs import inbox
from ontogeny.agent.runs.folder import is_live, read_manifest
from ontogeny.agent.runs.state import State
from ontogeny.behaviours.library import MAX_SECONDS
from ontogeny.hardware.documents import BadInput
from ontogeny.skills.people.gesture import Gesture
from ontogeny.skills.people.pose import ArmPose

_CARRIES = 64
"""How many of the newest drags the link holds, so that the robot misses none."""


class Remote:
    def __init__(self, run: Path) -> None:
        self.run, self.manifest = run, read_manifest(run)
        self._cards, self._lock = Cards(run), threading.RLock()
        self._carries: deque[dict[str, Any]] = deque(maxlen=_CARRIES)

    @cached_property
    def _link(self) -> Link:
        return Link(self.run)

    def close(self) -> None:
        if link := vars(self).pop("_link", None):
            link.close()

    @property
    def live(self) -> bool:
        """Whether a robot's process is working in the run."""
        return is_live(self.run)

    def snapshot(self) -> Snapshot | None:
        """Return the newest snapshot. Asking is what makes the robot take them, 30 a second.

        So the first answer may be None or old, as it is for ever once the run is not `live`.
        """
        try:
            self._link.write("heartbeat", token_hex(8))
        except PermissionError:
            return None  # someone else's run, or a folder that cannot be written
        fields = self._link.read("snapshot")
        return Snapshot(**fields) if fields else None

    def stop(self) -> None:
        """Halt the robot and end its process, whatever it is doing. This waits for nothing."""
        self._link.write("stop", True)

    def pause(self) -> None:
        self._count("pause")

    def resume(self) -> None:
        self._count("resume")

    def step(self) -> None:
        """Live one tick, and pause."""
        self._count("step")

    def set_pace(self, pace: Pace) -> None:
        """A physical robot keeps real time, and so does any while a person shows it something."""
        self._control(pace=pace)

    def set_breakpoints(self, paths: Iterable[str]) -> None:
        """Pause after any tick in which a node with one of these paths begins."""
        if len(wanted := sorted(set(paths))) > MAX_BREAKPOINTS:
            raise BadInput(f"there can be at most {MAX_BREAKPOINTS} breakpoints")
        self._control(breakpoints=wanted)

    def controls(self) -> Controls:
        """Return what has been asked of the clock, which the robot may not yet have heard."""
        return Controls.model_validate(self._link.read("controls") or {})

    def send(
        self, request: requests.Request, payload: State | None = None, key: str | None = None
    ) -> int:
        """Store a request in the inbox, and return its id. With the same `key` it is kept once."""
        if isinstance(request, requests.ShowGesture):
            requests.unpacked(payload)
        return inbox.post(self.run, request.kind, request.model_dump(mode="json"), payload, key)

    def show_gesture(
        self, gesture: Gesture, name: str = "", source: str = "", key: str | None = None
    ) -> int:
        said = [f"A gesture of {gesture.seconds:.1f} s."]
        request = requests.ShowGesture(name=name, source=source, understood=said)
        return self.send(request, requests.packed(gesture), key)

    def cards(self) -> list[Card]:
        """Return how every demonstration stands, oldest first."""
        with self._lock:
            return self._cards.read()

    def card(self, id_: int) -> Card:
        if found := next((card for card in self.cards() if card.id == id_), None):
            return found
        raise BadInput(f"there is no demonstration {id_} in {self.run}")

    def keep(self, id_: int, name: str, replace: bool = False) -> Path:
        """Write a gesture or a task to the library under a name, or rename one that is there.

        The library is `gestures/` and `tasks/` in the folder from which the run was started. A bad
        or taken name raises BadInput; a retake is a new demonstration, kept with `replace`.
        """
        from ontogeny.agent.live import keeping

        with self._lock:
            file = keeping.keep(self.run, self.card(id_), name, replace)
            self.send(requests.Keep(of=id_, name=name, file=str(file)))
        return file

    def discard(self, id_: int) -> None:
        """Drop a demonstration, whether it waits, is under way, or was kept."""
        from ontogeny.agent.live import keeping

        with self._lock:
            card = self.card(id_)
            self.send(requests.Discard(of=id_))
            keeping.forget(self.run, card)

    def mirror(self, source: str = "webcam") -> Stream:
        """Return a stream of poses for the robot to follow."""
        return Stream(self, self._link, source)

    def pick(self, toy: str) -> None:
        """Have the caregiver's hand take a toy, by its name in the scene.

        The hand follows at a pace that the robot's eyes can keep up with, and misses no drag. To
        teach a task, send `Watch`, drag once its card says `watching`, and send `Finish`.
        """
        with self._lock:
            self._carries.append({"key": token_hex(4), "toy": toy[:64], "to": None, "held": True})
            self._link.write("hand", list(self._carries))

    def move(self, x: float, y: float) -> None:
        """Carry the toy over a point of the table [m], in the frame of the scenery."""
        self._carry(x, y, held=True)

    def drop(self, x: float, y: float) -> None:
        """Set it down there: on top of another toy if it is over one, and never off the table."""
        self._carry(x, y, held=False)

    def _carry(self, x: float, y: float, held: bool) -> None:
        if not (math.isfinite(x) and math.isfinite(y)):
            raise BadInput("a point of the table is two finite numbers")
        with self._lock:
            if self._carries and self._carries[-1]["held"]:
                self._carries[-1] |= {"to": [round(x, 4), round(y, 4)], "held": held}
                self._link.write("hand", list(self._carries))

    def _count(self, what: str) -> None:
        with self._lock:
            self._control(last=what, **{f"{what}s": getattr(self.controls(), f"{what}s") + 1})

    def _control(self, **changes: Any) -> None:
        with self._lock:
            controls = Controls.model_validate(self.controls().model_dump() | changes)
            if not self._link.write("controls", controls.model_dump()):
                raise BadInput("those breakpoints' paths are too long; set fewer")


class Stream:
    """A person's arm, pose by pose. The robot mirrors it from the first pose until `close`."""

    def __init__(self, remote: Remote, link: Link, source: str) -> None:
        self._remote, self._link, self._source = remote, link, source
        self.id: int | None = None
        """The card of the mirroring, which says if it has to wait."""
        self._last = -math.inf
        self._recorded: list[ArmPose] | None = None

    def show(self, pose: ArmPose | None) -> None:
        """Pass on the newest pose. None, for an arm that is unseen, holds the robot's still."""
        if time.monotonic() - self._last > LOST_S / 2:
            self.close()
            self.id = self._remote.send(requests.Mirror(source=self._source))
        self._last = time.monotonic()
        limbs = pose.limbs.round(4).tolist() if pose else None
        self._link.write("arm", {"key": token_hex(8), "limbs": limbs})
        poses = self._recorded
        in_order = pose and poses is not None and (not poses or pose.time > poses[-1].time)
        if pose and poses is not None and in_order and len(poses) <= requests.MAX_POSES:
            poses.append(pose)

    def record(self) -> None:
        """Begin to record what is shown, or begin again."""
        self._recorded = []

    def finish(self, name: str = "", key: str | None = None) -> int:
        """Store the recording as a gesture, which the robot then does, and return its id."""
        poses, self._recorded = self._recorded or [], None
        if not (gesture := Gesture.shown(poses)):
            why = "did not move" if poses else "was not seen"
            raise BadInput(f"the arm {why} during the recording; record it again")
        if gesture.seconds > MAX_SECONDS:
            raise BadInput(f"a gesture lasts at most {MAX_SECONDS} s; record a shorter one")
        return self._remote.show_gesture(gesture, name, self._source, key)

    def close(self) -> None:
        """End the mirroring. The robot goes back to what it was doing."""
        if self.id is not None:
            self._remote.send(requests.Finish(of=self.id))
        self.id, self._last = None, -math.inf
