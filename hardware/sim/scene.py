"""The scene file: what is on the table, and what happens to it when."""

import math
import re
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ontogeny.hardware import documents
from ontogeny.hardware.bodies.body import Area
from ontogeny.hardware.bodies.settings import BodySettings, CameraSettings
from ontogeny.hardware.colours import HEX, HUES
from ontogeny.hardware.documents import Strict, suggest
from ontogeny.hardware.documents.validation import Steps, raise_faults

Shape = Literal["cube", "ball", "cylinder", "mat", "tray"]
FLAT: tuple[Shape, ...] = ("mat", "tray")
Pattern = Literal["checks", "stripes", "dots"]
SMALLEST = 0.02
Size = Annotated[float, Field(ge=SMALLEST, le=0.25)]
Metres = Annotated[float, Field(ge=-2, le=2)]
LARGEST_SOLID = 0.08
MAX_TOYS, MAX_EVENTS = 50, 1000


def _paintable(colour: str) -> str:
    if colour not in HUES and not re.match(HEX, colour):
        raise ValueError(f"'{colour}' is no colour; " + suggest(colour, HUES, "write '#rrggbb'"))
    return colour


Paint = Annotated[str, AfterValidator(_paintable)]


class Toy(Strict):
    """What is left out is drawn afresh each time that the toys are set out."""

    shape: Shape | None = Field(
        default=None,
        description="A mat is a flat disc that marks a spot; a tray is one with a rim.",
    )
    colours: list[Paint] = Field(
        default=[], max_length=3, description="Listed ones or '#rrggbb'. If none, its name is one."
    )
    pattern: Pattern = Field(default="checks", description="How several colours are laid out.")
    size: Size | tuple[Size, Size] | None = Field(
        default=None, description="Width [m], or the least and the most."
    )
    at: tuple[Metres, Metres] | None = Field(default=None, description="x and y on the table [m].")
    on: str | None = Field(default=None, description="A toy, listed earlier, to stand on.")
    yaw_deg: float | None = None

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if self.at and self.on:
            raise ValueError("a toy has `at` or `on`; remove one")
        largest = max(self.size) if isinstance(self.size, tuple) else self.size or 0
        if largest > LARGEST_SOLID and self.shape not in FLAT:
            raise ValueError(
                f"only a mat or a tray has a size over {LARGEST_SOLID}; it is in metres"
            )
        return self


class Slip(Strict):
    joint: str
    deg: float = Field(ge=-30, le=30)


class CameraKnock(Strict):
    eye: Literal["left", "right"] = "left"
    deg: float = Field(ge=0, le=15, description="How far it turns, about an axis drawn by chance.")


class Event(Strict):
    """One thing that happens to a toy, or to the robot. An injury is for life, and happens once."""

    when: Literal["start", "approached", "lifted", "released"] = Field(
        default="start", description="The scene's start, or what the robot's hand does to a toy."
    )
    at_s: float = Field(default=0.0, ge=0, description="Robot time after that [s].")
    repeat: bool = Field(default=False, description="Happen each time, and not only the first.")
    move: str | None = Field(
        default=None, description="A toy to snatch and set down again; `it` is the toy of `when`."
    )
    to: tuple[Metres, Metres] | None = Field(default=None, description="Where; or any free spot.")
    remove: str | None = Field(default=None, description="A toy to take away.")
    knock_deg: float | None = Field(
        default=None, ge=0, le=20, description="Injury: every arm joint's zero slips, either way."
    )
    slip: Slip | None = Field(default=None, description="Injury: one joint's zero slips.")
    knock_camera: CameraKnock | None = Field(default=None, description="Injury: a camera turns.")
    lock: str | None = Field(default=None, description="Injury: this joint seizes where it is.")
    longer_fingers: float | None = Field(
        default=None, gt=0, le=0.1, description="Injury: the fingers grow by this [m]."
    )

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(getattr(self, what) is not None for what in _HAPPENINGS) != 1:
            raise ValueError(f"an event does one thing; give one of {', '.join(_HAPPENINGS)}")
        if self.to and not self.move:
            raise ValueError("`to` says where a toy is moved; add `move: TOY`")
        if self.when == "start" and (self.repeat or "it" in (self.move, self.remove)):
            raise ValueError("`it` and `repeat` need `when: approached`, `lifted` or `released`")
        return self


_HAPPENINGS = ("move", "remove", "knock_deg", "slip", "knock_camera", "lock", "longer_fingers")
Share = Annotated[float, Field(ge=0, le=1)]


class Light(Strict):
    brightness: float = Field(default=1.0, ge=0, le=1.5)
    tint: tuple[Share, Share, Share] = Field(default=(1, 1, 1), description="Red, green and blue.")
    unevenness: Share = Field(default=0.0, description="How much darker the darkest patch is.")


class Scene(Strict):
    description: str = ""
    table: bool = True
    tablecloth: bool = Field(default=False, description="A pattern of dark and muted colours.")
    light: Light = Field(default_factory=Light)
    toys: dict[str, Toy] = Field(
        default_factory=dict,
        max_length=MAX_TOYS,
        description="By name: a listed colour, or any with `colours`.",
    )
    area: Area | None = Field(default=None, description="Where; the body's play area if not given.")
    spacing: float = Field(
        default=0.1, ge=0.05, le=0.3, description="Between the centres of toys set out at random."
    )
    goal: str | None = Field(
        default=None, description="What `evaluate grasp` has toys put on; else the first mat."
    )
    events: list[Event] = Field(default_factory=list, max_length=MAX_EVENTS)
    body: BodySettings = Field(
        default_factory=BodySettings, description="Settings, for this scene."
    )
    camera: CameraSettings = Field(default_factory=CameraSettings, description="Likewise.")

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        raise_faults([*self._misnamed(), *self._overlapping()])
        return self

    def _misnamed(self) -> Iterator[tuple[Steps, str]]:
        if self.toys and not self.table:
            yield ("table",), "toys need a table; remove them or set `table: true`"
        mentions: list[tuple[Steps, str | None]] = [(("goal",), self.goal)]
        names = list(self.toys)
        for index, (name, toy) in enumerate(self.toys.items()):
            if not toy.colours and name not in HUES:
                fix = suggest(name, HUES, "give the toy its `colours`")
                yield ("toys", name), f"'{name}' is not a listed colour; {fix}"
            elif name == "it" or not name.isidentifier():
                yield ("toys", name), f"'{name}' cannot name a toy; use letters, digits and _"
            if toy.on in names[index:]:
                yield ("toys", name, "on"), f"{name} stands on {toy.on}; list {toy.on} before it"
            mentions.append((("toys", name, "on"), toy.on))
        for index, event in enumerate(self.events):
            named = {"move": event.move, "remove": event.remove}
            mentions += [(("events", index, key), n) for key, n in named.items() if n != "it"]
        for path, meant in mentions:
            if meant and meant not in self.toys:
                yield path, f"no toy is called '{meant}'; {suggest(meant, names, 'add it to toys')}"

    def _overlapping(self) -> Iterator[tuple[Steps, str]]:
        solids = [
            (name, toy.at, min(toy.size) if isinstance(toy.size, tuple) else toy.size or SMALLEST)
            for name, toy in self.toys.items()
            if toy.at and toy.shape not in FLAT
        ]
        for (one, here, width), (other, there, breadth) in combinations(solids, 2):
            if math.dist(here, there) < (width + breadth) / 2 - 1e-6:  # they may touch
                fix = f"move it, or stack it with `on: {one}` and no `at`"
                yield ("toys", other, "at"), f"{other} is inside {one}; {fix}"


def load_scene(name_or_path: str | Path) -> Scene:
    return documents.load(name_or_path, Scene, shipped="ontogeny.scenes")
