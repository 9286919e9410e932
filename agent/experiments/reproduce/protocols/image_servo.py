"""The roadmap paper's servo of section II-B: one fixed camera, and the hand's markers in pixels."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ontogeny.agent.experiments.reproduce.protocols.bench import Bench
from ontogeny.behaviours.engine.leaf import Failure
from ontogeny.skills.arrays import Array, length, rotations
from ontogeny.skills.control.inverse import hand_posture
from ontogeny.skills.methods.forward import slopes_of
from ontogeny.skills.methods.image_tasks import task_features
from ontogeny.skills.methods.jacobians import Estimator
from ontogeny.skills.methods.priority import prioritised
from ontogeny.skills.methods.regression import Predict
from ontogeny.skills.vision.blobs import Palette

Features = Callable[[Array], Array]
"""From (..., 6) pixels to what a servo regulates."""
Pixels = Callable[[Array], Array]
"""From (posture, joint) to (posture, 6): where some model puts the markers in the image."""
LEAST = 0.003
"""[rad] A shorter move is mostly the encoders' noise, and no estimator is told of it."""
_STRIDE, _WIGGLE = 0.1, 0.05
"""[rad] The most that a joint moves in an iteration; and in the offline motions."""
_PLAIN = 1e-6
_DRAWS = 30


class Look(NamedTuple):
    joints: Array
    pixels: Array


class Modelled:
    """A Jacobian that a model of the body gives for the present posture."""

    def __init__(self, bench: Bench, joints: list[int], predict: Predict) -> None:
        self._mind, self._joints, self._predict = bench.mind, joints, predict

    @property
    def jacobian(self) -> Array:
        return slopes_of(self._predict, self._mind.observation.joints)[1][:, self._joints]

    def update(self, joints: Array, features: Array) -> None:
        """It learns nothing."""


class ImageServo:
    """The head looks at the resting hand and stays there. That picture is the goal."""

    def __init__(self, bench: Bench) -> None:
        self.bench, self._model = bench, bench.leaf.body
        mind = bench.mind
        self.arm = mind.anatomy.arm
        self._palette = Palette(mind.spec.hues)
        self._colours = [name.removesuffix(" marker") for name in mind.markers]
        bench.do(bench.leaf.rest_arm())
        bench.do(bench.leaf.look_at(self._model.hand_pose(mind.posture).markers.mean(axis=0)))
        self._home, self.goal = mind.posture, self.look().pixels

    def tasks(self, pixels: Array) -> Array:
        return task_features(pixels, self.goal)

    def chain(self, postures: Array) -> Array:
        """Return the pixels that the learned chain expects."""
        camera = self._model.cameras(self._home)[0]
        return camera.project(self._model.hand_pose(postures).markers).reshape(-1, 6)

    def look(self) -> Look:
        observation = self.bench.mind.observation
        patches = self._palette.find(observation.frames[0].image)
        for colour in self._colours:
            if not patches.get(colour) or patches[colour][0].clipped:
                raise Failure(f"the {colour} marker is out of sight")
        pixels = np.concatenate([patches[colour][0].centre for colour in self._colours])
        return Look(observation.joints[self.arm], pixels)

    def go(self, posture: Array) -> Look:
        self.bench.do(self.bench.leaf.travel(posture))
        return self.look()

    def start(self, chance: np.random.Generator, off_px: float, turned_deg: float) -> Array:
        """Draw a posture that shows every marker, with the hand off centre and turned."""
        model, anatomy = self._model, self.bench.mind.anatomy
        camera, hand = model.cameras(self._home)[0], model.hand_pose(self._home)
        middle = hand.markers.mean(axis=0)
        for _ in range(_DRAWS):
            way = chance.uniform(0, 2 * np.pi)
            shift = camera.rotation[:, :2] @ [np.cos(way), np.sin(way)] * off_px / camera.focal
            angle = np.radians(turned_deg) * chance.choice([-1, 1])
            turn = rotations(camera.rotation[:, 2], angle)
            point = middle + shift * camera.local(middle)[2] + turn @ (hand.grasp_point - middle)
            posture = hand_posture(
                model, anatomy, self._home, point, turn @ hand.jaw, approach=turn @ hand.approach
            )
            try:
                seen = self.go(posture)
            except Failure:
                continue
            # A marker that is half hidden seems to be elsewhere.
            if np.abs(seen.pixels - self.chain(posture[None])).max() < 1.5:
                return posture
        raise Failure("no starting posture was found that shows all three markers")

    def simple_motions(self, around: Array, count: int) -> list[tuple[Look, Look]]:
        """Move one joint at a time, out to either side and back. Return the looks about each."""
        moves, before = [], self.go(around)
        for number in range(count):
            joint, way = number // 4 % len(self.arm), (1, -1, -1, 1)[number % 4]
            self._nudge(way * _WIGGLE * np.eye(len(self.arm))[joint])
            try:
                moves.append((before, before := self.look()))
            except Failure:
                continue
        return moves

    def iterate(
        self,
        before: Look,
        estimator: Estimator,
        features: Features,
        tasks: Sequence[slice],
        gain: float,
        online: bool,
    ) -> Look:
        """Make one move by the paper's equation 10, and look again."""
        error, jacobian = features(self.goal) - features(before.pixels), estimator.jacobian
        change = prioritised([(jacobian[rows], error[rows]) for rows in tasks], _PLAIN)
        self._nudge(gain * change)
        after = self.look()
        if online:
            teach(estimator, features, [(before, after)])
        return after

    def modelled(self, pixels: Pixels) -> Modelled:
        """Return the tasks' Jacobian by some model of where the markers are."""
        return Modelled(self.bench, self.arm, lambda postures: self.tasks(pixels(postures)))

    def _nudge(self, change: Array) -> None:
        self.bench.do(self.bench.leaf.nudge(self.arm, change, _STRIDE))


def teach(estimator: Estimator, features: Features, moves: Sequence[tuple[Look, Look]]) -> None:
    for before, after in moves:
        if length(move := after.joints - before.joints) > LEAST:
            estimator.update(move, features(after.pixels) - features(before.pixels))
