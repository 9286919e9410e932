"""How sure the model is: the spread of its predictions, given the samples behind it."""

import numpy as np

from ontogeny.skills.arrays import Array
from ontogeny.skills.maps.adjustment import linearise
from ontogeny.skills.maps.learning import one_thread, unhidden, with_toys, working_set
from ontogeny.skills.maps.model import BodyModel
from ontogeny.skills.maps.sightings import MARKERS, Sightings


class Uncertainty:
    """Laplace's approximation to the posterior over the whole model, residual included."""

    def __init__(self, model: BodyModel, sightings: Sightings, baseline: float) -> None:
        kept = working_set(model, sightings)
        self._estimate = with_toys(model, kept[~kept.of_hand])
        with one_thread():
            whole, _ = unhidden(self._estimate, kept)
            near = linearise(self._estimate, whole, baseline)
            self._covariance = np.linalg.inv(near.curvature)
        self.noise = 1.48 * float(np.median(np.abs(self._estimate.errors(whole)[whole.seen])))
        """[px] The scatter of one sighting about the model."""

    def pixels(self, posture: Array) -> float:
        """Return the typical error [px] of where a marker is expected to be seen."""
        slopes = self._slopes(posture)
        return self.noise * float(
            np.sqrt(1 + ((slopes @ self._covariance) * slopes).sum(axis=1).mean())
        )

    def hand(self, posture: Array) -> float:
        """Return the root mean square error [m] of the grasp point, relative to what is seen."""
        model = self._estimate.model
        point = model.hand_pose(posture).grasp_point
        pixels = np.array([camera.project(point) for camera in model.cameras(posture)])
        by_pixel = model.triangulate(posture, pixels + 0.1 * np.eye(4).reshape(4, 2, 2)) - point
        slopes = by_pixel.T / 0.1 @ self._slopes(posture).reshape(MARKERS, 4, -1)[:2].mean(axis=0)
        return self.noise * float(np.sqrt(((slopes @ self._covariance) * slopes).sum()))

    def gains(self, candidates: list[Array], goals: list[Array]) -> Array:
        """Return how much a look at each candidate posture would settle about the goals."""
        wanted = np.vstack([self._slopes(goal) for goal in goals]) @ self._covariance
        gains = []
        for slopes in map(self._slopes, candidates):
            shared = slopes @ wanted.T
            own = slopes @ self._covariance @ slopes.T + np.eye(len(slopes))
            gains.append((shared * np.linalg.solve(own, shared)).sum())
        return np.array(gains)

    def _slopes(self, posture: Array) -> Array:
        now = np.full(MARKERS, np.iinfo(np.int64).max)
        rows = Sightings(
            now, np.arange(MARKERS), np.zeros(MARKERS), np.tile(posture, (MARKERS, 1)),
            np.zeros((MARKERS, 2, 2)), np.zeros((MARKERS, 2)),
        )  # fmt: skip
        slopes = self._estimate.derivatives(rows).reshape(4 * MARKERS, -1)
        slopes[:, self._estimate.columns.anchored] = 0
        return slopes
