"""The gesture library: a folder with a YAML file for each gesture that has been taught."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, field_validator

from ontogeny.hardware.documents import BadInput, Strict, disk, dump, load, suggest
from ontogeny.skills.people.gesture import Gesture
from ontogeny.skills.people.pose import unit

FOLDER = "gestures"
MAX_SECONDS = 120
MAX_GESTURES = 500
UNKNOWN = "unknown"
_SHIPPED = Path(__file__).with_name("gestures")
_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)\w([\w -]{0,62}\w)?", re.IGNORECASE)
_LEGEND = (
    "# A pose is seconds, then the upper arm's and the forearm's direction: forward, left, up.\n"
)


class _GestureFile(Strict):
    version: Literal[1]
    description: str = ""
    poses: list[Annotated[list[float], Field(min_length=7, max_length=7)]] = Field(min_length=2)

    @field_validator("poses")
    @classmethod
    def _playable(cls, poses: list[list[float]]) -> list[list[float]]:
        rows = np.array(poses)
        if (np.diff(rows[:, 0]) <= 0).any() or rows[-1, 0] - rows[0, 0] > MAX_SECONDS:
            raise ValueError(f"times must increase, over at most {MAX_SECONDS} seconds")
        if not np.isfinite(unit(rows[:, 1:].reshape(-1, 3))).all():
            raise ValueError("a direction cannot be 0, 0, 0")
        return poses


def read_gesture(path: Path) -> Gesture:
    rows = np.array(load(path, _GestureFile).poses)
    return Gesture(rows[:, 0] - rows[0, 0], unit(rows[:, 1:].reshape(-1, 2, 3)))


class Library:
    def __init__(self, folder: str | Path = FOLDER) -> None:
        self.folder = Path(folder)

    @property
    def empty(self) -> bool:
        return not _names(self.folder)

    def names(self) -> list[str]:
        """Return the gestures that were taught, of which there must be some."""
        if not (names := _names(self.folder)):
            raise BadInput(f"{self.folder} holds no gestures; teach one with `imitate --save NAME`")
        if len(names) > MAX_GESTURES:
            raise BadInput(f"{self.folder} holds over {MAX_GESTURES} gestures; split it")
        return names

    def load(self, name: str) -> Gesture:
        """A taught gesture takes the place of a shipped one of the same name."""
        for folder in (self.folder, _SHIPPED) if _NAME.fullmatch(name) else ():
            if disk.get().is_file(path := folder / f"{name}.yaml"):
                return read_gesture(path)
        known = sorted({*_names(self.folder), *_names(_SHIPPED)})
        raise BadInput(f"there is no gesture '{name}' in {self.folder}; {suggest(name, known)}")

    def place_for(self, name: str, replace: bool) -> Path:
        """Return where a new gesture would be kept, or say why it cannot be."""
        if not _NAME.fullmatch(name) or name.casefold() == UNKNOWN:
            raise BadInput(
                f"'{name}' cannot name a gesture; use up to 64 letters, digits, spaces, _ and -"
            )
        if self.folder.is_file():
            raise BadInput(f"{self.folder} is a file; the library is a folder")
        path = self.folder / f"{name}.yaml"
        if path.exists() and not replace:
            raise BadInput(f"{path} exists; choose another name, or add --replace")
        return path

    def save(self, name: str, gesture: Gesture, description: str, replace: bool = False) -> Path:
        path = self.place_for(name, replace)
        if gesture.seconds > MAX_SECONDS:
            raise BadInput(
                f"a gesture lasts at most {MAX_SECONDS} s; cut it with --start and --end"
            )
        rows = np.column_stack([gesture.times, gesture.limbs.reshape(-1, 6)]).round(3) + 0.0
        text = dump({"version": 1, "description": description, "poses": rows.tolist()})
        self.folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".part")
        partial.write_text(_LEGEND + text, encoding="utf-8")
        return partial.replace(path)


def _names(folder: Path) -> list[str]:
    stems = (Path(name).stem for name in disk.get().documents_in(folder))
    return sorted(filter(_NAME.fullmatch, stems))
