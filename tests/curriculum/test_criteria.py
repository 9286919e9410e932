import numpy as np
import pytest

from ontogeny.agent.curriculum.criteria import criteria_of
from ontogeny.agent.curriculum.evidence import REMEMBERED, Evidence, Trial
from ontogeny.agent.curriculum.model import Gate

GOOD, BAD = Trial(success=True), Trial(success=False)


def judge(gate, trials):
    evidence = Evidence()
    for trial in trials:
        evidence.add(trial)
    criteria = criteria_of(Gate.model_validate(gate))
    verdict = criteria.judge(evidence)
    assert verdict.met == criteria.met(evidence)
    return verdict


def errors(*values):
    return [Trial(success=True, measures={} if v is None else {"error_mm": v}) for v in values]


def test_a_short_perfect_streak_is_not_enough_and_the_verdict_says_how_many_more():
    gate = {"success_rate": {"at_least": 0.8}}
    (verdict,) = judge(gate, [GOOD] * 10).parts
    assert not verdict.met and verdict.value == 1 and 0.6 < verdict.bound < 0.8
    assert "6 more good trials in a row" in verdict.missing
    assert not judge(gate, [GOOD] * 15).met and judge(gate, [GOOD] * 16).met


def test_a_measure_is_bounded_on_its_median():
    gate = {"error_mm": {"at_most": 10}}
    assert not judge(gate, errors(1, 2, 3, 4)).met
    (verdict,) = judge(gate, errors(1, 2, 3, 4, 9)).parts
    assert (verdict.met, verdict.value, verdict.bound) == (True, 3, 9)


def test_a_measure_that_falls_short_says_by_how_much():
    verdict = judge({"error_mm": {"at_most": 10}}, errors(14, 15, 13))
    assert "error_mm is 14 over the last 3 trials, 4 above the 10 asked" in verdict.missing
    verdict = judge({"error_mm": {"at_least": 20}}, errors(14, 15, 13))
    assert "6 below the 20 asked" in verdict.missing


def test_a_missing_measure_counts_against_the_robot():
    gate = {"error_mm": {"at_most": 10}}
    verdict = judge(gate, errors(*[1, None, None] * 30))
    assert not verdict.met and "not reported in 14 of the last 20" in verdict.missing
    assert "the tree reports error_mm" in judge({"eror": {"at_most": 1}}, errors(1)).missing


def test_share_asks_for_more_than_the_median():
    trials = errors(*[1, 1, 1, 50] * 30)
    assert judge({"error_mm": {"at_most": 10}}, trials).met
    assert not judge({"error_mm": {"at_most": 10, "share": 0.9}}, trials).met


def test_the_bound_on_a_median_covers_the_truth_however_often_it_is_read():
    random, criteria = np.random.default_rng(0), criteria_of(Gate(error_mm={"at_most": 1}))
    lucky = 0
    for _ in range(200):
        evidence, promoted = Evidence(), False
        for trial in errors(*random.lognormal(0, 1, 50)):
            evidence.add(trial)
            promoted |= criteria.met(evidence)
        lucky += promoted
    assert 0 < lucky <= 12


def test_a_verdict_agrees_with_its_own_bound():
    random = np.random.default_rng(5)
    seen = set()
    for length in range(1, 60):
        (verdict,) = judge(
            {"error_mm": {"at_most": 2}}, errors(*random.gamma(2, 0.7, length))
        ).parts
        assert verdict.met == (verdict.bound is not None and verdict.bound <= 2)
        seen.add(verdict.met)
    assert seen == {True, False}


def test_old_successes_do_not_hide_a_decline():
    gate = {"success_rate": {"at_least": 0.5}}
    assert judge(gate, [GOOD] * 200).met
    assert not judge(gate, [GOOD] * 200 + [BAD] * 11).met


@pytest.mark.parametrize(
    ("gate", "needed"),
    [
        ({"trials": {"at_least": 7}}, 7),
        ({"seconds": {"at_least": 1}}, 10),
        ({"event": "touched"}, 1),
        ({"event": {"name": "touched", "times": 6}}, 3),
        ({"postures": {"reaches": 20}}, 5),
        ({"any": [{"trials": {"at_least": 3}}, {"success_rate": {"at_least": 0.5}}]}, 3),
        ({"any": {"trials": {"at_least": 30}, "success_rate": {"at_least": 0.5}}}, 5),
        ({"all": [{"trials": {"at_least": 3}}, {"success_rate": {"at_least": 0.5}}]}, 5),
        ([{"event": "touched"}, {"any": [{"event": "never"}, {"trials": {"at_least": 4}}]}], 4),
    ],
)
def test_time_events_and_their_combinations(gate, needed):
    trials = [
        Trial(success=True, seconds=3 / 30, events={"touched": 2}, measures={"postures": 16 + n})
        for n in range(needed)
    ]
    assert judge(gate, trials).met
    before = judge(gate, trials[:-1])
    assert not before.met and before.missing


def test_branches_of_any_share_the_risk():
    both = [{"success_rate": {"at_least": 0.5}}, {"error_mm": {"at_most": 1}}]
    assert [v.confidence for v in judge({"any": both}, []).leaves()] == pytest.approx([0.975] * 2)
    assert [v.confidence for v in judge({"all": both}, []).leaves()] == pytest.approx([0.95] * 2)


def test_evidence_stays_the_same_size_and_a_late_learner_still_passes():
    evidence = Evidence()
    for trial in [BAD] * (2 * REMEMBERED) + errors(*[1] * 100):
        evidence.add(trial)
    assert len(evidence.successes) == len(evidence.measures["error_mm"]) == REMEMBERED
    assert criteria_of(Gate(success_rate={"at_least": 0.8})).met(evidence)
