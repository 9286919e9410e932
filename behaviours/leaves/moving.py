"""The base of robot leaves: finding toys, and keeping an eye on one's own hand."""

import numpy as np

from ontogeny.behaviours.engine.leaf import Failure, Steps
from ontogeny.behaviours.leaves.motion import ARM_PACE, EXPERIENCE_KEPT, Eventually, MovingLeaf
from ontogeny.skills.arrays import UP, Array
from ontogeny.skills.control.inverse import facing_jaw, hand_posture
from ontogeny.skills.maps.near_space import Thing, half_seen, locate
from ontogeny.skills.maps.uncertainty import Uncertainty
from ontogeny.skills.vision.radiometric import expected_looks, misplacement

__all__ = ["ARM_PACE", "Eventually", "RobotLeaf", "above"]

_SURPRISING = 2.0, 5
"""A hand is out of place beyond this many pixels and this many times the expected error."""
_ESTRANGED = 5.0
"""[px] A robot that may not learn can only say that its hand is so far out of place."""
_SURE = EXPERIENCE_KEPT + 24
"""With less experience than this the body is still being learned, and errors are no surprise."""
_FARTHER = [(0.3, -0.35, 0), (0.3, 0.35, 0), (0, 0.5, 0)]
"""[m] From the middle of the play area, where else to look for a toy that is not in it."""


class RobotLeaf(MovingLeaf):
    abstract = True

    def viewpoints(self) -> list[Array]:
        """Return the points to look at in turn, in order to have seen the whole near space."""
        middle = np.append(self.eyes.play_area.mean(axis=0), 0.0)
        if not self.mind.anatomy.head:
            return [middle]
        return [middle + np.array([0.02, side, 0]) for side in (-0.25, 0.2)] + [middle]

    def scan(self, wide: bool = False) -> Steps:
        """Look over the near space, or beyond it too, and bring the memory of it up to date."""
        mind, glimpses, points = self.mind, [], self.viewpoints()
        if wide and mind.anatomy.head:
            points = [points[-1] + offset for offset in _FARTHER] + points
        for point in points:
            yield from self.look_at(point)
            glimpses.append(mind.glimpse)
            if self.at_rest():
                yield from self.watch_hand(learn=False)
        held = mind.situation.held
        colours = dict.fromkeys(colour for seen in glimpses for colour in mind.toys_in(seen))
        found = {c: locate(self.eyes, c, glimpses) for c in colours if not held or c != held.colour}
        mind.situation.near.survey({colour: thing for colour, thing in found.items() if thing})

    def glance_at(self, colour: str) -> Eventually:
        """Look where a toy is remembered, or seen. Returns it as seen there, or None."""
        mind, near = self.mind, self.mind.situation.near
        thing = near.things.get(colour) or locate(self.eyes, colour, [mind.glimpse])
        if thing:
            yield from self.look_at(thing.centre)
            if thing := locate(self.eyes, colour, [mind.glimpse]):
                near.notice(colour, thing)
        return thing

    def find(self, colour: str) -> Eventually:
        """Return the toy of a colour, with the gaze on it.

        If it does not show whole, the arm gets out of the way: to rest, and then elsewhere.
        """
        mind, near = self.mind, self.mind.situation.near
        finder = mind.situation.finder
        names = [*mind.spec.hues, *(finder.looks if finder else ())]
        if colour not in names:
            known = ", ".join(names)
            raise Failure(f"toys go by their colours, and '{colour}' is not one of {known}")
        seen = yield from self.glance_at(colour)
        for make_way in (self.rest_arm, self._hand_aside):
            if colour in near.things and (
                near.on_top_of(colour) or (seen and near.things[colour].whole)
            ):
                break
            rough = near.things.get(colour) if seen else None
            if mind.brain.model and mind.brain.model.hand:
                yield from make_way()
            if not rough:
                yield from self.scan(wide=True)
            seen = yield from self.glance_at(colour)
        # Fixed cameras cannot turn to a toy that has rolled out of the sight of one of them.
        lost = colour not in near.things and not mind.anatomy.head
        if lost and (guess := half_seen(self.eyes, colour, mind.glimpse)):
            near.notice(colour, guess)
        if colour not in near.things:
            others = ", ".join(near.things) or "nothing"
            raise Failure(f"there is no {colour} toy in sight; the robot sees {others}")
        return near.things[colour]

    def watch_hand(self, learn: bool = True) -> Steps:
        """Learn from the sight of the hand, and notice if the body has changed.

        Two looks in a row at a hand out of place begin a new era of the body's model.
        """
        mind, brain, glimpse = self.mind, self.mind.brain, self.mind.glimpse
        model, before = brain.model, brain.sightings
        off = None
        if model and model.hand and brain.experience >= _SURE:
            off = misplacement(expected_looks(model, glimpse.posture), glimpse.blobs, mind.markers)
        if not mind.learning.arm:
            if off and off > _ESTRANGED:
                self.note("estranged", off_px=round(off, 1))
            return
        if learn or (off or 0) > _SURPRISING[0]:
            mind.note_hand()
        if off is None or not model:
            return
        if off > _SURPRISING[0]:
            sure = yield from self.think(Uncertainty, model, before, mind.anatomy.baseline)
            off *= off > _SURPRISING[0] + _SURPRISING[1] * sure.pixels(glimpse.posture)
        if off <= _SURPRISING[0]:
            brain.doubt_since = None
        elif brain.doubt_since is None:
            brain.doubt_since = int(brain.sightings.look[-1])
        else:
            brain.model, brain.doubt_since = model.changed(brain.doubt_since), None
            self.body_changed(f"the hand is {off:.0f} px from where the model puts it")

    def _hand_aside(self) -> Steps:
        """Hold the hand high over the play area's other end, to see what it hides at rest."""
        mind, model = self.mind, self.body
        resting = model.hand_pose(mind.anatomy.rest).grasp_point
        middle = model.play_area.mean(axis=0)
        end = model.play_area[int(resting[1] <= middle[1]), 1]
        point = np.array([middle[0], end, resting[2]])
        start = np.where(
            np.isin(range(len(mind.posture)), mind.anatomy.arm), mind.anatomy.rest, mind.posture
        )
        yield from self.travel(
            hand_posture(model, mind.anatomy, start, point, facing_jaw(model, point))
        )


def above(thing: Thing, height: float) -> Array:
    return thing.centre + UP * height
