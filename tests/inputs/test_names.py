"""Names that `check` holds against what the robot and its caregiver know."""

import pytest

from ontogeny.agent import api
from ontogeny.agent.authoring.vocabulary import REQUESTS
from ontogeny.hardware.sim.routines import ROUTINES

STAGE = "stages: {a: {tree: grasp, scene: hurt.yaml, pass: {trials: {at_least: 1}}}}"
MINE = "joints: {arm: {elbow2: {}}}"


def found(*paths, **options):
    return [str(problem) for problem in api.check(*paths, **options)]


def test_check_knows_every_routine_of_the_caregiver():
    assert sorted(REQUESTS) == sorted(routine.what for routine in ROUTINES)


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        (
            "root:\n  ask: setout",
            "a.yaml:2: the caregiver knows no 'setout'; did you mean 'set_out'",
        ),
        ("root:\n  move_joints:\n    to:\n      elbwo: 1", "a.yaml:4: no joint is called 'elbwo'"),
        ("events:\n  - lock: elbo", "a.yaml:2: no joint is called 'elbo'; did you mean 'elbow'?"),
        ("events:\n  - slip:\n      joint: Elbow\n      deg: 1", "a.yaml:3: no joint is called"),
        (STAGE, "hurt.yaml:1: no joint is called 'elbo'"),
    ],
)
def test_a_misspelt_request_or_joint_is_found_at_its_line(save, text, fix):
    save("hurt.yaml", "events: [{lock: elbo}]")
    assert [fix in problem for problem in found(save("a.yaml", text))] == [True]


def test_a_person_or_a_plugin_may_be_asked_for_other_things(save):
    plugin = save(
        "mine.py",
        "from ontogeny.hardware.sim.caregiver import Routine\n"
        "class SetUp(Routine):\n    what = 'set_up'\n",
    )
    tree = save("a.yaml", "root: {sequence: [{ask: open_the_door}, {ask: set_up}]}")
    assert len(found(tree)) == 1
    assert found(tree, plugins=[plugin]) == []


def test_joints_are_held_to_a_named_body_and_a_users_own_are_known(save, cli):
    tree = save("a.yaml", "root: {move_joints: {to: {elbow2: 1, tail: 0}}}")
    assert ["'elbow2'" in problem for problem in found(tree)] == [True]
    assert not any("a.yaml" in problem for problem in found(tree, save("mine.yaml", MINE)))
    strict = cli("check", tree, "--body", "mine.yaml")
    assert (strict.status, strict.err) == (
        2,
        "a.yaml:1: mine has no joint 'tail'; choose from elbow2\n",
    )


def test_every_wrong_name_in_a_scene_is_found_at_once(save):
    lines = [
        "toys:",
        "  rde: {}",
        "  blue: {on: green}",
        "  green: {at: [0.3, 0]}",
        "  yellow: {at: [0.3, 0]}",
        "goal: mat",
        "events:",
        "  - move: bleu",
        "  - remove: gren",
        "  - lock: elbo",
    ]
    problems = api.check(save("a.yaml", "\n".join(lines)))
    assert [problem.line for problem in problems] == [2, 3, 5, 6, 8, 9, 10]
    assert "did you mean 'blue'" in problems[4].message


@pytest.mark.parametrize(
    ("looks", "message"),
    [
        ("gone.yaml", "a.yaml:1: there is no file 'gone.yaml'; check the path\n"),
        ("{objects: {tin: {}}}", "a.yaml:1: 'objects.tin.colours' is missing; add it\n"),
    ],
)
def test_play_refuses_bad_looks_before_it_starts(save, cli, tmp_path, looks, message):
    tree = save("a.yaml", f"root: {{find_objects: {{names: [tin], looks: {looks}}}}}")
    played = cli("play", tree, "--brain", "graduate")
    assert (played.status, played.err) == (2, message)
    assert not (tmp_path / "runs").exists()
