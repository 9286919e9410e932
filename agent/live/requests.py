"""What can be asked of a running robot: the kinds of inbox entry, checked at both ends."""

from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, PositiveInt

from ontogeny.agent.runs.state import State
from ontogeny.behaviours.library import MAX_SECONDS
from ontogeny.hardware.documents import BadInput, Place, Strict
from ontogeny.hardware.documents.validation import validate
from ontogeny.skills.people.gesture import Gesture
from ontogeny.skills.people.pose import unit

MAX_TREE_CHARACTERS = 200_000
MAX_POSES = 240 * MAX_SECONDS
Words = Annotated[str, Field(max_length=1000)]


class Request(Strict):
    """The `details` of an inbox entry of a `kind`."""

    kind: ClassVar[str]


class Demonstration(Request):
    """Something for the robot to do, at the next safe point. It has a `Card`."""

    name: Words = ""
    """What to call it: any text. It is checked as a file's name only when it is kept."""
    source: Words = ""
    """Where it came from, such as a file's name."""
    understood: list[Words] = Field(default=[], max_length=200)
    """What was made of it, in lines for a person."""


class ShowGesture(Demonstration):
    """Do a gesture. The payload is `packed(gesture)`."""

    kind = "gesture"


class ShowTask(Demonstration):
    """Do a task that was understood elsewhere, as from a video."""

    kind = "task"
    tree: dict[str, Any]
    """A tree document, as `behaviours.plans.plan` gives with the looks written into it."""
    scene: dict[str, Any] | None = None
    """A scene document of stand-ins, to be set out in simulation. Else the toys lie as they do."""


class Mirror(Demonstration):
    """Move as the streamed arm does, until `Finish` or until the stream is lost."""

    kind = "mirror"


class Watch(Demonstration):
    """Watch toys being moved until `Finish`; then have them set out again, and do the same."""

    kind = "watch"
    retakes: PositiveInt | None = None
    """An earlier one, whose toys are first set out as they then lay."""


class RunTree(Demonstration):
    """Run a tree once, or with `swap`, put it in the place of the robot's work.

    That work is the tree of `play`, or of the stage being learned, or the one that it idles with.
    """

    kind = "tree"
    text: str = Field(max_length=MAX_TREE_CHARACTERS)
    swap: bool = False
    work: Words | None = None
    """Whose tree this is an edit of, as a snapshot named it. By default, the work under way."""


class SetOut(Demonstration):
    """Set toys out afresh."""

    kind = "set_out"
    scene: Words | None = None
    """A shipped scene, or else the present one."""


class Again(Demonstration):
    """Do an earlier gesture, task or tree once more. It has a card of its own."""

    kind = "again"
    of: PositiveInt


class Finish(Request):
    """End a `Mirror` or the showing of a `Watch`."""

    kind = "finish"
    of: PositiveInt


class Keep(Request):
    """Records that a demonstration was written to the library. Send it with `Remote.keep`."""

    kind = "keep"
    of: PositiveInt
    name: Words
    file: Words


class Discard(Request):
    """Drop a demonstration, even in the middle. Send it with `Remote.discard`."""

    kind = "discard"
    of: PositiveInt


KINDS: dict[str, type[Request]] = {
    request.kind: request
    for request in (
        *(ShowGesture, ShowTask, Mirror, Watch, RunTree, SetOut, Again),
        *(Finish, Keep, Discard),
    )
}


def parse(kind: str, details: Any) -> Request:
    """Return the request that an entry of one of `KINDS` makes, or raise BadInput."""
    model = KINDS[kind]
    return validate(details, model.model_validate, model, Place(None, None))


def packed(gesture: Gesture) -> State:
    return {"times": np.asarray(gesture.times, float), "limbs": np.asarray(gesture.limbs, float)}


def unpacked(payload: State | None) -> Gesture:
    """Return the gesture in a payload, or raise BadInput."""
    try:
        times, limbs = (np.array((payload or {})[key], float) for key in ("times", "limbs"))
    except (KeyError, TypeError, ValueError):
        raise BadInput("a gesture needs `times` and `limbs`, both numbers") from None
    if times.ndim != 1 or limbs.shape != (len(times), 2, 3) or not 2 <= len(times) <= MAX_POSES:
        raise BadInput(f"a gesture has 2 to {MAX_POSES} times, and two limb directions at each")
    if not (np.isfinite(times).all() and np.isfinite(limbs).all() and limbs.any(axis=2).all()):
        raise BadInput("a gesture's times and directions must be finite, and no direction 0, 0, 0")
    if (np.diff(times) <= 0).any() or times[-1] - times[0] > MAX_SECONDS:
        raise BadInput(f"a gesture's times must increase, over at most {MAX_SECONDS} seconds")
    return Gesture(times - times[0], unit(limbs))
