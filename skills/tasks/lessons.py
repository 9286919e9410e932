"""What a demonstration shows of the objects themselves."""

from collections.abc import Sequence

from ontogeny.skills.tasks.affordances import Affordances, grip_of
from ontogeny.skills.tasks.events import Moment, apart, find_carries


def learn_by_watching(knows: Affordances, moments: Sequence[Moment]) -> None:
    """Note how each object was taken, what bore another, and what went on after it was let go."""
    lying, carries = find_carries(moments)
    for carry in carries:
        lying.pop(carry.name, None)
        if not (carry.start and carry.end and carry.start.whole):
            continue
        span = [m for m in moments if (carry.grasped or 0) <= m.time <= (carry.released or 0)]
        free = [
            m.things[carry.name] for m in span if carry.name in m.things.keys() - m.touched.keys()
        ]
        if sum(thing.whole and apart(thing, carry.start) for thing in free) >= 3:
            knows.note(carry.start, "rolls", "watched", True)
        elif carry.hand is not None:
            above = grip_of(-carry.hand) == "above"
            knows.note(carry.start, "grasp_above" if above else "grasp_side", "watched", True)
        for base in lying.values():
            if base.whole and carry.end.stands_on(base):
                knows.note(base, "supports", "watched", True)
        lying[carry.name] = carry.end
