"""One-shot recognition, through rendered images.

Each round teaches 12 of 24 gestures, drawn at random, from one showing each. They and the untaught
are then performed afresh by another figure, 20 to 60% faster or slower, turned by 15 to 45 degrees.
"""

import tempfile
from collections import Counter

import numpy as np
from inputs import options
from mannequin import Mannequin
from repertoire import GESTURES, perform

from ontogeny.agent.runs.brains import find_brain
from ontogeny.agent.teaching.naming import recogniser_for
from ontogeny.behaviours.library import UNKNOWN, Library
from ontogeny.hardware.sources.models import pose_models
from ontogeny.skills.people.blazepose import BlazePose
from ontogeny.skills.people.gesture import Gesture
from ontogeny.skills.people.tracker import NetworkTracker
from ontogeny.skills.people.viewpoint import Viewpoint

given = options(__doc__, seed=200, rounds=4, trials=25)
networks = BlazePose(*pose_models("full", given.models, print))
rng = np.random.default_rng(given.seed)


def show(name, again):
    yaw = rng.choice([-1, 1]) * rng.uniform(15, 45) if again else rng.uniform(-10, 10)
    speed = rng.uniform(1.2, 1.6) ** rng.choice([-1, 1]) if again else 1.0
    figure = Mannequin(rng, yaw, rng.uniform(-10, 15), rng.uniform(2.2, 3))
    tracker = NetworkTracker(networks)
    frames = zip(*perform(name, rng, speed), strict=True)
    seen = ((time, tracker.see(time, figure.draw(*limbs))) for time, limbs in frames)
    return [sighting.arm for sighting in Viewpoint().from_pictures(seen) if sighting.arm]


counts = Counter()
for _ in range(given.rounds):
    names = rng.permutation(list(GESTURES)).tolist()
    with tempfile.TemporaryDirectory() as scratch:
        library = Library(scratch)
        for name in names[:12]:
            library.save(name, Gesture.shown(show(name, again=False)), "")
        recogniser = recogniser_for(find_brain(given.brain), library)
    for trial in range(given.trials):
        for kind, name in (("taught", names[trial % 12]), ("untaught", names[12 + trial % 12])):
            matches = recogniser.survey(show(name, again=True))
            answer = next((match.name for match in matches if match.name), UNKNOWN)
            counts[
                kind, "right" if answer == name else UNKNOWN if answer == UNKNOWN else "wrong"
            ] += 1
            if answer != (name if kind == "taught" else UNKNOWN):
                print(f"{kind} {name}: {answer}", flush=True)
total = given.rounds * given.trials
print(
    f"Of {total} taught: {counts['taught', 'right']} named, {counts['taught', 'wrong']} misnamed. "
    f"Of {total} untaught: {counts['untaught', 'wrong']} accepted."
)
