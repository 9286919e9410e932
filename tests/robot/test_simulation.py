import mujoco
import numpy as np
import pytest

from ontogeny.agent.runtime.being import Being
from ontogeny.agent.runtime.settings import Settings
from ontogeny.hardware.colours import HUES
from ontogeny.hardware.interface import Command
from ontogeny.hardware.safety import Limits
from ontogeny.hardware.sim.render import render
from ontogeny.skills.vision.blobs import Palette


@pytest.fixture(scope="module")
def spec():
    return Being.born("baltazar", 0, Settings()).spec


def test_no_command_passes_the_limits(spec):
    limits, chance = Limits(spec, 1 / 30), np.random.default_rng(0)
    sent = spec.column("rest")
    for _ in range(300):
        wanted = chance.normal(sent.mean(), 5, len(sent))
        wanted[chance.integers(len(sent))] = chance.choice([np.nan, np.inf, -np.inf, 1e300, 0, 1])
        before, sent = sent, limits.apply(Command(wanted), sent).targets
        assert np.all((spec.column("low") <= sent) & (sent <= spec.column("high")))
        assert np.all(np.abs(sent - before) <= spec.column("max_speed") / 30 + 1e-12)
        assert np.isfinite(wanted).all() or (sent == before).all()


def test_a_leafs_nan_never_reaches_a_joint(life):
    being = life().being
    being.act({8: float("nan"), 9: 1.0})
    being.sense()
    assert "not a finite target for shoulder_twist" in being.command.limited
    assert being.observation.joints == pytest.approx(being.spec.column("rest"), abs=0.01)


def test_each_seed_builds_another_body_and_tells_it_nothing(spec):
    beings = [Being.born("baltazar", seed, Settings()) for seed in (0, 1)]
    hands = [being.caregiver.world.grasp_point() for being in beings]
    assert np.linalg.norm(hands[0] - hands[1]) > 0.005
    assert beings[1].spec.joints == spec.joints


def test_casting_rays_only_in_silhouettes_misses_nothing(life):
    being = life("clutter").being
    world, view = being.caregiver.world, being.caregiver.robot.view(0)
    rays = view.rays(np.arange(view.width * view.height))
    geoms, distances = np.empty(len(rays), np.int32), np.empty(len(rays))
    groups = np.array([1, 1, 1, 1, 1, 0], np.uint8)
    mujoco.mj_multiRay(
        world.model, world.data, view.position, rays.ravel(), groups, True, -1,
        geoms, distances, None, len(rays), 10,
    )  # fmt: skip
    blobs = Palette(HUES).find(render(world, view))
    for colour in world.pieces:
        hit = np.flatnonzero(geoms == world.model.body(f"toy/{colour}").geomadr[0])
        centre = np.mean(np.divmod(hit, view.width)[::-1], axis=1) - [159.5, 119.5]
        assert blobs[colour][0].area == len(hit)
        assert blobs[colour][0].centre == pytest.approx(centre)


def test_watching_a_run_does_not_change_it(life):
    def reach(watched):
        robot = life()
        if watched:
            robot.agent.watchers.append(
                lambda _: robot.agent.context.tick % 9 or robot.being.eye_images()
            )
        robot.do(tree="reach")
        return robot.being.caregiver.world.state()["physics"]

    assert np.array_equal(reach(False), reach(True))


def test_a_late_frame_is_paired_with_the_posture_of_its_time(life):
    robot = life({"toys": {"red": {"at": (0.3, -0.1)}}, "camera": {"late_s": 0.2}})
    mind, places = robot.mind, []
    for tick in range(14):
        robot.being.sense()
        places.append(mind.glimpse.point(mind.brain.model, "red"))
        robot.being.act({0: -0.3 + 0.02 * tick})
    assert mind.observation.time - mind.frame_time == pytest.approx(0.2)
    assert np.ptp(places, axis=0).max() < 0.012


def test_a_marker_is_told_from_a_toy_of_its_colour(life):
    robot = life({"toys": {"cyan": {"shape": "ball", "size": 0.03, "at": (0.3, -0.22)}}})
    assert not robot.do("check_body")
    glimpse, model = robot.mind.glimpse, robot.mind.brain.model
    assert glimpse.point(model, "cyan")[2] < 0.03
    assert glimpse.point(model, "cyan marker")[2] > 0.08
