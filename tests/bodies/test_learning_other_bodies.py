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
from ontogeny.skills.control import jaws
from ontogeny.skills.control.babbling import next_posture, wiggles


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
