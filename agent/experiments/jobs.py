"""A job: one childhood or protocol, for one seed, with all that it needs and all that it gives."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ontogeny.agent.experiments.parcels import Parcel, digest
from ontogeny.agent.runs.manifest import INSTALLED, versions

FORMAT = 1
Files = dict[str, bytes]
"""A folder's content, by relative path."""
Cell = tuple[str, str, int | None, float | None, float | None, str, float | None, str]
"""One measurement: source, group, trial, step, robot_s, measure, value and text."""
Moment = tuple[str, float]
"""A point in a childhood: `s` or `postures`, and how many."""


@dataclass(frozen=True)
class Childhood:
    curriculum: str | None
    body: str | None
    until: str | None
    changes: dict[str, Any]
    seconds: float | None = None
    moments: list[Moment] = field(default_factory=list)
    """When to keep a copy of the brain."""
    shared: str | None = None
    """The stage to which the job before this one raised the robot."""


@dataclass(frozen=True)
class Experiment:
    protocol: str
    parameters: dict[str, Any]
    settings: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Recipe:
    """A job, but for its seed and for what the job before it gives."""

    task: Childhood | Experiment
    parcel: Parcel
    given: Files = field(default_factory=dict)
    """The run or the brain that it starts from, if that is not the sweep's own."""
    origin: tuple[str, str | None] | None = None
    """Where `given` came from, for the record."""

    @cached_property
    def identity(self) -> str:
        """Change with anything that could change a result, and not with where the files are."""
        text, digests = json.dumps(vars(self.task)), self.parcel.digests()
        for name, content in digests.items():
            text = text.replace(json.dumps(str(Path(name))), content)
        files = sorted((name.rpartition("/")[2], content) for name, content in digests.items())
        given = {name: digest(content) for name, content in sorted(self.given.items())}
        return digest(json.dumps([text, files, given]).encode())


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    seed: int
    parent: Files
    origin: tuple[str, str | None] | None


class Outcome(BaseModel):
    """Kept as outcome.json in each job's folder. A job is finished when that file is there."""

    model_config = ConfigDict(ser_json_inf_nan="constants")
    format: int = FORMAT
    fingerprint: str = ""
    error: str = ""
    traceback: str = ""
    ticks: int = 0
    cpu_s: float = 0.0
    code: str = ""
    checkpoint: str = ""
    """The digest of a childhood's last checkpoint: if someone resumes it, it is another run."""
    missed: list[str] = Field(default=[], exclude=True)
    """The files that it looked for and had not been sent, and FOLDER/*.yaml for each listing."""
    cells: list[Cell] = []


@cache
def code_identity() -> str:
    """Tell one installation's source and libraries from another's."""
    folders = ("agent", "behaviours", "hardware", "skills")
    files = sorted(file for folder in folders for file in (INSTALLED / folder).rglob("*.py"))
    return digest(b"".join([json.dumps(versions()).encode(), *map(Path.read_bytes, files)]))[:12]


def read_folder(folder: Path) -> Files:
    files = filter(Path.is_file, sorted(folder.rglob("*")))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def write_folder(folder: Path, files: Files) -> None:
    for parent in {folder, *((folder / name).parent for name in files)}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def brain_file(moment: Moment) -> str:
    return f"brains/{moment[1]:g}-{moment[0]}.npz"
