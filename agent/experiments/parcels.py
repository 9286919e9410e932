"""All the files that a run reads, gathered where the sweep starts and served where the run does."""

import ast
import hashlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ontogeny.agent.runs.manifest import SHIPPED_FILE, documents_among, identify, reading_from
from ontogeny.hardware.documents import BadInput, Disk
from ontogeny.hardware.documents.storage import DOCUMENTS

MAX_PARCEL_BYTES = 200_000_000


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass
class Parcel:
    directory: str = field(default_factory=os.getcwd)
    """Where the sweep was started, and so where relative paths begin."""
    documents: dict[str, bytes] = field(default_factory=dict)
    made: dict[str, str] = field(default_factory=dict)
    """Texts made from other files, such as a body's rig."""
    present: set[str] = field(default_factory=set)
    """Files that were looked for and found, whether or not they were then read."""
    plugins: list[str] = field(default_factory=list)
    loose: dict[str, bytes] = field(default_factory=dict)
    """What must be a real file: the plugins, what they import, and the sweep's `files`."""

    def digests(self) -> dict[str, str]:
        made = {f"made/{name}": text.encode() for name, text in self.made.items()}
        return {name: digest(data) for name, data in (self.documents | self.loose | made).items()}


class Packer(Disk):
    """The real disk, keeping whatever is read from it."""

    def __init__(self, parcel: Parcel) -> None:
        self._parcel = parcel

    def is_file(self, path: Path) -> bool:
        if found := super().is_file(path):
            self._parcel.present.add(identify(path, self._parcel.directory)[0])
        return found

    def read(self, path: Path) -> bytes:
        name, documents = identify(path, self._parcel.directory)[0], self._parcel.documents
        if name not in documents:
            documents[name] = super().read(path)
        return documents[name]

    def kept(self, name: str, make: Callable[[], str]) -> str:
        if name not in self._parcel.made:
            self._parcel.made[name] = make()
        return self._parcel.made[name]


class Delivered(Disk):
    """A worker's disk: the parcel and the shipped files, and nothing that happens to be there."""

    def __init__(self, parcel: Parcel, scratch: Path) -> None:
        self._parcel, self._scratch = parcel, scratch
        self._files = parcel.loose | parcel.documents
        self._present = parcel.present | self._files.keys()
        self.missed: set[str] = set()
        """What was looked for in vain, and might have been found where the sweep started."""

    def is_file(self, path: Path) -> bool:
        if (name := self._name(path)) in self._present:
            return True
        if self._local(path):
            return super().is_file(path)
        self.missed.update([name, identify(path, self._parcel.directory)[0]])
        return False

    def read(self, path: Path) -> bytes:
        if (name := self._name(path)) in self._files:
            return self._files[name]
        if self._local(path):
            return super().read(path)
        raise BadInput(left_behind(str(path)))

    def documents_in(self, folder: Path) -> set[str]:
        if self._local(folder):
            return super().documents_in(folder)
        name, _ = identify(folder, self._parcel.directory)
        self.missed.add(f"{name}/{DOCUMENTS}")
        return documents_among(self._files, name)

    def kept(self, name: str, make: Callable[[], str]) -> str:
        return self._parcel.made[name] if name in self._parcel.made else make()

    def _name(self, path: Path) -> str:
        name, _ = identify(path, self._parcel.directory)
        if name not in self._present and not self._local(path) and path.is_relative_to(Path.cwd()):
            # A relative path that was made absolute here, rather than where the sweep started.
            name, _ = identify(path.relative_to(Path.cwd()), self._parcel.directory)
        return name

    def _local(self, path: Path) -> bool:
        name, whole = identify(path, self._parcel.directory)
        return name.startswith(SHIPPED_FILE) or whole.is_relative_to(self._scratch)


def stranded(parcel: Parcel, missed: Sequence[str]) -> Path | None:
    """Return a file or folder that is here, and that a job wanted and was not sent in full."""
    here = Disk()
    for path in map(Path, missed):
        if path.name == DOCUMENTS:
            sent = documents_among(parcel.loose | parcel.documents, path.parent.as_posix())
            if here.documents_in(path.parent) - sent:
                return path.parent
        elif here.is_file(path):
            return path
    return None


def left_behind(name: str) -> str:
    return f"{name} is first named in mid-run, and so did not travel; list it under `files`"


@contextmanager
def unpacked(parcel: Parcel, scratch: Path, missed: list[str]) -> Iterator[list[Path]]:
    """Serve a parcel, and yield its plugins. Afterwards nothing of them is left imported."""
    root, search = scratch / "loose", list(sys.path)

    def mirrored(name: str) -> Path:
        return root.joinpath(*Path(name).parts[1:])

    for name, content in parcel.loose.items():
        mirrored(name).parent.mkdir(parents=True, exist_ok=True)
        mirrored(name).write_bytes(content)
    delivered = Delivered(parcel, scratch)
    try:
        with reading_from(delivered):
            yield [mirrored(name) for name in parcel.plugins]
    finally:
        missed += sorted(delivered.missed)
        sys.path[:] = search
        for name, module in list(sys.modules.items()) if parcel.plugins else ():
            about = getattr(module, "__dict__", {})
            if str(root) in f"{about.get('__file__')} {about.get('__path__')}":
                del sys.modules[name]


def gather(plugins: Sequence[Path], others: Sequence[Path]) -> dict[str, bytes]:
    """Read plugins with the code beside them that they import, and other files and folders."""
    files = {file for plugin in plugins for file in _with_imports(plugin)}
    for other in others:
        inside = (file for file in other.rglob("*") if "__pycache__" not in file.parts)
        files.update(filter(Path.is_file, [other, *inside]))
    if sum(file.stat().st_size for file in files) > MAX_PARCEL_BYTES:
        raise BadInput(
            f"the plugins and `files` are over {MAX_PARCEL_BYTES // 10**6} MB; list fewer"
        )
    return {file.as_posix(): file.read_bytes() for file in sorted(files)}


def _with_imports(plugin: Path) -> set[Path]:
    found, waiting = set[Path](), [plugin]
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            for name in _imported(file) - sys.stdlib_module_names - {"ontogeny"}:
                beside = plugin.parent / name
                waiting += filter(Path.is_file, [beside.with_suffix(".py"), *beside.rglob("*.py")])
    return found


def _imported(file: Path) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError):
        return set()  # If a run does import it, that run says so.
    names = [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
    names += [n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module and not n.level]
    return {name.partition(".")[0] for name in names}
