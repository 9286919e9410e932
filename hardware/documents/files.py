"""Finding a document by name or path, and reading it with all that it extends."""

import importlib.util
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from ontogeny.hardware.documents.located import Mapping, Place, merged, place_of
from ontogeny.hardware.documents.problems import BadInput, Problem, closest, shown
from ontogeny.hardware.documents.storage import disk
from ontogeny.hardware.documents.syntax import MAX_BYTES, parse
from ontogeny.hardware.documents.validation import validate

Model = TypeVar("Model", bound=BaseModel)
MAX_EXTENDS = 32


@dataclass(frozen=True)
class Document(Generic[Model]):
    value: Model
    files: tuple[Path, ...]
    """The file itself, then those that it extends."""
    data: Mapping

    def place(self, *path: str | int) -> Place:
        """Return the file and line that set an entry, such as `("stages", "grasp", "tree")`."""
        return place_of(self.data, path, Place(str(self.files[0]), 1))


def load(name_or_path: str | Path, model: type[Model], shipped: str | None = None) -> Model:
    """Return a validated document. `shipped` is the package in which bare names are found."""
    return read(name_or_path, model, shipped).value


def read(
    name_or_path: str | Path, model: type[Model], shipped: str | None = None
) -> Document[Model]:
    """Like `load`, keeping the files that were read and the place of every entry."""
    problems: list[Problem] = []
    data, files = read_extended(locate(name_or_path, shipped), shipped, problems)
    try:
        value = validate(data, model.model_validate, model, Place(str(files[0]), 1))
    except BadInput as error:
        problems += error.problems
    if problems:
        raise BadInput(problems)
    return Document(value, files, data)


def read_extended(
    path: Path, shipped: str | None, problems: list[Problem]
) -> tuple[Mapping, tuple[Path, ...]]:
    """Return a file's data laid over all that it extends, and those files."""
    files, layers = [path], [read_mapping(path, problems)]
    while "extends" in layers[-1]:
        place, base = layers[-1].places["extends"], layers[-1].pop("extends")
        if not isinstance(base, str):
            raise BadInput(place.problem(f"'extends' cannot be {shown(base)}; name one file"))
        path = locate(base, shipped, place)
        if path.resolve() in map(Path.resolve, files) or len(files) > MAX_EXTENDS:
            chain = " -> ".join(file.name for file in (*files, path))
            raise BadInput(place.problem(f"'extends' never ends ({chain}); remove one of them"))
        files.append(path)
        layers.append(read_mapping(path, problems))
    data = layers.pop()
    while layers:
        data = merged(data, layers.pop())
    return data, tuple(files)


def read_bytes(path: Path) -> bytes:
    """Return a file's content, unless it is too large to be a document."""
    try:
        source = disk.get().read(path)
    except OSError as error:
        raise BadInput(Problem(str(path), None, f"cannot be read: {error.strerror}")) from None
    if len(source) > MAX_BYTES:
        raise BadInput(Problem(str(path), 1, f"larger than {MAX_BYTES // 10**6} MB; split it"))
    return source


def read_mapping(path: Path, problems: list[Problem]) -> Mapping:
    """Return one file's located data, with no model applied."""
    data: Any = parse(read_bytes(path), str(path), problems)
    if not isinstance(data, Mapping):
        found = "text" if isinstance(data, str) else shown(data)
        raise BadInput(Problem(str(path), 1, f"the file holds {found}; write 'key: value' lines"))
    return data


def locate(
    name_or_path: str | Path, shipped: str | None = None, named_at: Place | None = None
) -> Path:
    """Return the file that a name means.

    A bare name is a shipped file. A path is relative to the folder of the file that names it, or
    to the folder above that one (the project's), or to the working directory.
    """
    name = str(name_or_path).replace("\\", "/")
    package = shipped_folder(shipped) if shipped else None
    folders = [Path()]
    if named_at and named_at.file:
        beside = Path(named_at.file).parent
        folders = [beside, Path(os.path.normpath(beside / "..")), *folders]
    paths = [folder / os.path.expanduser(name) for folder in folders]  # noqa: PTH111
    candidates = list(paths)
    if not Path(name).suffix:
        candidates += [Path(f"{path}.yaml") for path in paths]
        if package and isinstance(name_or_path, str) and not Path(name).anchor:
            candidates.insert(0, package / f"{name}.yaml")
    if package and name.startswith(f"{package.name}/"):
        candidates.append(package.parent / name)
    for candidate in candidates:
        if disk.get().is_file(candidate):
            return candidate
    message = f"there is no file '{name}'; {_meant(name, paths, package)}"
    raise BadInput(named_at.problem(message) if named_at else message)


def _meant(name: str, paths: list[Path], package: Path | None) -> str:
    """Say which file was probably meant by a name that is at none of `paths`."""
    if any(os.path.isfile(f"{path}.txt") for path in paths):  # noqa: PTH113
        return f"an editor saved it as '{name}.txt', so take off that ending"
    names = sorted(file.stem for file in package.glob("*.yaml")) if package else []
    near = [
        (Path(name).parent / file.name).as_posix()
        for path in paths
        if os.path.isdir(path.parent)  # noqa: PTH112
        for file in path.parent.glob("*.y*ml")
    ]
    if package and name.startswith(f"{package.name}/"):
        near += [f"{package.name}/{stem}.yaml" for stem in names]
    # Compare the names alone, or a shared folder and ending would make all paths look alike.
    by_stem = {Path(each).stem: each for each in (*names, *near)}
    if meant := closest(Path(name).stem, by_stem):
        return f"did you mean '{by_stem[meant]}'?"
    return "check the path" + (f", or name one of: {', '.join(names)}" if names else "")


def portable(name_or_path: str | Path, shipped: str) -> str:
    """Name a file so that it is found from any working directory, and if shipped, anywhere."""
    file = locate(name_or_path, shipped)
    if file.parent == shipped_folder(shipped):
        return file.stem
    return os.path.abspath(file)  # noqa: PTH100 (resolve() would follow links out of the project)


def shipped_folder(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    assert spec and spec.submodule_search_locations, f"{package} is not a package"
    return Path(next(iter(spec.submodule_search_locations)))
