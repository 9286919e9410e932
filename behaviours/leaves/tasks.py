"""Task: watching toys being moved, and making a tree that does the same."""

from typing import Any

from ontogeny.behaviours.engine.leaf import Failure, Input, Output, Steps
from ontogeny.behaviours.leaves.moving import RobotLeaf
from ontogeny.behaviours.plans import describe, plan
from ontogeny.skills.maps.near_space import locate
from ontogeny.skills.tasks.events import Moment, find_carries
from ontogeny.skills.tasks.task import understand

_EVERY = 3
"""Ticks between looks: ten a second catch any pause of a person's hand."""


class WatchTask(RobotLeaf):
    """Ask to be shown a task, find its grasps and releases, and write the tree that repeats it."""

    stage = "task"
    measures = ("moves",)
    task: str = Input(
        "The kind to ask for: swap, stack, beside, line_up, shift, any.", default="any"
    )
    tree: dict[str, Any] = Output("A tree document, for `run_tree`.")

    def run(self) -> Steps:
        yield from self.look_at(self.viewpoints()[-1])
        moments = [self._moment()]
        for tick, _ in enumerate(self.request("show_task", kind=self.task), start=1):
            yield
            if tick % _EVERY == 0:
                moments.append(self._moment())
        for _ in range(2):
            yield
            moments.append(self._moment())

        start, carries = find_carries(moments)
        steps = understand(start, carries)
        self.report("moves", len(steps))
        if not steps:
            raise Failure("no toy was seen to move")
        moves = [
            {"goal": describe(step), "grasped_s": carry.grasped, "released_s": carry.released}
            for step, carry in zip(steps, carries, strict=True)
        ]
        self.note("demonstration", moves=moves)
        self.tree = plan(steps)

    def _moment(self) -> Moment:
        mind, glimpse, worn = self.mind, self.mind.glimpse, self.mind.spec.worn
        colours = [colour for colour in mind.toys_in(glimpse) if colour not in worn.values()]
        things = {c: thing for c in colours if (thing := locate(self.eyes, c, [glimpse]))}
        return Moment(glimpse.time, glimpse.point(self.eyes, worn["hand"]), things)
