from dataclasses import replace

import numpy as np
import pytest

from ontogeny.agent.runtime.agent import Agent
from ontogeny.agent.runtime.being import Being
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import override
from ontogeny.hardware.sim.scene import load_scene
from ontogeny.skills.control import jaws, paths, touch
from ontogeny.skills.control.babbling import next_posture, wiggles
from ontogeny.skills.vision.blobs import blob_of
from ontogeny.skills.vision.stickers import as_balls


def infant(body, babbles, changes=None):
    being = Being.born(body, 4, override(Settings(), changes or {}))
    agent, registry = Agent(being), Registry()
    for stage in ["foveation"] + ["exploration"] * babbles:
        being.set_scene(load_scene("balls"))
        tree = load_tree(stage, agent.context, registry)
        while agent.tick(tree).name == "RUNNING":
            pass
    return being


def test_a_one_sided_hinged_jaw_is_learned_and_kept_centred(shared_data):
    being = infant("so101", 8, {"body.model": str(shared_data / "bodies" / "so101")})
    mind, world = being.mind, being.caregiver.world
    model, anatomy = mind.brain.model, mind.anatomy
    assert model.limbs == (1, 2)

    def settle(posture):
        for _ in range(30):
            world.step(posture + world.individual.zeros)
        return world.grasp_point()

    opened, shut = anatomy.rest.copy(), anatomy.rest.copy()
    opened[anatomy.grip], shut[anatomy.grip] = 0.9, 0.2
    start = settle(opened)
    assert np.linalg.norm((settle(shut) - start)[:2]) > 0.015
    centred = jaws.about_a_toy(model, anatomy, opened, 0.2)
    assert np.linalg.norm((settle(centred) - start)[:2]) < 0.003


def test_babbling_starts_among_the_postures_shown_and_then_widens():
    mind = infant("desk", 1).mind
    arm = mind.anatomy.arm
    shown = mind.anatomy.rest[arm] + np.random.default_rng(0).uniform(-0.1, 0.1, (6, len(arm)))
    anatomy = replace(mind.anatomy, shown=shown)

    def stray(trust):
        lesson = (mind.brain.model, anatomy, mind.brain.sightings, anatomy.rest, trust, "uniform")
        goals = np.array([next_posture(*lesson, seed)[arm] for seed in range(8)])
        return np.maximum(goals - shown.max(axis=0), shown.min(axis=0) - goals).max()

    assert stray(0.0) < 1e-12
    assert stray(1.0) > 0.3
    moves = wiggles(anatomy, arm, np.full(len(arm), 0.3))
    assert max(abs(to - anatomy.rest[joint]) for joint, to in moves) == pytest.approx(
        0.17, abs=0.02
    )


@pytest.mark.parametrize("turned_deg", [0, 30, 55, 65])
def test_a_sticker_is_as_large_however_it_is_turned(turned_deg):
    rows, columns = np.mgrid[:240, :320] - 100.3
    along, across = 0.8 * rows + 0.6 * columns, 0.6 * rows - 0.8 * columns
    inside = np.hypot(along, across / np.cos(np.radians(turned_deg))) < 7
    blob = blob_of(np.argwhere(inside)[:, ::-1], 320, 240)
    seen = as_balls({"sticker": blob, "toy": blob}, ["sticker"])
    assert seen["sticker"].area == pytest.approx(np.pi * 7**2, rel=0.08)
    assert seen["toy"] is blob


def test_a_sticker_seen_edge_on_is_left_out():
    line = np.column_stack([np.arange(100, 114), np.full(14, 50)])
    assert as_balls({"sticker": blob_of(line, 320, 240)}, ["sticker"]) == {}


@pytest.mark.parametrize("lag", [0, 2, 5, 7])
def test_a_hand_that_is_stopped_is_told_from_one_that_is_late(lag):
    sent = paths.timed([np.array([0.09]), np.array([0.02])], np.ones(1), 20)[:, 0]
    late = np.concatenate([np.full(lag, 0.09), sent])[: len(sent)]

    def noticed(felt):
        return any(touch.is_stopped(sent[:n], felt[:n]) for n in range(1, len(sent) + 1))

    assert not noticed(late)
    assert noticed(np.maximum(late, 0.07))
