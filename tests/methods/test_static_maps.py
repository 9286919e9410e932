from functools import partial

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression

from ontogeny.skills.methods import redundancy
from ontogeny.skills.methods.forward import invert
from ontogeny.skills.methods.lwpr import _planes, lwpr
from ontogeny.skills.methods.minimum_order import MinimumOrderMap
from ontogeny.skills.methods.regression import gaussian_process, lwlr, perceptron
from ontogeny.skills.methods.sequential import one_branch, sequential

FIELDS = partial(lwpr, width=0.6, overlap=0.5, steps=5)
REGRESSORS = {
    "lwpr": FIELDS,
    "lwlr": partial(lwlr, neighbours=20, width=0.3),
    "gaussian_process": partial(gaussian_process, periodic=True, per_input=False),
}


def test_lwlr_is_a_weighted_linear_regression_on_the_nearest_samples(planar):
    _, samples = planar
    query = np.array([0.1, 1.0, 0.5])
    near = samples.nearest(query, 12)
    kernel = np.exp(-((samples.joints[near] - query) ** 2).sum(axis=1) / (2 * 0.2**2))
    plane = LinearRegression().fit(samples.joints[near], samples.features[near], kernel**2)
    ours = lwlr(samples.joints, samples.features, 12, 0.2)
    assert ours(query[None]) == pytest.approx(plane.predict(query[None]))


def test_a_field_of_lwpr_is_partial_least_squares():
    chance = np.random.default_rng(1)
    inputs = chance.normal(size=(30, 8))
    outputs = inputs[:, 0] + chance.normal(size=30)
    slopes = _planes(inputs, outputs[None], np.ones((1, 30))).slopes[0]
    theirs = [PLSRegression(n, scale=False).fit(inputs, outputs).coef_[0] for n in range(1, 9)]
    assert any(np.allclose(slopes, each, atol=1e-6) for each in theirs[:4])


def test_the_gradient_of_a_field_matches_really_leaving_each_sample_out():
    chance = np.random.default_rng(2)
    inputs, weights = chance.normal(size=(15, 1)), chance.uniform(0.2, 1, 15)
    outputs = np.sin(inputs[:, 0])

    def cost(weights):
        errors = []
        for out in range(15):
            rest = np.arange(15) != out
            line = np.polyfit(inputs[rest, 0], outputs[rest], 1, w=np.sqrt(weights[rest]))
            errors.append(outputs[out] - np.polyval(line, inputs[out, 0]))
        return np.average(np.square(errors), weights=weights)

    numeric = [(cost(weights + nudge) - cost(weights)) / 1e-6 for nudge in 1e-6 * np.eye(15)]
    assert _planes(inputs, outputs[None], weights[None]).blame[0] == pytest.approx(
        numeric, abs=1e-5
    )


def test_lwpr_narrows_its_fields_along_the_input_that_bends():
    chance = np.random.default_rng(3)
    inputs, queries = chance.uniform(-1, 1, (300, 3)), chance.uniform(-0.9, 0.9, (100, 3))

    def error(steps):
        predict = lwpr(inputs, np.sin(4 * inputs[:, :1]), 1.0, 0.5, steps)
        return np.abs(predict(queries) - np.sin(4 * queries[:, :1])).mean()

    assert error(25) < error(0) / 4


@pytest.mark.parametrize("name", REGRESSORS)
def test_a_regressor_reaches_as_its_samples_taught_it(planar, name):
    tip, samples = planar
    joints, features = samples.joints[:150], samples.features[:150]
    goals = np.pad(
        tip(np.random.default_rng(4).normal(samples.rest, 0.15, (10, 3))), ((0, 0), (0, 4))
    )

    def error(features):
        predict = REGRESSORS[name](joints, features)
        ends = tip(np.array([invert(predict, samples, goal, 0.0) for goal in goals]))
        return np.median(np.linalg.norm(ends - goals[:, :2], axis=1))

    assert error(features) < 0.02
    assert error(features + np.eye(6)[0] * 0.06) > 0.04


def test_the_redundant_joints_are_found(planar):
    _, samples = planar
    assert redundancy.redundant_joints(samples.joints, samples.features) == [2]
    idle_first = np.column_stack([samples.joints[::-1, 0], samples.joints])
    assert redundancy.redundant_joints(idle_first, samples.features) == [0, 3]
    assert redundancy.redundant_joints(samples.joints, samples.joints) == []


def test_the_minimum_order_map_lowers_each_criterion_and_keeps_the_hand_in_place(planar):
    tip, samples = planar
    learned = MinimumOrderMap(samples.joints, samples.features[:, :2], [2], FIELDS)
    goal, start = tip(np.array([0.1, 1.1, 0.6])), np.array([0.3, 0.9, 1.1])
    slopes = redundancy.mean_jacobian(samples.joints, samples.features)
    every = learned.joints(goal, np.linspace(-0.2, 1.2, 200)[:, None])
    ends = []
    for cost in (
        redundancy.comfort(samples.low, samples.high),
        redundancy.minimum_motion(start),
        redundancy.energy(start, slopes),
    ):
        path = learned.descent(goal, start, cost, 200)
        assert (np.diff(cost(path)) < 0).all()
        assert cost(path[-1]) == pytest.approx(cost(every).min(), abs=2e-3)
        assert np.linalg.norm(tip(path) - goal, axis=1).max() < 0.02
        ends.append(path[-1])
    comfortable, nearest, cheapest = ends
    assert abs(comfortable[2] - 0.5) < abs(nearest[2] - 0.5)
    assert abs(cheapest[0] - start[0]) < abs(nearest[0] - start[0])


def test_sequential_perceptrons_learn_an_arm_only_from_one_branch():
    def wrist(joints):
        angles = np.cumsum(joints[..., :2], axis=-1)
        return np.stack([np.cos(angles).sum(-1), np.sin(angles).sum(-1), joints[..., 2]], axis=-1)

    joints = np.random.default_rng(5).uniform([-1, -2.5, 0], [1, 2.5, 0], (600, 3))
    kept = one_branch(wrist, joints, np.array([0, 1.0, 0]), [0, 1, 2])
    assert (joints[kept, 1] > 0).all() and kept.sum() > 250

    def error(lessons):
        fit = partial(perceptron, hidden=12, epochs=300)
        predict = sequential(wrist(lessons), lessons[:, :2], [1, 0], fit)
        return np.median(np.abs(predict(wrist(joints[kept])) - joints[kept, :2]))

    assert error(joints[kept]) < min(0.02, error(joints) / 4)
