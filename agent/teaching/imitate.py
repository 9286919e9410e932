"""The robot moves as a demonstrator does, through an ordinary tree in the ordinary loop."""

from __future__ import annotations

import itertools
import time
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ontogeny.agent.authoring.play import Player, Setup
from ontogeny.agent.evaluation import limbs
from ontogeny.agent.runs.brains import find_brain
from ontogeny.agent.runs.folder import Run
from ontogeny.agent.runtime.agent import Notes
from ontogeny.agent.teaching.demonstrator import Demonstrator, Moment, Watching
from ontogeny.agent.teaching.pacing import Tick, ticks
from ontogeny.behaviours.engine.reader import read_tree
from ontogeny.behaviours.engine.registry import Plugin, Registry
from ontogeny.behaviours.library import FOLDER, MAX_SECONDS
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput, Strict
from ontogeny.hardware.sim.scene import load_scene
from ontogeny.skills.control.mimic import ArmMap
from ontogeny.skills.people.metrics import Metric
from ontogeny.skills.people.pose import ArmPose, Array
from ontogeny.skills.people.viewpoint import Sighting

TREE, SCENE = "imitate", "open_floor"
_TABLE = "toys"
READY_TICKS = 36
"""Before a recording starts, the robot has this long to take up its first pose."""
_SCAN_TICKS = _PATIENCE_TICKS = 60


class Imitation(Strict):
    """All that decides how a source is imitated."""

    watching: Watching
    setup: Setup
    tree: str = TREE
    metric: Metric = "arm"
    library: Path = Path(FOLDER)


@dataclass(frozen=True)
class Row:
    """One tick. `time` [s] is the source's; `done` is the referee's view of the robot's limbs."""

    time: float
    moment: Moment
    done: Array
    bound_by: str
    commanded_at: float
    """When the command had gone out, on `time.monotonic`."""

    @property
    def seen(self) -> ArmPose | None:
        return self.moment.sighting.arm


def with_usual(setup: Setup, metric: Metric | None) -> tuple[Setup, Metric]:
    """Fill in the scene and the metric that suit a brain's body.

    An arm on a desk is not built like a person's, so only its hand can follow; and servos are
    clamped to their table, which nobody can take away.
    """
    body = find_brain(setup.brain, "gesture").state["body"]
    scene = setup.scene or (_TABLE if "bus" in body else SCENE)
    usual: Metric = "arm" if body["joints"]["head"] else "hand"
    return setup.model_copy(update={"scene": scene}), metric or usual


class Imitator:
    def __init__(
        self, imitation: Imitation, plugins: Sequence[Plugin] = (), run: Run | None = None
    ) -> None:
        registry, scene = Registry(plugins), imitation.setup.scene or SCENE
        offered = {
            "metric": imitation.metric,
            "table": load_scene(scene).table,
            "library": str(imitation.library),
            "caregiver": False,
        }
        wanted = read_tree(imitation.tree, registry).inputs
        inputs = {name: value for name, value in offered.items() if name in wanted}
        setup = Setup(inputs=inputs, scene=scene).under(imitation.setup)
        self.player = player = Player(imitation.tree, setup, registry, run)
        assert player.being
        self.being, self.status, self.reason = player.being, "running", ""
        self._answers, self._run = imitation.tree != TREE, run
        self._ready_ticks = READY_TICKS + (_SCAN_TICKS if offered["table"] else 0)
        self._bound_by = ""
        self.recognised: Counter[str] = Counter()
        player.agent.watchers.append(self._listen)
        locked, model = player.agent.context.locked, self.being.mind.brain.model
        if self.being.cannot("gesture"):  # it could not look at a person, but now it need not
            locked.pop("gesture", None)
            locked |= {"gesture": locked["reach"]} if "reach" in locked else {}
        if "gesture" in locked or not (model and model.hand):
            why = locked.get("gesture", "it has not learned how its arm moves")
            raise BadInput(
                f"{player.brain.source if player.brain else 'a newborn'} cannot imitate: {why}"
            )
        self.arm_map = ArmMap(model, self.being.mind.anatomy)

    def follow(self, shown: Iterable[Tick], live: bool = False) -> Generator[Row, None, None]:
        """Live through the ticks, or until the tree ends."""
        shown = iter(shown)
        first = [] if live else list(itertools.islice(shown, 1))
        if self._run:
            self._run.log.begin_trial("imitate")
        try:
            for _ in range(self._ready_ticks):
                self._tick(0.0, first[0][1] if first else Moment(Sighting(0.0, None)))
            now = 0.0
            for now, moment in itertools.chain(first, shown):
                if self.status != "running":
                    break
                yield self._tick(now, moment)
            if self._answers:
                yield from self._finish(now)
        finally:
            self.player.close()
        if self._run:
            self._run.log.end_trial(self.status != "failure", {}, None, self.reason)

    def _finish(self, end: float) -> Iterator[Row]:
        """Give a tree that answers a person the time to do so after they have gone."""
        still = 0
        for count in range(1, round(2 * MAX_SECONDS / TICK_S)):
            if still > _PATIENCE_TICKS or self.status != "running":
                return
            before, now = self.being.command.targets, end + count * TICK_S
            yield self._tick(now, Moment(Sighting(now, None)))
            still = still + 1 if np.array_equal(before, self.being.command.targets) else 0

    def _tick(self, now: float, moment: Moment) -> Row:
        done = np.array(limbs(self.being)) if self.being.simulated else np.full((2, 3), np.nan)
        if self.status == "running":
            self.being.mind.shown_arm = moment.sighting.arm
            self.status, self.reason = self.player.tick(), self.player.tree.reason
        return Row(now, moment, done, self._bound_by, time.monotonic())

    def _listen(self, notes: Notes) -> None:
        self._bound_by = next((details["by"] for kind, details in notes if kind == "bound"), "")
        self.recognised.update(
            details["gesture"] for kind, details in notes if kind == "recognised"
        )


def conduct(run: Run, plugins: Sequence[Plugin]) -> None:
    """Imitate again what a run's manifest describes. The source must still be where it was."""
    imitation = Imitation.model_validate(run.manifest.arguments)
    if imitation.watching.webcam is not None:
        raise BadInput("what a webcam saw is not kept, so this run cannot be replayed")
    for _ in Imitator(imitation, plugins, run).follow(
        ticks(Demonstrator(imitation.watching, lambda _: None))
    ):
        pass
