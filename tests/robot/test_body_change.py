import numpy as np
import pytest

from ontogeny.agent.evaluation import Evaluation


def relapses(robot):
    return [details["why"] for kind, details in robot.notes if kind == "relapse"]


def reach_errors(robot):
    evaluation = Evaluation(robot.being.brain(), "reach", 3)
    return [evaluation.trial()["error_mm"] or np.inf for _ in range(3)]


@pytest.mark.parametrize("injury", ["knocked_camera", "slipped_joint", "longer_fingers"])
def test_an_injury_is_noticed_and_learned_around(life, injury):
    robot = life(injury)
    robot.do({"wait": {"seconds": 0.5}}, "check_body")
    assert "from where the model puts it" in relapses(robot)[0]
    assert np.median(reach_errors(robot)) > 10

    for _ in range(10):
        robot.do(tree="exploration")
    assert np.median(reach_errors(robot)) < 4
    assert len(relapses(robot)) == 1
    assert not robot.collisions


def test_a_seized_joint_is_found_and_done_without(life):
    robot = life("seized_joint")
    assert "forearm_roll has seized" in robot.do({"move_joints": {"to": {"forearm_roll": 0}}})
    assert relapses(robot) == ["the body has changed: forearm_roll no longer moves"]
    assert np.median(reach_errors(robot)) < 4


def test_an_unchanged_body_raises_no_alarm(life):
    robot = life("toys")
    for tree in ("reach", "exploration", "reach", "foveation"):
        robot.scene("balls" if tree == "foveation" else "toys")
        assert not robot.do(tree=tree)
    assert not relapses(robot)
    assert not robot.mind.brain.model.past


def test_a_change_is_learned_however_many_looks_came_before_the_first_fit(life):
    robot = life("longer_fingers")
    robot.do({"wait": {"seconds": 0.5}}, "check_body")
    for _ in range(12):
        robot.do("babble")
    robot.do("learn")
    assert np.median(reach_errors(robot)) < 4
