import numpy as np
import pytest

from ontogeny.agent.experiments.protocol import Subject
from ontogeny.agent.experiments.reproduce.protocols.bench import FROZEN, Bench
from ontogeny.agent.experiments.reproduce.protocols.closing import Closing
from ontogeny.agent.experiments.reproduce.protocols.head_arm import HeadArm
from ontogeny.agent.experiments.reproduce.protocols.image_servo import ImageServo
from ontogeny.agent.experiments.reproduce.protocols.imitation import MAPS, Imitation
from ontogeny.agent.experiments.reproduce.protocols.joint_errors import JointErrors
from ontogeny.agent.experiments.reproduce.protocols.nominal import Nominal
from ontogeny.agent.experiments.reproduce.protocols.perturbation import Perturbation
from ontogeny.agent.experiments.reproduce.protocols.static_map import OpenLoop, StaticMap
from ontogeny.agent.experiments.reproduce.protocols.task_replay import STRIPS, TaskReplay
from ontogeny.agent.runs.brains import find_brain
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.leaf import Failure
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.bodies.body import Body


@pytest.fixture
def subject(tmp_path):
    return Subject(0, Settings(), find_brain("graduate").state, Registry(), tmp_path)


def outcomes(protocol, subject):
    """Return each group's last row that is not a step of a curve."""
    return {row["group"]: row for row in protocol.rows(subject) if "step" not in row}


def test_the_nominal_jacobian_is_near_the_robots_own_and_is_not_it(subject):
    bench = Bench(subject.wake(FROZEN), "open_floor")
    servo = ImageServo(bench)
    nominal = Nominal(Body.model_validate(subject.brain["body"]), bench.mind.spec)
    drawn, learned = (servo.modelled(p).jacobian for p in (nominal.pixels, servo.chain))
    assert 0.01 < np.linalg.norm(drawn - learned) / np.linalg.norm(learned) < 0.3


def test_the_image_servo_has_nothing_but_its_pixels(subject):
    with pytest.raises(Failure, match="marker is out of sight"):
        ImageServo(Bench(subject.wake(FROZEN | {"camera.covered": True}), "open_floor"))


def test_only_a_wrong_jacobian_lets_the_second_task_throw_the_first(subject):
    short = {"trials": 1, "offline": 28, "gain": 0.2, "switch": 30, "after": 15}
    got = outcomes(
        Perturbation(estimators=["chain", "broyden_offline"], alpha=0.5, **short), subject
    )
    assert got["chain"]["perturbation_px"] < 2
    assert got["broyden_offline"]["perturbation_px"] > 2 * got["chain"]["perturbation_px"]


def test_the_static_map_learns_from_its_samples_and_not_from_shuffled_ones(subject, monkeypatch):
    protocol, babble = OpenLoop(samples=30, trials=1), HeadArm.babble
    assert outcomes(protocol, subject)["minimum_order"]["error_mm"] < 50

    def shuffled(robot, count, chance):
        joints, gazes = babble(robot, count, chance)
        return joints, chance.permutation(gazes)

    monkeypatch.setattr(HeadArm, "babble", shuffled)
    errors = [row["error_mm"] for row in OpenLoop(samples=30, trials=3).rows(subject)][::2]
    assert np.mean([error or np.inf for error in errors]) > 50


def test_the_redundant_joint_buys_comfort_and_the_hand_stays_near_the_fovea(subject):
    got = outcomes(StaticMap(samples=40, trials=1), subject)
    assert got["minimum_order"]["cost_saved"] > 0.05
    assert got["chain"]["error_rad"] < got["minimum_order"]["error_rad"] < 0.08


def test_the_papers_servo_closes_the_gap_given_time(subject):
    got = outcomes(Closing(trials=1), subject)
    assert got["broyden"]["closed"] and got["chain"]["iterations"] < got["broyden"]["iterations"]
    assert not outcomes(Closing(trials=1, iterations=3), subject)["broyden"]["closed"]


def test_training_is_what_lowers_the_perceptrons_error(subject):
    trained, not_so = (
        outcomes(JointErrors(samples=200, epochs=epochs, trials=0), subject)["papers_arm"]
        for epochs in (150, 1)
    )
    assert all(10 * trained[f"joint_{n}_deg2"] < not_so[f"joint_{n}_deg2"] for n in (1, 2, 3, 4))


def test_a_turned_person_misleads_the_2d_transform(subject, monkeypatch):
    for way in MAPS:
        monkeypatch.setitem(MAPS, way, "chain")  # The perceptrons are slow to fit.
    rows = list(Imitation(trials=3).rows(subject))
    off = {
        group: np.mean([row["hand_cm"] for row in rows if row["group"] == group])
        for group in ("2d_flat", "2d_turned", "3d_turned")
    }
    assert off["2d_flat"] < 8 and off["2d_turned"] > max(off["3d_turned"], 15)


@pytest.mark.slow
def test_a_swap_is_segmented_told_in_seven_steps_and_pictured(subject):
    got = outcomes(TaskReplay(swaps=1, shifts=0), subject)
    assert got["papers_swap"]["segmented"] and got["papers_swap"]["steps"] == 7
    assert got["chain_swap"]["repeated"]
    assert all((subject.folder / name).stat().st_size for name in STRIPS)
