"""Leaves that any stage may use."""

from typing import Any, Literal

from ontogeny.behaviours.engine.leaf import Failure, Input, Output, Steps
from ontogeny.behaviours.leaves.moving import ARM_PACE, RobotLeaf
from ontogeny.behaviours.mind import Situation
from ontogeny.skills.maps.learning import learn


class Ask(RobotLeaf):
    """Ask the caregiver for something, and wait until it is done. Fails if it is refused."""

    what: str = Input("set_out, clear_table, make_room, stand_in_front, gesture, set_out_again...")
    details: dict[str, Any] | None = Input("What else the caregiver needs to know.", default=None)

    def run(self) -> Steps:
        what, mind = self.what, self.mind
        if what in ("set_out", "set_out_again", "clear_table"):
            mind.situation = Situation()
        yield from self.request(what, **self.details or {})
        if what == "make_room":
            mind.situation = Situation(table=False)


class Rest(RobotLeaf):
    """Bring the arm to its rest posture, out of the eyes' way. A held toy stays in the hand."""

    def run(self) -> Steps:
        yield from self.rest_arm()


class MoveJoints(RobotLeaf):
    """Move joints, by name, to positions [rad, or m for a slide]."""

    to: dict[str, float] = Input("Each joint's position.")
    seconds: float = Input("The least time to take.", default=0.5, ge=0)

    def run(self) -> Steps:
        anatomy, goal, joints = self.mind.anatomy, self.mind.posture, []
        for name, position in self.to.items():
            if name not in anatomy.names:
                raise Failure(f"no joint is called {name}; there are {', '.join(anatomy.names)}")
            joints.append(joint := anatomy.names.index(name))
            goal[joint], low, high = position, anatomy.low[joint], anatomy.high[joint]
            if not low <= position <= high:
                raise Failure(f"{name} goes from {low:g} to {high:g}, not to {position:g}")
        yield from self.follow([goal], joints, ARM_PACE, self.seconds)
        if not all(abs(self.mind.commanded[joint] - goal[joint]) < 1e-6 for joint in joints):
            raise Failure("the arm stopped short of the table or the body")


class Knows(RobotLeaf):
    """Succeed if the robot has a model of that part of its body."""

    part: Literal["eyes", "arm"] = Input("Which.")

    def run(self) -> None:
        model = self.mind.brain.model
        if not model or (self.part == "arm" and not model.hand):
            raise Failure(f"the robot has no model of its {self.part} yet")


class Learn(RobotLeaf):
    """Fit the body's model to all that has been seen. A fit that diverges keeps the old model."""

    def run(self) -> Steps:
        mind, brain = self.mind, self.mind.brain
        if not mind.has_news:
            return
        mind.has_news = False
        seed = int(mind.chance("fits").integers(2**32))
        lesson = yield from self.think(learn, brain.model, mind.anatomy, brain.sightings, seed)
        self.note("lesson", error_px=lesson.error_px, trouble=lesson.trouble)
        if lesson.model:
            brain.model = lesson.model
        elif not brain.model or (brain.sightings.of_hand.any() and not brain.model.hand):
            raise Failure(f"nothing could be learned: {lesson.trouble}")


class CheckBody(RobotLeaf):
    """Look at the hand, to notice whether the body has changed."""

    def run(self) -> Steps:
        mind, model = self.mind, self.mind.brain.model
        if model and model.hand and mind.learning.arm:
            for aside in (0.0, 0.05):
                yield from self.look_at(model.hand_pose(mind.posture).grasp_point + aside)
                yield from self.watch_hand(learn=False)
                if mind.brain.doubt_since is None:
                    return


class ChooseToy(RobotLeaf):
    """Pick at random one of the toys that could be grasped: remembered, or else in view."""

    wanted: str = Input("A colour to pick whatever is there, or any.", default="any")
    toy: str = Output("Its colour.")

    def run(self) -> None:
        mind, near = self.mind, self.mind.situation.near
        if self.wanted != "any":
            self.toy = self.wanted
            return
        toys = [c for c, thing in near.things.items() if thing.height and not near.on_top_of(c)]
        toys = toys if near.things else mind.toys_in(mind.glimpse)
        if not toys:
            raise Failure("the robot has seen no toy to choose from")
        self.toy = sorted(toys)[mind.chance("choices").integers(len(toys))]
