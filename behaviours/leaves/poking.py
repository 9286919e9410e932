"""Finding out by trying whether a toy rolls."""

from dataclasses import replace

import numpy as np

from ontogeny.behaviours.engine.leaf import Failure, Input, Output, Steps
from ontogeny.behaviours.leaves.grasping import GripLeaf
from ontogeny.behaviours.leaves.moving import above
from ontogeny.behaviours.leaves.reaching import HOVER
from ontogeny.skills.arrays import UP, length, normalised
from ontogeny.skills.maps.near_space import Thing

_RUN_UP, _PUSH = 0.035, 0.01
"""[m] From the shut fingers' middle to the toy at first; and how far past it that then goes."""
_ROLLED = 0.04
"""[m] A toy that ends this much farther on than the fingers took it has rolled."""


class Poke(GripLeaf):
    """Push a toy with shut fingers, towards the middle of the play area, and see if it rolls on."""

    target: str = Input("The toy's name.")
    rolled: bool = Output("Whether it did.")

    def run(self) -> Steps:
        mind, anatomy, name = self.mind, self.mind.anatomy, self.target
        if mind.situation.held:
            raise Failure(f"the hand is holding {mind.situation.held.colour}; place that first")
        toy: Thing = yield from self.find(name)
        if not toy.height or mind.situation.near.on_top_of(name):
            raise Failure(f"{name} is flat or has something on it, so it cannot be pushed")
        way = normalised(np.append(self.body.play_area.mean(axis=0) - toy.centre[:2], 0.0))
        behind = replace(toy, centre=toy.centre - way * (toy.size / 2 + _RUN_UP))
        yield from self.hover(name, behind, HOVER, square=False)
        yield from self.follow([anatomy.low], [anatomy.grip], pace=1.0)
        yield from self.servo(above(behind, HOVER))
        yield from self.shift_hand(-UP * HOVER)
        yield from self.shift_hand(way * (_RUN_UP + _PUSH), speed=0.3)
        yield from self.shift_hand(UP * HOVER - way * _PUSH)
        yield from self.rest_arm()
        yield from self.open_hand(toy.size)
        yield from self.scan()
        after = mind.situation.near.things.get(name)
        gone = length((after.centre - toy.centre)[:2]) if after else np.inf
        if gone < _PUSH / 2:
            raise Failure(f"the fingers missed {name}")
        bulk = 2 * float(self.body.known_hand.radii[:2].max())
        self.rolled = bool(gone > _PUSH + bulk + _ROLLED)
        self.note("poked", toy=name, moved=min(gone, 1.0), rolled=self.rolled)
        self.learn_of(toy, "rolls", self.rolled)
