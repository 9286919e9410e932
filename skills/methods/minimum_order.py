"""The roadmap paper's minimum-order map, n = g(I, r).

With the redundant joints r as inputs beside the features I, the other joints n have one answer.
"""

from collections.abc import Sequence

import numpy as np

from ontogeny.skills.arrays import Array
from ontogeny.skills.methods.forward import slopes_of
from ontogeny.skills.methods.redundancy import Cost
from ontogeny.skills.methods.regression import Fit

_RATE = 0.3


class MinimumOrderMap:
    def __init__(
        self, joints: Array, features: Array, redundant: Sequence[int], fit: Fit, trim: float = 0.0
    ) -> None:
        """`fit` is given the needed joints in their order in the arm.

        A regressor cannot extrapolate, so r stays within its samples, less `trim` at each end.
        """
        self.redundant = list(redundant)
        self.needed = [joint for joint in range(joints.shape[1]) if joint not in redundant]
        free = joints[:, self.redundant]
        self._low, self._high = np.quantile(free, [trim, 1 - trim], axis=0)
        self._predict = fit(np.hstack([features, free]), joints[:, self.needed])

    def joints(self, features: Array, free: Array) -> Array:
        """Return (choice, joint) for one set of features and each (choice, redundant joint)."""
        joints = np.empty((len(free), len(self.needed) + len(self.redundant)))
        joints[:, self.redundant] = free
        joints[:, self.needed] = self._predict(np.hstack([np.tile(features, (len(free), 1)), free]))
        return joints

    def descent(self, features: Array, start: Array, cost: Cost, steps: int) -> Array:
        """Return (step, joint) as r descends the cost from `start` (the paper's equation 4).

        Every row has the features, as well as the map knows them; the last is the best.
        """

        def costs(free: Array) -> Array:
            return cost(self.joints(features, free))[:, None]

        path, rate = [np.clip(start[self.redundant], self._low, self._high)], _RATE
        for _ in range(steps if self.redundant else 0):
            now, gradient = slopes_of(costs, path[-1])
            trial = np.clip(path[-1] - rate * gradient[0], self._low, self._high)
            if np.abs(trial - path[-1]).max() < 1e-3:
                break
            if costs(trial[None])[0] < now:
                path.append(trial)
            else:
                rate /= 2
        return self.joints(features, np.array(path))
