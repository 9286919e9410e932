"""Every problem in a set of files, at once."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ontogeny.agent.authoring.formats import recognise
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput, Problem, locate


def check_files(
    paths: Iterable[str | Path], registry: Registry
) -> tuple[dict[Path, str], list[Problem]]:
    """Return the format of each file that could be told, and the problems. Folders are searched."""
    formats: dict[Path, str] = {}
    problems: list[Problem] = []
    for name in paths:
        try:
            files = list(_documents(Path(name))) if Path(name).is_dir() else [_file(name)]
            if not files:
                raise BadInput(Problem(str(name), None, "this folder holds no YAML file"))
        except BadInput as error:
            problems += [Problem(str(name), None, each.message) for each in error.problems]
            continue
        for file in files:
            try:
                found = recognise(file, registry)
                formats[file] = found.name
                found.verify(file, registry)
            except BadInput as error:
                problems += error.problems
    # A file that was both named and included has been reported under two spellings.
    unique = {(p.file and Path(p.file).resolve(), p.line, p.message): p for p in problems[::-1]}
    kept = set(unique.values())
    return formats, [problem for problem in dict.fromkeys(problems) if problem in kept]


def _file(name: str | Path) -> Path:
    for shipped in ("ontogeny.curricula", "ontogeny.scenes", "ontogeny.hardware.bodies"):
        try:
            return locate(name, shipped)
        except BadInput:
            continue
    return locate(name, "ontogeny.trees")


def _documents(folder: Path) -> Iterator[Path]:
    """Yield a folder's YAML, leaving out hidden folders, runs and Python environments."""
    if any((folder / sign).exists() for sign in ("manifest.json", "pyvenv.cfg")):
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _documents(path)
        elif path.suffix.lower() in (".yaml", ".yml"):
            yield path
