"""Task: watching toys being moved, and making a tree that does the same."""

from typing import Any, Literal

from ontogeny.behaviours.engine.leaf import Failure, Input, Output, Steps
from ontogeny.behaviours.leaves.moving import Eventually, RobotLeaf
from ontogeny.behaviours.plans import plan, told
from ontogeny.skills.arrays import Array, length
from ontogeny.skills.control.inverse import gaze_posture
from ontogeny.skills.maps.near_space import Thing, locate
from ontogeny.skills.tasks.affordances import Affordances
from ontogeny.skills.tasks.events import Moment, find_carries
from ontogeny.skills.tasks.lessons import learn_by_watching
from ontogeny.skills.tasks.task import understand
from ontogeny.skills.tasks.viewpoint import as_seen_from, side_towards

_EVERY = 3
"""Ticks between looks: ten a second catch any pause of a person's hand."""
_UPON = 0.085
"""[m] A hand whose middle is this near a toy's is upon it."""
_ATTENTION = 0.5
"""How far the gaze goes from the middle of the table to the hand, so as to keep both in view."""


class WatchTask(RobotLeaf):
    """Ask to be shown a task, follow the hand that does it, and write the tree that repeats it."""

    stage = "task"
    measures = ("moves",)
    task: str = Input(
        "The kind to ask for: swap, stack, beside, between, line_up, shift, sort, tidy, any.",
        default="any",
    )
    copy: Literal["moves", "outcome"] = Input(
        "Every move, or only how things end.", default="moves"
    )
    viewpoint: Literal["own", "demonstrator"] = Input(
        "Whose left is left. By its own, the robot repeats what it saw on the very same table.",
        default="own",
    )
    tree: dict[str, Any] = Output("A tree document, for `run_tree`.")
    seen: dict[str, Any] = Output("The tracks, as `moments`, and the demonstrator's `side`.")

    def run(self) -> Steps:
        middle = self.viewpoints()[-1]
        moments, hands = yield from self._watch(middle)
        side = side_towards(hands[-1] - middle) if hands else "near"
        self.seen = {"moments": len(moments), "side": side}
        if self.mind.learning.arm:
            learn_by_watching(Affordances(self.mind.brain.extras), moments)
        if self.viewpoint == "demonstrator":
            moments = as_seen_from(side, moments, middle)
        task = understand(*find_carries(moments), self.copy)
        self.report("moves", len(task.goals))
        if not task.goals:
            raise Failure("no toy was seen to move")
        steps = [told(task, index) for index in range(len(task.goals))]
        self.note("demonstration", moves=steps, steps=task.steps(), side=side)
        self.tree = plan(task)

    def _watch(self, middle: Array) -> Eventually:
        """Return the moments of a demonstration, and where the hand was seen in them."""
        mind, head = self.mind, self.mind.anatomy.head
        yield from self.scan()
        places = dict(mind.situation.near.things)
        moments, hands = [Moment(mind.glimpse.time, dict(places))], []
        for tick, _ in enumerate(self.request("show_task", kind=self.task), start=1):
            yield
            if tick % _EVERY:
                continue
            hand = mind.glimpse.point(self.eyes, mind.spec.worn["hand"])
            moments.append(self._moment(places, hand))
            if hand is not None:
                hands.append(hand)
                point = middle + _ATTENTION * (hand - middle)
                self.send(gaze_posture(self.eyes, mind.anatomy, mind.posture, point), head)
        yield from self.look_at(middle)
        for _ in range(2):
            yield
            moments.append(self._moment(places, None))
        return moments, hands

    def _moment(self, places: dict[str, Thing], hand: Array | None) -> Moment:
        """Return what is in view, and bring each toy's last known place up to date."""
        mind, glimpse = self.mind, self.mind.glimpse
        names = [name for name in mind.toys_in(glimpse) if name in places]
        things = {name: thing for name in names if (thing := locate(self.eyes, name, [glimpse]))}
        places |= {name: thing for name, thing in things.items() if thing.whole}
        ways = {
            n: hand - t.centre
            for n, t in (places | things).items()
            if hand is not None and t.height
        }
        return Moment(glimpse.time, things, {n: w for n, w in ways.items() if length(w) < _UPON})


class FindObjects(RobotLeaf):
    """Look for the objects of a task. Fails with the names of any that are not there."""

    stage = "foveation"
    names: list[str] = Input("Their names.")
    looks: str | None = Input("The file that says how they look, if not by colour.", default=None)

    def run(self) -> Steps:
        yield from self.scan()
        things = self.mind.situation.near.things
        if missing := [name for name in self.names if name not in things]:
            raise Failure(f"the robot cannot find {', '.join(missing)}")
