"""What a demonstration shows of the objects themselves."""

from collections.abc import Sequence

from ontogeny.skills.tasks.affordances import Affordances, grip_of
from ontogeny.skills.tasks.events import Moment, find_carries


def learn_by_watching(knows: Affordances, moments: Sequence[Moment]) -> None:
    """Note how each object was taken, what bore another, and what went on after it was let go."""
    lying, carries = find_carries(moments)
    for carry in carries:
        lying.pop(carry.name, None)
        if not (carry.start and carry.end and carry.start.whole):
            continue
        if carry.rolled:
            knows.note(carry.start, "rolls", "watched", True)
        elif carry.hand is not None:
            above = grip_of(-carry.hand) == "above"
            knows.note(carry.start, "grasp_above" if above else "grasp_side", "watched", True)
        for base in lying.values():
            if base.whole and not carry.rolled and carry.end.stands_on(base):
                knows.note(base, "supports", "watched", True)
        lying[carry.name] = carry.end
