"""What a spectator needs to draw the simulated world, later or in another process."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import mujoco
import numpy as np
from pydantic import TypeAdapter

from ontogeny.hardware.bodies.body import Body
from ontogeny.hardware.bodies.settings import CameraSettings
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Array, BodySpec, Image
from ontogeny.hardware.sim.individual import Individual
from ontogeny.hardware.sim.render import View
from ontogeny.hardware.sim.robot import SimulatedRobot
from ontogeny.hardware.sim.scene import Light
from ontogeny.hardware.sim.toys import Piece
from ontogeny.hardware.sim.world import UNSEEN, World


class Scenery(NamedTuple):
    """The world at one tick. Its robot is described apart, since that never changes."""

    setting: str
    """JSON: what seldom changes, such as the toys on the table and the light."""
    pose: Array
    """Every joint of the robot and the toys, then the place and turn of each puppet part."""


@dataclass(frozen=True)
class _Robot:
    body: Body
    model: str
    folder: str
    spec: BodySpec
    focals: list[float]


class Sketcher:
    """Takes a world's scenery in a few microseconds, and changes nothing in it."""

    def __init__(self, robot: SimulatedRobot) -> None:
        self._robot = robot
        self._parts: tuple[Any, ...] = (None,) * 6
        self._setting = ""

    @cached_property
    def robot(self) -> str:
        """JSON, from which a `Puppet` is made."""
        world = self._robot.world
        own, blueprint = world.individual, world.individual.blueprint.copy()
        blueprint.compile()
        body = world.body.model_copy(update={"rig": ""})
        robot = _Robot(body, blueprint.to_xml(), blueprint.modelfiledir, own.spec, [*own.focals])
        return TypeAdapter(_Robot).dump_json(robot).decode()

    def now(self) -> Scenery:
        world, camera = self._robot.world, self._robot.camera
        data, cloth, figure = world.data, world.tablecloth, world.figure_shown
        parts = world.model, world.light, camera, world.camera_turns, cloth, figure
        if any(new is not old for new, old in zip(parts, self._parts, strict=True)):
            self._parts = parts
            setting = {
                "table": world.table,
                "pieces": [asdict(piece) for piece in world.pieces.values()],
                "finger_growth": world.finger_growth,
                "camera_turns": world.camera_turns.tolist(),
                "light": world.light.model_dump(),
                "tablecloth": cloth,
                "figure": figure,
                "camera": camera.model_dump(include={"width", "noise", "covered"}),
            }
            self._setting = json.dumps(setting, default=np.ndarray.tolist)
        pose = np.concatenate([data.qpos, data.mocap_pos.ravel(), data.mocap_quat.ravel()])
        return Scenery(self._setting, pose)


@contextmanager
def _explained() -> Iterator[None]:
    """Scenery may come from a damaged log, or name mesh files that this computer lacks."""
    try:
        yield
    except (ValueError, TypeError, KeyError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise BadInput(f"the robot's world cannot be rebuilt for drawing: {cause}") from error


class Puppet:
    """A copy of a world that is only ever posed."""

    def __init__(self, robot: str) -> None:
        with _explained():
            told = TypeAdapter(_Robot).validate_json(robot)
            blueprint = mujoco.MjSpec.from_string(told.model)
            blueprint.modelfiledir = told.folder
            zeros, focals = np.zeros(len(told.spec.joints)), np.array(told.focals)
            self.world = World(told.body, Individual(blueprint, told.spec, zeros, focals))
        self._robot = SimulatedRobot(self.world, seed=0)
        self._setting = ""
        self._built: Any = None

    def take(self, scenery: Scenery) -> None:
        with _explained():
            self._take(scenery)

    def _take(self, scenery: Scenery) -> None:
        world = self.world
        if scenery.setting != self._setting:
            self._arrange(json.loads(scenery.setting))
            self._setting = scenery.setting
        data, joints = world.data, world.model.nq
        places, turns = np.split(scenery.pose[joints:], [3 * world.model.nmocap])
        data.qpos, data.mocap_pos = scenery.pose[:joints], places.reshape(-1, 3)
        data.mocap_quat = turns.reshape(-1, 4)
        mujoco.mj_kinematics(world.model, data)

    def eye_images(self) -> tuple[Image, ...]:
        return tuple(frame.image for frame in self._robot.observe().frames)

    def views(self) -> list[View]:
        return [self._robot.view(eye) for eye in (0, 1)]

    def shown(self) -> np.ndarray:
        """Return the ids of the geoms that a camera sees."""
        return np.flatnonzero(self.world.model.geom_group != UNSEEN)

    def _arrange(self, setting: dict[str, Any]) -> None:
        world = self.world
        built = setting["table"], setting["pieces"], setting["finger_growth"]
        if built != self._built:
            world.finger_growth = setting["finger_growth"]
            pieces = [Piece(**piece) for piece in setting["pieces"]]
            world.furnish(setting["table"], pieces)
            self._built = built
        world.camera_turns = np.array(setting["camera_turns"])
        world.light, world.tablecloth = Light(**setting["light"]), setting["tablecloth"]
        self._robot.camera = CameraSettings(**setting["camera"])
        world.hide_figure()
        if setting["figure"]:
            world.show_figure(np.zeros(3), 0, *np.eye(3)[:2])
