import numpy as np
import pytest

from ontogeny.agent.runs.brains import find_brain
from ontogeny.skills.methods.samples import Samples


@pytest.fixture(scope="session")
def graduate():
    return find_brain("graduate").state


@pytest.fixture
def planar():
    """A planar arm of three links, with one joint to spare: its tip, and 400 samples of it."""

    def tip(joints):
        angles, links = np.cumsum(joints, axis=-1), np.array([0.3, 0.25, 0.1])
        return np.stack([np.cos(angles) @ links, np.sin(angles) @ links], axis=-1)

    low, high = np.array([-0.6, 0.6, -0.2]), np.array([0.6, 1.8, 1.2])
    joints = np.random.default_rng(0).uniform(low, high, (400, 3))
    features = np.pad(tip(joints), ((0, 0), (0, 4)))
    return tip, Samples(joints, features, ("a", "b", "c"), low, high, (low + high) / 2)
