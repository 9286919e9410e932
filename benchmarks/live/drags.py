"""Teach tasks by dragging, in the ways that people drag, and have the referee judge the replay.

    python benchmarks/live/drags.py [--trials 12] [--first-seed 0]

A `flick` is over within three ticks, and the next follows at once. A `waver` takes a few seconds,
shakes, overshoots and stops on the way. Each is dropped up to 8 mm from where it was meant to go.
The pointer is scripted by the tick, so that this runs faster than life.
"""

import argparse
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path

import numpy as np

from ontogeny.agent.authoring.play import Setup, open_run, player_of
from ontogeny.agent.evaluation import objects
from ontogeny.agent.live.outside import DRAG
from ontogeny.agent.live.remote import Remote
from ontogeny.agent.live.requests import Finish, Watch
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.sim import scripts

KINDS = ("stack", "beside", "swap", "between", "shift", "line_up")
SAME_PLACE = 0.03
"""[m] The robot leaves its own gap between toys that were put side by side."""


def moves_for(kind, caregiver, chance):
    world = caregiver.world
    for _ in range(400):
        moves = scripts.invent(kind, world.pieces, world.body.play_area, chance, False)
        script = scripts.Script(moves, caregiver.layout())
        if moves and (ends := scripts.destinations(script, world.pieces, world.body.play_area)):
            return [(move.toy, end[:2]) for move, end in zip(moves, ends, strict=True)]
    return []


def pointer(moves, style, caregiver, chance):
    """Yield what the mouse says at each tick."""
    for number, (toy, end) in enumerate(moves):
        end, start = end + chance.uniform(-0.008, 0.008, 2), caregiver.layout()[toy][:2]
        ticks = chance.integers(1, 4) if style == "flick" else chance.integers(40, 120)
        stop = chance.uniform(0.2, 0.8)
        for share in np.linspace(0, 1, ticks, endpoint=False):
            along = np.interp(share, [0, stop - 0.15, stop + 0.1, 0.92, 1], [0, 0.6, 0.6, 1.25, 1])
            at = start + along * (end - start) + chance.normal(0, 0.004, 2)
            yield [(DRAG, {"key": str(number), "toy": toy, "to": at.tolist(), "held": True})]
        yield [(DRAG, {"key": str(number), "toy": toy, "to": end.tolist(), "held": False})]
        for _ in range(0 if style == "flick" else chance.integers(10, 90)):
            yield []


def trial(seed, kind, style, folder):
    registry, chance, shown = Registry(), np.random.default_rng(seed), {}
    with open_run("idle", Setup(brain="graduate", seed=seed), registry, [], folder)[0] as run:
        player, remote = player_of(run, registry), Remote(folder)
        host, being = player.pastime.host, player.being
        if not (moves := moves_for(kind, being.caregiver, chance)):
            return None
        watch = remote.send(Watch())

        def person():
            while being.caregiver.shown is None:
                yield []
            yield from pointer(moves, style, being.caregiver, chance)
            remote.send(Finish(of=watch))
            while being.caregiver.poll().state == "pending":
                yield []
            shown.update(objects(being))

        doing = person()
        host.outside.streams = lambda mirroring: next(doing, [])
        host.outside.pacer = None
        host.poll()
        host.serve()
        card, left = remote.card(watch), objects(being)
    off = max(np.linalg.norm(np.subtract(left[toy], shown[toy])) for toy in shown)
    named = [line.split("take ")[1].split()[0].strip(",") for line in card.understood]
    return named == [toy for toy, _ in moves], card.state == "done", off < SAME_PLACE, card, off


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=12)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    for style in ("flick", "waver"):
        tally, seed, kinds = Counter(), options.first_seed, cycle(KINDS)
        kind = next(kinds)
        while tally["shown"] < options.trials:
            with tempfile.TemporaryDirectory() as folder:
                result = trial(seed := seed + 1, kind, style, Path(folder))
            if result:
                *verdicts, card, off = result
                names = ("every move seen", "done, by its own account", "as shown")
                tally.update(shown=1, **dict(zip(names, map(int, verdicts), strict=True)))
                if not all(verdicts):
                    print(f"  {seed} {kind}: {1000 * off:.0f} mm off, {card.why} {card.understood}")
                kind = next(kinds)
        print(f"{style}: {dict(tally)}", flush=True)


if __name__ == "__main__":
    main()
