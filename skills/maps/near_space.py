"""The near-space map: the toys that the robot has seen around it, in sight or not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ontogeny.skills.arrays import UP, Array, length
from ontogeny.skills.maps.model import BodyModel, Camera, nearest_to_rays
from ontogeny.skills.vision.blobs import Blob
from ontogeny.skills.vision.shapes import centred, recognise

HIDDEN = 0.075
"""A silhouette that departs more than this from every form is that of a partly hidden toy."""
_ALIKE = 0.08
_BULK = {"ball": 1.0, "cylinder": 1.22, "cube": 1.38}
"""The width of a ball whose silhouette is as large, over all views, as each form's of unit size."""
_ON_TABLE = 0.01
"""[m] A toy whose foot is seen this near the table stands on it."""


@dataclass(frozen=True)
class Glimpse:
    """What both eyes saw from one posture."""

    time: float
    posture: Array
    blobs: tuple[Mapping[str, Blob], ...]

    def pair(self, colour: str) -> list[Blob] | None:
        """Return a colour's blob in each eye, if neither is missing or cut off."""
        blobs = [seen[colour] for seen in self.blobs if colour in seen and not seen[colour].clipped]
        return blobs if len(blobs) == 2 else None

    def pixels(self, colour: str) -> Array | None:
        pair = self.pair(colour)
        return None if pair is None else np.array([blob.centre for blob in pair])

    def point(self, model: BodyModel, colour: str) -> Array | None:
        pixels = self.pixels(colour)
        return None if pixels is None else model.triangulate(self.posture, pixels)


@dataclass(frozen=True)
class Thing:
    centre: Array
    shape: str
    size: float
    yaw: float
    whole: bool = True
    """Whether it was seen whole. If not, the rest is a rough guess."""

    @property
    def height(self) -> float:
        return 0.0 if self.shape == "mat" else self.size

    @property
    def top(self) -> float:
        return float(self.centre[2]) + self.height / 2

    def as_known(self, known: "Thing") -> "Thing":
        """Give it a known form, if it looks as large: a ragged cube may pass for a larger ball."""
        if self.shape == known.shape or not {self.shape, known.shape} <= _BULK.keys():
            return self
        ratio = self.size * _BULK[self.shape] / (known.size * _BULK[known.shape])
        alike = abs(np.log(ratio)) < _ALIKE
        return replace(self, shape=known.shape, size=known.size) if alike else self

    def stands_on(self, other: "Thing") -> bool:
        apart = self.centre - other.centre
        return length(apart[:2]) < (self.size + other.size) / 3 and apart[2] > self.height / 4


def locate(model: BodyModel, colour: str, glimpses: Sequence[Glimpse]) -> Thing | None:
    """Make out a toy from all the glimpses in which both eyes saw it."""
    pairs = [
        list(zip(model.cameras(glimpse.posture), pair, strict=True))
        for glimpse in glimpses
        if (pair := glimpse.pair(colour))
    ]
    if not pairs:
        return None
    # Whatever hides part of a toy hides more of it from one eye than from the other.
    alike = [pair for pair in pairs if np.ptp(np.log(_sizes(pair))) < _ALIKE]
    if views := [view for pair in alike for view in pair]:
        return _make_out(views)
    clearest = max((view for pair in pairs for view in pair), key=lambda view: view[1].area)
    return replace(_on_table([clearest], height=0.03), whole=False)


def half_seen(model: BodyModel, colour: str, glimpse: Glimpse) -> Thing | None:
    """Guess at a toy that lies in the view of one eye only."""
    for camera, seen in zip(model.cameras(glimpse.posture), glimpse.blobs, strict=True):
        if (blob := seen.get(colour)) and not blob.clipped and camera.rays(blob.centre)[2] < -0.2:
            views = [(camera, blob)]
            solid, spot = _on_table(views, height=0.03), _at_height(views, 0.0)
            if (flat := recognise(spot, views)).misfit < recognise(solid.centre, views).misfit:
                return Thing(spot, flat.shape, flat.size, flat.yaw, whole=False)
            return replace(solid, whole=False)
    return None


Views = Sequence[tuple[Camera, Blob]]


def _sizes(views: Views) -> list[Array]:
    """Return a toy's radius [m] by each view: cameras far apart are not equally near to it."""
    rays = np.array([camera.rays(blob.centre) for camera, blob in views])
    centre = nearest_to_rays(np.array([camera.position for camera, _ in views]), rays)
    return [camera.radius(centre, np.array(blob.area)) for camera, blob in views]


def _make_out(views: Views) -> Thing:
    origins = np.array([camera.position for camera, _ in views])
    rays = np.array([camera.rays(blob.centre) for camera, blob in views])
    centre = nearest_to_rays(origins, rays)
    form = recognise(centre, views)
    thing = Thing(centre, form.shape, form.size, form.yaw, form.misfit < HIDDEN)
    if thing.whole and abs(centre[2] - thing.height / 2) < _ON_TABLE:
        # The table tells distance better than eyes so close together can.
        views = [(camera, centred(form, centre, camera, blob)) for camera, blob in views]
        return replace(thing, centre=_at_height(views, thing.height / 2))
    return thing


def _on_table(views: Views, height: float) -> Thing:
    """Make out a toy that only one eye sees well, taking it to stand on the table."""
    for _ in range(2):
        form = recognise(_at_height(views, height / 2), views)
        height = form.size
    return Thing(_at_height(views, height / 2), form.shape, form.size, form.yaw)


def _at_height(views: Views, z: float) -> Array:
    origins = np.array([camera.position for camera, _ in views])
    rays = np.array([camera.rays(blob.centre) for camera, blob in views])
    return (origins + (z - origins[:, 2:]) / rays[:, 2:] * rays).mean(axis=0)


class NearSpace:
    def __init__(self) -> None:
        self.things: dict[str, Thing] = {}
        self.struck: dict[str, list[Array]] = {}
        """For each toy, the jaw's directions with which a finger has met something on its way."""

    def notice(self, colour: str, thing: Thing) -> None:
        """Remember a toy, unless it is partly hidden about where it was once seen whole."""
        old = self.things.get(colour)
        if thing.whole or not old or not old.whole or length(thing.centre - old.centre) > old.size:
            self.things[colour] = thing

    def survey(self, seen: Mapping[str, Thing]) -> None:
        """Take in a look at the whole near space: what is neither seen nor covered has gone."""
        for colour, thing in seen.items():
            self.notice(colour, thing)
        for colour, thing in list(self.things.items()):
            above = [t for c, t in seen.items() if c != colour and t.whole and t.stands_on(thing)]
            if colour not in seen and not above:
                del self.things[colour]
            elif above and not thing.whole and (height := above[0].top - above[0].height) > 0.015:
                centre = above[0].centre * (1 - UP) + UP * height / 2
                self.things[colour] = replace(thing, centre=centre, size=height, shape="cube")

    def on_top_of(self, colour: str) -> str | None:
        base = self.things[colour]
        return next((c for c, t in self.things.items() if c != colour and t.stands_on(base)), None)

    def skyline(self, but: str | None = None) -> float:
        """Return the height [m] of the tallest toy."""
        return max([thing.top for c, thing in self.things.items() if c != but], default=0.0)
