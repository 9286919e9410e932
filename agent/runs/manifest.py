"""The manifest: all that is needed to do a run again, with a copy of every file that it read."""

import copy
import hashlib
import json
import os
import platform
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from ontogeny.agent.runs.durable import Damaged, replace, require_format
from ontogeny.hardware.documents import BadInput, Disk, disk, quoted
from ontogeny.hardware.documents.storage import DOCUMENTS

FORMAT = 1
MANIFEST = "manifest.json"
Plugin = str | Path
INSTALLED = Path(__file__).parents[2]
SHIPPED_FILE = "ontogeny:"
_SHIPPED_FOLDERS = ("behaviours", "curricula", "hardware", "scenes", "trees")
_LIBRARIES = ("ontogeny", "py_trees", "numpy", "scipy", "mujoco-core", "opencv-python-headless")


class Manifest(BaseModel):
    format: int = FORMAT
    kind: str
    """The command that made it."""
    seed: int
    body: str | None
    arguments: dict[str, Any]
    plugins: list[str]
    """Their copies are for the record: a plugin runs only when the person names it again."""
    created: str
    versions: dict[str, str]
    directory: str
    """The working directory, from which the run's relative paths start."""
    files: dict[str, str] = {}
    """The SHA-256 of each file read, by its path; its copy is `files/HASH[:12]-NAME`."""

    def save(self, run: Path) -> None:
        replace(run / MANIFEST, self.model_dump_json(indent=2).encode())

    def require_plugins(self, named: Sequence[Plugin]) -> None:
        """Refuse to go on without the plugins that the run had."""
        names = {Path(plugin).name for plugin in named}
        if missing := [plugin for plugin in self.plugins if Path(plugin).name not in names]:
            options = " ".join(f"--plugin {plugin}" for plugin in missing)
            raise BadInput(
                "this run used plugins, and code is never loaded on a run's say-so; "
                f"if you trust them, add {options}"
            )

    def edited(self, plugins: Sequence[Plugin]) -> list[str]:
        """Return those of some plugin files that are not as the run had them."""
        files = [Path(plugin) for plugin in plugins if Path(plugin).is_file()]
        return [
            str(file) for file in files if _digest(Disk().read(file)) not in self.files.values()
        ]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version(), "system": platform.system()}
    return found | {"machine": platform.machine()} | {n: metadata.version(n) for n in _LIBRARIES}


def read_manifest(run: Path) -> Manifest:
    path = run / MANIFEST
    if not path.is_file():
        why = f"it has no {MANIFEST}" if run.exists() else "there is no such folder"
        near = [*run.glob(f"*/{MANIFEST}"), *run.glob(f"runs/*/seed-*/{MANIFEST}")]
        inside = max(near, key=os.path.getmtime, default=None)
        fix = f"the newest in it is {inside.parent}" if inside else ""
        raise BadInput(
            f"{run} is not a run: {why}; {fix or 'name a folder that `run` or `play` made'}"
        )
    try:
        data = json.loads(path.read_bytes())
        require_format(path, data.get("format") if isinstance(data, dict) else None, FORMAT)
        return Manifest.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise Damaged(path, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except (ValueError, RecursionError) as error:
        raise Damaged(path, error) from error


def resume_command(run: Path) -> str:
    """Return what to type to go on with a run. A physical body and plugins must be named again."""
    manifest = read_manifest(run)
    bodies = [manifest.body] if manifest.body and Path(manifest.body).is_absolute() else []
    words = [f"--body {quoted(body)}" for body in bodies]
    words += [f"--plugin {quoted(plugin)}" for plugin in manifest.plugins]
    return " ".join([f"ontogeny run --resume --out {quoted(run)}", *words])


@contextmanager
def reading_from(source: Disk) -> Iterator[None]:
    token = disk.set(source)
    try:
        yield
    finally:
        disk.reset(token)


def identify(path: Path, directory: str) -> tuple[str, Path]:
    """Return a file's name and its whole path.

    A shipped file is named by its place in the package, so that any installation finds it.
    """
    whole = Path(os.path.normpath(Path(directory) / path))
    if any(whole.is_relative_to(INSTALLED / folder) for folder in _SHIPPED_FOLDERS):
        return f"{SHIPPED_FILE}{whole.relative_to(INSTALLED).as_posix()}", whole
    return whole.as_posix(), whole


def documents_among(names: Iterable[str], folder: str) -> set[str]:
    """Return the YAML files that are in a folder, with both named as by `identify`."""
    parts = (name.rpartition("/") for name in names)
    return {file for within, _, file in parts if within == folder and fnmatch(file, DOCUMENTS)}


class Copies(Disk):
    """The disk as a run sees it: a file is copied at its first reading, and never changes after."""

    def __init__(self, run: Path, manifest: Manifest, sealed: bool = False) -> None:
        """A `sealed` disk has only the copies, and the shipped files."""
        self._run, self._manifest, self._sealed = run, manifest, sealed
        self._source = disk.get()
        self._contents: dict[str, bytes] = {}
        self._edition = ""

    def afresh(self, edition: str) -> Self:
        """Return a disk on which the person's files are copied anew, once for each `edition`."""
        other = copy.copy(self)
        other._edition = edition
        return other

    def is_file(self, path: Path) -> bool:
        name, original = self._identify(path)
        if name in self._manifest.files:
            return True
        return self._reaches(name) and self._source.is_file(original)

    def read(self, path: Path) -> bytes:
        name, original = self._identify(path)
        if name not in self._contents:
            known = name in self._manifest.files
            self._contents[name] = (
                self._copied(name) if known else self._copy(name, self._source.read(original))
            )
        return self._contents[name]

    def documents_in(self, folder: Path) -> set[str]:
        """A folder may gain files in mid-run. A sealed disk lists all that were ever seen in it."""
        name, original = identify(folder, self._manifest.directory)
        record, files = f"made/listing {self._edition}:{name}", self._manifest.files
        seen = set(json.loads(self._copied(record))) if record in files else set()
        if not self._reaches(name):
            return seen
        copied = (each.removeprefix(f"{self._edition}:") for each in files)
        found = self._source.documents_in(original) | documents_among(copied, name)
        if found - seen:
            self._copy(record, json.dumps(sorted(found | seen)).encode())
        return found

    def kept(self, name: str, make: Callable[[], str]) -> str:
        if (made := f"made/{name}") in self._manifest.files:
            return self._copied(made).decode()
        return self._copy(made, self._source.kept(name, make).encode()).decode()

    def _reaches(self, name: str) -> bool:
        return not self._sealed or name.startswith(SHIPPED_FILE)

    def _identify(self, path: Path) -> tuple[str, Path]:
        name, original = identify(path, self._manifest.directory)
        if self._edition and not name.startswith(SHIPPED_FILE):
            anew = f"{self._edition}:{name}"
            if anew in self._manifest.files or (
                not self._sealed and self._source.is_file(original)
            ):
                return anew, original
        return name, original

    def _place(self, name: str, digest: str) -> Path:
        return self._run / "files" / Path(f"{digest[:12]}-{name.rpartition('/')[2]}").name

    def _copied(self, name: str) -> bytes:
        digest = self._manifest.files[name]
        place = self._place(name, digest)
        if not place.is_file():
            raise BadInput(f"{place}: the run's copy of {name} is missing; put it back")
        content = place.read_bytes()
        if _digest(content) != digest:
            raise BadInput(
                f"{place}: the run's copy of {name} was edited or is corrupt; "
                "put it back as it was, or start a new run with the edited file"
            )
        return content

    def _copy(self, name: str, content: bytes) -> bytes:
        if not self._sealed:
            digest = _digest(content)
            replace(self._place(name, digest), content)
            self._manifest.files[name] = digest
            self._manifest.save(self._run)
        return content
