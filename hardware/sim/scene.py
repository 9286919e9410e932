"""The scene file: what is on the table, and what happens to it when."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from ontogeny.hardware import documents
from ontogeny.hardware.colours import Colour
from ontogeny.hardware.documents import Strict

Shape = Literal["cube", "ball", "cylinder", "mat"]


class Toy(Strict):
    """What is left out is drawn afresh each time that the toys are set out."""

    shape: Shape | None = Field(default=None, description="A mat is a flat disc that marks a spot.")
    size: float | None = Field(default=None, ge=0.02, le=0.08, description="Width [m].")
    at: tuple[float, float] | None = Field(default=None, description="x and y on the table [m].")
    on: Colour | None = Field(default=None, description="A toy, listed earlier, to stand on.")
    yaw_deg: float | None = None

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if self.at and self.on:
            raise ValueError("a toy has `at` or `on`; remove one")
        return self


class Event(Strict):
    """A disturbance: give one of `move`, `remove` and `knock_deg`."""

    at_s: float = Field(ge=0, description="Robot time since the scene began [s].")
    move: Colour | None = Field(default=None, description="A toy to snatch and set down again.")
    to: tuple[float, float] | None = Field(default=None, description="Where; or any free spot.")
    remove: Colour | None = Field(default=None, description="A toy to take away.")
    knock_deg: float | None = Field(
        default=None, ge=0, le=20, description="Slip every arm joint's zero by this, either way."
    )

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(what is not None for what in (self.move, self.remove, self.knock_deg)) != 1:
            raise ValueError("an event does one thing; give one of move, remove and knock_deg")
        if self.to and not self.move:
            raise ValueError("`to` says where a toy is moved; add `move: COLOUR`")
        return self


class Scene(Strict):
    description: str = ""
    table: bool = True
    toys: dict[Colour, Toy] = Field(default_factory=dict, description="Toys go by their colours.")
    events: list[Event] = Field(default_factory=list, max_length=1000)

    @model_validator(mode="after")
    def _names_its_own_toys(self) -> Self:
        if self.toys and not self.table:
            raise ValueError("toys need a table; remove them or set `table: true`")
        earlier: list[str] = []
        for colour, toy in self.toys.items():
            if toy.on and toy.on not in earlier:
                raise ValueError(f"{colour} stands on {toy.on}; list {toy.on} before it in toys")
            earlier.append(colour)
        for event in self.events:
            name = event.move or event.remove
            if name and name not in self.toys:
                raise ValueError(f"the event at {event.at_s:g} s names {name}; add it to toys")
        return self


def load_scene(name_or_path: str | Path) -> Scene:
    return documents.load(name_or_path, Scene, shipped="ontogeny.scenes")
