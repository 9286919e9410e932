"""The shipped robot, woken for play in a process of its own, for a console that has no run."""

import multiprocessing
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from ontogeny.agent.console.kin import follow_parent
from ontogeny.agent.runs.folder import new_folder
from ontogeny.agent.runs.manifest import MANIFEST
from ontogeny.hardware.documents import BadInput

_HALTING_S = 5.0


@contextmanager
def graduate_awake() -> Iterator[Path]:
    """Give the new run's folder, once it can be opened."""
    run = new_folder("play")
    robot = multiprocessing.get_context("spawn").Process(target=_play, args=(run,), name="robot")
    robot.start()
    try:
        while not (run / MANIFEST).exists():
            if not robot.is_alive():
                raise BadInput("the shipped robot did not wake; `ontogeny doctor` may say why")
            time.sleep(0.02)
        yield run
    finally:
        robot.terminate()
        robot.join(_HALTING_S)
        robot.kill()


def _play(run: Path) -> None:
    from ontogeny.agent.cli.main import invoke

    follow_parent()
    with redirect_stdout(sys.stderr):
        invoke(["play", "idle", "--brain", "graduate", "--awake", "--out", str(run)])
