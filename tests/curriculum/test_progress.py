import json

import numpy as np
import pytest

from ontogeny.agent.curriculum.evidence import Trial
from ontogeny.agent.curriculum.model import Curriculum
from ontogeny.agent.curriculum.progress import Progress
from ontogeny.hardware.documents import BadInput

RATE = {"success_rate": {"at_least": 0.8}}


def begin(impossible={}, review={}, **stages):  # noqa: B006
    stages = {name: {"tree": "t", "pass": RATE} | stage for name, stage in stages.items()}
    return Progress.begin(Curriculum(stages=stages, review=review), impossible)


def chain(**options):
    return begin(reach={}, grasp={"after": "reach"}, task={"after": "grasp"}, **options)


def live(progress, succeeds=lambda turn: True, limit=5000):
    """Make trials until none is left, and return them."""
    turns = []
    while len(turns) < limit and (turn := progress.next()):
        progress.record(turn, Trial(success=bool(succeeds(turn)), seconds=1))
        turns.append(turn)
    return turns


def story(progress, *kinds):
    return [(stage, happened) for stage, happened, _ in progress.changes if happened in kinds]


def test_stages_go_in_the_order_written_as_far_as_prerequisites_allow():
    progress = begin(c={"after": ["a", "b"]}, a={}, d={"after": "a"}, b={})
    live(progress)
    assert [stage for stage, _ in story(progress, "passed")] == ["a", "d", "b", "c"]
    assert progress.graduated


def test_a_stage_is_locked_with_a_reason_until_its_prerequisites_pass():
    progress = chain()
    assert progress.locks() == {
        "grasp": "the grasp stage is locked until the robot passes reach",
        "task": "the task stage is locked until the robot passes reach and grasp",
    }
    live(progress, limit=16)
    assert list(progress.locks()) == ["task"]


def test_a_promotion_carries_its_evidence():
    progress = begin(reach={})
    live(progress)
    details = progress.changes[-1].details
    (criterion,) = details["evidence"]["parts"]
    assert details["trials"] == details["successes"] == 16
    assert criterion["bound"] >= criterion["threshold"] == 0.8


@pytest.mark.parametrize(("budget", "trials"), [({"trials": 30}, 30), ({"seconds": 9}, 9)])
def test_a_spent_budget_ends_the_run_and_says_what_fell_short(budget, trials):
    progress = begin(reach={"budget": budget}, other={})
    assert len(live(progress, lambda turn: False)) == trials
    assert not progress.graduated and progress.named("failed") == ["reach"]
    assert "success_rate is 0 over the last" in progress.standings["reach"].why
    assert "0.8 below the 0.8 asked" in progress.standings["reach"].why


def test_a_new_budget_keeps_the_evidence():
    progress = begin(reach={"budget": {"trials": 10}})
    live(progress)
    progress.act("extend", "reach", by="ada")
    assert len(live(progress)) == 6 and progress.graduated


def test_what_the_body_cannot_do_is_skipped_with_all_that_needs_it():
    progress = chain(impossible={"grasp": "it has no gripper"})
    live(progress)
    assert progress.graduated and progress.named("skipped") == ["grasp", "task"]
    assert "no gripper" in progress.locks()["grasp"] and "grasp" in progress.locks()["task"]


def test_a_body_that_can_do_nothing_does_not_graduate():
    assert not chain(impossible={"reach": "it has no arm"}).graduated


def test_every_passed_stage_is_probed_again_but_frugally():
    turns = live(chain())
    probes = [turn.stage for turn in turns if turn.probe]
    assert set(probes) == {"reach", "grasp"} and len(probes) <= len(turns) / 10
    assert not any(turn.probe for turn in live(chain(review={"every": None})))


def test_a_decayed_skill_sends_the_robot_back_and_then_forward():
    progress = chain()
    live(progress, limit=36)
    assert progress.named("passed") == ["reach", "grasp"]
    injury = 6

    def succeeds(turn):
        nonlocal injury
        injury -= turn.stage == "reach" and not turn.probe
        return injury <= 0

    live(progress, succeeds)
    assert story(progress, "passed", "decayed", "locked", "failed")[2:] == [
        ("reach", "decayed"),
        ("task", "locked"),
        ("reach", "passed"),
        ("task", "passed"),
    ]
    assert progress.graduated


def test_a_spent_budget_is_not_blamed_on_a_stage_whose_prerequisite_decayed():
    progress = begin(reach={}, grasp={"after": "reach", "budget": {"trials": 2}})
    live(progress, limit=16)
    live(progress, lambda turn: False, limit=6)
    assert progress.named("learning") == ["reach"] and progress.named("locked") == ["grasp"]


def test_no_robot_graduates_on_a_skill_that_it_has_lost_unnoticed():
    progress = begin(a={}, b={}, c={}, review={"every": 16, "relapses": 0})
    live(progress, limit=34)
    live(progress, lambda turn: turn.stage != "a")
    assert progress.named("failed") == ["a"] and not progress.graduated


def test_a_sound_skill_with_some_misses_is_seldom_sent_back():
    random, sent_back, probes = np.random.default_rng(0), 0, 0
    for _ in range(20):
        long = {"pass": {"trials": {"at_least": 60}}}
        progress = begin(reach={"budget": {"trials": 400}}, wait=long, review={"every": 2})
        turns = live(progress, lambda turn: random.random() < 0.93)
        probes += sum(turn.probe for turn in turns)
        sent_back += progress.standings["reach"].relapses
    assert probes > 600 and sent_back <= 1


def test_a_skill_that_keeps_decaying_ends_the_run_instead_of_oscillating():
    progress = chain()
    turns = live(progress, lambda turn: not turn.probe)
    assert len(turns) < 200 and progress.named("failed") == ["reach"]
    assert "decayed 4 times" in progress.standings["reach"].why


def test_what_was_passed_on_time_alone_is_never_sent_back():
    progress = begin(babble={"pass": {"any": RATE | {"trials": {"at_least": 5}}}}, reach={})
    turns = live(progress, lambda turn: turn.stage == "reach")
    assert progress.graduated and not any(turn.probe for turn in turns)


def test_a_held_stage_practises_but_does_not_pass_until_it_is_released():
    progress = begin(reach={"budget": {"trials": 30}}, grasp={"after": "reach"}, other={})
    progress.act("hold", "reach", by="ada", why="the table wobbles")
    live(progress)
    assert progress.named("passed") == ["other"]
    assert "held by ada: the table wobbles" in progress.standings["reach"].why
    progress.act("release", "reach", by="ada")
    assert progress.named("learning") == ["grasp"]


def test_probes_do_not_undo_what_a_person_promoted():
    progress = chain()
    progress.act("promote", "reach", by="ada")
    live(progress, lambda turn: turn.stage != "reach")
    assert progress.graduated and progress.standings["reach"].why == "promoted by ada"


def test_promoting_a_later_stage_does_not_open_what_needs_an_earlier_one():
    progress = chain()
    progress.act("promote", "grasp", by="ada")
    assert list(progress.locks()) == ["task"]


def test_a_demoted_stage_is_passed_again_on_fresh_trials():
    progress = chain()
    live(progress)
    progress.act("demote", "grasp", by="ada")
    assert not progress.graduated
    turns = live(progress)
    assert [turn.stage for turn in turns if not turn.probe] == ["grasp"] * 16
    assert ("task", True) in [(turn.stage, turn.probe) for turn in turns] and progress.graduated


@pytest.mark.parametrize(
    ("action", "stage", "message"),
    [
        ("promote", "reach", "which is passed"),
        ("hold", "reach", "demote it first"),
        ("demote", "task", "which is locked"),
        ("release", "grasp", "not held"),
        ("promote", "grsp", "did you mean 'grasp'"),
    ],
)
def test_an_action_that_makes_no_sense_changes_nothing(action, stage, message):
    progress = chain()
    live(progress, limit=17)
    before = progress.state()
    with pytest.raises(BadInput, match=message):
        progress.act(action, stage, by="ada")
    assert progress.state() == before


@pytest.mark.parametrize("seed", range(5))
def test_saving_and_restoring_after_every_trial_changes_nothing(seed):
    outcomes = np.random.default_rng(seed).random(120) < np.repeat([0.99, 0.2, 0.99], 40)
    steady, restored = chain(), chain()
    for success in outcomes:
        restored = Progress.restore(json.loads(json.dumps(restored.state())))
        assert restored.next() == steady.next()
        for progress in (steady, restored):
            live(progress, lambda turn, success=success: success, limit=1)
    assert restored.state() == steady.state()
