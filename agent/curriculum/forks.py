"""Forks: runs that begin where another run stood, with its body, brain, world and standings."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontogeny.agent.curriculum.loading import OWN_KEYS, dotted
from ontogeny.agent.curriculum.model import Curriculum
from ontogeny.agent.curriculum.progress import Progress
from ontogeny.agent.runs.brains import STARTING_BRAIN
from ontogeny.agent.runs.checkpoints import Checkpoint, load_checkpoint, read_checkpoint, revisions
from ontogeny.agent.runs.folder import Run
from ontogeny.agent.runs.manifest import Copies, Manifest, read_manifest, reading_from
from ontogeny.hardware.documents import BadInput, Disk, disk, locate, suggest
from ontogeny.hardware.documents.files import read_extended

if TYPE_CHECKING:
    from ontogeny.agent.runtime.being import Being

BODIES = "ontogeny.hardware.bodies"


def split(source: str) -> tuple[Path, str | None]:
    """Read RUN[:STAGE]. The colon of a drive letter, or in a folder's own name, is no divider."""
    run, _, stage = source.rpartition(":")
    drive = len(run) == 1 and run.isalpha() and not Path(run).is_dir()
    if not run or drive or "/" in stage or "\\" in stage or Path(source).is_dir():
        return Path(source).expanduser(), None
    return Path(run).expanduser(), stage or None


@dataclass(frozen=True)
class Origin:
    """The moment of another run at which a fork begins."""

    run: Path
    stage: str | None
    manifest: Manifest
    checkpoint: Checkpoint
    name: tuple[str, str | None] | None = None
    """The run and stage that it stands for, if it is a copy."""

    @classmethod
    def find(cls, run: Path, stage: str | None) -> Origin:
        """Return a run as it was on first passing `stage`, or else at its last checkpoint."""
        manifest = read_manifest(run)
        if manifest.kind != "run":
            raise BadInput(f"{run} was made by `{manifest.kind}`, and only a `run` can be forked")
        if (last := read_checkpoint(run)) is None:
            raise BadInput(f"{run} has saved nothing yet, so there is nothing to fork")
        if last.brain and "bus" in last.brain["body"]:
            raise BadInput(f"{run} ran on servos, whose world cannot be forked; resume it instead")
        if stage is None:
            return cls(run, stage, manifest, last)
        kept = map(load_checkpoint, revisions(run).values())
        if found := next((each for each in kept if stage in each.passed), None):
            return cls(run, stage, manifest, found)
        stages = list(last.state["curriculum"]["standings"])
        if stage not in stages:
            raise BadInput(f"{run} has no stage '{stage}'; {suggest(stage, stages)}")
        passed = f"it has passed {', '.join(last.passed)}" if last.passed else "it has passed none"
        raise BadInput(f"{run} has not passed {stage}; {passed}")

    def changes(self, own: Mapping[str, Any], seed: int, new_curriculum: bool) -> dict[str, Any]:
        """Lay a fork's `--set` over its parent's. Another seed changes all chance but the body."""
        before = self.manifest.arguments["set"]
        flat = dotted(before)
        if brain := self.checkpoint.brain:
            flat["body.seed"] = brain["body_seed"]
        for key, value in dotted(own).items():
            if key in ("body.seed", "body.model") and value != flat.get(key):
                raise BadInput(f"a fork keeps the body of {self.run}, so {key} cannot change")
        inherited = {
            key: value
            for key, value in before.items()
            if key not in own and not (new_curriculum and key.split(".")[0] in OWN_KEYS)
        }
        same_body = {"body.seed": flat["body.seed"]} if brain and seed != self.manifest.seed else {}
        return inherited | dict(own) | same_body

    @property
    def named(self) -> tuple[str, str | None]:
        return self.name or (str(self.run.absolute()), self.stage)

    def record(self) -> dict[str, Any]:
        """Return what a fork's manifest says of where it came from."""
        return {
            "run": self.named[0],
            "stage": self.named[1],
            "seed": self.manifest.seed,
            "tick": self.checkpoint.tick,
        }


class Inheritance(Disk):
    """Files as they are now. The parent's copies stand for its body, and for any that have gone."""

    def __init__(self, origin: Origin) -> None:
        self._now, self._then = disk.get(), Copies(origin.run, origin.manifest, sealed=True)
        self._body: set[Path] = set()
        if body := origin.manifest.body:
            with reading_from(self._then):
                self._body = set(read_extended(locate(body, BODIES), BODIES, [])[1])

    def is_file(self, path: Path) -> bool:
        return self._now.is_file(path) or self._then.is_file(path)

    def read(self, path: Path) -> bytes:
        gone = not self._now.is_file(path) and self._then.is_file(path)
        return (self._then if gone or path in self._body else self._now).read(path)

    def documents_in(self, folder: Path) -> set[str]:
        names = self._now.documents_in(folder) | self._then.documents_in(folder)
        return {name for name in names if self.is_file(folder / name)}

    def kept(self, name: str, make: Callable[[], str]) -> str:
        return self._then.kept(name, make)


def first_progress(
    run: Run, curriculum: Curriculum, being: Being | None, impossible: Mapping[str, str]
) -> Progress:
    """Begin a run's curriculum: from birth, or for a fork, with the robot as its parent was."""
    if not (parent := run.manifest.arguments.get("from")):
        return Progress.begin(curriculum, impossible)
    state = load_checkpoint(run.path / STARTING_BRAIN).state
    if being:
        afresh: dict[str, Any] = {} if parent["seed"] == run.manifest.seed else {"chance": {}}
        being.restore(state["being"] | afresh)
    run.log.event("fork", **{key: parent[key] for key in ("stage", "seed", "tick")})
    return Progress.begin(curriculum, impossible, Progress.restore(state["curriculum"]))
