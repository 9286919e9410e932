import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator
from scipy.spatial.transform import Rotation

from ontogeny.agent.experiments.reproduce.protocols.bench import series
from ontogeny.agent.experiments.reproduce.protocols.closing import straightness
from ontogeny.agent.experiments.reproduce.protocols.perturbation import outcome
from ontogeny.agent.experiments.reproduce.protocols.task_replay import Move, compared, true_moves
from ontogeny.skills.methods import orthographic
from ontogeny.skills.methods.image_tasks import TASKS, stereo_features, task_features
from ontogeny.skills.methods.jacobians import DirectInverse, Piled
from ontogeny.skills.methods.priority import prioritised
from ontogeny.skills.methods.viewpoints import transformed

HAND = np.array([[-25.0, 8], [25, 8], [0, -16]])


def test_shifting_or_turning_the_hand_changes_only_that_task():
    def change(pixels):
        goal = HAND.ravel()
        return task_features(pixels.ravel(), goal) - task_features(goal, goal)

    turn = Rotation.from_euler("z", 0.4).as_matrix()[:2, :2]
    assert change(HAND + np.array([7, -3])) == pytest.approx([7, -3, 0, 0, 0, 0])
    assert change(HAND @ turn.T) == pytest.approx([0, 0, 0.4 * 25, 0, 0, 0])
    assert change(HAND * 1.2)[:4] == pytest.approx([0, 0, 0, 5])


def test_the_stereo_features_are_the_papers_y():
    assert stereo_features(np.array([[30.0, 4], [10, 6]])) == pytest.approx([20, 5, 20])


def test_piled_direct_inverses_find_each_tasks_own_jacobian():
    jacobian = np.random.default_rng(0).normal(size=(6, 7))
    estimator = Piled(TASKS, lambda features: DirectInverse(features, 7, rate=0))
    for move in np.eye(7):
        estimator.update(move, jacobian @ move)
    assert estimator.jacobian == pytest.approx(jacobian)


def test_at_full_rank_priorities_are_the_same_as_one_task():
    chance = np.random.default_rng(1)
    jacobian, error = chance.normal(size=(6, 7)) * [[100], [100], [9], [1], [3], [3]], np.ones(6)
    ranked = prioritised([(jacobian[rows], error[rows]) for rows in TASKS], rank=1e-6)
    assert ranked == pytest.approx(np.linalg.pinv(jacobian) @ error)
    assert prioritised([(jacobian, error)], rank=1e-6) == pytest.approx(ranked)


def test_a_perturbation_is_measured_from_the_switch_until_it_stays_gone():
    centring = np.array([70, 9, 0.5, 0.2, 6, 12, 0.9, 3, 0.8, 0.1])
    assert outcome(centring, switch=3, after=6) == {
        "kept_in_sight": True,
        "centred_after": 2,
        "perturbation_px": 12,
        "recovered": True,
        "recovered_after": 5,
    }


@pytest.mark.parametrize("centring", [[70, 0.5, 8, 5, 2], [70, 0.5, 0.4], [70]])
def test_a_servo_that_never_recovers_or_loses_the_hand_counts_as_the_slowest(centring):
    measured = outcome(np.array(centring), switch=1, after=3)
    assert not measured["recovered"] and measured["recovered_after"] == 3


def test_a_straight_descent_is_told_from_an_exponential_one():
    steps = np.arange(20)
    assert straightness(list(80 - 4.0 * steps)) == pytest.approx(1)
    assert straightness(list(80 * 0.85**steps)) < 0.9
    assert straightness([80, 1]) is None


def test_a_trial_that_ends_early_stays_in_the_curve():
    assert [row["e"] for row in series("e", [5, 2], last=3)] == [5, 2, 2, 2]


def test_the_papers_arm_obeys_the_papers_equations():
    angles = np.random.default_rng(2).uniform([-1.3, 0, -1.3, 0], 1.3, (50, 4))
    upper, fore = np.moveaxis(orthographic.limbs(angles), 1, 0)
    assert np.arctan(upper[:, 1] / upper[:, 0]) == pytest.approx(angles[:, 0])
    assert np.arccos(np.linalg.norm(upper[:, :2], axis=1)) == pytest.approx(angles[:, 1])
    own = Rotation.from_euler("ZY", angles[:, :2] * [1, -1]).inv().apply(fore)
    assert np.arctan(own[:, 1] / own[:, 0]) == pytest.approx(angles[:, 2])
    assert np.arccos(np.linalg.norm(own[:, :2], axis=1)) == pytest.approx(angles[:, 3])


def test_the_full_arm_map_learns_fresh_postures_and_a_constant_does_not():
    angles = np.random.default_rng(3).uniform([-1, 0.2, -1, 0.2], [1, 0.9, 1, 0.9], (400, 4))
    pictures = orthographic.limbs(angles)[..., :2]

    def error(fit):
        learned = orthographic.full_arm(pictures[:300], angles[:300], fit)
        return np.degrees(np.median(np.abs(learned(pictures[300:]) - angles[300:]), axis=0))

    assert error(lambda x, y: RBFInterpolator(x, y, smoothing=1e-6)).max() < 0.5
    assert error(lambda x, y: lambda at: np.tile(y.mean(axis=0), (len(at), 1))).min() > 5


@pytest.mark.parametrize("turned", [0, 35])
def test_only_the_3d_transform_undoes_a_persons_turn(turned):
    limbs = np.array([[0.8, -0.36, -0.48], [0.6, 0, 0.8]])
    build = np.array([0.38, 0.3, 0.33])
    joints = np.cumsum([[0, 0.38, 0], [0, -0.38, 0], *(build[1:, None] * limbs)], axis=0)
    _, left, up = Rotation.from_euler("z", -turned, degrees=True).apply(joints).T
    pixels = 200 * np.column_stack([left, -up])
    assert transformed(pixels, 200, build, flat=False) == pytest.approx(limbs, abs=1e-6)
    as_seen = Rotation.from_euler("z", -turned, degrees=True).apply(limbs)
    assert transformed(pixels, 200, build, flat=True) == pytest.approx(as_seen, abs=1e-6)


def test_true_moves_are_carries_and_not_nudges():
    def layout(tick):
        red, blue = np.clip(tick - 20, 0, 10) * 0.01, np.clip(tick - 5, 0, 4) * 0.002
        return {"red": np.array([red, 0, 0]), "blue": np.array([blue, 1, 0])}

    assert true_moves({tick / 10: layout(tick) for tick in range(40)}) == [Move("red", 2, 3)]


def test_a_missing_spurious_swapped_or_late_event_fails_segmentation():
    true = [Move("red", 1, 2), Move("blue", 3, 4)]
    near = [Move("red", 0.8, 2), Move("blue", 3, 4.2)]
    assert compared(near, true) == {"segmented": True, "timing_s": pytest.approx(0.1)}
    for found in ([], true[:1], true[::-1], [*true, true[0]], [true[0], Move("blue", 3, 5.5)]):
        assert not compared(found, true)["segmented"]
    assert not compared([], [])["segmented"]
