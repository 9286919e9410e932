"""The person at the keyboard, who is a physical robot's caregiver."""

import queue
import sys
import threading
from collections.abc import Callable, Mapping
from functools import cache
from typing import Protocol

from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Reply, Request


class Person(Protocol):
    def tell(self, text: str) -> None: ...

    def answer(self) -> str | None:
        """Return the next line that they have typed, or None if there is none yet."""


class Terminal:
    """Reads standard input on a thread, so that the robot is never left unwatched."""

    def __init__(self) -> None:
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, name="keyboard", daemon=True).start()

    def tell(self, text: str) -> None:
        # A key pressed before the question is no answer to it.
        while sys.stdin.isatty() and self.answer() is not None:
            pass
        print(text, file=sys.stderr, flush=True)

    def answer(self) -> str | None:
        if self._lines.empty():
            return None
        if (line := self._lines.get()) is None:
            self._lines.put(None)
            raise BadInput(
                "a physical robot needs a person at the keyboard, and the input has ended"
            )
        return line.strip()

    def _listen(self) -> None:
        try:
            for line in sys.stdin:
                self._lines.put(line)
        finally:
            self._lines.put(None)


@cache
def keyboard() -> Person:
    """There is one standard input, so there is one reader of it."""
    return Terminal()


def await_answer(person: Person, question: str, idle: Callable[[], object]) -> str:
    person.tell(question)
    while (answer := person.answer()) is None:
        idle()
    return answer


def readiness(person: Person) -> bool | None:
    """Return True for Enter, False for `no`, and None so far. `wait` or `stop` is not Enter."""
    if (answer := person.answer()) is None:
        return None
    if answer.lower() in ("", "y", "yes", "ok", "done"):
        return True
    if answer.lower() in ("n", "no"):
        return False
    person.tell("Press Enter alone when you are ready, or type no. Ctrl-C ends the command.")
    return None


_CHORES = {
    "set_out": "Set out {toys} in new places, a hand's width apart. Then press Enter.",
    "set_out_again": "Set the same toys out elsewhere, with the task undone. Then press Enter.",
    "clear_table": "Take everything off the table. Then press Enter.",
    "make_room": "Take the table away, and stand clear. Then press Enter.",
    "stand_in_front": (
        "Stand in front of the robot, with balls on your right shoulder ({shoulder}), elbow "
        "({elbow}) and hand ({hand}), and on your left shoulder ({other_shoulder}). "
        "Then press Enter."
    ),
}
_SHOWS = {
    "wave_toy": "Pick up the {toy} toy. Press Enter, and move it slowly about.",
    "gesture": "Press Enter, and move your right arm slowly.",
    "show_task": "Wear a {hand} ball on your hand. Press Enter, move the toys, and press it again.",
}


class PromptedCaregiver:
    """Asks the person. They may answer `no` to anything."""

    def __init__(self, person: Person, now: Callable[[], float], worn: Mapping[str, str]) -> None:
        self._person, self._now, self._worn = person, now, worn
        self.toys = "the toys"
        """What the present scene has, in words."""
        self._request: Request | None = None
        self._reply, self._clear = Reply("done"), False
        self._since: float | None = None

    @property
    def awaited(self) -> bool:
        """Whether there is nothing for the robot to do, or to watch, until the person is ready."""
        return self.poll().state == "pending" and self._since is None

    def ask(self, request: Request) -> None:
        what, self._since = request.what, None
        if what == "clear_table" and self._clear:
            self._request, self._reply = None, Reply("done")
            return
        self._request, self._reply, self._clear = request, Reply("pending"), False
        details = "".join(f", {key}: {value}" for key, value in request.details.items())
        if text := (_CHORES | _SHOWS).get(what):
            toy = request.details.get("toy", "nearest")
            self._person.tell(text.format(toys=self.toys, toy=toy, **self._worn))
        else:
            self._person.tell(
                f"The robot asks: {what.replace('_', ' ')}{details}. Then press Enter."
            )

    def poll(self) -> Reply:
        if not (request := self._request):
            return self._reply
        seconds = float(request.details.get("seconds", "inf"))
        if (ready := readiness(self._person)) is False:
            self._request, self._reply = None, Reply("refused", "the person said no")
        elif ready and request.what in _SHOWS and self._since is None:
            self._since = self._now()
        elif ready or (self._since is not None and self._now() > self._since + seconds):
            self._request, self._reply = None, Reply("done")
            self._clear = request.what == "clear_table"
        return self._reply

    def cancel(self) -> None:
        if self._request:
            self._request, self._reply = None, Reply("refused", "the request was withdrawn")
