"""From demonstrations to a task, and to the files that hold it: tree, looks and scene."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from ontogeny.agent.runs.brains import find_brain
from ontogeny.agent.teaching.watch_scene import stand_in_scene, stand_ins
from ontogeny.agent.teaching.watch_sources import ROBOT, Showing
from ontogeny.behaviours.looks import described
from ontogeny.behaviours.plans import written
from ontogeny.hardware.bodies.body import Body
from ontogeny.hardware.documents import BadInput, dump
from ontogeny.hardware.real.body import load_any_body
from ontogeny.skills.arrays import Array
from ontogeny.skills.brain import Brain
from ontogeny.skills.tasks.events import Demonstration, Moment, find_carries
from ontogeny.skills.tasks.task import Copy, Task, shared, understand
from ontogeny.skills.tasks.viewpoint import Side, as_seen_from, fitted, side_towards
from ontogeny.skills.vision.looks import Look

SHIPPED_BODY = "baltazar"
_SIDE_WORDS = {
    "near": "on the camera's side of the table",
    "far": "facing the camera",
    "left": "at the left of the picture",
    "right": "at the right of the picture",
}
_OTHER_OBJECT = 0.6
_SEAL = "# Written by `ontogeny watch`, which will not replace it once it is edited: "


@dataclass(frozen=True)
class Lesson:
    """What was made of one or more showings. The first gives the names and the layout."""

    showings: Sequence[Showing]
    sides: Sequence[Side]
    task: Task
    scale: float
    """By how much distances were shrunk to fit the robot's reach."""
    area: Array

    def viewpoints(self) -> list[str]:
        lines = []
        for showing, side in zip(self.showings, self.sides, strict=True):
            name, words = Path(showing.source).name, _SIDE_WORDS[side]
            lines.append(f"{name}: left and right are those of someone {words} (--side {side}).")
            if showing.width:
                lines.append(f"The picture is {showing.width:.2f} m wide, by {showing.ruler}.")
        if round(self.scale, 2) < 1:
            lines.append(f"Distances are shrunk to {self.scale:.0%}, to fit the robot's reach.")
        return lines

    def _looks(self) -> dict[str, Look]:
        looks = self.showings[0].demonstration.looks
        return {name: looks[name] for name in self.task.objects if name in looks}

    def stand_ins(self) -> dict[str, str]:
        """Return the colour of the plain toy that stands in for each object."""
        return stand_ins(self.task.objects, self._looks())

    def looks_and_scene(self) -> tuple[dict[str, Any], dict[str, Any]]:
        toys = self.stand_ins()
        return described(self._looks(), toys), stand_in_scene(self.task, toys, self.area)

    def save(self, files: Mapping[str, Path]) -> None:
        looks, scene = self.looks_and_scene()
        texts = {
            "looks": "# How the objects look, and the plain toy that stands in for each.\n"
            + dump(looks),
            "scene": dump(scene),
            "tree": written(self.task, files["looks"].name, self.viewpoints()),
        }
        for kind, text in texts.items():
            partial = files[kind].with_name(f"{files[kind].name}.part")
            partial.write_text(f"{text}{_SEAL}{crc32(text.encode()):08x}\n", encoding="utf-8")
            partial.replace(files[kind])


def edited(path: Path) -> bool:
    """Say whether a file exists, and is not just as `watch` wrote it."""
    if not path.exists():
        return False
    text, _, seal = path.read_text(encoding="utf-8", errors="replace").rpartition(_SEAL)
    return seal.strip() != f"{crc32(text.encode()):08x}" or not text


def files_for(tree: Path) -> dict[str, Path]:
    beside = {kind: tree.with_name(f"{tree.stem}.{kind}.yaml") for kind in ("looks", "scene")}
    return {"tree": tree, **beside}


def play_area(body: str | None, brain: str | None) -> Array:
    """Return the least and the most x and y [m] at which a body, or else a brain's, can work."""
    if brain and not body:
        state = (stored := find_brain(brain)).state
        if "bus" in state["body"]:
            if "reach" not in stored.passed or not (model := Brain.from_state(state).model):
                raise BadInput(f"{brain} does not know its reach yet; raise it further")
            return model.play_area
        area = Body.model_validate(state["body"]).play_area
    elif isinstance(found := load_any_body(body or SHIPPED_BODY), Body):
        area = found.play_area
    else:
        raise BadInput(f"{body} is a physical robot, which learns its reach; give --brain instead")
    return np.transpose([area.x, area.y])


def learn(showings: Sequence[Showing], area: Array, side: Side | None, copy: Copy) -> Lesson:
    """`area` is the robot's `play_area`."""
    showings = [showings[0], *(_in_terms_of(showings[0], other) for other in showings[1:])]
    sides, tasks = list[Side](), []
    for showing in showings:
        shown = showing.demonstration
        # On its own table the robot repeats what it saw where it saw it.
        sides.append(side or ("near" if showing.source == ROBOT else side_towards(shown.to_person)))
        moments = as_seen_from(sides[-1], shown.moments, area.mean(axis=0))
        tasks.append(understand(*find_carries(moments), copy))
    task, scale = shared(tasks), 1.0
    if task.goals and showings[0].source != ROBOT:
        task, scale = fitted(task, area)
    return Lesson(showings, sides, task, scale, area)


def events(showing: Showing) -> list[dict[str, Any]]:
    """Return each grasp and release, with the object's centre in the source's pixels."""
    shown, found = showing.demonstration, []
    times = np.array([moment.time for moment in shown.moments])
    for carry in find_carries(shown.moments)[1]:
        pixels = shown.pixels[carry.name] * showing.size
        for kind, time in (("grasp", carry.grasped), ("release", carry.released)):
            if time is not None:
                xy = pixels[np.where(np.isnan(pixels[:, 0]), np.inf, abs(times - time)).argmin()]
                found.append(
                    {
                        "kind": kind,
                        "t": round(time, 2),
                        "xy": xy.round(1).tolist(),
                        "object": carry.name,
                    }
                )
    return sorted(found, key=lambda event: event["t"])


def _in_terms_of(first: Showing, other: Showing) -> Showing:
    """Give another showing's objects the names of those that look most like them in the first."""
    from scipy.optimize import linear_sum_assignment

    ours, shown = first.demonstration.looks, other.demonstration
    if (first.source == ROBOT) != (other.source == ROBOT):
        raise BadInput("demonstrations are all to the robot, or all on video; give one kind")
    # Those that look alike keep their order, which is from left to right.
    costs = np.array(
        [
            [
                round(look.unlike(known), 1) + 1e-3 * abs(i - j)
                for j, known in enumerate(ours.values())
            ]
            for i, look in enumerate(shown.looks.values())
        ]
    ).reshape(len(shown.looks), len(ours))
    names = {name: f"another_{name}" for name in shown.looks}
    for row, column in zip(*linear_sum_assignment(costs), strict=True):
        if costs[row, column] < _OTHER_OBJECT:
            names[list(shown.looks)[row]] = list(ours)[column]

    def renamed(named: Mapping[str, Any]) -> dict[str, Any]:
        return {names.get(name, name): value for name, value in named.items()}

    moments = [
        Moment(each.time, renamed(each.things), renamed(each.touched)) for each in shown.moments
    ]
    same = Demonstration(moments, renamed(shown.looks), renamed(shown.pixels), shown.to_person)
    return replace(other, demonstration=same)
