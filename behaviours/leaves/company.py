"""Keeping company: what a robot does with its eyes while it waits to be shown something."""

from ontogeny.behaviours.engine.leaf import Input, Steps
from ontogeny.behaviours.leaves.moving import RobotLeaf
from ontogeny.skills.control.inverse import gaze_posture

_EVERY = 5
"""Ticks between looks."""
_DWELL_S = 0.9, 2.4


class GazeAbout(RobotLeaf):
    """Look from toy to toy, and follow the caregiver's hand when it comes. The arm keeps still."""

    seconds: float = Input("For how long.", default=5.0, ge=0)

    def run(self) -> Steps:
        mind, context, model = self.mind, self.context, self.mind.brain.model
        end, bored = context.after(self.seconds), 0
        if not (model and mind.anatomy.head):
            while context.tick < end:
                mind.toys_in(mind.glimpse)  # it cannot turn to them, but still sees them
                for _ in range(_EVERY):
                    yield
            return
        chance = mind.chance("idling")
        while context.tick < end:
            if (hand := mind.glimpse.point(model, mind.spec.worn["hand"])) is not None:
                self.send(gaze_posture(model, mind.anatomy, mind.posture, hand), mind.anatomy.head)
                bored = context.after(_DWELL_S[0])
            elif context.tick >= bored:
                toys = [mind.glimpse.point(model, toy) for toy in mind.toys_in(mind.glimpse)]
                sights = [*(toy for toy in toys if toy is not None), self.viewpoints()[-1]]
                yield from self.look_at(sights[chance.integers(len(sights))])
                bored = context.after(chance.uniform(*_DWELL_S))
            for _ in range(_EVERY):
                yield
