"""The three kinds of method, and the default of each, which inverts the learned chain.

A method is a class whose fields are its settings. Its `name` is what `method:` calls it.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from ontogeny.hardware.documents import Strict
from ontogeny.skills.arrays import Array

if TYPE_CHECKING:
    from ontogeny.behaviours.leaves.moving import Eventually
    from ontogeny.behaviours.leaves.reaching import HandLeaf
    from ontogeny.skills.control.mimic import ArmMap
    from ontogeny.skills.methods.samples import Samples


class Method(Strict):
    role: ClassVar[str]
    """The section of the settings that chooses it."""
    name: ClassVar[str]
    needs: ClassVar[tuple[str, ...]] = ()
    """Modules that it imports when it learns, and that may not be installed."""


@dataclass(frozen=True)
class Aim:
    """Where the hand is to go, from where."""

    features: Array
    """The grasp point [m] and then the hand's turn, as in `Samples.features`."""
    start: Array
    """The arm's joints now."""
    planned: Array
    """The arm's joints that the learned chain would choose."""


class ReachMap(Method):
    """A static map, from where the hand should be to the arm's joints."""

    role = "reach"

    @abstractmethod
    def learn(self, samples: Samples) -> Callable[[Aim], Array]:
        """Return the map. It must depend on nothing but the samples, so that runs replay."""


class Servo(Method):
    """A way of correcting the hand by sight."""

    role = "servo"

    @abstractmethod
    def close(self, leaf: HandLeaf, point: Array) -> Eventually:
        """Take ticks to bring the grasp point to `point`. Return how far off it was at first."""


class GestureMap(Method):
    """A map from the directions of an upper arm and a forearm to a posture."""

    role = "mimic"

    @abstractmethod
    def learn(self, samples: Samples, arm: ArmMap) -> Callable[[Array, Array], Array]:
        """Return a function of a posture to stay near and the (2, 3) limb directions."""


class ChainReach(ReachMap):
    name = "chain"

    def learn(self, samples: Samples) -> Callable[[Aim], Array]:
        return lambda aim: aim.planned


class ChainServo(Servo):
    name = "chain"

    def close(self, leaf: HandLeaf, point: Array) -> Eventually:
        return leaf.servo_by_chain(point)


class ChainMimic(GestureMap):
    name = "chain"

    def learn(self, samples: Samples, arm: ArmMap) -> Callable[[Array, Array], Array]:
        return arm.posture
