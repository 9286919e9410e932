"""Whole tasks on the shipped brain, scored from where the toys really end."""

import numpy as np
import pytest

from ontogeny.agent.authoring.play import Player, Setup
from ontogeny.agent.evaluation import Evaluation
from ontogeny.agent.runs.brains import find_brain
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.behaviours.plans import plan
from ontogeny.hardware.documents import dump
from ontogeny.skills.maps.near_space import Thing
from ontogeny.skills.tasks.affordances import Affordances
from ontogeny.skills.tasks.events import Carry
from ontogeny.skills.tasks.relations import Relation
from ontogeny.skills.tasks.task import Goal, Task

CUBES = {
    "red": {"shape": "cube", "at": [0.25, 0.03]},
    "green": {"shape": "cube", "at": [0.3, -0.2]},
}
BESIDE = Relation("left_of", ("green",))


@pytest.fixture
def player(tmp_path):
    def make(tree, **scene):
        (path := tmp_path / "scene.yaml").write_text(dump(scene))
        made = Player(tree, Setup(brain="graduate", scene=path), Registry())
        made.notes = []
        made.agent.watchers.append(made.notes.extend)
        return made

    return make


def putting(where):
    return plan(Task({}, (Goal("red", (where,), Carry("red", 0, 1, None, None)),)))


def grasped(player):
    return [details["toy"] for kind, details in player.notes if kind == "grasping"]


def test_the_papers_swap_gives_its_seven_steps_and_is_repeated():
    evaluation = Evaluation(
        find_brain("graduate").state, "task", 3, None, "two_cubes", {"task": "swap"}
    )
    notes = []
    evaluation.agent.watchers.append(notes.extend)
    assert evaluation.trial()["success"]
    steps = next(details["steps"] for kind, details in notes if kind == "demonstration")
    a, b = (step.split()[1] for step in steps[1:4:2])
    assert steps == [
        f"detect {a}, {b}",
        f"grasp {a}", f"release {a} aside",
        f"grasp {b}", f"release {b} where {a} was",
        f"grasp {a}", f"release {a} where {b} was",
    ]  # fmt: skip


@pytest.mark.slow
def test_patterned_toys_are_tidied_into_a_tray():
    score = Evaluation(
        find_brain("graduate").state, "task", 1, None, "tidy", {"task": "tidy"}
    ).trial()
    assert (score["success"], score["moves"]) == (True, 5)


def test_what_is_done_is_skipped(player):
    made = player(putting(BESIDE), toys=CUBES | {"red": {"shape": "cube", "at": [0.3, -0.12]}})
    assert (made.play().status, grasped(made)) == ("success", [])


def test_an_occupied_spot_is_cleared_and_an_undone_goal_repaired(player):
    toys = CUBES | {"blue": {"shape": "cube", "at": [0.3, -0.12]}}
    made = player(putting(BESIDE), toys=toys)
    # Put red back as the robot begins its last look round, when it believes that it has finished.
    while not any(
        node.name == "check every goal" and node.status.name == "RUNNING"
        for node in made.tree.nodes
    ):
        assert made.tick() == "running"
    made.being.caregiver.world.put_toy("red", np.array([*CUBES["red"]["at"], 0.02]))
    outcome = made.play()
    assert outcome.status == "success"
    assert grasped(made) == ["blue", "red", "red"]
    offset = np.subtract(outcome.objects["red"], outcome.objects["green"])
    assert offset == pytest.approx([0, 0.075, 0], abs=0.012)


def test_objects_are_found_by_their_looks_and_missing_ones_named(player):
    tin = {"colours": {"#2c4f9e": 0.5, "#d9733a": 0.5}}
    looks = {
        "objects": {"tin": tin, "twin": tin, "cup": {"colours": {"#2c4f9e": 0.5, "#58b08e": 0.5}}}
    }
    toy = {"shape": "cube", "colours": [*tin["colours"]]}
    tree = {"root": {"find_objects": {"names": ["tin", "cup", "twin"], "looks": looks}}}
    assert player(tree, toys={"a": toy, "b": toy}).play().reason.endswith("cannot find cup")


def test_a_robot_that_has_seen_things_fall_off_balls_does_not_try(player):
    made = player(putting(Relation("on", ("green",))), toys=CUBES | {"green": {"shape": "ball"}})
    for _ in range(2):
        ball = Thing(np.zeros(3), "ball", 0.04, 0.0)
        Affordances(made.being.mind.brain.extras).note(ball, "supports", "tried", False)
    assert "things fall off" in made.play().reason
    assert grasped(made) == []


@pytest.mark.parametrize(("shape", "rolls"), [("ball", True), ("cube", False)])
def test_a_poke_shows_what_rolls(player, shape, rolls):
    made = player(
        {"root": {"poke": {"target": "red", "rolled": "$rolled"}}},
        toys={"red": {"shape": shape, "at": [0.3, -0.2]}},
    )
    assert made.play().variables == {"rolled": rolls}


@pytest.mark.parametrize("toy", ["red", "green"])
def test_the_gaze_follows_pointing(player, toy):
    made = player({"root": {"follow_pointing": {"wanted": toy, "toy": "$meant"}}}, toys=CUBES)
    assert made.play().variables == {"meant": toy}
    made.being.sense()
    assert np.abs(made.being.mind.glimpse.pixels(toy)).max() < 5


def test_a_grasp_from_the_side_is_recognised(player):
    made = player(
        {"root": {"watch_task": {"task": "stack", "details": {"grip": "side"}}}}, toys=CUBES
    )
    made.play()
    (moves,) = (details["moves"] for kind, details in made.notes if kind == "demonstration")
    assert "from the side" in moves[0]
