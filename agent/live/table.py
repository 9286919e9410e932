"""The simulated caregiver's part in a demonstration. With a physical robot, a person does it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput, override, suggest
from ontogeny.hardware.documents.files import shipped_folder

if TYPE_CHECKING:
    from ontogeny.agent.runtime.being import Being
    from ontogeny.hardware.sim.caregiver import Arrangement, Steps
    from ontogeny.hardware.sim.mouse import Mouse
    from ontogeny.hardware.sim.scene import Scene

TOYS = "toys"
"""The scene for a robot that has nothing to play with."""


class Table:
    def __init__(self, being: Being | None) -> None:
        self.showing = False
        """Whether the robot is watching the drags, to learn a task from them."""
        self._being = being
        self._mouse: Mouse | None = None
        self._put_away: Arrangement | None = None
        if being and being.simulated:
            from ontogeny.hardware.sim import mouse

            self._mouse = mouse.Mouse(being.caregiver)

    @property
    def has_toys(self) -> bool:
        pieces = self._mouse.world.pieces.values() if self._mouse else ()
        return any(not piece.flat for piece in pieces)

    @property
    def in_use(self) -> bool:
        return self.showing or bool(self._mouse and self._mouse.busy)

    @property
    def untouched_s(self) -> float:
        return self._mouse.untouched * TICK_S if self._mouse and self.showing else 0.0

    @property
    def prompt(self) -> str:
        if not (mouse := self._mouse):
            return ""
        if mouse.remark:
            return f"{mouse.remark[0].upper()}{mouse.remark[1:]}."
        asking = self.showing and not mouse.finished
        return "Drag the toys to show the task, and then press Done." * asking

    def scene(self, asked: str | dict[str, Any] | None) -> Scene | None:
        """Return a shipped scene or one given whole, without anything that would injure."""
        from ontogeny.hardware.sim.scene import Scene, load_scene

        if isinstance(asked, str):
            if asked not in (names := _shipped()):
                raise BadInput(f"no shipped scene is called '{asked}'; {suggest(asked, names)}")
            scene = load_scene(asked)
        elif asked:
            scene = override(Scene(), asked)
        else:
            return None
        return Scene(**{key: getattr(scene, key) for key in _HARMLESS})

    def set_out(self, asked: str | dict[str, Any] | None, unless_there: bool = False) -> None:
        if not (self._being and self._mouse) or (unless_there and self.has_toys):
            return
        present = self._being.caregiver.scene
        usable = present.table and present.toys
        self._being.set_scene(self.scene(asked) or (present if usable else self.scene(TOYS)))

    def make_room(self) -> bool:
        """Take a simulated table away until `restore`. Return whether there is still one.

        An arm with fixed cameras stands on its table, so then only the toys go.
        """
        if not (self._being and self._mouse):
            return True
        self._put_away = self._being.caregiver.arrangement()
        stays = self._put_away.table and not self._being.mind.anatomy.head
        self._being.caregiver.arrange(replace(self._put_away, table=stays, pieces=[]))
        self._being.carry_on()
        return stays

    def restore(self, toys: bool) -> None:
        """Bring back what was put away, and let the robot take things as they lie."""
        if not (being := self._being):
            return
        if self._put_away and being.caregiver.table_fits():
            being.caregiver.arrange(self._put_away)
        self._put_away = None
        if toys:
            self.set_out(None, unless_there=True)
        being.carry_on()

    def described(self) -> dict[str, Any] | None:
        return self._mouse.described() if self._mouse else None

    @contextmanager
    def lent(self) -> Iterator[None]:
        """Within this, the task that the robot asks to be shown is whatever is dragged."""
        if not (mouse := self._mouse):
            yield
            return

        def show() -> Steps:
            self.showing = True
            try:
                yield from mouse.show()
            finally:
                self.showing = False

        mouse.caregiver.volunteer, mouse.finished = show, False
        try:
            yield
        finally:
            mouse.caregiver.volunteer = None
            mouse.withdraw()

    def finish(self) -> bool:
        """End the showing once every drag is done. Return whether it is still going on."""
        if self._mouse:
            self._mouse.finished = True
        return self.showing

    def drag(self, details: dict[str, Any]) -> None:
        if self._mouse:
            self._mouse.told(**details)

    def step(self) -> None:
        if self._mouse and not self.showing:
            self._mouse.step()

    def withdraw(self, keep_drags: bool) -> None:
        if self._mouse:
            self._mouse.withdraw(keep_drags)


_HARMLESS = ("table", "tablecloth", "light", "toys", "area", "spacing")


@cache
def toy_sets() -> list[str]:
    """Return the shipped scenes that are worth setting out: those of toys, and not of mishaps."""
    from ontogeny.hardware.sim.scene import load_scene

    scenes = {name: load_scene(name) for name in _shipped()}
    return [
        name
        for name, scene in scenes.items()
        if scene.toys and not scene.model_fields_set & {"events", "body", "camera"}
    ]


def _shipped() -> list[str]:
    return sorted(file.stem for file in shipped_folder("ontogeny.scenes").glob("*.yaml"))
