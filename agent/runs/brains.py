"""Finding the brain that `--brain` means."""

from dataclasses import dataclass
from pathlib import Path

from ontogeny.agent.runs.checkpoints import CHECKPOINT, Checkpoint, load_checkpoint, read_checkpoint
from ontogeny.agent.runs.manifest import MANIFEST, read_manifest
from ontogeny.agent.runs.state import State
from ontogeny.hardware.documents import BadInput, suggest

RUNS = Path("runs")
GRADUATE = Path(__file__).with_name("graduate.npz")
STARTING_BRAIN = "brain.npz"


@dataclass(frozen=True)
class StoredBrain:
    state: State
    passed: list[str]
    locked: dict[str, str]
    """Why each stage's behaviours may not run yet."""
    source: str

    def save(self, path: Path) -> None:
        brain = Checkpoint(brain=self.state, passed=self.passed, locked=self.locked)
        brain.save(path, compress=True)


def find_brain(name_or_path: str | Path | None, skill: str | None = None) -> StoredBrain:
    """Return the brain of a run, of a brain file, or the shipped `graduate`.

    With no name it is that of the newest run under ./runs that has passed the stage `skill`
    (any stage, if that is None). A named brain is returned whatever it has passed.
    """
    if name_or_path is None:
        return _newest(skill)
    path = Path(name_or_path)
    if str(name_or_path) == "graduate" and not (path / MANIFEST).exists():
        return read_brain(GRADUATE, "graduate")
    if path.is_file():
        return read_brain(path, str(path))
    if not path.exists():
        names = ["graduate", *map(str, newest_runs())]
        fix = suggest(str(path), names, "name a run's folder, or the shipped 'graduate'")
        raise BadInput(f"there is no brain '{path}'; {fix}")
    read_manifest(path)
    last = read_checkpoint(path)
    if last and (last.brain is not None or not (path / STARTING_BRAIN).exists()):
        return _brain_of(last, str(path))
    if (path / STARTING_BRAIN).exists():
        return read_brain(path / STARTING_BRAIN, str(path))
    raise BadInput(f"{path} has no brain: no robot has finished a trial in that run")


def read_brain(path: Path, source: str) -> StoredBrain:
    return _brain_of(load_checkpoint(path), source)


def _brain_of(stored: Checkpoint, source: str) -> StoredBrain:
    if stored.brain is None:
        raise BadInput(f"{source} has no brain: that run had no robot")
    return StoredBrain(stored.brain, stored.passed, stored.locked, source)


def newest_runs() -> list[Path]:
    """Return the runs under ./runs, the one most lately worked on first."""

    def worked_on(run: Path) -> float:
        return (run / (CHECKPOINT if (run / CHECKPOINT).exists() else MANIFEST)).stat().st_mtime

    return sorted((file.parent for file in RUNS.glob(f"*/{MANIFEST}")), key=worked_on)[::-1]


def _newest(skill: str | None) -> StoredBrain:
    unreadable = ""
    for run in newest_runs():
        try:
            last = read_checkpoint(run)
        except BadInput:
            unreadable += f" ({run} could not be read)"
            continue
        if last and last.brain is not None and (skill in last.passed if skill else last.passed):
            return _brain_of(last, str(run))
    raise BadInput(
        f"no robot under ./{RUNS} has passed {repr(skill) if skill else 'a stage'}{unreadable}; "
        "raise one with `ontogeny run`, or add --brain graduate to use the shipped one"
    )
