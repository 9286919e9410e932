"""The world that the console redraws from a log is the one that the robot lived in."""

import sqlite3
from contextlib import closing

import mujoco
import numpy as np
import pytest
from scipy.spatial import ConvexHull

from ontogeny.agent.console.page import shapes
from ontogeny.agent.runs.reader import Log
from ontogeny.agent.runs.scenery import SceneryReader
from ontogeny.agent.runs.store import SCHEMA, Store
from ontogeny.agent.runtime.being import Being
from ontogeny.agent.runtime.settings import Settings
from ontogeny.hardware.documents import BadInput, override
from ontogeny.hardware.interface import Request
from ontogeny.hardware.sim.scene import Scene
from ontogeny.hardware.sim.scenery import Puppet


@pytest.mark.parametrize("body", ["baltazar", "desk"])
def test_a_puppet_sees_what_the_robot_saw(body):
    being = Being.born(body, 5, override(Settings(), {"camera": {"noise": 0}}))
    puppet = Puppet(being.sketcher.robot)
    toys = {"red": {"shape": "cube"}, "blue": {"shape": "ball"}, "yellow": {"shape": "mat"}}
    for scene in ({"toys": toys}, {"toys": toys, "tablecloth": True, "light": {"brightness": 0.6}}):
        being.set_scene(Scene.model_validate(scene))
        being.caregiver.ask(Request("set_out"))
        for _ in range(20):
            being.sense()
            being.act({0: 0.2})
        puppet.take(being.sketcher.now())
        assert set(puppet.world.pieces) == set(toys)
        for own, redrawn in zip(being.eye_images(), puppet.eye_images(), strict=True):
            assert (np.abs(own.astype(int) - redrawn) > 2).mean() < 0.002


def test_the_log_holds_where_the_toys_were_and_damage_to_it_is_explained(cli, tmp_path):
    run = tmp_path / "run"
    play = "play", "stack", "--brain", "graduate", "--scene", "two_cubes", "--out", run, "--json"
    ended = cli(*play).json["objects"]
    with Log(run) as log:
        robot, last = SceneryReader(log).at(log.span[-1])
        _, first = SceneryReader(log).at(0)
    puppet = Puppet(robot)
    puppet.take(last)
    assert puppet.world.toy_centre("red") == pytest.approx(ended["red"], abs=2e-4)
    puppet.take(first)
    assert puppet.world.toy_centre("red")[2] < ended["red"][2] - 0.03

    with closing(sqlite3.connect(run / "log.sqlite")) as database, database:
        database.execute("UPDATE scenery SET poses = substr(poses, 1, 9)")
    with Log(run) as log, pytest.raises(BadInput, match="corrupt"):
        SceneryReader(log).at(0)
    with pytest.raises(BadInput, match="cannot be rebuilt"):
        Puppet(robot.replace("<worldbody>", "<world>"))


def volume_of(shape):
    """Positive only if the faces are closed around it and turned outwards."""
    return np.linalg.det(shape.points[shape.faces]).sum() / 6


@pytest.mark.parametrize(
    "geom",
    [
        'type="sphere" size="0.04"',
        'type="ellipsoid" size="0.03 0.05 0.1"',
        'type="capsule" size="0.02 0.1"',
        'type="cylinder" size="0.02 0.1"',
        'type="box" size="0.5 0.3 0.01"',
    ],
)
def test_a_shape_has_its_geoms_volume(geom):
    xml = f'<mujoco><worldbody><body><geom density="1" {geom}/></body></worldbody></mujoco>'
    model = mujoco.MjModel.from_xml_string(xml)
    shape = shapes.shape_of(model, 0)
    assert volume_of(shape) == pytest.approx(model.body_mass[1], rel=0.06)
    assert ((shape.points * shape.normals).sum(axis=1) > 0).all()


def test_a_fine_mesh_is_coarsened_and_keeps_its_bulk():
    points = np.random.default_rng(0).normal(size=(5000, 3))
    points *= [0.1, 0.05, 0.03] / np.linalg.norm(points, axis=1, keepdims=True)
    spec = mujoco.MjSpec()
    spec.add_mesh(name="fine", uservert=points.ravel())
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="fine")
    shape = shapes.shape_of(spec.compile(), 0)
    assert len(shape.faces) <= shapes.MOST_FACES
    assert volume_of(shape) == pytest.approx(ConvexHull(points).volume, rel=0.1)


def test_after_a_resume_the_scenery_is_that_of_the_ticks_lived_again(tmp_path):
    being = Being.born("desk", 0, Settings())
    SCHEMA.create(path := tmp_path / "log.sqlite")
    poses, mark = {}, {}
    for ticks, turn in ((range(100), 0.3), (range(10, 30), -0.3)):
        with closing(Store(path)) as store:
            store.go_back(0, mark)
            for tick in ticks:
                being.sense()
                being.act({0: turn})
                poses[tick] = being.sketcher.now().pose
                with store.transaction():
                    store.scenery.add(tick, being.sketcher)
                mark = store.mark() if tick == 9 else mark
            store.commit()
    with Log(path) as log:
        reader = SceneryReader(log)
        for tick in range(30):
            assert reader.at(tick)[1].pose == pytest.approx(poses[tick], abs=1e-4)
