"""The referee knows the truth. It scores the robot, which never hears from it."""

import itertools

import numpy as np

from ontogeny.hardware.interface import Array
from ontogeny.hardware.sim import scripts
from ontogeny.hardware.sim.caregiver import SimulatedCaregiver
from ontogeny.hardware.sim.routines import Stance
from ontogeny.hardware.sim.scene import FLAT

REFERENCE_WIDTH = 320
"""Pixel errors are given for an image this wide, whatever the camera's resolution."""
SPOT_TOLERANCE = 0.02
BESIDE = 0.11
"""The farthest apart [m] that two toys can be and still be side by side."""


class Referee:
    def __init__(self, caregiver: SimulatedCaregiver) -> None:
        self._caregiver, self._robot, self._world = caregiver, caregiver.robot, caregiver.world

    def objects(self) -> dict[str, Array]:
        """Return each toy's centre [m]."""
        return self._caregiver.layout()

    def solids(self) -> list[str]:
        """Return the toys that the scene has for grasping."""
        toys = self._caregiver.scene.toys
        covered = [self.goal(), *(toy.on for toy in toys.values())]
        return [name for name, toy in toys.items() if toy.shape not in FLAT and name not in covered]

    def goal(self) -> str | None:
        """Return what a grasped toy should be put on."""
        scene = self._caregiver.scene
        return scene.goal or next((c for c, toy in scene.toys.items() if toy.shape == "mat"), None)

    def height_above_table(self, toy: str) -> float:
        return float(self._world.toy_centre(toy)[2]) - self._world.pieces[toy].height / 2

    def grasp_point(self) -> Array:
        return self._world.grasp_point()

    def gap_between(self, toy: str, under: str) -> float:
        """Return the height [m] of a toy's foot above another's top."""
        lower = self.height_above_table(under) + self._world.pieces[under].height
        return self.height_above_table(toy) - lower

    def pinching(self) -> bool:
        return bool(self._world.touch.min() > 0)

    def gaze_error(self, toy: str, centres: Array) -> float:
        """Return the worse eye's distance [px] from the toy to its centre of gaze.

        `centres` are given from the middle of each image.
        """
        errors = []
        for eye, centre in enumerate(centres):
            view = self._robot.view(eye)
            x, y, depth = view.local(self._world.toy_centre(toy))
            seen = np.array([x, y]) / depth * view.focal * REFERENCE_WIDTH / view.width
            errors.append(float(np.linalg.norm(seen - centre)) if depth > 0 else np.inf)
        return max(errors)

    def limbs(self) -> tuple[Array, Array]:
        """Return the unit directions of the robot's upper arm and forearm in its torso frame.

        They are the two longest spans between successive arm joints. A body's model stands upright
        and faces along x, so its torso frame is the world's.
        """
        model, data, spec = self._world.model, self._world.data, self._robot.spec
        joints = [model.joint(spec.joints[index].name).id for index in spec.indices("arm")]
        points = data.xanchor[joints]
        # A model may anchor a joint anywhere along its axis; the limb starts abreast of the next.
        for index, axis in reversed(list(enumerate(data.xaxis[joints[:-1]]))):
            points[index] += axis * ((points[index + 1] - points[index]) @ axis)
        spans = [b - a for a, b in itertools.pairwise(points)]
        lengths = np.linalg.norm(spans, axis=1)
        upper, fore = (spans[index] / lengths[index] for index in sorted(lengths.argsort()[-2:]))
        return upper, fore

    def shown_limbs(self) -> tuple[Array, Array] | None:
        """Return the same of the caregiver, while a gesture is being shown."""
        stance = self._caregiver.shown
        return stance.limbs() if isinstance(stance, Stance) and stance.gesturing else None

    def moves_shown(self) -> int:
        script = self._caregiver.shown
        return len(script.moves) if isinstance(script, scripts.Script) else 0

    def collided(self) -> bool:
        """Say whether the arm is touching the table or the rest of the robot."""
        model, contacts = self._world.model, self._world.data.contact
        toys = [model.body(f"toy/{name}").id for name in self._world.pieces]
        return bool((~np.isin(model.geom_bodyid[contacts.geom], toys).any(axis=1)).any())

    def task_errors(self) -> list[float] | None:
        """Return how far each goal of the task is from holding [m]; infinity for a false relation.

        None unless the caregiver has shown a task and set the toys out again.
        """
        script = self._caregiver.shown
        if not isinstance(script, scripts.Script) or not script.again:
            return None
        return [self._goal_error(move, script) for move in script.moves if move.how != "aside"]

    def _goal_error(self, move: scripts.Move, script: scripts.Script) -> float:
        now, pieces = self.objects(), self._world.pieces
        if not {move.toy, *move.others} <= now.keys():
            return np.inf
        centre, toy = now[move.toy], pieces[move.toy]
        spot = np.mean([now[name] for name in move.others] or [np.append(move.spot, 0)], axis=0)
        offset, other = (centre - spot)[:2], pieces[move.others[0]] if move.others else toy
        apart = float(np.linalg.norm(offset))
        if move.how == "on":
            rests = abs(self.gap_between(move.toy, other.colour)) < 0.005
            return 0.0 if rests and apart < other.size / 2 else np.inf
        if abs(self.height_above_table(move.toy)) > 0.01:
            return np.inf
        if move.how == "in":
            return 0.0 if apart < (other.size - toy.size) / 2 else np.inf
        if move.how in scripts.SIDES:
            on_that_side = offset @ scripts.SIDES[move.how] > apart * np.cos(np.pi / 4)
            return 0.0 if on_that_side and apart < BESIDE else np.inf
        if move.how == "place_of":
            return float(np.linalg.norm((centre - script.start[other.colour])[:2]))
        return apart
