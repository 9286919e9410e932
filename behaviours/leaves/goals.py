"""Task: telling whether a goal holds, and finding the way to make it hold."""

from typing import Annotated, Any

from pydantic import AfterValidator

from ontogeny.behaviours.engine.leaf import Failure, Input, Output, Steps
from ontogeny.behaviours.leaves.moving import Eventually, RobotLeaf
from ontogeny.hardware.documents import suggest
from ontogeny.skills.tasks import spots
from ontogeny.skills.tasks.affordances import Affordances, kind_of
from ontogeny.skills.tasks.relations import SIDES, Relation

_PLACES = ("on", "in", *SIDES, "between", "at", "away_from")
_WHERE = (
    "One of `on`, `in`, `left_of`, `right_of`, `in_front_of` (nearer the robot) or `behind`, with "
    "a name; `between`, with two; or `at` or `away_from`, with x and y [m]."
)


def _relation(where: dict[str, Any]) -> Relation:
    if len(where) != 1:
        raise ValueError("a toy has one place; give one key, such as `on: blue`")
    ((how, value),) = where.items()
    if how not in _PLACES:
        raise ValueError(f"'{how}' is no place; {suggest(how, _PLACES)}")
    pair: Any = value if isinstance(value, list | tuple) and len(value) == 2 else (None,)
    if how in ("at", "away_from"):
        if not all(type(each) in (int, float) and abs(each) < 100 for each in pair):
            raise ValueError(f"`{how}` is x and y in metres, such as [0.3, -0.1]")
        return Relation("at" if how == "at" else "aside", spot=(pair[0], pair[1]))
    names = pair if how == "between" else (value,)
    if not all(isinstance(name, str) for name in names):
        raise ValueError(f"`{how}` takes {'two names' if how == 'between' else 'a name'}")
    return Relation(how, tuple(names))


def _checked(where: dict[str, Any]) -> dict[str, Any]:
    _relation(where)
    return where


class _GoalLeaf(RobotLeaf):
    stage = "grasp"
    toy: str = Input("The toy's name.")
    where: Annotated[dict[str, Any], AfterValidator(_checked)] = Input(_WHERE)

    def known(self) -> Eventually:
        """Return the things as last seen, having looked for any that the goal names."""
        situation, others = self.mind.situation, _relation(self.where).others
        if self.toy in others:
            raise Failure(f"{self.toy} cannot be placed by reference to itself")
        held = {situation.held.colour: situation.held.thing} if situation.held else {}
        for name in (self.toy, *others):
            if name not in situation.near.things and name not in held:
                yield from self.find(name)
        return situation.near.things | held

    def rolling(self, things: spots.Things) -> list[str]:
        knows = Affordances(self.mind.brain.extras)
        return [name for name, thing in things.items() if knows.verdict(kind_of(thing), "rolls")]


class Lies(_GoalLeaf):
    """Succeed if a toy is in a place, as the robot last saw things."""

    def run(self) -> Steps:
        things, held = (yield from self.known()), self.mind.situation.held
        relation = _relation(self.where)
        if (held and held.colour == self.toy) or not spots.holds(relation, self.toy, things):
            raise Failure(f"{self.toy} is not {relation}")


class InTheWay(_GoalLeaf):
    """Succeed if something must be moved before a toy can go to a place, and say what and where."""

    blocker: str = Output("What is on the toy, on its base, at its spot, or still in the hand.")
    spot: list[float] = Output("A free spot for that.")

    def run(self) -> Steps:
        things, held = (yield from self.known()), self.mind.situation.held
        relation, area = _relation(self.where), self.body.play_area
        needed = spots.destination(relation, self.toy, things, area)
        blocker = spots.obstacle(relation, self.toy, things, needed)
        blocker = held.colour if held and (blocker or held.colour != self.toy) else blocker
        if blocker is None:
            raise Failure(f"nothing is in the way of {self.toy}")
        avoid = [needed, things[blocker].centre[:2]]
        self.blocker = blocker
        self.spot = spots.free_place(blocker, things, area, avoid, self.rolling(things)).tolist()


class ChooseSpot(_GoalLeaf):
    """Turn a toy's place into what `place` needs. Fails if experience says that it cannot work."""

    spot: list[float] | None = Output("Where on the table, or null.")
    base: str | None = Output("On top of what, or null.")

    def run(self) -> Steps:
        things, relation = (yield from self.known()), _relation(self.where)
        knows = Affordances(self.mind.brain.extras)
        if knows.verdict(kind := kind_of(things[self.toy]), "grasp_above") is False:
            raise Failure(
                f"{self.toy} is a {kind}, which the robot has learned that it cannot grasp"
            )
        if relation.how != "on":
            self.base = None
            self.spot = spots.destination(relation, self.toy, things, self.body.play_area).tolist()
            return
        base = relation.others[0]
        if knows.verdict(kind := kind_of(things[base]), "supports") is False:
            raise Failure(f"{base} is a {kind}, and the robot has learned that things fall off one")
        self.base, self.spot = base, None
