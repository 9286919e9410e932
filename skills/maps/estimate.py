"""A model with the toys that it was learned on: what it predicts, and how that moves with it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ontogeny.skills.arrays import Array, cross, normalised, nudges, skew, turn
from ontogeny.skills.maps.model import BodyModel, Eye
from ontogeny.skills.maps.screws import Carried
from ontogeny.skills.maps.sightings import MARKERS, Sightings


class Columns:
    """Where each unknown stands in a step."""

    def __init__(self, model: BodyModel, toys: int) -> None:
        self.count, joints = 0, len(model.screws.rest)
        self.screws = self._take(joints, 6)
        """A turn of each joint's axis, and a shift of it."""
        self.positions, self.focals = self._take(2, 3), self._take(2)
        self.spreads = self._take(MARKERS, 3)
        self.bends = self._take(len(model.hand.bends) if model.hand else 0, MARKERS, 3)
        self.warp = self._take(model.hand.residual.weights.size if model.hand else 0)
        self.sag = self._take(model.hand.sag.weights.size if model.hand else 0)
        self.yielding = np.append(self.warp, self.sag)
        self.toys = self._take(toys, 3)
        self.eras = self._take(len(model.past) + 1, joints + 6 + 3 * MARKERS)
        """For each era, the present last: the joints' zeros, the cameras' turns, the markers."""
        self.zeros = self.eras[:, :joints]
        self.turns = self.eras[:, joints : joints + 6].reshape(-1, 2, 3)
        self.markers = self.eras[:, joints + 6 :].reshape(-1, MARKERS, 3)
        grips = self.zeros[:, [model.hand.grip] if model.hand else []].ravel()
        self.anchored = np.concatenate([self.zeros[0], self.turns[0, 0], self.positions[0], grips])
        """The first era's left camera and rest posture define the frame; and a slip of the gripper
        is learned as a shift of its markers."""

    def _take(self, *shape: int) -> np.ndarray:
        start, self.count = self.count, self.count + int(np.prod(shape))
        return np.arange(start, self.count).reshape(shape)


@dataclass(frozen=True)
class Estimate:
    model: BodyModel
    toys: Array
    """The place of each toy that the sightings number from MARKERS up."""

    @cached_property
    def columns(self) -> Columns:
        return Columns(self.model, len(self.toys))

    def errors(self, sightings: Sightings) -> Array:
        """Return (row, eye, 2): predicted minus seen pixels."""
        predicted = np.empty_like(sightings.pixels)
        for _, rows, model in by_era(self.model, sightings):
            points = self._points(model, sightings[rows])
            for eye, camera in enumerate(model.cameras(sightings.posture[rows])):
                predicted[rows, eye] = camera.project(points)
        return predicted - sightings.pixels

    def radii(self, sightings: Sightings) -> Array:
        """Return (row, eye): the radius [m] of a ball that would look as large as each thing."""
        radii = np.empty_like(sightings.areas)
        for _, rows, model in by_era(self.model, sightings):
            points = self._points(model, sightings[rows])
            for eye, camera in enumerate(model.cameras(sightings.posture[rows])):
                radii[rows, eye] = camera.radius(points, sightings.areas[rows, eye])
        return radii

    def stepped(self, step: Array) -> "Estimate":
        model, columns = self.model, self.columns
        screws = replace(
            model.screws,
            axes=normalised(turn(nudges(step[columns.screws[:, :3]]), model.screws.axes)),
            points=model.screws.points + step[columns.screws[:, 3:]],
        )
        eyes = []
        for eye, shift, zoom in zip(model.eyes, columns.positions, columns.focals, strict=True):
            focal = eye.camera.focal * float(np.exp(np.clip(step[zoom], -1, 1)))
            camera = replace(eye.camera, position=eye.camera.position + step[shift], focal=focal)
            eyes.append(Eye(camera, eye.chain))
        if hand := model.hand:
            weights = hand.residual.weights + step[columns.warp].reshape(-1, 3)
            spreads = hand.spreads + step[columns.spreads]
            hand = replace(hand, spreads=spreads, residual=replace(hand.residual, weights=weights))
            sag = replace(hand.sag, weights=hand.sag.weights + step[columns.sag])
            hand = replace(hand, bends=hand.bends + step[columns.bends], sag=sag)
        *past, present = (
            replace(
                era,
                rest=era.rest + step[columns.zeros[index]],
                rotations=era.rotations @ nudges(step[columns.turns[index]]),
                markers=era.markers + step[columns.markers[index]],
            )
            for index, era in enumerate([*model.past, model.present])
        )
        model = replace(model, screws=screws, eyes=tuple(eyes), hand=hand, past=tuple(past))
        return Estimate(model.during(present), self.toys + step[columns.toys])

    def derivatives(self, sightings: Sightings) -> Array:
        """Return (row, eye, 2, unknown): how each predicted pixel moves with a step."""
        slopes = np.zeros((len(sightings), 2, 2, self.columns.count))
        for era, rows, model in by_era(self.model, sightings):
            part = sightings[rows]
            points = self._points(model, part)
            moves = list(self._moves(model, era, part, points))
            for side in range(2):
                by_point = self._eye_slopes(slopes[:, side], rows, model, era, side, part, points)
                for own, columns, block in moves:
                    _put(slopes[:, side], rows[own], columns, by_point[own] @ block)
        return slopes

    def _points(self, model: BodyModel, sightings: Sightings) -> Array:
        points, hand = np.empty((len(sightings), 3)), sightings.of_hand
        points[~hand] = self.toys[sightings.thing[~hand] - MARKERS]
        if hand.any():
            markers = model.hand_pose(sightings.posture[hand]).markers
            points[hand] = markers[np.arange(len(markers)), sightings.thing[hand]]
        return points

    def _moves(
        self, model: BodyModel, era: int, sightings: Sightings, points: Array
    ) -> Iterator[tuple[np.ndarray, np.ndarray, Array]]:
        """Yield rows, columns, and how those rows' things move in space with those unknowns."""
        columns, hand, rows = self.columns, model.hand, sightings.of_hand
        yield ~rows, columns.toys[sightings.thing[~rows] - MARKERS], np.eye(3)
        if not hand or not rows.any():
            return
        posture, marker = sightings.posture[rows], sightings.thing[rows]
        features = hand.residual.features((posture - model.screws.rest)[:, hand.chain])
        sagged = model.sagged(posture)
        travel, arm = sagged - model.screws.rest, model.screws.carry(sagged, hand.chain)
        rigid = points[rows] - features @ hand.residual.weights
        for link, joint in enumerate(hand.chain):
            own = np.append(columns.screws[joint], columns.zeros[era, joint])
            yield rows, own, _sway(arm, link, travel[:, joint], rigid)
        speeds = cross(arm.axes, rigid[:, None] - arm.points)
        yield rows, columns.sag, np.swapaxes(speeds, 1, 2) @ model.levers(posture)
        yield rows, columns.markers[era, marker], arm.turn
        yield rows, columns.spreads[marker], arm.turn * travel[:, hand.grip, None, None]
        for own, power in zip(columns.bends, hand.powers(travel[:, hand.grip]).T, strict=True):
            yield rows, own[marker], arm.turn * power[:, None, None]
        warp = np.eye(3)[:, None] * features[:, None, :, None]
        yield rows, columns.warp, warp.reshape(len(features), 3, -1)

    def _eye_slopes(
        self,
        slopes: Array,
        rows: np.ndarray,
        model: BodyModel,
        era: int,
        side: int,
        sightings: Sightings,
        points: Array,
    ) -> Array:
        """Fill in one eye's own unknowns, and return how its pixels move with the points."""
        columns, eye = self.columns, model.eyes[side]
        head = model.screws.carry(sightings.posture, eye.chain)
        camera = eye.on(head)
        local = camera.local(points)
        depth = np.maximum(local[:, 2:], 1e-3)
        pixels = camera.focal * local[:, :2] / depth
        by_local = np.zeros((len(points), 2, 3))
        by_local[:, 0, 0] = by_local[:, 1, 1] = camera.focal / depth[:, 0]
        by_local[:, :, 2] = -pixels / depth
        by_point = by_local @ np.swapaxes(camera.rotation, -1, -2)

        _put(slopes, rows, columns.turns[era, side], by_local @ skew(local))
        _put(slopes, rows, columns.positions[side], -by_point @ head.turn)
        _put(slopes, rows, columns.focals[side, None], pixels[..., None])
        for link, joint in enumerate(eye.chain):
            travel = sightings.posture[:, joint] - model.screws.rest[joint]
            own = np.append(columns.screws[joint], columns.zeros[era, joint])
            _put(slopes, rows, own, -by_point @ _sway(head, link, travel, points))
        return by_point


def by_era(model: BodyModel, sightings: Sightings) -> Iterator[tuple[int, np.ndarray, BodyModel]]:
    """Yield each era's number, its rows, and the body as it was then."""
    numbers = np.searchsorted([era.until for era in model.past], sightings.look, side="right")
    for number in np.unique(numbers):
        then = model.during(model.past[number]) if number < len(model.past) else model
        yield number, np.flatnonzero(numbers == number), then


def _sway(carried: Carried, link: int, travel: Array, points: Array) -> Array:
    """Return (row, 3, 7): how points beyond a joint move as its axis turns and shifts, and as its
    zero does."""
    before, axes = carried.turns[:, link], carried.axes[:, link, :, None]
    if carried.slides[link]:
        by_turn = -travel[:, None, None] * skew(axes[..., 0]) @ before
        return np.concatenate([by_turn, np.zeros_like(by_turn), -axes], axis=2)
    change, lever = before - carried.turns[:, link + 1], skew(points - carried.points[:, link])
    return np.concatenate([-lever @ change, change, lever @ axes], axis=2)


def _put(slopes: Array, rows: np.ndarray, columns: np.ndarray, blocks: Array) -> None:
    """Write (row, 2, column) blocks; the columns are the same for all rows, or each row's own."""
    slopes[rows[:, None, None], np.arange(2)[:, None], columns[..., None, :]] = blocks
