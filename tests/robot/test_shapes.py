import numpy as np
import pytest
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation

from ontogeny.skills.maps.model import Camera
from ontogeny.skills.maps.near_space import Thing
from ontogeny.skills.vision.blobs import blob_of
from ontogeny.skills.vision.shapes import Form, centred

FINE = 10
"""Pixels of the drawing to each of the robot's."""


@pytest.mark.parametrize(("shape", "yaw"), [("cube", 0.0), ("cube", 0.4), ("cylinder", 0.0)])
def test_a_near_solid_is_placed_by_its_centre_and_not_by_its_silhouettes_middle(shape, yaw):
    down = Rotation.from_euler("x", -160, degrees=True).as_matrix()
    camera, centre = Camera(down, np.array([0, -0.1, 0.35]), 280.0), np.array([0.02, 0.02, 0.03])
    points = np.random.default_rng(0).uniform(-3, 3, (20_000, 3)).clip(-1, 1)
    if shape == "cylinder":
        points[:, :2] /= np.maximum(np.hypot(*points[:, :2].T), 1)[:, None]
    points = centre + 0.03 * Rotation.from_euler("z", yaw).apply(points)
    size = FINE * np.array([320, 240])
    drawn = np.unique(FINE * camera.project(points) + (size - 1) / 2, axis=0)
    low, high = drawn.min(axis=0).astype(int), drawn.max(axis=0).astype(int) + 2
    pixels = np.mgrid[low[0] : high[0] : 2, low[1] : high[1] : 2].reshape(2, -1).T
    blob = blob_of(pixels[Delaunay(drawn).find_simplex(pixels) >= 0], *size)

    true, placed = camera.project(centre), centred(Form(shape, 0.06, yaw, 0), centre, camera, blob)
    assert np.linalg.norm(blob.centre - true) > 0.5
    assert np.linalg.norm(placed.centre - true) < 0.1


@pytest.mark.parametrize(("size", "taken_for"), [(0.049, "cube"), (0.035, "ball"), (0.06, "ball")])
def test_a_known_cube_that_seems_round_is_still_a_cube_if_it_looks_as_large(size, taken_for):
    known, seen = Thing(np.zeros(3), "cube", 0.035, 0), Thing(np.ones(3), "ball", size, 0)
    assert seen.as_known(known).shape == taken_for
    assert seen.as_known(known).centre is seen.centre
