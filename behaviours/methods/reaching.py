"""Static maps for open-loop reaching, learned from the samples with no idea of links or axes."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np
from pydantic import Field

from ontogeny.behaviours.engine.leaf import Failure
from ontogeny.behaviours.methods.kinds import Aim, ReachMap
from ontogeny.hardware.documents import Strict
from ontogeny.skills.arrays import Array
from ontogeny.skills.methods import redundancy, regression
from ontogeny.skills.methods.forward import invert
from ontogeny.skills.methods.lwpr import lwpr
from ontogeny.skills.methods.minimum_order import MinimumOrderMap
from ontogeny.skills.methods.regression import Predict
from ontogeny.skills.methods.samples import Samples


class ForwardMap(ReachMap):
    """Any regressor from the joints to the hand's features, inverted by Gauss-Newton."""

    orient: bool = Field(default=True, description="Turn the hand as well as placing it.")

    @abstractmethod
    def fit(self, joints: Array, features: Array) -> Predict:
        """Return a function from (query, joint) to (query, feature)."""

    def learn(self, samples: Samples) -> Callable[[Aim], Array]:
        place = self.fit(samples.joints, samples.features[:, :3])
        turn = self.fit(samples.joints, samples.features[:, 3:]) if self.orient else None

        def predict(joints: Array) -> Array:
            places = place(joints)
            return np.hstack([places, turn(joints) if turn else np.zeros_like(places)])

        return lambda aim: invert(predict, samples, aim.features, float(self.orient))


class _Fields(Strict):
    width: float = Field(
        default=2.0, ge=0.1, le=100, description="A new field's, in deviations of the inputs."
    )
    overlap: float = Field(
        default=0.95, gt=0, le=1, description="A sample less active than this starts a field."
    )
    adaptation: int = Field(
        default=20, ge=0, le=200, description="Steps of gradient descent on each field's metric."
    )

    def fit(self, inputs: Array, outputs: Array, /) -> Predict:
        return lwpr(inputs, outputs, self.width, self.overlap, self.adaptation)


class Lwpr(_Fields, ForwardMap):
    name = "lwpr"


class Lwlr(ForwardMap):
    name = "lwlr"
    neighbours: int = Field(default=60, ge=2, description="How many samples a plane rests on.")
    width: float = Field(default=0.45, ge=0.01, description="The kernel's deviation [rad].")

    def fit(self, joints: Array, features: Array) -> Predict:
        return regression.lwlr(joints, features, self.neighbours, self.width)


class GaussianProcess(ForwardMap):
    name = "gaussian_process"
    needs = ("sklearn",)
    periodic: bool = Field(default=False, description="Use the joints' sines and cosines.")
    per_joint: bool = Field(default=True, description="Fit a length scale for each input.")

    def fit(self, joints: Array, features: Array) -> Predict:
        return regression.gaussian_process(joints, features, self.periodic, self.per_joint)


class MinimumOrder(_Fields, ReachMap):
    """The roadmap paper's n = g(I, r), with LWPR."""

    name = "minimum_order"
    orient: bool = Field(default=True, description="I holds the hand's turn as well as its place.")
    criterion: redundancy.Criterion = Field(default="comfort", description="What r is spent on.")
    redundant: list[str] | None = Field(default=None, description="The joints r; else found.")
    steps: int = Field(default=30, ge=0, le=1000, description="Of gradient descent on r.")

    def learn(self, samples: Samples) -> Callable[[Aim], Array]:
        used, learned = slice(6 if self.orient else 3), self.map(samples)

        def reach(aim: Aim) -> Array:
            cost = self.cost(samples, aim.start)
            return learned.descent(aim.features[used], aim.start, cost, self.steps)[-1]

        return reach

    def map(self, samples: Samples) -> MinimumOrderMap:
        joints, features = samples.joints, samples.features[:, : 6 if self.orient else 3]
        if self.redundant is None:
            free = redundancy.redundant_joints(joints, features)
        elif set(self.redundant) < set(samples.names):
            free = [joint for joint, name in enumerate(samples.names) if name in self.redundant]
        else:
            raise Failure(f"reach.redundant must be some, not all, of {', '.join(samples.names)}")
        return MinimumOrderMap(joints, features, free, self.fit, trim=0.1)

    def cost(self, samples: Samples, start: Array) -> redundancy.Cost:
        if self.criterion == "comfort":
            return redundancy.comfort(samples.low, samples.high)
        if self.criterion == "energy":
            jacobian = redundancy.mean_jacobian(samples.joints, samples.features)
            return redundancy.energy(start, jacobian)
        return redundancy.minimum_motion(start)
