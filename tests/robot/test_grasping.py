import numpy as np
import pytest

from ontogeny.hardware.sim.toys import Piece

HARD = (
    "sizes far_and_near clutter stacking moved dropped hidden lookalike dim tinted uneven "
    "tablecloth late_frames worn_gears"
)
CUBE = {"shape": "cube", "at": (0.3, -0.1)}


@pytest.mark.parametrize("scene", HARD.split())
def test_it_grasps_in_a_hard_scene(scores, scene):
    assert [(s["success"], s["believed"]) for s in scores("grasp", 2, scene)] == [(True, True)] * 2


def test_the_servo_saves_a_knocked_arm(scores):
    def successes(servo):
        changes = {"body.knock_deg": 3, "grasp.servo": servo}
        return sum(
            s["success"] for seed in range(4) for s in scores("grasp", 1, None, changes, seed)
        )

    assert successes(True) == 4
    assert successes(False) <= 2


def test_it_knows_when_it_has_failed(scores):
    assert [(s["success"], s["believed"]) for s in scores("grasp", 1, "thief")] == [(False, False)]


def test_a_lost_toy_takes_a_second_attempt(scores):
    assert [(s["success"], s["attempts"]) for s in scores("grasp", 1, "dropped")] == [(True, 2)]


def test_a_grasp_holds_by_friction_alone(life):
    robot = life({"toys": {"red": CUBE}})
    model = robot.being.caregiver.world.model
    model.geom_friction[model.geom_priority > 0] = 1e-4
    assert "missed the red toy" in robot.do({"servo_grasp": {"target": "red"}})
    assert robot.referee.height_above_table("red") < 0.005


@pytest.mark.parametrize("spot", [(0.62, 0.1), (0.62, 0.3), (0.62, -0.5)])
def test_a_toy_out_of_reach_is_a_failure_with_that_reason(life, spot):
    robot = life({"toys": {"red": {"shape": "cube", "at": spot}}})
    assert "m short" in robot.do({"servo_grasp": {"target": "red"}})
    assert not robot.collisions


def test_a_missing_toy_is_a_failure_with_that_reason(life):
    reason = life({"toys": {"red": CUBE}}).do({"servo_grasp": {"target": "blue"}})
    assert "no blue toy in sight; the robot sees red" in reason


def test_a_covered_toy_is_left_alone(life):
    robot = life({"toys": {"red": CUBE, "blue": {"shape": "cube", "on": "red"}}})
    assert "blue stands on red" in robot.do("scan", {"servo_grasp": {"target": "red"}})


def test_the_map_remembers_toys_out_of_sight_and_notices_when_they_are_gone(life):
    toys = {"red": CUBE, "blue": {"shape": "ball", "at": (0.3, -0.22)}}
    robot = life({"toys": toys, "events": [{"at_s": 4, "remove": "blue"}]})
    assert not robot.do("scan", {"move_joints": {"to": {"neck_tilt": -0.3}}})
    things = robot.mind.situation.near.things
    robot.being.sense()
    assert not robot.mind.toys_in(robot.mind.glimpse)
    assert {name: thing.shape for name, thing in things.items()} == {"red": "cube", "blue": "ball"}
    assert np.linalg.norm(things["red"].centre - things["blue"].centre) == pytest.approx(
        0.12, abs=0.003
    )
    assert not robot.do({"wait": {"seconds": 4}}, "scan")
    assert list(things) == ["red"]


def test_the_design_s_tree_stacks_two_cubes(life):
    robot = life("two_cubes")
    assert not robot.do(tree="stack")
    red, blue = robot.referee.objects().values()
    assert red - blue == pytest.approx([0, 0, 0.04], abs=0.006)


def test_the_papers_swap_is_repeated_after_one_showing(life):
    robot = life("toys")
    assert not robot.do(tree="swap")
    assert robot.referee.moves_shown() == 3
    assert max(robot.referee.task_errors()) < 0.02


def test_it_imitates_the_caregiver_through_its_own_eyes(scores):
    assert [(s["success"], s["believed"]) for s in scores("gesture", 1)] == [(True, True)]


def test_the_arm_is_held_short_of_the_table(life):
    robot = life({})
    assert "stopped short" in robot.do({"move_joints": {"to": {"elbow": 0.6}, "seconds": 2}})
    assert not robot.collisions


def test_a_finger_that_strikes_a_neighbour_comes_down_another_way(life):
    robot = life({"toys": {"red": {"shape": "cylinder", "at": (0.3, -0.1)}}})
    mind, world, jaws = robot.mind, robot.being.caregiver.world, []
    assert robot.do("scan", {"reach": {"target": "red"}}) == ""
    # Grey, so that the robot does not see it, and right under a finger.
    under = world.marker_centres()[0]
    under[:2] += 0.3 * (under - world.grasp_point())[:2]
    post = Piece("blue", "cylinder", 0.04, (*under[:2], 0.02), 0.0)
    world.furnish(True, [*world.pieces.values(), post])
    world.model.geom_rgba[world.model.body("toy/blue").geomadr[0]] = (0.5, 0.5, 0.5, 1)
    for expected in ("missed the red toy: a finger struck something on the way down", ""):
        assert robot.do({"servo_grasp": {"target": "red"}}).endswith(expected)
        jaws += mind.situation.near.struck.get("red", [])
    assert mind.situation.held
    assert len(jaws) == 1


def test_a_failure_in_a_changed_body_says_so(scores):
    (score,) = scores("reach", 1, None, {"body.knock_deg": 6})
    assert not score["success"]
    assert "the body has changed" in score["reason"]
