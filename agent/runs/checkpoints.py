"""Checkpoints: one file that holds a whole run as it stood between two trials."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ontogeny.agent.runs import state as states
from ontogeny.agent.runs.durable import Damaged, replace
from ontogeny.hardware.documents import BadInput

CHECKPOINT = "checkpoint.npz"
REVISIONS = "revisions"


class Checkpoint(BaseModel):
    """A brain file is one of these with only `brain`, `passed` and `locked`."""

    brain: dict[str, Any] | None = None
    passed: list[str] = []
    locked: dict[str, str] = {}
    state: dict[str, Any] = {}
    tick: int = 0
    inbox: int = 0
    """The id of the last entry taken from the inbox."""
    log: dict[str, int] = {}
    """The id of the last row in each table of the log."""

    def save(self, *paths: Path, compress: bool = False) -> None:
        content = states.encode(dict(self), compress)
        for path in paths:
            replace(path, content)


def load_checkpoint(path: Path) -> Checkpoint:
    try:
        return Checkpoint.model_validate(states.load(path))
    except ValidationError as error:
        raise Damaged(path, "it is neither a brain nor a checkpoint") from error


def read_checkpoint(run: Path) -> Checkpoint | None:
    """Return a run's last checkpoint, if it has made one."""
    try:
        last = load_checkpoint(run / CHECKPOINT) if (run / CHECKPOINT).exists() else None
    except Damaged as error:
        raise BadInput(
            f"{run / CHECKPOINT}: the file is truncated or corrupt ({error.cause}); move it out of "
            "the run to go back to the last stage passed, from which `run --resume` can go on"
        ) from error
    # A revision is written first, so a kill may leave it the newer of the two.
    tick, newest = max(revisions(run).items(), default=(0, None))
    return load_checkpoint(newest) if newest and (last is None or tick > last.tick) else last


def revisions(run: Path) -> dict[int, Path]:
    """Return the checkpoints kept from each time that the passed stages changed, by tick."""
    return {int(path.stem): path for path in sorted((run / REVISIONS).glob("[0-9]" * 9 + ".npz"))}


def revision_path(run: Path, tick: int) -> Path:
    return run / REVISIONS / f"{tick:09}.npz"
