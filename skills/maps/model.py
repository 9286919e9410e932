"""The sensory-motor map: what the robot has learned of the geometry of its eyes and arm.

Everything is in one learned base frame: z up from the table's top, x forward and y left.
"""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ontogeny.skills.arrays import Array, across, normalised, turn
from ontogeny.skills.maps.residual import Residual
from ontogeny.skills.maps.sag import RIGID, Sag, levers
from ontogeny.skills.maps.screws import Carried, Screws


@dataclass(frozen=True)
class Camera:
    """A pinhole. The columns of `rotation` are right, down and forward; `focal` is in pixels."""

    rotation: Array
    position: Array
    focal: float

    def local(self, points: Array) -> Array:
        return turn(np.swapaxes(self.rotation, -1, -2), points - self.position)

    def project(self, points: Array) -> Array:
        local = self.local(points)
        return self.focal * local[..., :2] / np.maximum(local[..., 2:], 1e-3)

    def rays(self, pixels: Array) -> Array:
        ahead = np.full((*pixels.shape[:-1], 1), self.focal)
        return normalised(turn(self.rotation, np.concatenate([pixels, ahead], axis=-1)))

    def radius(self, points: Array, areas: Array) -> Array:
        """Return the radius [m] of balls at these points that would cover these areas [px2]."""
        local = self.local(points)
        depth = np.abs(local[..., 2])
        slant = depth / np.linalg.norm(local, axis=-1)
        return np.sqrt(areas * slant / np.pi) * depth / self.focal


@dataclass(frozen=True)
class Eye:
    """A camera as it stands at rest, and the joints that carry it."""

    camera: Camera
    chain: tuple[int, ...]

    def on(self, carried: Carried) -> Camera:
        camera = self.camera
        return Camera(carried.turn @ camera.rotation, carried.move(camera.position), camera.focal)


@dataclass(frozen=True)
class Hand:
    """The markers at rest, in the order finger, finger, wrist, and the joints that carry them."""

    chain: tuple[int, ...]
    grip: int
    markers: Array
    spreads: Array
    """How far each marker moves for a unit of the gripper's joint."""
    radii: Array
    residual: Residual
    bends: Array
    """(power, marker, 3): the same for its square and its cube, if it is a hinge; else empty."""
    sag: Sag

    @property
    def yielding(self) -> Array:
        """The weights of the residual, and then of the sag."""
        return np.append(self.residual.weights, self.sag.weights)

    def powers(self, opened: Array) -> Array:
        """Return (..., power): what multiplies `bends`."""
        return opened[..., None] ** np.arange(2, 2 + len(self.bends))

    def opened(self, travel: Array) -> Array:
        """Return (..., marker, 3): the markers with the gripper this far from its rest."""
        straight = self.markers + travel[..., None, None] * self.spreads
        if not len(self.bends):
            return straight
        return straight + np.einsum("...p,pmx->...mx", self.powers(travel), self.bends)


@dataclass(frozen=True)
class Era:
    """What an injury can change, as it was for the looks numbered from `since` up to `until`."""

    since: int
    until: int
    rest: Array
    rotations: Array
    markers: Array

    def less(self, other: "Era") -> Array:
        """Return how far its zeros [rad], cameras [rad] and markers [m] are from another's."""
        turns = np.swapaxes(other.rotations, 1, 2) @ self.rotations
        angles = (turns - np.swapaxes(turns, 1, 2))[:, [2, 0, 1], [1, 2, 0]] / 2
        markers = self.markers - other.markers
        return np.concatenate([self.rest - other.rest, angles.ravel(), markers.ravel()])


@dataclass(frozen=True)
class HandPose:
    arm: Carried
    markers: Array
    approach: Array
    """The unit direction in which the fingers point."""
    jaw: Array
    """The unit direction from one finger to the other."""

    @property
    def grasp_point(self) -> Array:
        return self.markers[..., :2, :].mean(axis=-2)


@dataclass(frozen=True)
class BodyModel:
    screws: Screws
    eyes: tuple[Eye, ...]
    hand: Hand | None
    play_area: Array
    """The lowest and highest (x, y) at which toys have been seen."""
    past: tuple[Era, ...] = ()
    """The body before each change, which keeps the samples of those times useful."""

    @property
    def present(self) -> Era:
        since = self.past[-1].until if self.past else 0
        rotations = np.array([eye.camera.rotation for eye in self.eyes])
        markers = self.hand.markers if self.hand else np.zeros((3, 3))
        return Era(since, since, self.screws.rest, rotations, markers)

    def during(self, era: Era) -> Self:
        eyes = tuple(
            replace(eye, camera=replace(eye.camera, rotation=rotation))
            for eye, rotation in zip(self.eyes, era.rotations, strict=True)
        )
        hand = self.hand and replace(self.hand, markers=era.markers)
        return replace(self, screws=replace(self.screws, rest=era.rest), eyes=eyes, hand=hand)

    def changed(self, look: int) -> Self:
        """Return the model with a new era begun at a look. The first and two more are kept."""
        past = (*self.past[:1], *self.past[1:][-1:], replace(self.present, until=look))
        return replace(self, past=past)

    def cameras(self, posture: Array) -> list[Camera]:
        return [eye.on(self.screws.carry(posture, eye.chain)) for eye in self.eyes]

    def triangulate(self, posture: Array, pixels: Array) -> Array:
        """Return the point seen at `pixels` (..., eye, 2), for one posture or for each of many."""
        cameras = self.cameras(posture)
        rays = np.stack(
            [camera.rays(pixels[..., eye, :]) for eye, camera in enumerate(cameras)], -2
        )
        return nearest_to_rays(np.stack([camera.position for camera in cameras], -2), rays)

    @property
    def known_hand(self) -> Hand:
        if self.hand is None:
            raise ValueError("this model has no arm yet")
        return self.hand

    def levers(self, posture: Array) -> Array:
        """Return (..., joint, weight): how the arm's sag has changed since rest, by its weights."""
        return self._levers(posture) - self._levers_at_rest

    def _levers(self, posture: Array) -> Array:
        arm = self.screws.carry(posture, self.known_hand.chain)
        return levers(arm, arm.move(self.known_hand.markers[:2].mean(axis=0)))

    @cached_property
    def _levers_at_rest(self) -> Array:
        return self._levers(self.screws.rest)

    def sagged(self, posture: Array) -> Array:
        """Return where the links stand when the encoders read a posture."""
        hand = self.known_hand
        if hand.sag.give <= RIGID:
            return posture
        sagged = posture.copy()
        sagged[..., hand.chain] += self.levers(posture) @ hand.sag.weights
        return sagged

    def hand_pose(self, posture: Array) -> HandPose:
        hand = self.known_hand
        arm = self.screws.carry(self.sagged(posture), hand.chain)
        travel = posture - self.screws.rest
        shift = arm.shift + hand.residual.features(travel[..., hand.chain]) @ hand.residual.weights
        markers = hand.opened(travel[..., hand.grip]) @ np.swapaxes(arm.turn, -1, -2)
        approach, jaw = self._hand_axes
        return HandPose(arm, markers + shift[..., None, :], arm.turn @ approach, arm.turn @ jaw)

    @cached_property
    def limbs(self) -> tuple[int, int]:
        """The places in the arm's chain at which the upper arm and the forearm start.

        They are the two longest spans between the points of successive joints, but for the hand's.
        """
        spans = np.diff(self.screws.points[list(self.known_hand.chain)], axis=0)
        spans = spans if self._roll is None or len(spans) < 3 else spans[:-1]
        upper, fore = sorted(np.linalg.norm(spans, axis=1).argsort()[-2:])
        return int(upper), int(fore)

    @cached_property
    def _roll(self) -> Array | None:
        """The last joint's axis, towards the fingers, if that joint rolls the hand."""
        before, last = self.known_hand.chain[-2:]
        tips = self.known_hand.markers[:2].mean(axis=0)
        along = self.screws.axes[last] @ normalised(tips - self.screws.points[before])
        rolls = abs(along) > 0.75 and not self.screws.slides[last]
        return np.sign(along) * self.screws.axes[last] if rolls else None

    def limb_directions(self, posture: Array) -> tuple[Array, Array]:
        """Return the unit directions from shoulder to elbow, and from elbow to wrist."""
        points = self.screws.carry(posture, self.known_hand.chain).points
        upper, fore = (points[..., link + 1, :] - points[..., link, :] for link in self.limbs)
        return normalised(upper), normalised(fore)

    @cached_property
    def _hand_axes(self) -> tuple[Array, Array]:
        hand = self.known_hand
        jaw = normalised(hand.markers[0] - hand.markers[1])
        if self._roll is not None:
            return self._roll, across(jaw, self._roll)
        wrist = self.screws.points[hand.chain[self.limbs[1] + 1]]
        return across(hand.markers[:2].mean(axis=0) - wrist, jaw), jaw

    def rebased(self, rotation: Array, origin: Array) -> Self:
        """Return the same body in the frame whose axes are the columns of `rotation`."""

        def point(points: Array) -> Array:
            return (points - origin) @ rotation

        screws = replace(
            self.screws, axes=self.screws.axes @ rotation, points=point(self.screws.points)
        )
        eyes = tuple(
            Eye(Camera(rotation.T @ c.rotation, point(c.position), c.focal), eye.chain)
            for eye in self.eyes
            for c in [eye.camera]
        )
        hand = self.hand and replace(
            self.hand,
            markers=point(self.hand.markers),
            spreads=self.hand.spreads @ rotation,
            bends=self.hand.bends @ rotation,
            residual=replace(self.hand.residual, weights=self.hand.residual.weights @ rotation),
        )
        past = tuple(
            replace(era, rotations=rotation.T @ era.rotations, markers=point(era.markers))
            for era in self.past
        )
        return replace(self, screws=screws, eyes=eyes, hand=hand, past=past)

    def state(self) -> dict[str, Any]:
        return {
            "screws": asdict(self.screws),
            "eyes": [asdict(eye.camera) | {"chain": list(eye.chain)} for eye in self.eyes],
            "hand": self.hand and asdict(self.hand) | {"chain": list(self.hand.chain)},
            "play_area": self.play_area,
            "past": [asdict(era) for era in self.past],
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        eyes = tuple(
            Eye(Camera(eye["rotation"], eye["position"], eye["focal"]), tuple(eye["chain"]))
            for eye in state["eyes"]
        )
        if hand := state["hand"]:
            parts = {"chain": tuple(hand["chain"]), "residual": Residual(**hand["residual"])}
            hand = Hand(**hand | parts | {"sag": Sag(**hand["sag"])})
        past = tuple(Era(**era) for era in state["past"])
        return cls(Screws(**state["screws"]), eyes, hand, state["play_area"], past)


def nearest_to_rays(origins: Array, directions: Array) -> Array:
    """Return the point nearest to rays (..., ray, 3), by least squares."""
    off_ray = np.eye(3) - directions[..., :, None] * directions[..., None, :]
    normal = off_ray.sum(axis=-3) + 1e-9 * np.eye(3)
    return np.linalg.solve(normal, turn(off_ray, origins).sum(axis=-2)[..., None])[..., 0]
