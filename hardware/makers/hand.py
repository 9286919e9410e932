"""Finding the fingers in a skeleton: which way they point and open, and how far."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Array
from ontogeny.hardware.makers.shapes import Shape
from ontogeny.hardware.makers.skeleton import Skeleton

PAD = 0.022
"""[m] The length of finger, from its tip, that grips."""
_ALIGNED = np.cos(np.radians(28))


@dataclass(frozen=True)
class Hand:
    """A gripper, as it stands with the arm's joints at zero."""

    skeleton: Skeleton
    palm: str
    gearing: Mapping[str, float]
    """How far each of the hand's joints moves for a unit of the gripper's position."""
    fingers: tuple[str, str]
    """The first moves. The second does too, or is the palm."""
    approach: Array
    jaw: Array
    """From the second finger towards the first."""
    straight: float
    """A position at which the fingers point along `approach`."""

    @classmethod
    def find(
        cls, skeleton: Skeleton, palm: str, gearing: Mapping[str, float], span: tuple[float, float]
    ) -> Self:
        straight = float(np.clip(0, *span))
        shaped = [name for name in (palm, *gearing) if skeleton.links[name].shapes]
        now, then = (_placed(skeleton, gearing, shaped, straight + step) for step in (0, 1e-4))
        moving = [name for name in shaped if name != palm]
        if not moving:
            raise BadInput("the model gives its fingers no shape; add collision geometry to them")
        wrist = skeleton.links[palm]
        approach = _pointing(np.vstack(list(now.values())) - wrist.anchor, wrist.axis)
        depths = {name: (points - wrist.anchor) @ approach for name, points in now.items()}
        sways = {}
        for name in moving:
            sway = (then[name] - now[name])[depths[name].argmax()] / 1e-4
            sways[name] = sway - approach * (sway @ approach)
        first, *others = sorted(moving, key=lambda name: -round(depths[name].max(), 4))
        second = next((name for name in others if sways[name] @ sways[first] < 0), palm)
        shortest = depths[first].max() - 0.4 * np.ptp(depths[first])
        if second not in depths or depths[second].max() < shortest or not sways[first].any():
            raise _no_gripper(first)
        jaw = sways[first] / np.linalg.norm(sways[first])
        hands = [
            cls(skeleton, palm, gearing, (first, second), approach, way * jaw, straight)
            for way in (1, -1)
        ]
        positions = np.linspace(max(span[0], straight - 1), min(span[1], straight + 1), 9)
        hand = max(hands, key=lambda hand: hand.gaps(positions).max())
        if hand.gaps(positions).max() < 0.005:
            raise _no_gripper(first)
        return hand

    @property
    def frame(self) -> Array:
        return np.array([self.jaw, np.cross(self.approach, self.jaw), self.approach])

    def motion(self, link: str, position: float) -> tuple[Array, Array]:
        geared = {name: ratio * position for name, ratio in self.gearing.items()}
        return self.skeleton.motions(geared)[link]

    def shape(self, link: str, position: float) -> Shape:
        return Shape.joined(self.skeleton.links[link].shapes).moved(*self.motion(link, position))

    def unmoved(self, link: str, position: float, points: Array) -> Array:
        """Return where points that move with a link would be with its joints at zero."""
        turn, shift = self.motion(link, position)
        return (points - shift) @ turn

    def pads(self, positions: Array) -> list[Array]:
        """Return for each finger (position, point, 3): the corners of its gripping end."""
        pads = []
        for finger in self.fingers:
            shape = self.shape(finger, self.straight)
            tip = (shape.points @ self.approach).max()
            pad = self.unmoved(finger, self.straight, shape.slab(self.approach, tip - PAD, tip))
            motions = [self.motion(finger, position) for position in positions]
            pads.append(np.array([pad @ turn.T + shift for turn, shift in motions]))
        return pads

    def gaps(self, positions: Array) -> Array:
        """Return the width [m] between the pads at each position."""
        first, second = self.pads(positions)
        return (first @ self.jaw).min(axis=1) - (second @ self.jaw).max(axis=1)


def _placed(
    skeleton: Skeleton, gearing: Mapping[str, float], links: list[str], position: float
) -> dict[str, Array]:
    motions = skeleton.motions({name: ratio * position for name, ratio in gearing.items()})
    return {
        name: Shape.joined(skeleton.links[name].shapes).moved(*motions[name]).points
        for name in links
    }


def _pointing(points: Array, axis: Array) -> Array:
    """Return the way that a hand points, from its points about its joint and that joint's axis."""
    distances = np.linalg.norm(points, axis=1)
    far = points[distances > 0.85 * distances.max()]
    way = far.min(axis=0) + far.max(axis=0)
    way /= np.linalg.norm(way) + 1e-12
    # Fingers are built along the wrist's roll, or else square to the model's own axes.
    for candidate in (axis, *np.eye(3)):
        if abs(way @ candidate) > _ALIGNED:
            return candidate * np.sign(way @ candidate)
    return way


def _no_gripper(joint: str) -> BadInput:
    return BadInput(
        f"the arm ends in '{joint}', which closes on no other finger; "
        "use a model that has its gripper"
    )
