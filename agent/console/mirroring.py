"""One person's live showing, from keypoints or a camera: the robot mirrors it, and may record."""

import threading
import time
from typing import Annotated, Any

from pydantic import Field

from ontogeny.agent.console.served import Served
from ontogeny.agent.runs import inbox
from ontogeny.agent.teaching import intake
from ontogeny.agent.teaching.keypoints import Follower, person_from
from ontogeny.agent.teaching.particulars import Arm, Handedness, Name
from ontogeny.hardware.documents import BadInput, Strict
from ontogeny.skills.arrays import Array
from ontogeny.skills.people.keypoints import Keypoints

MAX_STREAMED_JOINTS = 600
_LIVE_EVERY_S = 0.5
_Point = list[Annotated[float, Field(ge=-1e9, le=1e9)]]


class Message(Strict):
    """A frame, a command, or both: a recording includes the frames that begin and end it."""

    arm: Arm | None = None
    mapping: Handedness | None = None
    t: float | None = Field(default=None, ge=0, le=1e10)
    """[s] On the sender's clock. With none, a frame is timed by its arrival."""
    joints: dict[Name, _Point | None] | None = Field(default=None, max_length=MAX_STREAMED_JOINTS)
    record: bool | None = None
    name: Name = ""
    key: Name | None = None
    end: bool = False


class Mirroring:
    """Every method blocks, so the server calls them in a thread."""

    def __init__(self, served: Served, source: str) -> None:
        self._served, self._stream = served, served.remote.mirror(source)
        self._follower, self._lock = Follower(), threading.RLock()
        self._last: float | None = None
        self._checked = -_LIVE_EVERY_S
        self.recording = self._recorded = self._left = False

    def hear(self, message: Message, arrived: float) -> dict[str, Any]:
        with self._lock:
            answer: dict[str, Any] = {}
            if message.arm or message.mapping:
                self._follower = Follower(message.arm, message.mapping)
            if message.record:
                self._served.require_live()
                self._stream.record()
                self.recording, self._recorded = True, False
            if message.joints is not None:
                when = arrived if message.t is None else message.t
                answer["seen"] = self.see(when, person_from(message.joints))
            if message.record is False:
                answer["demonstration"] = self._finish(message)
            if message.end:
                self._stream.close()
                self._served.yield_floor(self)
            return answer | {"recording": self.recording}

    def see(self, when: float, person: Keypoints | Array | None) -> bool:
        """Pass a frame on to the robot, and return whether the arm was seen in it."""
        with self._lock:
            if self._left:
                return False
            if time.monotonic() - self._checked > _LIVE_EVERY_S:
                self._served.require_live()
                self._checked = time.monotonic()
            if self._stream.id is None:
                intake.require_room(self._served.run)
            self._served.give_floor(self)
            if self._last is not None and when <= self._last:
                if self.recording and self._recorded:
                    raise BadInput(f"'t' must increase while recording; the last was {self._last}")
                self._follower.forget()
            self._last, self._recorded = when, True
            pose = self._follower.see(when, person)
            self._stream.show(pose)
            return pose is not None

    def leave(self) -> None:
        """End for good. A picture that was still being tracked must not start it again."""
        with self._lock:
            self._left = True
            self._stream.close()
            self._served.yield_floor(self)

    def _finish(self, message: Message) -> dict[str, Any]:
        key = message.key and f"recorded:{message.key}"
        if earlier := key and inbox.headings(self._served.run, key=key):
            self.recording = False
            return self._served.demonstrations.one(earlier[0].id)
        if not self.recording:
            raise BadInput('nothing is being recorded; begin with {"record": true}')
        intake.require_room(self._served.run)
        self.recording = False
        return self._served.demonstrations.one(self._stream.finish(message.name, key))
