"""One sitting of `ontogeny imitate`: the robot, the source, and all that is kept of it."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ontogeny.agent.runs.folder import Run
from ontogeny.agent.runtime.signals import Stopped, stop_on_signals
from ontogeny.agent.teaching.account import Account
from ontogeny.agent.teaching.demonstrator import Demonstrator
from ontogeny.agent.teaching.imitate import SCENE, TREE, Imitation, Imitator, Row
from ontogeny.agent.teaching.outputs import check_outputs
from ontogeny.agent.teaching.pacing import ticks
from ontogeny.agent.teaching.side_by_side import WIDTH, SideBySide
from ontogeny.behaviours.library import Library
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents.files import portable
from ontogeny.hardware.sources.video import video_writer
from ontogeny.skills.people.gesture import Gesture

_LIMITS = {"speed": "speed limit", "range": "joint limit", "clearance": "keeping clear"}
_PROGRESS_EVERY_S = 5.0


@dataclass(frozen=True)
class Keep:
    """What to write."""

    csv: Path | None = None
    video: Path | None = None
    run: Path | None = None
    gesture: str | None = None
    replace: bool = False

    def check(self, imitation: Imitation) -> None:
        """Refuse now what could only fail, or do harm, after the work was done."""
        check_outputs([imitation.watching.source], [self.csv], self.video)
        if self.gesture is not None:
            Library(imitation.library).place_for(self.gesture, self.replace)


def imitate(
    imitation: Imitation, keep: Keep, plugins: Sequence[Path], announce: Callable[[str], None]
) -> dict[str, Any]:
    """Imitate a source to its end, or until stopped, and return what happened."""
    started = time.perf_counter()
    keep.check(imitation)
    demonstrator = Demonstrator(imitation.watching, announce)
    imitator = Imitator(imitation, plugins)
    brain, live = imitator.player.brain, demonstrator.live
    assert brain
    announce(f"Imitating with the brain of {brain.source}." + " Ctrl-C stops." * live)
    account, stopped = Account(announce if imitation.tree == TREE else lambda _: None), False
    with stop_on_signals(), ExitStack() as stack:
        if keep.run:
            imitator.being.close()
            arguments, seed = _findable(imitation), imitation.setup.seed
            run = Run.create(keep.run, "imitate", seed, arguments, None, plugins, brain)
            imitation = Imitation.model_validate(arguments)
            imitator = Imitator(imitation, plugins, stack.enter_context(run))
        imitator.player.on_say = announce
        rows = imitator.follow(stack.enter_context(closing(ticks(demonstrator))), live)
        if keep.video:
            rows = _filmed(rows, imitator, imitation, keep.video)
        told = time.perf_counter()
        try:
            for row in stack.enter_context(closing(rows)):
                account.add(row, demonstrator.epoch if live else None)
                if not live and time.perf_counter() - told > _PROGRESS_EVERY_S:
                    told = time.perf_counter()
                    announce(f"{row.time:7.1f} s  imitated so far")
        except Stopped as stop:
            stopped, imitator.reason = True, str(stop)
    if keep.csv:
        account.write_csv(keep.csv)
    result = {
        "source": imitation.watching.source,
        "brain": brain.source,
        "status": "stopped" if stopped else imitator.status.replace("running", "success"),
        "reason": imitator.reason,
        "frames": demonstrator.frames,
        "frames_tracked": demonstrator.frames_tracked,
        "halted": stopped and imitator.reason.startswith("safety stop"),
        **account.summary(imitation.metric, imitator.arm_map.lengths),
        "recognised": list(imitator.recognised.elements()),
        "saved": None,
    }
    if keep.gesture and (live or not stopped) and (gesture := Gesture.shown(account.poses())):
        about = f"Shown in {Path(imitation.watching.source).name}."
        result["saved"] = str(
            Library(imitation.library).save(keep.gesture, gesture, about, keep.replace)
        )
    return result | {"wall_s": round(time.perf_counter() - started, 3)}


def _findable(imitation: Imitation) -> dict[str, Any]:
    """Describe an imitation for a run's manifest, with files that are found from any folder."""
    about = imitation.model_dump(mode="json", exclude_unset=True)
    for key in ("source", "models", "background"):
        if (name := about["watching"].get(key)) and Path(name).exists():
            about["watching"][key] = str(Path(name).absolute())
    about["setup"]["scene"] = portable(imitation.setup.scene or SCENE, "ontogeny.scenes")
    tree = portable(imitation.tree, "ontogeny.trees")
    return about | {"tree": tree, "library": str(imitation.library.absolute())}


def _filmed(
    rows: Iterable[Row], imitator: Imitator, imitation: Imitation, path: Path
) -> Generator[Row, None, None]:
    watching = imitation.watching
    drawing = SideBySide(watching.arm, f"{Path(watching.source).name}, {watching.arm} arm")
    with video_writer(path, 1 / TICK_S) as add:
        for row in rows:
            being = imitator.being
            robot = being.picture(WIDTH) if being.simulated else being.eye_images()[0]
            add(drawing.draw(row.time, row.moment, robot, _LIMITS.get(row.bound_by, "")))
            yield row
