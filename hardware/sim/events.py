"""Making a scene's events happen: to its toys, and to the robot."""

import numpy as np

from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput, suggest
from ontogeny.hardware.sim.robot import SimulatedRobot
from ontogeny.hardware.sim.scene import Event, Scene
from ontogeny.hardware.sim.toys import free_spots

_APPROACHED, _LIFTED = 0.1, 0.03
"""[m] From the grasp point to a toy; from the table to a toy's foot."""


class Happenings:
    def __init__(self, robot: SimulatedRobot, scene: Scene, chance: np.random.Generator) -> None:
        self._robot, self._world, self._scene, self._chance = robot, robot.world, scene, chance
        names = [joint.name for joint in robot.spec.joints]
        for event in scene.events:
            joint = event.slip.joint if event.slip else event.lock
            if joint and joint not in names:
                raise BadInput(f"the scene names the joint '{joint}'; {suggest(joint, names)}")
        self._waiting = list(scene.events)
        self._due: list[tuple[int, Event, str]] = []
        self._handled: dict[str, str | None] = {}
        self._cue("start", "")

    def step(self) -> None:
        if self._waiting:
            self._watch_hand()
        while self._due and self._due[0][0] <= self._world.ticks:
            self._happen(*self._due.pop(0)[1:])

    def _cue(self, when: str, toy: str) -> None:
        for event in [event for event in self._waiting if event.when == when]:
            self._due.append((self._world.ticks + round(event.at_s / TICK_S), event, toy))
            if not event.repeat:
                self._waiting.remove(event)
        self._due.sort(key=lambda due: due[0])

    def _watch_hand(self) -> None:
        world, before = self._world, self._handled
        hand = world.grasp_point()
        solids = [name for name, piece in world.pieces.items() if not piece.flat]
        toy = min(solids, key=lambda c: np.linalg.norm(world.toy_centre(c) - hand), default=None)
        if toy is None:
            return
        offset = hand - world.toy_centre(toy)
        near = np.linalg.norm(offset) < _APPROACHED and np.linalg.norm(offset[:2]) < 0.03
        pinched = bool(near and world.touch.min() > 0)
        high = world.toy_centre(toy)[2] - world.pieces[toy].height / 2 > _LIFTED
        carried = pinched and (high or bool(before.get("lifted")))
        self._handled = {"approached": toy if near else None, "lifted": toy if carried else None}
        for when, now in self._handled.items():
            if now and now != before.get(when):
                self._cue(when, now)
        if before.get("lifted") and not carried:
            self._cue("released", toy)

    def _happen(self, event: Event, it: str) -> None:
        world = self._world
        named = event.move or event.remove
        toy = it if named == "it" else named
        if toy is None:
            self._robot.injure(event)
        elif toy in world.pieces and event.remove:
            world.rebuild(without=toy)
        elif toy in world.pieces:
            taken = [world.toy_centre(colour) for colour in world.pieces]
            area = self._scene.area or world.body.play_area
            trays = [piece for piece in world.pieces.values() if piece.shape == "tray"]
            spacing = self._scene.spacing
            x, y = event.to or free_spots(1, area, taken, spacing, self._chance, trays)[0]
            world.put_toy(toy, np.array([x, y, world.pieces[toy].height / 2]))
