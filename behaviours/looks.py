"""The file that says how a task's objects look, and what stands in for each in simulation."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ontogeny.hardware.colours import HEX, Colour, paint
from ontogeny.hardware.documents import Strict, load
from ontogeny.skills.arrays import Array
from ontogeny.skills.vision.looks import Look

MOST_OBJECTS = 50


class Described(Strict):
    colours: dict[Annotated[str, Field(pattern=HEX)], Annotated[float, Field(gt=0, le=1)]] = Field(
        min_length=1, max_length=3, description="Each '#rrggbb', and its share of the object."
    )
    stand_in: Colour | None = Field(default=None, description="A plain toy that may serve for it.")

    @property
    def look(self) -> Look:
        shares = np.array(list(self.colours.values()))
        return Look(np.array([rgb(colour) for colour in self.colours]), shares / shares.sum())


class Looks(Strict):
    version: Literal[1] = 1
    objects: dict[str, Described] = Field(max_length=MOST_OBJECTS)


def load_looks(path: Path) -> Looks:
    return load(path, Looks)


def rgb(colour: str) -> Array:
    return 255 * np.array(paint(colour)[:3])


def plain_look(colour: str) -> Look:
    return Look(rgb(colour)[None], np.ones(1))


def described(looks: Mapping[str, Look], stand_ins: Mapping[str, str]) -> dict[str, Any]:
    """Return the document for some objects' looks."""
    objects: dict[str, dict[str, Any]] = {}
    for name, look in looks.items():
        codes = [f"#{bytes(colour.round().astype(np.uint8)).hex()}" for colour in look.colours]
        objects[name] = {"colours": dict(zip(codes, look.shares.round(2).tolist(), strict=True))}
        if name in stand_ins:
            objects[name]["stand_in"] = stand_ins[name]
    return {"version": 1, "objects": objects}
