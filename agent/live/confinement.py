"""Trees that come from outside as text, and the few files that they may read."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ontogeny.agent.runs.manifest import Copies, Manifest, read_manifest, reading_from
from ontogeny.behaviours.engine.blueprint import TreeFile
from ontogeny.behaviours.engine.reader import read_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.behaviours.library import FOLDER
from ontogeny.hardware.documents import BadInput, Disk, Problem, disk
from ontogeny.hardware.documents.files import shipped_folder

TASKS = "tasks"
FOLDERS = ("trees", TASKS, FOLDER)
_PACKAGES = ("trees", "behaviours")
_RULE = (
    "a tree sent to a running robot reads only shipped files, those that the run has read, "
    f"and YAML files in {', '.join(f'{folder}/' for folder in FOLDERS)}"
)


class Confined(Disk):
    """The disk as such a tree sees it. The tree itself is a file that exists only here."""

    def __init__(
        self, manifest: Manifest, text: str = "", beside: Path | None = None, sent_as: int = 0
    ) -> None:
        """An edit of the tree in the file `beside` finds what that one does, by the same names.

        Each demonstration, by the id that it was `sent_as`, sees files as it first found them.
        """
        self._inner, self._manifest, self._text = disk.get(), manifest, text
        if isinstance(self._inner, Copies):
            self._inner = self._inner.afresh(f"demonstration {sent_as}")
        self._home = Path(manifest.directory)
        self._shipped = [shipped_folder(f"ontogeny.{name}") for name in _PACKAGES]
        own = beside and not self._is_shipped(self._whole(beside))
        folder = self._whole(beside).parent if beside and own else self._home / FOLDERS[0]
        stem = re.sub(r"\W", "_", beside.stem).removesuffix("_edited") if beside else "tree"
        self.file = folder / f"{stem}_edited.yaml"
        self._near = [self._home, folder.parent, *self._shipped]

    @contextmanager
    def entered(self) -> Iterator[None]:
        try:
            with reading_from(self):
                yield
        except BadInput as error:
            raise BadInput([self._plainly(problem) for problem in error.problems]) from None

    def is_file(self, path: Path) -> bool:
        whole = self._whole(path)
        if whole == self.file:
            return True
        if self._allowed(whole):
            return self._inner.is_file(path)
        # Far from the project, even whether a file exists is not the tree's to know.
        if not any(map(whole.is_relative_to, self._near)) or Disk().is_file(whole):
            raise _out_of_bounds(path)
        return False

    def read(self, path: Path) -> bytes:
        if (whole := self._whole(path)) == self.file:
            return self._text.encode(errors="replace")
        if not self._allowed(whole):
            raise _out_of_bounds(path)
        return self._inner.read(path)

    def documents_in(self, folder: Path) -> set[str]:
        names = self._inner.documents_in(folder)
        return {name for name in names if self._allowed(self._whole(folder / name))}

    def _whole(self, path: Path) -> Path:
        return Path(os.path.normpath(self._home / path))

    def _is_shipped(self, whole: Path) -> bool:
        return any(map(whole.is_relative_to, self._shipped))

    def _allowed(self, whole: Path) -> bool:
        if whole.as_posix() in self._manifest.files:
            return whole.suffix in (".yaml", ".yml")
        real = Path(os.path.realpath(whole))
        ours = (real.is_relative_to(os.path.realpath(self._home / name)) for name in FOLDERS)
        return whole.suffix in (".yaml", ".yml") and (self._is_shipped(whole) or any(ours))

    def _plainly(self, problem: Problem) -> Problem:
        return replace(problem, file=self.file.name) if problem.file == str(self.file) else problem


def _out_of_bounds(path: Path) -> BadInput:
    return BadInput(f"'{path.name}' is out of bounds; {_RULE}")


def check_tree(
    run: Path, text: str, beside: Path | None = None, registry: Registry | None = None
) -> TreeFile:
    """Read a tree's text as the robot of a run would, in any process, or raise all its problems.

    `beside` is a snapshot's `work_file`. With no `registry`, the leaves of plugins are unknown.
    """
    manifest = read_manifest(run)
    with reading_from(_Borrowed(run, manifest)):
        confined = Confined(manifest, text, beside)
    with confined.entered():
        return read_tree(confined.file, registry or Registry())


class _Borrowed(Copies):
    """A run's disk, as another process may use it: nothing is added to the run."""

    def _copy(self, name: str, content: bytes) -> bytes:
        return content
