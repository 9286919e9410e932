"""A sweep's folder: which jobs it needs, where each is kept, and which are finished."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ValidationError

from ontogeny.agent.experiments.jobs import (
    FORMAT,
    Files,
    Job,
    Outcome,
    Recipe,
    read_folder,
    write_folder,
)
from ontogeny.agent.experiments.parcels import digest
from ontogeny.agent.experiments.results import INDEX, OUTCOME
from ontogeny.agent.experiments.sweeps import Sweep
from ontogeny.agent.runs.checkpoints import CHECKPOINT
from ontogeny.agent.runs.durable import PARTIAL, replace, require_format
from ontogeny.agent.runs.locks import LOCK
from ontogeny.hardware.documents import BadInput

SUPERSEDED = "superseded"
_KEPT = ("shared/*/seed-*", "runs/*/seed-*", "measures/*/seed-*/*", f"{SUPERSEDED}/*")
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass(eq=False)
class Unit:
    """One job. Conditions that ask for the very same one share it, and each gets a copy."""

    fingerprint: str
    recipe: Recipe
    seed: int
    parent: "Unit | None"
    label: str
    number: int
    folders: list[str] = field(default_factory=list)
    children: list["Unit"] = field(default_factory=list)
    error: str | None = None
    """None until it is finished."""


class Ledger:
    def __init__(self, sweep: Sweep, out: Path) -> None:
        self.out, self.superseded = out, 0
        self.units: dict[str, Unit] = {}
        self.runs: list[dict[str, Any]] = []
        self._sweep = sweep
        names = _folder_names([each.name for each in sweep.conditions])
        infancies = list(dict.fromkeys(each.infancy for each in sweep.conditions if each.infancy))
        for seed in sweep.seeds:
            for each, name in zip(sweep.conditions, names, strict=True):
                units: dict[str, Unit] = {}
                last, label = None, f"{each.name}, seed {seed}"
                if each.infancy:
                    folder = f"shared/{infancies.index(each.infancy) + 1}/seed-{seed}"
                    last = self._add(each.infancy, seed, None, f"infancy, seed {seed}", folder)
                    units[folder] = last
                if each.childhood:
                    folder = f"runs/{name}/seed-{seed}"
                    units[folder] = last = self._add(each.childhood, seed, last, label, folder)
                slugs = _folder_names(list(each.experiments))
                for (protocol, recipe), slug in zip(each.experiments.items(), slugs, strict=True):
                    folder = f"measures/{name}/seed-{seed}/{slug}"
                    units[folder] = self._add(recipe, seed, last, f"{label}, {protocol}", folder)
                jobs = {folder: unit.fingerprint for folder, unit in units.items()}
                self.runs.append({"condition": each.name, "seed": seed, "jobs": jobs})

    def _add(self, recipe: Recipe, seed: int, parent: Unit | None, label: str, folder: str) -> Unit:
        key = digest(f"{recipe.identity} {seed} {parent and parent.fingerprint}".encode())[:24]
        if key not in self.units:
            self.units[key] = Unit(key, recipe, seed, parent, label, len(self.units))
            if parent:
                parent.children.append(self.units[key])
        if folder not in self.units[key].folders:
            self.units[key].folders.append(folder)
        return self.units[key]

    @contextmanager
    def opened(self, retry: bool) -> Iterator[None]:
        """Hold the folder, having found in it all that need not be done again."""
        out = self.out
        if out.is_file():
            raise BadInput(f"{out} is a file; give --out a folder")
        others = {file.name for file in out.glob("*")} - {LOCK, INDEX + PARTIAL}
        if others and INDEX not in others:
            raise BadInput(f"{out} is not empty, and holds no sweep; give --out a new folder")
        out.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(out / LOCK).acquire(timeout=0)
        except Timeout:
            raise BadInput(f"another sweep is at work in {out}; wait for it, or stop it") from None
        with held:
            self._write_index()
            self._take_stock(retry)
            yield

    def _write_index(self) -> None:
        sweep = self._sweep
        about = ("name", "family", "factors", "changes")
        conditions = [
            {key: getattr(each, key) for key in about}
            | {"axes": {label: _axis(recipe) for label, recipe in each.experiments.items()}}
            for each in sweep.conditions
        ]
        index = {"format": FORMAT} | vars(sweep) | {"conditions": conditions, "runs": self.runs}
        replace(self.out / INDEX, json.dumps(index).encode())

    def _take_stock(self, retry: bool) -> None:
        wanted = {folder: unit for unit in self.units.values() for folder in unit.folders}
        found: dict[str, tuple[Path, str]] = {}
        for path in [path for pattern in _KEPT for path in sorted(self.out.glob(pattern))]:
            if path.name.endswith(PARTIAL):
                shutil.rmtree(path)
                continue
            key, error = _finished(path)
            key = "" if retry and error else key
            unit = wanted.get(path.relative_to(self.out).as_posix())
            if unit and unit.fingerprint != key:
                path = self._set_aside(path)
            found.setdefault(key, (path, error))
        for unit in self.units.values():
            if unit.fingerprint in found:
                path, unit.error = found[unit.fingerprint]
                for folder in (f for f in unit.folders if not (self.out / f).exists()):
                    _put(self.out / folder, read_folder(path))

    def _set_aside(self, path: Path) -> Path:
        """Nothing is overwritten, and a change that is undone finds its old results here."""
        stem = "-".join(path.relative_to(self.out).parts)
        places = (self.out / SUPERSEDED / f"{stem}.{number}" for number in count(1))
        place = next(place for place in places if not place.exists())
        place.parent.mkdir(exist_ok=True)
        self.superseded += 1
        return path.rename(place)

    def job(self, unit: Unit) -> Job:
        recipe = unit.recipe
        if not unit.parent:
            return Job(recipe, unit.seed, recipe.given, recipe.origin)
        folder = self.out / unit.parent.folders[0]
        files = {name: data for name, data in read_folder(folder).items() if name != OUTCOME}
        return Job(recipe, unit.seed, files, (str(folder.absolute()), self._sweep.shared))

    def record(self, unit: Unit, outcome: Outcome, files: Files) -> None:
        outcome.fingerprint, unit.error = unit.fingerprint, outcome.error
        for folder in unit.folders:
            _put(self.out / folder, files | {OUTCOME: outcome.model_dump_json().encode()})


def _put(folder: Path, files: Files) -> None:
    """A folder appears whole, or not at all."""
    partial = folder.with_name(folder.name + PARTIAL)
    write_folder(partial, files)
    partial.rename(folder)


def _finished(folder: Path) -> tuple[str, str]:
    """Return the fingerprint of the job whose result a folder holds, if any, and its error."""
    try:
        outcome = Outcome.model_validate_json((folder / OUTCOME).read_bytes())
        intact = not outcome.checkpoint or outcome.checkpoint == digest(
            (folder / CHECKPOINT).read_bytes()
        )
    except (OSError, ValidationError):
        return "", ""
    require_format(folder / OUTCOME, outcome.format, FORMAT)
    return outcome.fingerprint if intact else "", outcome.error


def _axis(recipe: Recipe) -> str:
    parameters = getattr(recipe.task, "parameters", {})
    names = {"at_s": "age [s]", "at_postures": "postures babbled"}
    return next((name for key, name in names.items() if parameters.get(key)), "step")


def _folder_names(names: list[str]) -> list[str]:
    """Return names that any file system takes, and tells apart."""
    taken: dict[str, str] = {}
    for name in names:
        slug = re.sub(r"[^\w.=+-]+", "_", name, flags=re.ASCII).strip("._-")
        unfit = not slug or len(slug) > 60 or _DEVICES.fullmatch(slug) or slug.endswith(PARTIAL)
        if unfit or slug.lower() in taken:
            slug = f"{digest(name.encode())[:6]}-{slug[:50]}".rstrip(".-")
        taken[slug.lower()] = slug
    return list(taken.values())
