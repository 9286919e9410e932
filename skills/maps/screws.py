"""Joints as screws: a product-of-exponentials chain, which needs no link lengths or frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ontogeny.skills.arrays import Array, cross, rotations, turn


@dataclass(frozen=True)
class Carried:
    """Where a chain of n joints stands, for one posture or for each of many."""

    turns: Array
    """(..., n + 1, 3, 3): the rotation since rest before the first joint, and after each."""
    shift: Array
    """(..., 3): the translation that goes with the last of them."""
    axes: Array
    points: Array
    slides: np.ndarray

    @property
    def turn(self) -> Array:
        return self.turns[..., -1, :, :]

    def move(self, point: Array) -> Array:
        """Return where the end of the chain has taken what was at `point` at rest."""
        return turn(self.turn, point) + self.shift

    def velocities(self, point: Array) -> Array:
        """Return (n, 3): how a point fixed to the end of the chain moves with each joint."""
        return np.where(self.slides[:, None], self.axes, cross(self.axes, point - self.points))

    def spins(self) -> Array:
        """Return (n, 3): how the end of the chain turns with each joint."""
        return self.axes * ~self.slides[:, None]


@dataclass(frozen=True)
class Screws:
    """Each joint's unit axis and a point on it, in the base frame, with the body at `rest`."""

    axes: Array
    points: Array
    slides: np.ndarray
    rest: Array

    def carry(self, posture: Array, chain: Sequence[int]) -> Carried:
        """Move the joints `chain`, each of which carries the next, to one or many postures."""
        index = np.array(chain, dtype=int)
        axes, points, slides = self.axes[index], self.points[index], self.slides[index]
        travel = posture[..., index] - self.rest[index]
        own = rotations(axes, travel * ~slides)
        turns = np.empty((*posture.shape[:-1], len(index) + 1, 3, 3))
        turns[..., 0, :, :] = np.eye(3)
        for link in range(len(index)):
            np.matmul(turns[..., link, :, :], own[..., link, :, :], out=turns[..., link + 1, :, :])
        before = turns[..., :-1, :, :]
        steps = turn(before, points - turn(own, points) + axes * (travel * slides)[..., None])
        shifts = np.cumsum(steps, axis=-2) - steps
        moved = turn(before, points) + shifts
        return Carried(turns, steps.sum(axis=-2), turn(before, axes), moved, slides)
