"""The model's mathematics against independent methods, and its learning against controls."""

from concurrent.futures import Executor, Future
from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import expm

from ontogeny.skills.arrays import normalised
from ontogeny.skills.control.inverse import gaze_posture
from ontogeny.skills.maps.learning import learn, with_toys, working_set
from ontogeny.skills.maps.sag import RIGID
from ontogeny.skills.maps.screws import Screws
from ontogeny.skills.maps.uncertainty import Uncertainty


def test_screws_agree_with_matrix_exponentials():
    chance = np.random.default_rng(0)
    slides = np.array([False, True, False, False])
    screws = Screws(
        normalised(chance.normal(size=(4, 3))),
        chance.normal(size=(4, 3)),
        slides,
        chance.normal(size=4),
    )
    posture, point, pose = chance.normal(size=4), chance.normal(size=3), np.eye(4)
    for axis, on_axis, slide, travel in zip(
        screws.axes, screws.points, slides, posture - screws.rest, strict=True
    ):
        twist = np.zeros((4, 4))
        twist[:3, :3] = 0 if slide else np.cross(np.eye(3), axis)
        twist[:3, 3] = axis if slide else np.cross(on_axis, axis)
        pose = pose @ expm(twist * travel)
    assert screws.carry(posture, range(4)).move(point) == pytest.approx((pose @ [*point, 1])[:3])


@pytest.mark.parametrize("give", [RIGID, 0.1])
def test_derivatives_agree_with_finite_differences(life, give):
    brain = life().mind.brain
    model = brain.model.changed(int(np.median(brain.sightings.look)))
    model = replace(model, hand=replace(model.hand, sag=replace(model.hand.sag, give=give)))
    seen = working_set(model, brain.sightings)
    estimate, rows = with_toys(model, seen[~seen.of_hand]), seen[np.arange(0, len(seen), 7)]
    slopes = estimate.derivatives(rows)[rows.seen]
    for step in np.random.default_rng(0).normal(0, 1e-6, (5, estimate.columns.count)):
        step[estimate.columns.anchored] = 0
        step[estimate.columns.sag] *= give > RIGID
        # A zero also moves the residual's features, by too little to be worth a derivative.
        change = estimate.stepped(step).errors(rows) - estimate.stepped(-step).errors(rows)
        assert change[rows.seen] / 2 == pytest.approx(slopes @ step, abs=2e-5, rel=0.02)


def test_the_learned_limbs_are_the_true_ones(life):
    robot = life({"table": False})
    assert not robot.do(
        {"ask": {"what": "make_room"}}, {"move_joints": {"to": {"elbow": 0.5, "shoulder_swing": 2}}}
    )
    learned = robot.mind.brain.model.limb_directions(robot.mind.posture)
    cosines = (np.array(learned) * robot.referee.limbs()).sum(axis=1)
    assert np.degrees(np.arccos(cosines)).max() < 2


def test_a_fit_of_nonsense_gives_no_model(life):
    mind = life().mind
    seen = mind.brain.sightings
    shuffled = replace(seen, posture=np.random.default_rng(0).permutation(seen.posture))
    assert learn(mind.brain.model, mind.anatomy, seen, 0).model
    lesson = learn(mind.brain.model, mind.anatomy, shuffled, 0)
    assert lesson.model is None
    assert lesson.trouble


def test_the_model_is_less_sure_with_fewer_samples_and_far_from_them(life):
    mind = life().mind
    model, seen, anatomy = mind.brain.model, mind.brain.sightings, mind.anatomy
    looks = np.unique(seen.look[seen.of_hand])
    few = seen[~seen.of_hand | (seen.look <= looks[16])]
    near, far = seen.posture[seen.look == looks[-1]][0], anatomy.rest.copy()
    far[anatomy.arm] += [1.2, -0.6, -1, -0.6, 0, -1, 0]
    far = gaze_posture(model, anatomy, far, model.hand_pose(far).grasp_point)
    sure, unsure = (Uncertainty(model, rows, anatomy.baseline) for rows in (seen, few))
    assert unsure.hand(near) > 1.5 * sure.hand(near)
    assert sure.hand(far) > 1.5 * sure.hand(near)


def test_sag_is_learned_where_there_is_some(life):
    def sag_deg(mind):
        postures = mind.brain.sightings.posture
        return np.degrees(np.abs(mind.brain.model.sagged(postures) - postures).max())

    assert sag_deg(life().mind) < 0.2
    robot = life({}, {"body.sag_deg": 2})
    robot.mind.brain.sightings = robot.mind.brain.sightings[~robot.mind.brain.sightings.of_hand]
    robot.mind.brain.experience, errors = 0, []
    for _ in range(25):
        robot.do(tree="exploration")
        errors.append(robot.agent.context.measures["error_mm"])
    assert sag_deg(robot.mind) > 0.5
    assert errors[0] > 10 > 3 > np.median(errors[-8:])


def test_the_gaze_finds_a_point_behind_where_it_looks(life):
    mind = life().mind
    start, point = mind.posture, np.array([0.1, -0.5, 0.3])
    start[mind.anatomy.head[:2]] = 1.4, -0.4
    for camera in mind.brain.model.cameras(
        gaze_posture(mind.brain.model, mind.anatomy, start, point)
    ):
        assert camera.local(point)[2] > 0
        assert np.abs(camera.project(point)).max() < 1


def test_a_slow_fit_does_not_hold_up_the_ticks(life):
    class Slow(Executor):
        def submit(self, job, *arguments):
            self.future, self.job = Future(), lambda: job(*arguments)
            return self.future

    robot = life()
    robot.mind.thinker, robot.mind.has_news = Slow(), True
    old, models = robot.mind.brain.model, []

    def finish_late(_):
        models.append(robot.mind.brain.model)
        if len(models) == 20:
            robot.mind.thinker.future.set_result(robot.mind.thinker.job())

    robot.agent.watchers.append(finish_late)
    assert not robot.do("learn")
    assert [model is old for model in models] == [True] * 20 + [False]
