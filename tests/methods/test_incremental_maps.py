import numpy as np
import pytest

from ontogeny.skills.methods.jacobians import Broyden, Correlation, DirectInverse, rehearse
from ontogeny.skills.methods.priority import Sequencer, prioritised

ESTIMATORS = [Broyden, Correlation, DirectInverse]


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_an_estimator_learns_offline_and_then_follows_a_change(kind):
    chance = np.random.default_rng(0)
    before, after = chance.normal(size=(2, 4, 4)) + 3 * np.eye(4)
    joints = chance.normal(0, 0.3, (20, 4))
    estimator = kind(4, 4, 0.3)
    rehearse(estimator, joints, joints @ before.T + 7)
    assert estimator.jacobian == pytest.approx(before, abs=0.01)
    for move in chance.normal(0, 0.3, (150, 4)):
        estimator.update(move, after @ move)
    assert estimator.jacobian == pytest.approx(after, abs=0.01)


def test_broyden_explains_the_last_move_and_changes_nothing_across_it():
    estimator = Broyden(2, 3, 1.0)
    estimator.jacobian = old = np.arange(6.0).reshape(2, 3)
    estimator.update(np.array([0.1, 0.1, 0]), np.array([1.0, 2.0]))
    assert estimator.jacobian @ [0.1, 0.1, 0] == pytest.approx([1, 2])
    assert estimator.jacobian @ [1, -1, 5] == pytest.approx(old @ [1, -1, 5])


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_standing_still_teaches_nothing(kind):
    estimator = kind(3, 3, 0.2)
    rehearse(estimator, np.vstack([np.zeros(3), np.eye(3)]), np.vstack([np.zeros(3), np.eye(3)]))
    estimator.update(np.full(3, 1e-5), np.full(3, 1e-3))
    assert estimator.jacobian == pytest.approx(np.eye(3), abs=1e-3)


def test_two_tasks_follow_the_papers_equation_9():
    chance = np.random.default_rng(1)
    j1, j2, e1, e2 = (chance.normal(size=shape) for shape in [(3, 7), (2, 7), 3, 2])
    pinv = np.linalg.pinv
    p1 = np.eye(7) - pinv(j1) @ j1
    paper = pinv(j1) @ e1 + p1 @ pinv(j2 @ p1) @ (e2 - j2 @ pinv(j1) @ e1)
    assert prioritised([(j1, e1), (j2, e2)]) == pytest.approx(paper)


def test_a_task_that_conflicts_gives_way_to_those_before_it():
    chance = np.random.default_rng(2)
    first, second = chance.normal(size=(2, 2, 3))
    motion = prioritised([(first, np.ones(2)), (first, -np.ones(2)), (second, np.ones(2))])
    assert first @ motion == pytest.approx([1, 1])
    alone = prioritised([(first, np.ones(2))])
    assert np.linalg.norm(second @ motion - 1) < np.linalg.norm(second @ alone - 1)


def test_a_task_starts_when_those_before_it_are_done_and_then_stays():
    stack, far, near = Sequencer([0.1, 0.1, 0.1]), np.ones(1), np.zeros(1)
    assert not stack.advance([far, near, near]) and stack.active == 1
    assert not stack.advance([near, far, far]) and stack.active == 2
    assert not stack.advance([far, near, far]) and stack.active == 2
    assert stack.advance([near, near, near]) and stack.active == 3
    assert Sequencer([0.1, 0.1], at_once=True).active == 2


def test_the_direct_inverse_serves_an_arm_with_fewer_joints_than_features():
    chance = np.random.default_rng(3)
    jacobian, joints = chance.normal(size=(6, 3)), chance.normal(0, 0.3, (20, 3))
    estimator = DirectInverse(6, 3, 0.2)
    rehearse(estimator, joints, joints @ jacobian.T + chance.normal(0, 0.002, (20, 6)))
    assert estimator.jacobian == pytest.approx(jacobian, abs=0.05)
