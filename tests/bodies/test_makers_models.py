import itertools
import shutil
from pathlib import Path

import mujoco
import numpy as np
import pytest
import trimesh

from ontogeny.agent.runtime.being import Being
from ontogeny.agent.runtime.settings import Settings
from ontogeny.hardware.bodies.body import load_body
from ontogeny.hardware.documents import override
from ontogeny.hardware.makers.drafting import draft
from ontogeny.hardware.makers.inference import find_limbs
from ontogeny.hardware.makers.reading import read_model
from ontogeny.hardware.sim.individual import grow, rigged

FOUR = Path(__file__).with_name("four.urdf")
TETRAHEDRON = "v 0 0 0\nv .04 0 0\nv 0 .04 0\nv 0 0 .04\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n"
FOOT = '<cylinder radius="0.04" length="0.04"/>'


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def four():
    return draft(FOUR).body


def test_structure_alone_gives_the_arm_the_gripper_and_the_way_it_faces(four):
    assert (list(four.joints.arm), list(four.joints.gripper)) == (["a", "b", "c", "d"], ["e"])
    assert four.adapt.gearing == {"e": -1, "f": 1}
    assert four.adapt.facing_deg == -90


def test_a_urdf_becomes_a_robot_that_grasps_and_its_brain_needs_the_model_no_more(here, cli):
    shutil.copy(FOUR, here)
    assert cli("body", "new", "four.urdf").status == 0
    assert cli("doctor", "--body", "four.yaml").status == 0
    quick = "stages: {reach: {pass: {success_rate: null, error_mm: null, trials: {at_least: 1}}}}"
    (here / "quick.yaml").write_text(f"extends: default\nreview: {{every: null}}\n{quick}\n")
    raised = cli("run", "quick.yaml", "--body", "four.yaml", "--until", "reach", "--out", "life")
    assert raised.status == 0
    (here / "four.urdf").unlink()
    trials = cli("evaluate", "grasp", "--brain", "life", "--trials", "3", "--json").json["trials"]
    assert [trial["success"] for trial in trials] == [True] * 3


def test_the_rig_moves_as_the_makers_model_does(four):
    plain = four.model_copy(update={"varied_links": []})
    posture, places = {"a": 0.4, "b": -0.3, "c": 0.7, "d": 1.1}, []
    for model in (read_model(FOUR), grow(plain, np.random.default_rng(0)).blueprint.compile()):
        data = mujoco.MjData(model)
        for name, position in posture.items():
            data.joint(name).qpos = position
        mujoco.mj_kinematics(model, data)
        places.append(data.joint("f").xanchor)
    x, y, z = places[0]
    assert places[1] == pytest.approx([-y, x, z], abs=1e-5)


@pytest.mark.parametrize("mesh", ["package://arm_description/meshes/foot.obj", "meshes\\foot.dae"])
def test_meshes_are_found_as_ros_packages_name_them(here, mesh):
    (here / "meshes").mkdir()
    (here / "urdf").mkdir()
    (here / "meshes" / "foot.obj").write_text(TETRAHEDRON)
    text = FOUR.read_text().replace(FOOT, f'<mesh filename="{mesh}"/>')
    (file := here / "urdf" / "ARM.URDF").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert read_model(file).nmesh == 1


@pytest.mark.parametrize("kind", ["stl_ascii", "glb", "ply", "dae"])
def test_meshes_are_read_in_the_formats_that_makers_publish(here, kind):
    box = trimesh.creation.box([0.08, 0.06, 0.04])
    data = box.export(file_type=kind)
    data = data.encode() if isinstance(data, str) else data
    (here / (name := f"foot.{kind[:3]}")).write_bytes(data)
    (here / "arm.urdf").write_text(FOUR.read_text().replace(FOOT, f'<mesh filename="{name}"/>'))
    extents = np.ptp(read_model(here / "arm.urdf").mesh_vert, axis=0)
    assert sorted(extents) == pytest.approx([0.04, 0.06, 0.08], abs=1e-6)


@pytest.mark.parametrize("name", ["foot.stl", "foot.dae", "foot.glb"])
def test_a_mesh_that_git_lfs_has_not_fetched_is_named(here, cli, name):
    (here / name).write_text("version https://git-lfs.github.com/spec/v1\nsize 12345\n")
    (here / "arm.urdf").write_text(FOUR.read_text().replace(FOOT, f'<mesh filename="{name}"/>'))
    refused = cli("body", "new", "arm.urdf")
    assert (refused.status, name in refused.err) == (2, True), refused.err


def test_a_crank_gazebo_tags_and_fingers_with_only_looks_change_nothing(here, four):
    crank = """<link name="crank">
    <visual><geometry><sphere radius="0.01"/></geometry></visual></link>
    <joint name="crank" type="continuous"><parent link="palm"/><child link="crank"/></joint>
    <gazebo><sensor:camera name="eye"/></gazebo>"""
    lines = [
        line.replace("collision", "visual") if 'link name="thumb"' in line else line
        for line in FOUR.read_text().splitlines()
    ]
    text = "\n".join(lines).replace('<link name="thumb">', crank + '<link name="thumb">')
    (here / "arm.urdf").write_text(text)
    drafted = draft(here / "arm.urdf").body
    assert (drafted.adapt, drafted.joints) == (four.adapt, four.joints)


def test_an_arm_is_found_on_a_trunk_that_has_joints_and_a_head(here):
    chain = ["ground", "t1", "t2", "t3", "foot"]
    parts = "".join(
        f'<link name="{parent if child != "head" else child}"/>'
        f'<joint name="to_{child}" type="continuous">'
        f'<parent link="{parent}"/><child link="{child}"/></joint>'
        for parent, child in [*itertools.pairwise(chain), ("foot", "head")]
    )
    (here / "arm.urdf").write_text(FOUR.read_text().replace("</robot>", parts + "</robot>"))
    assert find_limbs(read_model(here / "arm.urdf")) == [["a", "b", "c", "d"]]


def test_a_urdfs_speeds_are_kept_but_for_placeholders(here):
    text = FOUR.read_text()
    for stated in ("1.2", "0", "100"):
        text = text.replace('velocity="4"', f'velocity="{stated}"', 1)
    (here / "arm.urdf").write_text(text.replace('velocity="4"', 'velocity="0.5"'))
    joints = draft(here / "arm.urdf").body.joints
    assert [joint.max_speed for joint in joints.arm.values()] == [3, 1.2, 3, 4.5]
    assert joints.gripper["e"].max_speed == 0.5


def test_a_model_in_the_working_folder_does_not_replace_a_shipped_one(here):
    (here / "desk.xml").write_text("<mujoco/>")
    assert load_body("desk").model_file.parent != here


def without(text, *names):
    return "\n".join(line for line in text.splitlines() if not any(f'"{n}"' in line for n in names))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda text: text[:300], "cannot be read"),
        (lambda text: "", "cannot be read"),
        (lambda text: text.replace(FOOT, '<mesh filename="foot.stl"/>'), "needs the mesh foot.stl"),
        (lambda text: without(text, "thumb", "index"), "ends in a gripper"),
        (lambda text: without(text, "index"), "closes on no other finger"),
        (lambda text: text.replace('xyz="0 0 0.18"', 'xyz="0 0 180"'), "in metres"),
    ],
)
def test_a_model_that_cannot_serve_is_refused_with_the_cause(here, cli, change, said):
    (here / "arm.urdf").write_text(change(FOUR.read_text()))
    refused = cli("body", "new", "arm.urdf")
    assert (refused.status, said in refused.err) == (2, True), refused.err
    assert not (here / "arm.yaml").exists()


def test_a_folder_is_answered_with_the_models_in_it(here, cli):
    refused = cli("body", "new", FOUR.parent)
    assert (refused.status, f"name one of {FOUR}" in refused.err) == (2, True)


def test_a_body_file_is_never_overwritten(here, cli):
    (here / "four.yaml").write_text("mine")
    assert cli("body", "new", FOUR).status == 2
    assert (here / "four.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("markers: {lime: {at: [0, 0, -0.05]}}", "lime marker"),
        ("play_area: {x: [0.2, 0.6]}", "cannot come down"),
        ("cameras: {right: {towards: [1, 0, 0]}}", "right camera does not see"),
        ("joints: {gripper: {grip: {range: [0.025, 0.035]}}}", "too little for toys"),
    ],
)
def test_doctor_says_what_would_stop_learning(here, cli, change, said):
    (here / "mine.yaml").write_text(f"extends: desk\n{change}\n")
    examined = cli("doctor", "--body", "mine.yaml", "--json")
    assert examined.status == 1
    assert any(said in problem for problem in examined.json["problems"]), examined.json
    assert (here / "doctor.png").exists()


def test_a_shipped_body_asks_for_its_makers_model_and_leaves_no_run(here, cli):
    refused = cli("run", "--body", "so101", "--out", "life")
    assert (refused.status, "--set body.model=FILE" in refused.err) == (2, True)
    assert not (here / "life").exists()


def test_the_so101s_mjcf_and_urdf_give_the_same_robot(shared_data):
    places = []
    for ending in ("xml", "urdf"):
        model = shared_data / "bodies" / "so101" / f"so101_new_calib.{ending}"
        being = Being.born("so101", 0, override(Settings(), {"body.model": str(model)}))
        places.append(being.caregiver.world.marker_centres())
    assert places[0] == pytest.approx(places[1], abs=1e-3)


@pytest.mark.parametrize("name", ["so101", "viperx"])
def test_shipped_bodies_are_what_drafting_gives(shared_data, name):
    shipped = rigged(load_body(name), str(shared_data / "bodies" / name))
    drafted = draft(shipped.model_file).body
    assert (drafted.adapt, drafted.play_area) == (shipped.adapt, shipped.play_area)
    assert list(drafted.joints.arm) == list(shipped.joints.arm)
