"""The simulated caregiver: answers the robot's requests, and makes a scene's events happen."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import mujoco
import numpy as np

from ontogeny.hardware.bodies.settings import ToySettings
from ontogeny.hardware.documents import BadInput, suggest
from ontogeny.hardware.interface import Array, Reply, Request
from ontogeny.hardware.sim.events import Happenings
from ontogeny.hardware.sim.robot import SimulatedRobot
from ontogeny.hardware.sim.scene import Scene
from ontogeny.hardware.sim.toys import Piece, lay_out

Steps = Generator[None, None, None]
HAND_HEIGHT = 0.09
"""Below this [m], the robot's hand is in the way of toys."""


class RefusalError(Exception):
    """Raised by a routine, with the reason that the robot is given."""


@dataclass(frozen=True)
class Arrangement:
    """The table and its toys, exactly as they were."""

    table: bool
    pieces: list[Piece]
    poses: dict[str, Array]
    """Each toy's centre and quaternion."""


class Routine:
    """Something that the caregiver does when asked `what`. Each `yield` in `run` is one tick."""

    what: ClassVar[str]

    def __init__(self, caregiver: "SimulatedCaregiver", request: Request) -> None:
        self.caregiver, self.details = caregiver, request.details
        self.world, self.chance = caregiver.world, caregiver.chance

    def run(self) -> Steps:
        raise NotImplementedError


class SimulatedCaregiver:
    def __init__(
        self, robot: SimulatedRobot, chance: np.random.Generator, routines: Iterable[type[Routine]]
    ) -> None:
        self.robot, self.world, self.chance = robot, robot.world, chance
        self.toys = ToySettings()
        self.scene = Scene()
        self.shown: Any = None
        """What the last demonstration meant, for later routines and the referee."""
        self.volunteer: Callable[[], Steps] | None = None
        """How a person shows a task through the caregiver's hand, in place of an invented one."""
        self._routines = {routine.what: routine for routine in routines}
        self._doing: Steps | None = None
        self._reply = Reply("done")
        self._happenings = Happenings(robot, self.scene, chance)

    def ask(self, request: Request) -> None:
        self.cancel()
        if request.what in self._routines:
            self._doing = self._routines[request.what](self, request).run()
            self._reply = Reply("pending")
        else:
            fix = suggest(request.what, sorted(self._routines))
            self._reply = Reply("refused", f"nobody knows '{request.what}'; {fix}")

    def poll(self) -> Reply:
        return self._reply

    def cancel(self) -> None:
        if self._doing:
            self._doing.close()
            self._doing, self._reply = None, Reply("refused", "the request was withdrawn")
            self.world.hide_figure()

    def begin(self, scene: Scene) -> None:
        """Start a scene: set it out, unless the robot's arm is where the table should go."""
        (near, far), (right, left) = self.world.body.table.x, self.world.body.table.y
        places = [(f"the {colour} toy", toy.at) for colour, toy in scene.toys.items()]
        places += [(f"the place to move {event.move} to", event.to) for event in scene.events]
        for what, at in places:
            if at and not (near < at[0] < far and right < at[1] < left):
                raise BadInput(
                    f"{what} is off the table, at {list(at)}; keep x between {near:g} and {far:g}, "
                    f"and y between {right:g} and {left:g}"
                )
        self.cancel()
        self.scene, self.shown = scene, None
        self._happenings = Happenings(self.robot, scene, self.chance)
        self.world.light, self.world.tablecloth = scene.light, scene.tablecloth
        if not scene.table:
            self.world.furnish(False, [])
        elif self.table_fits():
            self.world.furnish(True, self.new_layout())

    def carry_on(self, scene: Scene) -> None:
        """Take up a scene with the toys as they lie, and with none of its events to come."""
        self.cancel()
        self.scene, self.shown = scene.model_copy(update={"events": []}), None
        self._happenings = Happenings(self.robot, self.scene, self.chance)
        self.world.light, self.world.tablecloth = scene.light, scene.tablecloth
        self.arrange(self.arrangement())

    def arrangement(self) -> Arrangement:
        links = {name: self.world.data.body(f"toy/{name}") for name in self.world.pieces}
        poses = {name: np.concatenate([link.xpos, link.xquat]) for name, link in links.items()}
        return Arrangement(self.world.table, list(self.world.pieces.values()), poses)

    def arrange(self, earlier: Arrangement) -> None:
        """Put everything back as it was."""
        self.world.furnish(earlier.table, earlier.pieces)
        for piece in earlier.pieces:
            pose = earlier.poses[piece.colour]
            self.world.put_toy(piece.colour, pose[:3])
            if not piece.flat:
                self.world.data.joint(f"toy/{piece.colour}").qpos = pose
        mujoco.mj_kinematics(self.world.model, self.world.data)

    def table_fits(self) -> bool:
        return self.world.table or bool(self.world.marker_centres()[:, 2].min() > 0.02)

    def new_layout(self) -> list[Piece]:
        hand = [point for point in self.world.marker_centres() if point[2] < HAND_HEIGHT]
        return lay_out(self.scene, self.world.body.play_area, self.toys.size, hand, self.chance)

    def layout(self) -> dict[str, Array]:
        return {colour: self.world.toy_centre(colour) for colour in self.world.pieces}

    def step(self) -> None:
        """Do one tick's worth of what was asked, and whatever the scene has due."""
        if self._doing:
            try:
                next(self._doing)
            except StopIteration:
                self._doing, self._reply = None, Reply("done")
            except RefusalError as refusal:
                self._doing, self._reply = None, Reply("refused", str(refusal))
        self._happenings.step()
