"""Misspelt names of joints, and of requests to the caregiver.

A tree may be meant for a body that `check` was not shown, and a person can be asked anything, so
only near misses are suspect, unless the body is named.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ontogeny.behaviours.engine.blueprint import TreeFile
from ontogeny.behaviours.engine.registry import ROBOT, Registry
from ontogeny.hardware.documents import BadInput, Place, Problem, suggest
from ontogeny.hardware.documents.files import read_extended, shipped_folder
from ontogeny.hardware.documents.located import place_of
from ontogeny.hardware.documents.problems import slip_for

BODIES, SCENES = "ontogeny.hardware.bodies", "ontogeny.scenes"
REQUESTS = (
    *("set_out", "set_out_again", "clear_table", "make_room", "stand_in_front"),
    *("wave_toy", "point_at", "roll_toy", "show_task", "gesture"),
)
"""What the simulated caregiver's routines answer to. Importing them would start the simulator."""


@dataclass(frozen=True)
class Vocabulary:
    """What the files being checked may name."""

    registry: Registry
    bodies: Sequence[Path] = ()
    """The user's, beside the shipped ones."""
    only_body: Path | None = None

    def slips_in_tree(self, tree: TreeFile) -> Iterator[Problem]:
        for node in (node for file in tree.files() for node in file.root.walk()):
            if not node.node_class.__module__.startswith(ROBOT):
                continue
            if node.kind == "ask" and isinstance(what := node.inputs.get("what"), str):
                yield from self._request(what, node.place_of("what"))
            elif node.kind == "move_joints":
                for name in _mapping(node.written.get("to")):
                    yield from self._joint(name, place_of(node.written, ("to", name), node.place))

    def slips_in_scene(self, path: Path) -> list[Problem]:
        data, problems = read_extended(path, SCENES, [])[0], list[Problem]()
        events = data.get("events")
        for index, event in enumerate(map(_mapping, events if isinstance(events, list) else ())):
            slipped = _mapping(event.get("slip")).get("joint")
            for key, name in ((("lock",), event.get("lock")), (("slip", "joint"), slipped)):
                if isinstance(name, str):
                    place = place_of(data, ("events", index, *key), Place(str(path), 1))
                    problems += self._joint(name, place)
        return problems

    def _request(self, what: str, place: Place) -> Iterator[Problem]:
        if what not in self._requests and (meant := slip_for(what, self._requests)):
            yield place.problem(f"the caregiver knows no '{what}'; did you mean '{meant}'?")

    def _joint(self, name: str, place: Place) -> Iterator[Problem]:
        if name in self._joints:
            return
        if self.only_body:
            fix = suggest(name, self._joints)
            yield place.problem(f"{self.only_body.stem} has no joint '{name}'; {fix}")
        elif meant := slip_for(name, self._joints):
            fix = f"did you mean '{meant}'? If your own robot has it, add --body FILE"
            yield place.problem(f"no joint is called '{name}'; {fix}")

    @cached_property
    def _requests(self) -> list[str]:
        classes = (each for module in self.registry.modules for each in vars(module).values())
        added = (vars(each).get("what") for each in classes if isinstance(each, type))
        return [*REQUESTS, *(what for what in added if isinstance(what, str))]

    @cached_property
    def _joints(self) -> list[str]:
        if self.only_body:
            return _joints_of(self.only_body)
        names = []
        for path in [*sorted(shipped_folder(BODIES).glob("*.yaml")), *self.bodies]:
            with suppress(BadInput):  # It is reported when its own turn comes.
                names += _joints_of(path)
        return names


def _joints_of(body: Path) -> list[str]:
    groups = _mapping(read_extended(body, BODIES, [])[0].get("joints"))
    return [name for group in groups.values() for name in _mapping(group)]


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
