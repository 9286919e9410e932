"""Objects of any colours: getting to know them, and finding them again."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ontogeny.behaviours.engine.blueprint import Blueprint
from ontogeny.behaviours.engine.leaf import Failure, Input, Output, Steps
from ontogeny.behaviours.leaves.moving import RobotLeaf
from ontogeny.behaviours.looks import Looks, load_looks, plain_look, rgb
from ontogeny.hardware import documents
from ontogeny.skills.maps.near_space import NearSpace, locate
from ontogeny.skills.vision.blobs import Blob, white_balance
from ontogeny.skills.vision.finder import Finder, discover, table_colour
from ontogeny.skills.vision.looks import Look, named

_AROUND = 0.13
"""[m] What lies farther than this outside the play area is furniture."""
_LISTED = 0.4


class ObjectLeaf(RobotLeaf):
    """A leaf that knows objects by their looks, and not only by a listed colour."""

    abstract = True

    def know(self, looks: Mapping[str, Look]) -> Steps:
        """Look over the near space afresh, with these looks in mind."""
        mind, situation = self.mind, self.mind.situation
        yield from self.look_at(self.viewpoints()[-1])
        situation.near, situation.finder = NearSpace(), None
        if looks:
            taken = [rgb(marker.colour) for marker in mind.spec.markers]
            taken += [
                rgb(colour) for colour in mind.spec.worn.values() if not _is_any(colour, looks)
            ]
            situation.finder = Finder(looks, table_colour(mind.observation.frames[0].image), taken)
            yield
            # One view settles which is which of any that look alike.
            seen = {name: locate(self.eyes, name, [mind.glimpse]) for name in looks}
            situation.near.survey({name: thing for name, thing in seen.items() if thing})
        yield from self.scan()

    def meet(self) -> Steps:
        """Learn the look of everything on the table that has no listed colour, and find it."""
        mind, looks = self.mind, list[Look]()
        for point in self.viewpoints()[::-1]:
            yield from self.look_at(point)
            image = mind.observation.frames[0].image
            gains = white_balance(image)
            looks += [
                look
                for look in discover(image, table_colour(image), self._on_table)
                if not any(look.unlike(old) < 0.35 for old in looks)
                and not (len(look.shares) == 1 and self._listed(look, gains))
            ]
        yield from self.know(named(looks))

    def _listed(self, look: Look, gains: Any) -> bool:
        either = look, Look(look.colours * gains, look.shares)
        return any(plain_look(c).unlike(x) < _LISTED for c in self.mind.spec.hues for x in either)

    def _on_table(self, blob: Blob) -> bool:
        camera = self.eyes.cameras(self.mind.glimpse.posture)[0]
        ray, (low, high) = camera.rays(blob.centre), self.eyes.play_area
        spot = (camera.position - ray * camera.position[2] / min(ray[2], -1e-6))[:2]
        return bool(np.all((spot > low - _AROUND) & (spot < high + _AROUND)))


def _is_any(colour: str, looks: Mapping[str, Look]) -> bool:
    return any(plain_look(colour).unlike(look) < 0.1 for look in looks.values())


class MeetObjects(ObjectLeaf):
    """Get to know whatever is on the table, and name what has no listed colour after its own."""

    stage = "foveation"
    names: list[str] = Output("All that the robot now knows of.")

    def run(self) -> Steps:
        yield from self.meet()
        self.names = sorted(self.mind.situation.near.things)


class FindObjects(ObjectLeaf):
    """Look for the objects of a task, or their stand-ins. Fails with the names of those missing."""

    stage = "foveation"
    names: list[str] = Input("Listed colours, or names from `looks`.")
    looks: str | dict[str, Any] | None = Input("A file of looks, or its contents.", default=None)

    def run(self) -> Steps:
        objects = {n: each for n, each in self._looks().objects.items() if n in self.names}
        tries = [{name: each.look for name, each in objects.items()}]
        if objects and all(each.stand_in for each in objects.values()):
            tries.insert(0, {n: plain_look(str(each.stand_in)) for n, each in objects.items()})
        shortfalls = []
        for looks in tries:
            yield from self.know(looks)
            for name in self.names:
                if name not in self.mind.situation.near.things:
                    try:
                        yield from self.find(name)
                    except Failure:
                        break
            shortfalls.append([n for n in self.names if n not in self.mind.situation.near.things])
            if not shortfalls[-1]:
                return
        missing = min(shortfalls[::-1], key=len)
        raise Failure(f"the robot cannot find {', '.join(missing)}")

    @classmethod
    def faults(cls, blueprint: Blueprint) -> Iterable[tuple[str, str]]:
        if isinstance(looks := blueprint.inputs.get("looks"), str | dict):
            _read_looks(looks, blueprint.place_of("looks"))
        return ()

    def _looks(self) -> Looks:
        try:
            return _read_looks(self.looks or {}, self.blueprint.place)
        except documents.BadInput as error:
            raise Failure("; ".join(map(str, error.problems))) from None


def _read_looks(looks: str | dict[str, Any], place: documents.Place) -> Looks:
    if isinstance(looks, str):
        return load_looks(documents.locate(looks, named_at=place))
    return documents.override(Looks(objects={}), looks, place)
