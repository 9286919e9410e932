"""Twenty-four everyday arm gestures, never performed twice in quite the same way."""

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

from ontogeny.skills.people.pose import unit

# A posture is the upper arm's direction and the forearm's: forward, left, up.
REST = (0, -0.2, -1, 0.2, -0.1, -1)
OUT, AHEAD, UP = (0.1, -1, 0) * 2, (1, -0.15, 0) * 2, (0.15, -0.25, 1) * 2
LOW, SIDE, HIGH = (0.3, -0.3, -1), (0.2, -1, -0.2), (0.3, -0.8, 0.7)


def _circle(centre, first, second, turns):
    angles = np.arange(turns * 6 + 1) * np.pi / 3
    points = centre + np.outer(np.cos(angles), first) + np.outer(np.sin(angles), second)
    return [(*point, *point) for point in points]


GESTURES = {
    "wave": [(*SIDE, 0.2, -0.6, 1), (*SIDE, 0.2, 0.4, 1)] * 3,
    "raise_hand": [(*LOW, 0.7, 0, 0.7), UP, (*LOW, 0.7, 0, 0.7)],
    "point_aside": [OUT],
    "point_ahead": [AHEAD],
    "beckon": [(0.8, -0.3, -0.6, 1, 0, -0.1), (0.8, -0.3, -0.6, -0.1, 0.1, 1)] * 3,
    "salute": [(0.4, -1, 0.1, 0.2, 0.8, 0.7)],
    "hand_on_heart": [(0.4, -0.1, -1, 0.3, 1, 0.5)],
    "flap": [(0.1, -1, 0.4) * 2, (0.1, -1, -0.6) * 2] * 3,
    "circle": _circle((1, -0.4, 0), (0, 0, -0.7), (0, -0.7, 0), 2),
    "circle_back": _circle((1, -0.4, 0), (0, 0, -0.7), (0, 0.7, 0), 2),
    "punch": [(-0.3, -0.3, -1, 1, 0.1, 0.4), AHEAD] * 2,
    "sweep": [OUT, (1, -0.6, 0) * 2, (1, 0.4, 0, 0.6, 1, 0)],
    "flex": [OUT, (0.1, -1, 0, 0.1, 0.5, 1)] * 2 + [OUT],
    "overhead_wave": [(0.2, -0.9, 0.7) * 2, (0.2, -0.1, 1, 0.1, 0.7, 1)] * 3,
    "throw": [(*HIGH, -0.5, 0.2, 1), (1, -0.3, 0.4) * 2, (1, 0.3, -0.8) * 2],
    "drink": [(*LOW, 1, 0.2, 0), (0.9, -0.4, -0.4, -0.3, 0.6, 0.9), (*LOW, 1, 0.2, 0)],
    "shake_hands": [(0.5, -0.1, -1, 1, 0.1, 0.3), (0.5, -0.1, -1, 1, 0.1, -0.4)] * 3,
    "wipe_table": [(*LOW, 0.7, -0.8, 0), (*LOW, 0.6, 0.9, 0)] * 3,
    "hand_on_hip": [(-0.25, -0.8, -0.7, 0.3, 0.7, -0.75)],
    "pat_head": [(*HIGH, 0, 1, 0.25), (*HIGH, 0, 0.5, 1)] * 2 + [(*HIGH, 0, 1, 0.25)],
    "windmill": [OUT, UP, (0.8, 0.5, 0.3, 0.5, 0.9, 0.2), (0.5, 0.2, -1) * 2],
    "slash": [(0.3, -0.8, 0.8) * 2, (1, -0.2, 0) * 2, (0.7, 0.3, -0.8, 0.5, 0.8, -0.6)],
    "scarecrow": [(0.1, -1, 0, 0.3, -0.6, -1), (0.1, -1, 0, 0.3, 0.3, -1)] * 3,
    "pull_cord": [UP, (0.6, -0.5, -0.7, 0.3, 0.1, 1)] * 2,
}


def perform(name, rng, speed=1.0, fps=15):
    """Return times [s] and limbs. The style, each posture and the rhythm all vary."""
    keys = list(unit(np.reshape([REST, *GESTURES[name], REST], (-1, 2, 3))))
    for index in range(len(keys) - 1, 0, -1):  # a limb that turns right over goes by the front
        middle = keys[index - 1] + keys[index]
        if (over := np.linalg.norm(middle, axis=1, keepdims=True) < 0.8).any():
            keys.insert(index, unit(middle + over * np.array([1, -0.3, 0])))
    style = Rotation.from_rotvec(rng.normal(0, 3, (2, 3)), degrees=True)
    keys = unit([style.apply(key) + rng.normal(0, 0.05, (2, 3)) for key in keys])
    steps = np.linalg.norm(np.diff(keys, axis=0), axis=-1).max(axis=1)
    spans = (0.12 + 0.3 * steps) * rng.uniform(0.8, 1.25, len(steps)) / speed
    knots = np.cumsum([0, rng.uniform(0.2, 0.4), *spans, rng.uniform(0.2, 0.4)])
    times = np.arange(0, knots[-1], 1 / fps)
    return times, unit(PchipInterpolator(knots, [keys[0], *keys, keys[-1]])(times))
