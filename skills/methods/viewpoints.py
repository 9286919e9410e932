"""The gesture paper's viewpoint transforms, for a person whose scale and build are known."""

import numpy as np

from ontogeny.skills.arrays import Array
from ontogeny.skills.people.anatomy import LENGTHS
from ontogeny.skills.people.depth import View, lift_forward
from ontogeny.skills.people.keypoints import ARMS, JOINTS, LIMBS, SHOULDERS, TRUNK, Keypoints
from ontogeny.skills.people.pose import torso_frame

_FACING = torso_frame(np.zeros(3), np.array([1.0, 0, 0]), np.array([0, -1.0, 0]))


def transformed(pixels: Array, scale: float, build: Array, flat: bool) -> Array:
    """Return a right arm's limbs as their owner sees them, or with `flat` as the camera does.

    `pixels` are the left shoulder, right shoulder, elbow and wrist; `build` is the three lengths
    between those [m], and `scale` is in px/m.
    """
    # The lifting takes an adult's build, so each bone is drawn as it would look on one.
    adult = LENGTHS[[TRUNK[0], *LIMBS["right"]]]
    bones = np.diff(pixels, axis=0) * (adult / build)[:, None]
    points = np.full((len(JOINTS), 2), np.nan)
    points[[SHOULDERS[1], *ARMS["right"]]] = np.cumsum([pixels[0], *bones], axis=0)
    (lifted,) = lift_forward([View(0.0, Keypoints(points), scale)], "right")
    assert lifted.limbs is not None and lifted.torso is not None
    return lifted.limbs @ (_FACING if flat else lifted.torso).T
