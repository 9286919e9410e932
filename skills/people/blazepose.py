"""Google's two BlazePose networks: one finds people, the other places a person's joints."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from ontogeny.skills.people.keypoints import Image
from ontogeny.skills.people.pose import Array

LANDMARKS = 33
# Each landmark's partner across the body; the two after the body's own frame the next crop.
_PARTNER = [0, 4, 5, 6, 1, 2, 3, 8, 7, *(n + (1 if n % 2 else -1) for n in range(9, 33)), 33, 34]
_MARGIN = 1.25  # the networks were trained on crops this much wider than the body's circle


@dataclass(frozen=True)
class Region:
    """A person's circle in the image [px]: its centre at the hips, `top` on its rim, headward."""

    centre: Array
    top: Array

    @property
    def radius(self) -> float:
        return float(np.linalg.norm(self.top - self.centre))

    def jogged(self, scale: float, turn: float) -> Region:
        """Return it grown by a factor and turned [rad] about its centre."""
        cos, sin = scale * np.cos(turn), scale * np.sin(turn)
        spoke = np.array([[cos, -sin], [sin, cos]]) @ (self.top - self.centre)
        return Region(self.centre, self.centre + spoke)


@dataclass(frozen=True)
class Landmarks:
    """One look at a person. The axes are the camera's: x right, y down, z away."""

    score: float
    """How sure the network is that a person is there."""
    pixels: Array
    visible: Array
    """The chance that each landmark is inside the picture and not hidden."""
    world: Array
    """The network's own guess at the body in metres, about the hips."""
    region: Region
    """Where to look in the next frame."""


@contextmanager
def _without_greeting() -> Iterator[None]:
    """Drop the INFO line that LiteRT's C++ prints, which none of its log levels turns off."""
    with tempfile.TemporaryFile() as held, os.fdopen(os.dup(2), "wb") as terminal:
        sys.stderr.flush()
        os.dup2(held.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(terminal.fileno(), 2)
            held.seek(0)
            terminal.writelines(line for line in held if not line.startswith(b"INFO: "))


class _Network:
    def __init__(self, model: bytes) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self._interpreter = Interpreter(model_content=model, num_threads=1)
        with _without_greeting():
            self._interpreter.allocate_tensors()
        (entry,) = self._interpreter.get_input_details()
        self._input, self.size = entry["index"], int(entry["shape"][1])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, picture: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        self._interpreter.set_tensor(self._input, picture[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


class BlazePose:
    def __init__(self, detector: bytes, landmarker: bytes) -> None:
        self._detector = _Network(detector)
        self._landmarkers = {False: _Network(landmarker), True: _Network(landmarker)}
        self._second = ThreadPoolExecutor(1, "blazepose")
        self._anchors = np.concatenate(
            [
                np.repeat(np.mgrid[:cells, :cells][::-1].reshape(2, -1).T + 0.5, count, 0) / cells
                for cells, count in ((28, 2), (14, 2), (7, 6))
            ]
        )

    def detect(self, image: Image, least: float = 0.5) -> list[Region]:
        """Return a region for each likely person, the likeliest first."""
        size = self._detector.size
        extent = np.array(image.shape[1::-1], dtype=float)
        side = extent.max()
        corner = (extent - side) / 2
        to_image = np.column_stack([np.eye(2) * side / size, corner])
        boxes, logits = self._detector(_crop(image, to_image, size) * 2 - 1)
        scores = _sigmoid(logits[:, 0])
        kept = np.flatnonzero(scores >= least)
        kept = kept[np.argsort(-scores[kept])]
        # A box round the face, as centre and size, then the hips and the top of the circle.
        raw = boxes[kept].reshape(-1, 6, 2) / size
        points = (raw[:, [0, 2, 3]] + self._anchors[kept, None]) * side + corner
        widths, scores = raw[:, 1, 0] * side, scores[kept]
        regions = []
        while len(points):
            same = np.linalg.norm(points[:, 0] - points[0, 0], axis=1) <= abs(widths[0]) / 2
            _, centre, top = np.average(points[same], axis=0, weights=scores[same])
            regions.append(Region(centre, top))
            points, widths, scores = points[~same], widths[~same], scores[~same]
        return regions

    def look(self, image: Image, region: Region) -> tuple[Landmarks, Landmarks]:
        """Place the joints twice at once: as seen, and from a mirror image for a second opinion."""
        second = self._second.submit(self._look, image, region, True)
        return self._look(image, region, False), second.result()

    def _look(self, image: Image, region: Region, flipped: bool) -> Landmarks:
        network = self._landmarkers[flipped]
        size = network.size
        down = (region.centre - region.top) / max(region.radius, 1e-6)
        across = np.array([down[1], -down[0]]) * (-1 if flipped else 1)
        axes = np.column_stack([across, down])
        step = 2 * _MARGIN * region.radius / size
        to_image = np.column_stack([axes * step, region.centre - axes.sum(1) * step * size / 2])
        marks, score, _, heat, world = network(_crop(image, to_image, size))
        order = _PARTNER if flipped else list(range(len(_PARTNER)))
        marks, metres = marks.reshape(-1, 5)[order], world.reshape(-1, 3)[order].astype(float)
        spots = _sharpen(marks[:, :2], heat[..., order], size)
        pixels = spots @ to_image[:, :2].T + to_image[:, 2]
        metres[:, :2] = metres[:, :2] @ axes.T
        inside = ((pixels >= 0) & (pixels < image.shape[1::-1])).all(axis=1)
        visible = _sigmoid(marks[:, 3:]).min(axis=1) * inside
        return Landmarks(
            float(score[0]),
            pixels[:LANDMARKS],
            visible[:LANDMARKS],
            metres[:LANDMARKS],
            Region(*pixels[LANDMARKS:]),
        )


def _sigmoid(logits: NDArray[np.float32]) -> Array:
    return 1 / (1 + np.exp(-np.clip(logits.astype(float), -50, 50)))


def _crop(image: Image, to_image: Array, size: int) -> NDArray[np.float32]:
    """Sample a square through an affine map, in [0, 1]. Pixel centres lie at the halves."""
    # Sampling twice as finely and averaging stops a large picture from aliasing.
    fine = 2 if np.linalg.norm(to_image[:, 0]) > 1.5 else 1
    linear = to_image[:, :2] / fine
    shift = to_image[:, 2] + linear.sum(axis=1) / 2 - 0.5
    square = cv2.warpAffine(
        image,
        np.column_stack([linear, shift]),
        (size * fine, size * fine),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
    )
    square = cv2.resize(square, (size, size), interpolation=cv2.INTER_AREA)
    return np.multiply(square, 1 / 255, dtype=np.float32)


def _sharpen(spots: NDArray[np.float32], heat: NDArray[np.float32], size: int) -> Array:
    """Move each landmark to the centre of its heat map's nearby peak, where there is one."""
    cells = len(heat)
    centre = np.floor(np.nan_to_num(spots) / size * cells).astype(int)
    window = centre[:, None] + np.mgrid[-3:4, -3:4].reshape(2, -1).T
    column, row = np.moveaxis(np.clip(window, 0, cells - 1), -1, 0)
    weight = _sigmoid(heat[row, column, np.arange(len(spots))[:, None]])
    weight *= ((window >= 0) & (window < cells)).all(axis=-1)
    peak = (weight[..., None] * window).sum(1) / (weight.sum(1, keepdims=True) + 1e-9)
    return np.where(weight.max(1, keepdims=True) >= 0.5, peak / cells * size, spots)
