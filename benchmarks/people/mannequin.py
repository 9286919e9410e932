"""A clothed figure, drawn from any viewpoint, whose right arm's true pose is known."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from ontogeny.skills.people.pose import unit

SKINS = [(232, 190, 160), (205, 150, 115), (160, 110, 80), (238, 200, 178)]
SHIRTS = [(60, 90, 160), (170, 50, 50), (60, 130, 90), (90, 90, 100), (200, 170, 60)]
X, Y, Z = np.eye(3)


class Mannequin:
    """Its build, clothes and room come from `rng`. Angles are in degrees, lengths in metres."""

    def __init__(self, rng, yaw=0.0, pitch=0.0, distance=2.4, aim=-0.2, size=(640, 480)):
        self.skin, self.shirt = SKINS[rng.integers(len(SKINS))], SHIRTS[rng.integers(len(SHIRTS))]
        self.lengths = np.array([0.35, 0.5, 0.28, 0.255]) * rng.uniform(0.94, 1.06, 4)
        self.size, self.distance, self.aim = size, distance, aim
        coarse = rng.uniform(150, 215, (3, 5, 1)) + rng.uniform(-10, 10, (3, 5, 3))
        self.room = cv2.resize(coarse.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST)
        self.turn(yaw, pitch)

    def turn(self, yaw, pitch=0.0):
        facing = np.array([Y, -Z, -X])
        self.view = facing @ Rotation.from_euler("zy", [yaw, pitch], degrees=True).as_matrix()

    def joints(self, upper, fore):
        """Shoulder, elbow, wrist and hip of the right side, then the left, then the nose [m]."""
        width, spine, *arm = self.lengths
        points = []
        for side, limbs in ((-1, (upper, fore)), (1, ([0, 0.18, -1], [0.2, 0.1, -1]))):
            chain = np.vstack([side * width / 2 * Y, unit(limbs) * np.array(arm)[:, None]])
            points += [*np.cumsum(chain, axis=0), side * 0.1 * Y - spine * Z]
        return np.array([*points, [0.115, 0, 0.2]])

    def project(self, points):
        """Return pixels, and depth [m]."""
        seen = (np.asarray(points) - self.aim * Z) @ self.view.T + self.distance * Z
        return seen[:, :2] / seen[:, 2:] * self.size[0] * 0.9 + np.array(self.size) / 2, seen[:, 2]

    def draw(self, upper, fore, room=None):
        picture = (self.room if room is None else room).copy()
        nearest = np.full(picture.shape[:2], np.inf, np.float32)
        for part in self._parts(self.joints(upper, fore)):
            self._capsule(picture, nearest, *part)
        return cv2.GaussianBlur(picture, (3, 3), 0)

    def _parts(self, joints):
        skin, shirt, jeans, hair = self.skin, self.shirt, (45, 55, 85), (50, 35, 25)
        yield 0.02 * Z, 0.14 * Z, 0.055, 0.05, skin
        yield [0.02, 0, 0.23], [0.035, 0, 0.17], 0.08, 0.062, skin
        yield [0.0, 0, 0.26], [-0.015, 0, 0.22], 0.083, 0.075, hair
        yield [0.095, 0, 0.225], [0.105, 0, 0.195], 0.008, 0.014, skin
        yield [0.093, -0.018, 0.158], [0.093, 0.018, 0.158], 0.007, 0.007, (160, 70, 70)
        yield -0.05 * Z, -0.42 * Z, 0.105, 0.105, shirt
        for side, (shoulder, elbow, wrist, hip) in ((-1, joints[:4]), (1, joints[4:8])):
            out = side * Y
            eye = np.array([0.088, 0, 0.228]) + 0.031 * out
            yield eye - 0.007 * out, eye + 0.005 * out, 0.009, 0.009, (235, 235, 230)
            yield eye + 0.006 * X, eye + 0.006 * X, 0.007, 0.007, (30, 22, 20)
            yield eye + 0.02 * Z - 0.012 * out, eye + 0.02 * Z + 0.014 * out, 0.006, 0.005, hair
            yield 0.078 * out + 0.22 * Z, 0.075 * out + 0.195 * Z, 0.013, 0.01, skin
            yield 0.02 * Z, shoulder, 0.06, 0.055, shirt
            yield 0.075 * out - 0.08 * Z, 0.06 * out - 0.43 * Z, 0.1, 0.1, shirt
            yield shoulder, (shoulder + elbow) / 2, 0.056, 0.052, shirt
            yield shoulder, elbow, 0.046, 0.04, skin
            yield elbow, wrist, 0.041, 0.026, skin
            along = unit(wrist - elbow)
            across = unit(np.cross(along, [0.8, -side * 0.6, 0.05]))
            for finger in (-1.5, -0.5, 0.5, 1.5):
                knuckle = wrist + 0.085 * along + 0.019 * finger * across
                yield wrist, knuckle, 0.024, 0.014, skin
                yield knuckle, knuckle + 0.075 * along + 0.007 * finger * across, 0.01, 0.008, skin
            yield wrist, wrist + 0.08 * along - side * 0.07 * across, 0.017, 0.009, skin
            knee, ankle = hip - 0.43 * Z + 0.02 * X + 0.01 * out, hip - 0.85 * Z + 0.02 * out
            yield hip - 0.02 * out, knee, 0.098, 0.06, jeans
            yield knee, ankle, 0.06, 0.042, jeans
            yield ankle - 0.04 * Z, ankle - 0.05 * Z + 0.15 * X, 0.045, 0.035, (30, 30, 30)

    def _capsule(self, picture, nearest, start, end, start_radius, end_radius, colour):
        ends, depth = self.project([start, end])
        radii = np.array([start_radius, end_radius])
        widths = radii / depth * self.size[0] * 0.9
        low = np.clip((ends - widths[:, None]).min(0), 0, self.size).astype(int)
        high = np.clip((ends + widths[:, None]).max(0) + 1, 0, self.size).astype(int)
        box = np.s_[low[1] : high[1], low[0] : high[0]]
        v, u = np.ogrid[box]
        u, v, (du, dv) = u - ends[0, 0], v - ends[0, 1], ends[1] - ends[0]
        along = np.clip((u * du + v * dv) / (du * du + dv * dv + 1e-9), 0, 1).astype(np.float32)
        width = widths[0] + along * (widths[1] - widths[0])
        across, down = (u - along * du) / width, (v - along * dv) / width
        inside = 1 - across**2 - down**2
        bulge = np.sqrt(np.maximum(inside, 0))
        z = depth[0] + along * (depth[1] - depth[0]) - bulge * radii.mean()
        front = (inside > 0) & (z < nearest[box])
        light = np.clip(0.55 + 0.42 * bulge - 0.2 * down - 0.1 * across, 0, 1)
        nearest[box][front] = z[front]
        picture[box][front] = light[front, None] * colour
