import sys
from pathlib import Path

import numpy as np
import pytest

from ontogeny.agent.evaluation import Evaluation
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.leaf import Failure
from ontogeny.hardware.documents import override
from ontogeny.skills.methods.samples import hand_features

EXAMPLES = Path(__file__).parents[2] / "examples" / "methods"


def trial(brain, skill, plugins=(), **changes):
    """Return the referee's score, and what the servo noted at each iteration."""
    evaluation = Evaluation(brain, skill, 3, override(Settings(), changes), plugins=plugins)
    notes = []
    evaluation.agent.watchers.append(notes.extend)
    return evaluation.trial(), [details for kind, details in notes if kind == "corrected"]


def test_samples_are_what_the_eyes_saw(graduate):
    mind = Evaluation(graduate, "reach", 0).being.mind
    samples = mind.methods.samples
    postures = np.tile(mind.anatomy.rest, (len(samples), 1))
    postures[:, mind.anatomy.arm] = samples.joints
    predicted = np.array([hand_features(mind.brain.model, posture) for posture in postures])
    assert len(samples) >= 50
    assert 1e-4 < np.median(np.linalg.norm(predicted - samples.features, axis=1)) < 0.005


def test_samples_from_before_the_body_changed_are_left_out(graduate):
    mind = Evaluation(graduate, "reach", 0).being.mind
    before, brain = mind.methods.samples, mind.brain
    looks = np.unique(brain.sightings.look[brain.sightings.of_hand])
    brain.model = brain.model.changed(int(looks[-20]))
    after = mind.methods.samples
    assert 8 < len(after) <= 20 and np.array_equal(after.joints, before.joints[-len(after) :])
    brain.model = brain.model.changed(int(looks[-2]))
    with pytest.raises(Failure, match="babble more"):
        len(mind.methods.samples)


def test_each_static_map_takes_the_hand_near_the_toy_in_its_own_way(graduate):
    methods = ["chain", "minimum_order", "lwpr", "lwlr", "gaussian_process"]
    errors = [trial(graduate, "reach", reach={"method": m})[0]["error_mm"] for m in methods]
    assert max(errors) < 80 and len(set(errors)) == len(methods)


def test_a_map_that_cannot_learn_misses(graduate, tmp_path):
    (plugin := tmp_path / "still.py").write_text(
        "from ontogeny.behaviours.methods.kinds import ReachMap\n"
        "class Still(ReachMap):\n"
        "    name = 'still'\n"
        "    value: float | None = None\n"
        "    def learn(self, samples):\n"
        "        return lambda aim: samples.rest if self.value is None else [self.value]\n"
    )
    assert trial(graduate, "reach", [plugin], reach={"method": "still"})[0]["error_mm"] > 30
    score, _ = trial(graduate, "reach", [plugin], reach={"method": "still", "value": 1})
    assert "the reach method 'still' gave [1.0], not 7 numbers" in score["reason"]


def test_redundant_joints_may_be_named(graduate):
    choice = {"method": "minimum_order", "redundant": ["shoulder_twist"]}
    assert trial(graduate, "reach", reach=choice)[0]["error_mm"] < 150
    score, _ = trial(graduate, "reach", reach=choice | {"redundant": ["knee"]})
    assert "reach.redundant must be some, not all, of shoulder_swing" in score["reason"]


@pytest.mark.parametrize(
    "servo",
    [
        {"method": "broyden"},
        {"method": "correlation", "online": False, "tasks": "priority"},
        {"method": "direct_inverse", "tasks": "stacked"},
    ],
)
def test_the_papers_map_and_servo_grasp_together(graduate, servo):
    score, corrections = trial(graduate, "grasp", reach={"method": "minimum_order"}, servo=servo)
    assert score["success"]
    assert len(corrections) >= 2 and corrections[-1]["centring_mm"] < 3


def test_a_servo_that_does_not_arrive_says_so(graduate):
    servo = {"method": "broyden", "gain": 0.01, "iterations": 2}
    score, _ = trial(graduate, "grasp", reach={"method": "minimum_order"}, servo=servo)
    assert not score["success"] and "mm off after 2 iterations" in score["reason"]


def test_the_perceptrons_imitate_only_once_they_are_trained(graduate):
    assert trial(graduate, "gesture", mimic={"method": "full_arm"})[0]["error_deg"] < 7
    untrained = {"method": "full_arm", "epochs": 1}
    assert trial(graduate, "gesture", mimic=untrained)[0]["error_deg"] > 15


def test_the_free_elbow_map_places_the_wrist(graduate):
    from ontogeny.skills.control.mimic import ArmMap

    choice = {"mimic": {"method": "free_elbow", "imagined": 800, "epochs": 600}}
    mind = Evaluation(graduate, "gesture", 0, override(Settings(), choice)).being.mind
    arm = ArmMap(mind.brain.model, mind.anatomy)
    posture, errors = mind.methods.mimicking(arm), []
    for shown in np.random.default_rng(0).normal(arm.neutral, 0.3, (20, len(arm.neutral))):
        done = posture(arm.neutral, arm.limbs(shown))
        errors.append(np.linalg.norm(arm.lengths @ (arm.limbs(done) - arm.limbs(shown))))
    assert np.median(errors) < 0.05


def test_the_example_learner_and_servo_plug_in(cli):
    result = cli(
        *("evaluate", "grasp", "--brain", "graduate", "--trials", 1, "--json"),
        *("--plugin", EXAMPLES / "mine.py", "--set", "reach.method=spline"),
        *("--set", "reach.smoothing=0.01", "--set", "servo.method=kalman"),
    )
    assert result.json["success_rate"] == 1
    assert cli("check", EXAMPLES / "papers.yaml").status == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (["reach.method=lwrp"], "did you mean 'lwpr'?"),
        (["servo.method=lwpr"], "no servo.method is called 'lwpr'"),
        (["servo.gain=1"], "set servo.method too"),
        (["servo.method=broyden", "servo.gian=1"], "did you mean 'gain'?"),
        (["servo.method=broyden", "servo.rate=7"], "'servo.rate' cannot be 7"),
        (["reach.method=minimum_order", "reach.criterion=confort"], "did you mean 'comfort'?"),
    ],
)
@pytest.mark.parametrize("command", [["run"], ["evaluate", "reach", "--brain", "graduate"]])
def test_a_wrong_choice_is_refused_at_once(cli, tmp_path, monkeypatch, command, changes, message):
    monkeypatch.chdir(tmp_path)
    result = cli(*command, *(word for change in changes for word in ("--set", change)))
    assert result.status == 2 and message in result.err
    assert not list(tmp_path.iterdir())


def test_a_wrong_choice_in_a_late_stage_is_found_with_its_line(cli, tmp_path):
    (file := tmp_path / "mine.yaml").write_text(
        "extends: default\n"
        "settings: {servo: {method: broyden}}\n"
        "stages:\n"
        "  grasp:\n"
        "    settings: {servo: {gain: 0.5}}\n"
        "  gesture:\n"
        "    settings: {mimic: {method: fullarm}}\n"
    )
    (problem,) = cli("check", file, "--json").json["problems"]
    assert problem["line"] == 7 and "did you mean 'full_arm'?" in problem["message"]


def test_a_bare_name_drops_the_keys_of_the_method_before():
    before = override(Settings(), {"servo": {"method": "broyden", "gain": 0.5}})
    assert override(before, {"servo": "chain"}).servo.model_dump() == {"method": "chain"}
    assert override(before, {"servo.method": "correlation"}).servo.model_extra == {"gain": 0.5}


def test_a_missing_extra_is_named_with_its_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    result = cli("evaluate", "gesture", "--brain", "graduate", "--set", "mimic.method=full_arm")
    assert result.status == 2 and "pip install" in result.err and "[methods]" in result.err
