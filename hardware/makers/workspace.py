"""Where an arm can pick things up from above, and how it should rest."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Array
from ontogeny.hardware.makers.skeleton import Skeleton

DOWN = np.array([0.0, 0.0, -1.0])
_HOVER = 0.08
_GRID, _DEPTH, _HALF_WIDTHS = 0.01, 0.17, (0, 0.09, 0.11, 0.13, 0.15, 0.17)
"""[m] The largest play area: more would make toys and markers too small in the images."""
_COMPROMISES = ((10, 0.0, 0.035), (25, 0.0, 0.022), (25, 0.04, 0.008))
"""How far the hand may lean [degrees], and how much nearer to its foot it may work [m], to gain a
play area of at least this size [m2]."""


@dataclass(frozen=True)
class Arm:
    """`point`, between the fingers, `approach` and `jaw` are as they are at the zero posture."""

    skeleton: Skeleton
    joints: list[str]
    low: Array
    high: Array
    point: Array
    approach: Array
    jaw: Array

    @property
    def spans(self) -> Array:
        """The length [m] of each link."""
        anchors = [self.skeleton.links[name].anchor for name in self.joints]
        return np.linalg.norm(np.diff([*anchors, self.point], axis=0), axis=1)

    def scaled(self, factor: float) -> Self:
        """Return it with every link but the hand longer by a factor."""
        links, start = dict(self.skeleton.links), self.skeleton.links[self.joints[0]].anchor
        for name in self.joints:
            growth = (links[name].anchor - start) * (factor - 1)
            links[name] = replace(links[name], anchor=links[name].anchor + growth)
        return replace(self, skeleton=Skeleton(links, ()), point=self.point + growth)

    def pose(self, postures: Array) -> tuple[Array, Array, Array, Array]:
        """Return the hand's point and rotation, and each joint's anchor and axis."""
        motions = self.skeleton.motions(dict(zip(self.joints, postures.T, strict=True)))
        anchors, axes = np.empty((2, len(postures), len(self.joints), 3))
        for index, name in enumerate(self.joints):
            (turn, shift), link = motions[name], self.skeleton.links[name]
            anchors[:, index], axes[:, index] = turn @ link.anchor + shift, turn @ link.axis
        return turn @ self.point + shift, turn, anchors, axes

    def solve(self, starts: Array, points: Array, jaws: Array | None = None) -> Array:
        """Return postures with the hand at each point, pointing as nearly down as that allows."""
        postures = starts.copy()
        slides = np.array([self.skeleton.links[name].slides for name in self.joints])[:, None]
        for weight in np.repeat([0.3, 0.04], [30, 12]) * self.spans.mean():
            point, turn, anchors, axes = self.pose(postures)
            approach, jaw = turn @ self.approach, turn @ self.jaw
            turning = np.cross(approach, DOWN)
            spins = np.where(slides, 0, axes)
            if jaws is None:
                spins = spins - approach[:, None] * (spins @ approach[..., None])
            else:
                twist = np.arctan2((np.cross(jaw, jaws) * approach).sum(1), (jaw * jaws).sum(1))
                turning += approach * twist[:, None]
            moves = np.where(slides, axes, np.cross(axes, point[:, None] - anchors))
            slopes = np.concatenate([moves, weight * spins], axis=2)
            errors = np.hstack([points - point, weight * turning])[..., None]
            for _ in range(2):
                normal = slopes @ slopes.swapaxes(1, 2) + 2e-5 * np.eye(len(self.joints))
                change = np.linalg.solve(normal, slopes @ errors)[..., 0]
                stuck = np.where(change < 0, postures <= self.low, postures >= self.high)
                slopes = slopes * ~stuck[..., None]
            change *= 0.4 / np.maximum(np.abs(change).max(axis=1, keepdims=True), 0.4)
            postures = np.clip(postures + change, self.low, self.high)
        return postures

    def takes(self, start: Array, spots: Array, height: float, tilt_deg: float) -> np.ndarray:
        """Say for each spot (x, y) whether the hand can come down on a toy there."""
        low = np.column_stack([spots, np.full(len(spots), height)])
        postures = self.solve(np.tile(start, (len(spots), 1)), low)
        point, turn, anchors, _ = self.pose(postures)
        above = self.pose(self.solve(postures, low - DOWN * _HOVER))[0]
        return np.asarray(
            (np.linalg.norm(point - low, axis=1) < 0.002)
            & (np.linalg.norm(above + DOWN * _HOVER - low, axis=1) < 0.002)
            & (turn @ self.approach @ DOWN > np.cos(np.radians(tilt_deg)))
            & (anchors[:, 2:, 2].min(axis=1) > 0.05)
        )

    def easiest(self, point: Array, jaws: list[Array]) -> Array:
        """Return the best way to hold the hand at a point: elbow up, joints far from their ends."""
        middle, half = (self.low + self.high) / 2, (self.high - self.low) / 2
        count = 24 * len(jaws)
        draws = np.random.default_rng(0).uniform(-0.6, 0.6, (count, len(middle)))
        starts = middle + np.minimum(half, 2.5) * draws
        starts[::6] = np.clip(0.5 * draws[::6], self.low, self.high)
        wanted = np.repeat(jaws, 24, axis=0)
        postures = self.solve(starts, np.tile(point, (count, 1)), wanted)
        reached, turn, anchors, _ = self.pose(postures)
        costs = (
            300 * np.linalg.norm(reached - point, axis=1)
            - 6 * (turn @ self.approach @ DOWN)
            - 2 * (turn @ self.jaw * wanted).sum(axis=1)
            - 8 * anchors[..., 2].mean(axis=1) / self.spans.sum()
            + 40 * np.abs(anchors[..., 1]).mean(axis=1)
            + (((postures - middle) / np.minimum(half, 2.5)) ** 2).sum(axis=1)
        )
        return postures[costs.argmin()]

    def play_area(self, nearest: float, height: float) -> tuple[Array, float]:
        """Return the x span and the half width of a place that every individual can reach."""
        reach, left = float(self.spans.sum()), np.eye(3)[1]
        start = self.easiest(np.array([max(0.45 * reach, nearest), 0, height]), [left, -left])
        xs = np.arange(nearest - _COMPROMISES[-1][1], max(reach, nearest + 0.1), _GRID)
        spots = np.array([(x, side * y) for x in xs for y in _HALF_WIDTHS for side in (1, -1)])
        individuals = [self.scaled(factor) for factor in (0.92, 1.08)]
        for tilt_deg, nearer, enough in _COMPROMISES:
            fine = np.all([arm.takes(start, spots, height, tilt_deg) for arm in individuals], 0)
            fine = np.logical_and.accumulate(fine.reshape(len(xs), -1, 2).all(axis=2), axis=1)
            fine[xs < nearest - nearer - _GRID / 2] = False
            areas = [
                (xs[[first, last]], float(half_width))
                for column, half_width in enumerate(_HALF_WIDTHS)
                for first in range(len(xs))
                for last in range(first, min(first + round(_DEPTH / _GRID) + 1, len(xs)))
                if fine[first : last + 1, column].all()
                and 2 * half_width * (xs[last] - xs[first]) >= enough
            ]
            if areas:
                # The largest, and of those the one about the middle of the arm's reach.
                return max(
                    areas, key=lambda a: np.ptp(a[0]) * a[1] - 1e-5 * abs(a[0].sum() - 0.85 * reach)
                )
        raise BadInput(
            "the arm cannot point its fingers down at any part of the table; "
            "check that the model stands upright, in metres, with its joint limits"
        )
