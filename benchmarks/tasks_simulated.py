"""Tasks seen once through the robot's cameras and replayed from another layout, by the referee.

python benchmarks/tasks_simulated.py random             # swap, sort, line up, stack
python benchmarks/tasks_simulated.py random --disturb   # a toy is moved in mid-task
python benchmarks/tasks_simulated.py tidy --tasks 10    # five patterned toys into a tray
python benchmarks/tasks_simulated.py swap --tasks 1     # the paper's seven steps
"""

import argparse
import colorsys
from collections import Counter

import numpy as np

from ontogeny.agent.evaluation import Evaluation
from ontogeny.agent.runs.brains import find_brain
from ontogeny.hardware.sim.referee import SPOT_TOLERANCE, Referee
from ontogeny.hardware.sim.scene import Scene, load_scene

KINDS = ("swap", "sort", "line_up", "stack")
COLOURS = ("red", "orange", "yellow", "green", "blue")


def random_scene(kind, count, disturb, chance):
    """Two to five objects, of which a sort's two trays are two."""
    names = [str(name) for name in chance.permutation(COLOURS)[:count]]
    toys = {name: {} for name in names}
    if kind == "sort":
        toys |= {name: {"shape": "tray", "size": 0.13} for name in names[:2]}
    loose = [name for name, toy in toys.items() if not toy]
    events = [
        {"when": "released", "at_s": chance.uniform(1, 3), "move": "it"},
        {"when": "approached", "move": "it"},
        {"when": "lifted", "at_s": chance.uniform(0, 1), "move": str(chance.choice(loose))},
    ]
    return {"toys": toys, "events": [events[chance.integers(3)]] if disturb else []}


def patterned_scene(chance):
    """The scene `tidy`, with colours drawn afresh: any hue, and not a listed colour's strength."""
    scene = load_scene("tidy").model_dump(exclude_unset=True)
    for toy in scene["toys"].values():
        hue = chance.uniform()
        hues = [hue, hue + chance.uniform(0.2, 0.8)][: len(toy["colours"])]
        shades = [
            colorsys.hsv_to_rgb(h % 1, *chance.uniform([0.45, 0.45], [0.8, 0.9])) for h in hues
        ]
        toy["colours"] = ["#" + bytes(round(255 * v) for v in shade).hex() for shade in shades]
    return scene


def trial(brain, number, options):
    chance = np.random.default_rng([options.seed, number])
    kind = KINDS[number % len(KINDS)] if options.what == "random" else options.what
    count = int(chance.integers(4 if kind == "sort" else 2, 6))
    while True:  # The caregiver declines a layout with no room for the task. That is no trial.
        if options.what == "random":
            scene = random_scene(kind, count, options.disturb, chance)
        else:
            scene = (
                patterned_scene(chance) if kind == "tidy" else load_scene("two_cubes").model_dump()
            )
        inputs = {"task": kind, "most": True, "crowded": True}
        seed, scene = int(chance.integers(2**31)), Scene.model_validate(scene)
        evaluation, notes = Evaluation(brain, "task", seed, scene=scene, inputs=inputs), []
        evaluation.agent.watchers.append(notes.extend)
        score = evaluation.trial()
        if "the caregiver will not" not in score["reason"]:
            errors = Referee(evaluation.being.caregiver).task_errors()
            seen = next((details for what, details in notes if what == "demonstration"), {})
            done = bool(errors) and max(errors) <= SPOT_TOLERANCE
            shown = evaluation.being.caregiver.shown.moves
            return score | {
                "kind": kind,
                "done": done,
                "seen": seen,
                "shown": shown,
                "toys": len(scene.toys),
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["random", "tidy", "swap"])
    parser.add_argument("--tasks", type=int, default=100)
    parser.add_argument("--only", type=int, nargs="*", help="the numbers of the tasks to run")
    parser.add_argument("--disturb", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--brain", default="graduate")
    options = parser.parse_args()
    brain, results = find_brain(options.brain).state, []
    for number in options.only or range(options.tasks):
        try:
            results.append(result := trial(brain, number, options))
        except KeyboardInterrupt:
            print("Stopped early.")
            break
        if options.what == "swap":
            for index, step in enumerate(result["seen"]["steps"], start=1):
                print(f"{index}) {step}")
        if not (result["done"] and result["believed"]):
            print(f"task {number}: done {result['done']}; {result['reason'] or 'believed done'}")
            print(
                "  shown:",
                "; ".join(f"{m.toy} {m.how} {' '.join(m.others)}" for m in result["shown"]),
            )
            print("  seen: ", "; ".join(result["seen"].get("steps", [])[2::2]), flush=True)
    for kind in dict.fromkeys(result["kind"] for result in results):
        own = [result["done"] for result in results if result["kind"] == kind]
        print(f"{kind:8} {sum(own)} of {len(own)}")
    print("objects:", dict(sorted(Counter(result["toys"] for result in results).items())))
    print("moves:  ", dict(sorted(Counter(result["moves"] for result in results).items())))
    wrong = sum(result["believed"] and not result["done"] for result in results)
    print(
        f"done {sum(r['done'] for r in results)} of {len(results)}; wrongly believed done {wrong}"
    )


if __name__ == "__main__":
    main()
