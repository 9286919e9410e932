"""Every problem in a set of files, at once."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ontogeny.agent.authoring.formats import FORMATS, recognise
from ontogeny.agent.authoring.vocabulary import BODIES, Vocabulary
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput, Problem, locate


def check_files(
    paths: Iterable[str | Path], registry: Registry, body: str | Path | None = None
) -> tuple[dict[Path, str], list[Problem]]:
    """Return the format of each file that could be told, and the problems. Folders are searched.

    With `body`, each joint that is named must be one of its own.
    """
    found = [each for name in paths for each in _recognised(name, registry)]
    formats = dict(each for each in found if not isinstance(each, Problem))
    bodies = [file for file, kind in formats.items() if kind == "body"]
    known = Vocabulary(registry, bodies, locate(body, BODIES) if body else None)
    problems: list[Problem] = []
    for each in found:
        if isinstance(each, Problem):
            problems.append(each)
            continue
        try:
            FORMATS[each[1]].verify(each[0], known)
        except BadInput as error:
            problems += error.problems
    # A file that was both named and included has been reported under two spellings.
    unique = {(p.file and Path(p.file).resolve(), p.line, p.message): p for p in problems[::-1]}
    kept = set(unique.values())
    return formats, [problem for problem in dict.fromkeys(problems) if problem in kept]


def _recognised(name: str | Path, registry: Registry) -> Iterator[tuple[Path, str] | Problem]:
    """Yield each file that a name means with its format, or why that cannot be told."""
    try:
        files = list(_documents(Path(name))) if Path(name).is_dir() else [_file(name)]
    except BadInput as error:
        yield from (Problem(str(name), None, each.message) for each in error.problems)
        return
    if not files:
        yield Problem(str(name), None, "this folder holds no YAML file")
    for file in files:
        try:
            yield file, recognise(file, registry).name
        except BadInput as error:
            yield from error.problems


def _file(name: str | Path) -> Path:
    for each in FORMATS.values():
        with suppress(BadInput):
            return locate(name, each.shipped)
    return locate(name, "ontogeny.trees")


def _documents(folder: Path) -> Iterator[Path]:
    """Yield a folder's YAML, leaving out hidden folders, results and Python environments."""
    if any((folder / sign).exists() for sign in ("manifest.json", "sweep.json", "pyvenv.cfg")):
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _documents(path)
        elif path.suffix.lower() in (".yaml", ".yml"):
            yield path
