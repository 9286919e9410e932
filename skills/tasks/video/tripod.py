"""How a camera that is meant to be fixed has drifted since its first frame.

The first frame's edges are aligned with each new one by robust Gauss-Newton steps. Edges serve
where a bare table has no corners. An edge that fails to match loses its say, so the person and the
things that are moved soon count for nothing.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ontogeny.skills.arrays import Array, Image

_CELL, _PER_CELL = 16, 10
"""Each square of so many pixels gives at most so many, so that a plaid shirt is not a majority."""
_BLURS = (3.0, 1.0)
_FAINT = 0.006
"""The least slope of log brightness, a pixel, that is an edge."""


class Tripod:
    def __init__(self, first: Image) -> None:
        self._size = np.array(first.shape[1::-1])
        self._levels = [
            _Edges(detail, blur) for detail, blur in zip(_details(first), _BLURS, strict=True)
        ]
        self._shift = np.zeros((2, 3))
        """Maps x, y (from the middle, in longer sides) and 1 to a displacement [px]."""
        self.holds = True
        """Whether the last frame still showed the first one's view."""

    @property
    def wander(self) -> float:
        """How far the picture's corners have gone, as a share of its longer side."""
        x, y = self._size / 2 / self._size.max()
        corners = np.array([[x, y, 1], [-x, y, 1], [x, -y, 1], [-x, -y, 1]])
        return float(np.linalg.norm(corners @ self._shift.T, axis=1).mean() / self._size.max())

    def follow(self, picture: Image) -> Array:
        """Return the 2 x 3 map from the first frame's pixels to this one's."""
        details = _details(picture)
        coarse, fine = self._levels
        if min(len(coarse.points), len(fine.points)) < 50:
            return np.eye(2, 3)
        guesses = [self._shift, coarse.align(details[0], self._shift)]
        guesses = [fine.align(details[1], guess) for guess in guesses]
        # It has not moved unless moving explains clearly more.
        guesses = [np.zeros((2, 3)), self._shift, *guesses]
        fits = [fine.agreement(details[1], guess) for guess in guesses]
        best = int(np.argmax(np.multiply(fits, [1.06, 1.03, 1, 1])))
        self.holds = fits[best] > 0.35
        if self.holds:
            self._shift = guesses[best]
            for edges, detail in zip(self._levels, details, strict=True):
                edges.revise_trust(detail, self._shift)
        linear = self._shift[:, :2] / self._size.max()
        return np.column_stack([np.eye(2) + linear, self._shift[:, 2] - linear @ self._size / 2])


class _Edges:
    def __init__(self, detail: NDArray[Any], blur: float) -> None:
        slope = np.dstack([cv2.Sobel(detail, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (1, 0)])
        steep = np.linalg.norm(slope, axis=2)
        rows, columns = np.nonzero(steep[3:-3, 3:-3] > _FAINT / blur)
        rows, columns = rows + 3, columns + 3
        cell = rows // _CELL * detail.shape[1] + columns // _CELL
        order = np.lexsort((-steep[rows, columns], cell))
        rank = np.arange(len(order)) - np.searchsorted(cell[order], cell[order])
        rows, columns = (
            values[order[(rank < 3 * _PER_CELL) & (rank % 3 == 0)]] for values in (rows, columns)
        )
        self.points = np.column_stack([columns, rows]).astype(float)
        size = np.array(detail.shape[::-1])
        self._basis = np.column_stack([(self.points - size / 2) / size.max(), np.ones(len(rows))])
        self._values, self._steep = detail[rows, columns], steep[rows, columns]
        normals = slope[rows, columns] / self._steep[:, None]
        self._jacobian = (normals[:, :, None] * self._basis[:, None]).reshape(-1, 6)
        self._trust, self._blur = np.ones(len(rows)), blur

    def align(self, detail: NDArray[Any], shift: Array) -> Array:
        for _ in range(6):
            misses = self._misses(detail, shift)
            weighted = self._jacobian.T * (self._trust * self._fits(misses) ** 2)
            # Damping keeps it from sliding along edges that all run one way.
            normal = weighted @ self._jacobian + 0.002 * self._trust.sum() * np.eye(6)
            shift = shift - np.linalg.solve(normal, weighted @ misses).reshape(2, 3)
        return shift

    def agreement(self, detail: NDArray[Any], shift: Array) -> float:
        return float(np.average(self._fits(self._misses(detail, shift)), weights=self._trust))

    def revise_trust(self, detail: NDArray[Any], shift: Array) -> None:
        fits = self._fits(self._misses(detail, shift)) ** 2
        self._trust += np.where(fits < self._trust, 0.15, 0.02) * (fits - self._trust)

    def _misses(self, detail: NDArray[Any], shift: Array) -> Array:
        """Return about how far [px] each edge is from where the shift puts it."""
        where = (self.points + self._basis @ shift.T).astype(np.float32)[None]
        seen = cv2.remap(detail, where[..., 0], where[..., 1], cv2.INTER_LINEAR)[0]
        return (seen - self._values) / self._steep

    def _fits(self, misses: Array) -> Array:
        return 1 / (1 + (misses / (0.6 * self._blur)) ** 2)


def _details(picture: Image) -> list[NDArray[Any]]:
    """Return the coarse and fine detail of log brightness, which a change of light leaves alone."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    logs = np.log(grey + 0.15 * grey.mean() + 1)
    return [
        cv2.GaussianBlur(logs, (0, 0), blur) - cv2.blur(logs, (int(8 * blur) + 1,) * 2)
        for blur in _BLURS
    ]
