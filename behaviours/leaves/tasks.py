"""Task: watching toys being moved, and making a tree that does the same."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ontogeny.behaviours.engine.leaf import Failure, Input, Output, Steps
from ontogeny.behaviours.leaves.moving import Eventually
from ontogeny.behaviours.leaves.objects import ObjectLeaf
from ontogeny.behaviours.looks import described
from ontogeny.behaviours.plans import plan, told
from ontogeny.skills.arrays import Array, length
from ontogeny.skills.control.inverse import gaze_posture
from ontogeny.skills.maps.near_space import Thing, locate
from ontogeny.skills.tasks.affordances import Affordances
from ontogeny.skills.tasks.events import Demonstration, Moment, find_carries
from ontogeny.skills.tasks.lessons import learn_by_watching
from ontogeny.skills.tasks.task import understand
from ontogeny.skills.tasks.viewpoint import as_seen_from, side_towards
from ontogeny.skills.vision.blobs import WIDTH

_EVERY = 3
"""Ticks between looks: ten a second catch any pause of a person's hand."""
_UPON = 0.085
"""[m] A hand whose middle is this near a toy's is upon it."""
_SAME_SIZE, _SLIVER = 0.1, 0.3
"""By how much a toy's size may seem to differ if it is whole; and if it is to count as seen."""
_ATTENTION = 0.5
"""How far the gaze goes from the middle of the table to the hand, so as to keep both in view."""


class WatchTask(ObjectLeaf):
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
    details: dict[str, Any] | None = Input("What else to ask for: `most`, `grip`.", default=None)
    tree: dict[str, Any] = Output("A tree document, for `run_tree`.")

    def run(self) -> Steps:
        mind, middle = self.mind, self.viewpoints()[-1]
        yield from self.meet()
        mind.situation.shown = shown = yield from self._watch(middle)
        moments, side = shown.moments, side_towards(shown.to_person)
        if mind.learns("task"):
            learn_by_watching(Affordances(mind.brain.extras), moments)
        if self.viewpoint == "demonstrator":
            moments = as_seen_from(side, moments, middle)
        task = understand(*find_carries(moments), self.copy)
        self.report("moves", len(task.goals))
        if not task.goals:
            raise Failure("no toy was seen to move")
        moves = [told(task, index) for index in range(len(task.goals))]
        self.note("demonstration", moves=moves, steps=task.steps(), side=side)
        self.tree = plan(task, described(shown.looks, {}) if shown.looks else None)

    def _watch(self, middle: Array) -> Eventually:
        mind, head = self.mind, self.mind.anatomy.head
        began, first = mind.glimpse.time, dict(mind.situation.near.things)
        views, hands = [(Moment(0.0, first), mind.glimpse)], []
        for tick, _ in enumerate(self.request("show_task", kind=self.task, **self.details or {})):
            yield
            if (tick + 1) % _EVERY:
                continue
            hand = mind.glimpse.point(self.eyes, mind.spec.worn["hand"])
            views.append((self._moment(began, first, hand), mind.glimpse))
            if hand is not None:
                hands.append(hand)
                point = middle + _ATTENTION * (hand - middle)
                self.send(gaze_posture(self.eyes, mind.anatomy, mind.posture, point), head)
        # The hand may have hidden the last move, or taken it out of view.
        for point in (middle, *self.viewpoints()):
            yield from self.look_at(point)
            yield
            views.append((self._moment(began, first, None), mind.glimpse))
        height, width = mind.observation.frames[0].image.shape[:2]
        shares, nowhere = np.array([1, width / height]) / WIDTH, np.full(2, np.nan)
        eye = [glimpse.blobs[0] for _, glimpse in views]
        pixels = {
            name: 0.5 + shares * [seen[name].centre if name in seen else nowhere for seen in eye]
            for name in first
        }
        looks = mind.situation.finder.looks if mind.situation.finder else {}
        to_person = hands[0] + hands[-1] - 2 * middle if hands else -middle
        return Demonstration([moment for moment, _ in views], looks, pixels, to_person)

    def _moment(self, began: float, first: Mapping[str, Thing], hand: Array | None) -> Moment:
        """Return what is in view, and bring each toy's last known place up to date."""
        glimpse, places = self.mind.glimpse, self.mind.situation.near.things
        things = {}
        for name, known in first.items():
            # What is partly hidden may pass for something smaller, and somewhere else.
            thing = locate(self.eyes, name, [glimpse])
            thing = thing.as_known(known) if thing and known.whole else thing
            off = abs(np.log(thing.size / known.size)) if thing and known.whole else 0.0
            if thing and off < _SLIVER:
                things[name] = replace(thing, whole=thing.whole and off < _SAME_SIZE)
        places |= {name: thing for name, thing in things.items() if thing.whole}
        ways = {
            name: hand - thing.centre
            for name, thing in (places | things).items()
            if hand is not None and first[name].height
        }
        touched = {name: way for name, way in ways.items() if length(way) < _UPON}
        self.note("watching", time=glimpse.time - began)
        return Moment(glimpse.time - began, things, touched)
