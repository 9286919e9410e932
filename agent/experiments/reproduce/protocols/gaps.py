"""Closing a gap by sight: the trial that every servo is given, as the referee sees it."""

from contextlib import suppress

import numpy as np

from ontogeny.agent.experiments.reproduce.protocols.bench import Bench
from ontogeny.agent.runtime.agent import Notes
from ontogeny.behaviours.engine.leaf import Failure, Steps
from ontogeny.behaviours.leaves.moving import Eventually, above
from ontogeny.behaviours.leaves.reaching import HOVER
from ontogeny.skills.arrays import UP, Array, length, normalised
from ontogeny.skills.maps.near_space import Thing

TOY = "red"
GAP, CLOSED = 0.08, 0.005
"""[m] From the hand to a point above the toy: at first, and when the gap counts as closed."""


def find_toy(bench: Bench) -> Thing:
    """Have the toys set out afresh, and return the one to go to, as the robot sees it."""
    leaf = bench.leaf

    def finding() -> Eventually:
        yield from leaf.rest_arm()
        yield from leaf.request("set_out")
        yield from leaf.scan()
        return (yield from leaf.find(TOY))

    return bench.do(finding())


def true_gap(bench: Bench) -> float:
    """Return how far [m] the grasp point is from where it should wait above the toy."""
    return length(bench.referee.objects()[TOY] + HOVER * UP - bench.referee.grasp_point())


def step_aside(chance: np.random.Generator) -> Array:
    """Draw a gap in any direction but downward."""
    way = chance.normal(size=3)
    return GAP * normalised(np.append(way[:2], abs(way[2])))


def displace(bench: Bench, toy: Thing, aside: Array) -> Steps:
    """Go above the toy by the chosen reach map, step aside, and look between the two places."""
    yield from bench.leaf.hover(TOY, toy, HOVER, square=True)
    yield from bench.leaf.shift_hand(aside)
    yield from bench.leaf.look_at(above(toy, HOVER) + aside / 2)


def closing(bench: Bench, servo: Eventually) -> list[float]:
    """Return the true gap [m] at first and after each correction, until it closes or never will."""
    gaps = [true_gap(bench)]

    def watch(notes: Notes) -> None:
        if any(kind == "corrected" for kind, _ in notes):
            gaps.append(true_gap(bench))

    bench.agent.watchers.append(watch)
    with suppress(Failure):  # The gaps show that the servo gave up.
        bench.do(servo, until=lambda: gaps[-1] <= CLOSED)
    bench.agent.watchers.remove(watch)
    return gaps
