"""Drawn clips of a person at a table, whose events are known exactly."""

import cv2
import numpy as np
import pytest

from ontogeny.hardware.sources.video import video_writer

SIZE, FPS = (384, 216), 10
HOME = (120, 62)
GRIP = np.array([0, -20])
"""From an object's centre to the palm that holds it."""


class Clip:
    """Each method adds frames. An object is its place and two colours."""

    size = SIZE

    def __init__(self, objects, skin=(214, 158, 132), cloth=False, tray=None):
        self.places = {name: np.array(spec[0], float) for name, spec in objects.items()}
        self.colours = {name: spec[1:] for name, spec in objects.items()}
        self.skin, self.hand, self.held = skin, np.array(HOME, float), None
        self.frames, self.events = [], []
        self._chance = np.random.default_rng(0)
        grain = cv2.resize(self._chance.normal(0, 4, (70, 8)), SIZE)[..., None]
        self._room = np.clip(np.array([200.0, 200, 196]) + grain, 0, 255).astype(np.uint8)
        if cloth:
            rows, columns = np.indices(SIZE[::-1]) // 12
            self._room[(rows + columns) % 2 == 0] = (150, 175, 190)
        self._room[:45] = (95, 100, 112)
        for x in (30, 300, 350):
            cv2.rectangle(self._room, (x, 8), (x + 18, 34), (40, 42, 50), -1)
        if tray:
            cv2.ellipse(self._room, tray, (52, 34), 0, 0, 360, (40, 110, 70), -1)
        self.wait(0.8)

    @property
    def now(self):
        return len(self.frames) / FPS

    def wait(self, seconds):
        return self.go(self.hand, seconds)

    def go(self, palm, seconds=0.7):
        start = self.hand
        for share in np.linspace(0, 1, round(seconds * FPS) + 1)[1:]:
            self.hand = start + (1 - np.cos(np.pi * share)) / 2 * (np.array(palm) - start)
            if self.held:
                self.places[self.held] = self.hand - GRIP
            self.frames.append((self.now, self._draw()))
        return self

    def move(self, name, to, pause_at=None, pause=1.5):
        self.go(self.places[name] + GRIP).wait(0.3)
        self._mark("grasp", name)
        self.held = name
        if pause_at:
            self.go(pause_at + GRIP).wait(pause)
        self.go(to + GRIP, 0.9)
        self._mark("release", name)
        self.held = None
        return self.wait(0.3)

    def leave(self):
        return self.go(HOME).wait(1.0)

    def save(self, path):
        with video_writer(path, FPS) as add:
            for _, picture in self.frames:
                add(picture)
        return path

    def _mark(self, kind, name):
        if 0 < self.places[name][0] < SIZE[0]:
            self.events.append((kind, self.now, self.places[name], name))

    def _draw(self):
        shoulder = (round(160 + 4 * np.sin(1.3 * self.now)), -20)
        palm = self.hand.round().astype(int)
        wrist = (palm + 0.25 * (shoulder - palm)).astype(int)
        shade = np.zeros(SIZE[::-1], np.float32)
        cv2.line(shade, np.add(shoulder, (30, 25)), palm + np.array([30, 25]), 0.3, 30)
        for place in self.places.values():
            cv2.circle(shade, (place + 6).astype(int), 14, 0.25, -1)
        picture = (self._room * (1 - cv2.blur(shade, (15, 15)))[..., None]).astype(np.uint8)
        for name in sorted(self.places, key=lambda name: name == self.held):
            x, y = self.places[name].round().astype(int)
            cv2.rectangle(picture, (x - 13, y - 13), (x + 13, y + 13), self.colours[name][0], -1)
            cv2.circle(picture, (x, y), 8, self.colours[name][-1], -1)
        cv2.ellipse(picture, (shoulder[0] + 45, 0), (60, 44), 0, 0, 360, (70, 80, 140), -1)
        cv2.line(picture, wrist, palm, self.skin, 20)
        cv2.line(picture, shoulder, wrist, (70, 80, 140), 26)
        cv2.circle(picture, palm, 15, self.skin, -1)
        for dx in (-11, -2, 9):
            cv2.line(picture, palm + np.array([dx, 0]), palm + np.array([dx, 22]), self.skin, 5)
        noisy = cv2.blur(picture, (2, 2)) + self._chance.integers(-3, 4, picture.shape, np.int16)
        return np.clip(noisy, 0, 255).astype(np.uint8)


@pytest.fixture(scope="session")
def clip():
    return Clip
