import sys
from pathlib import Path

import numpy as np
import pytest

from ontogeny.hardware.sources import models as pose_models

ROOT = Path(__file__).resolve().parents[2]
# The drawn figure, its gestures, the fake camera and the other BVH reader serve both.
sys.path.append(str(ROOT / "benchmarks" / "people"))


@pytest.fixture(scope="session")
def networks(models):
    from ontogeny.skills.people.blazepose import BlazePose

    return BlazePose(*pose_models.pose_models("full", models, print))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def recording(tmp_path):
    """Write a CSV of a figure's joints in space, as it makes gestures of the repertoire."""
    from mannequin import Mannequin
    from repertoire import perform

    from ontogeny.skills.people.keypoints import JOINTS

    def write(*names, seed=0, speed=1.0, yaw=0.0, change=lambda times, points: points):
        rng = np.random.default_rng(seed)
        figure, limbs = Mannequin(rng, yaw), []
        for name in names:
            limbs += [limbs[-1]] * 30 if limbs else []
            limbs += list(perform(name, rng, speed, fps=30)[1])
        times = np.arange(len(limbs)) / 30
        points = change(times, np.array([figure.joints(*each) for each in limbs])) @ figure.view.T
        path = tmp_path / f"{'-'.join(names)}-{seed}.csv"
        header = ",".join(["time", *(f"{joint}_{axis}" for joint in JOINTS for axis in "xyz")])
        rows = np.column_stack([times, points.reshape(len(times), -1)])
        np.savetxt(path, rows, "%.5f", ",", header=header, comments="")
        return path

    return write
