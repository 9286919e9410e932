"""Keeping a demonstration: writing it to the library, where any later tree finds it by name."""

import contextlib
from pathlib import Path

from ontogeny.agent.live import requests
from ontogeny.agent.live.agenda import understanding
from ontogeny.agent.live.cards import Card
from ontogeny.agent.live.confinement import TASKS
from ontogeny.agent.runs import durable, inbox
from ontogeny.agent.runs.manifest import read_manifest
from ontogeny.behaviours.library import FOLDER, Library
from ontogeny.hardware.documents import BadInput, dump


def keep(run: Path, card: Card, name: str, replace: bool) -> Path:
    """Write a demonstration's files, remove those of its former name, and return the first."""
    if not card.keepable:
        raise BadInput(f"demonstration {card.id} holds no gesture or task to keep")
    library = Library(_home(run) / (FOLDER if card.kind == "gesture" else TASKS))
    try:
        file = library.place_for(name, replace=True)
    except BadInput as error:
        what = "gesture" if card.kind == "gesture" else "task"
        raise BadInput(str(error).replace("name a gesture", f"name a {what}")) from None
    former = Path(card.kept) if card.kept else None
    if file.exists() and not replace and not (former and _same(former, file)):
        raise BadInput(f"'{name}' is taken, by {file}; choose another name, or replace that one")
    entry = inbox.entry(run, card.id)
    if card.kind == "gesture":
        gesture = requests.unpacked(entry.payload)
        library.save(name, gesture, f"Shown in {card.source or 'the console'}.", replace=True)
    else:
        told = entry.details if card.kind == "task" else understanding(run, card.id)
        assert told
        durable.replace(file, dump(told["tree"]).encode())
        _scene_of(file).unlink(missing_ok=True)
        if told.get("scene"):
            durable.replace(_scene_of(file), dump(told["scene"]).encode())
    if former and not _same(former, file):
        forget(run, card)
    return file


def forget(run: Path, card: Card) -> None:
    """Remove a kept demonstration's files. What a run says cannot point outside the library."""
    file = Path(card.kept) if card.kept else None
    if file and file.suffix == ".yaml" and file.parent in (_home(run) / FOLDER, _home(run) / TASKS):
        file.unlink(missing_ok=True)
        _scene_of(file).unlink(missing_ok=True)


def _home(run: Path) -> Path:
    return Path(read_manifest(run).directory)


def _scene_of(tree: Path) -> Path:
    return tree.with_name(f"{tree.stem}.scene.yaml")


def _same(a: Path, b: Path) -> bool:
    with contextlib.suppress(OSError):
        return a.samefile(b)
    return False
