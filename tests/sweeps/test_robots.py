"""Sweeps, forks and freezing with a simulated robot, on the shortest childhood that learns."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from ontogeny.agent.cli.main import invoke
from ontogeny.agent.curriculum.enrolment import Enrolment
from ontogeny.agent.curriculum.school import School
from ontogeny.agent.evaluation import objects
from ontogeny.agent.runs.brains import find_brain
from ontogeny.agent.runs.state import encode
from ontogeny.agent.runtime.being import Being
from ontogeny.agent.runtime.settings import Settings
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import override
from ontogeny.hardware.documents.files import shipped_folder

BRIEF = """
extends: default
review: {every: null}
stages:
  foveation: {pass: {success_rate: null, error_px: null, trials: {at_least: 1}}}
  exploration: {pass: {error_mm: null, experience: null, trials: {at_least: 3}}}
  reach: {pass: {success_rate: null, error_mm: null, trials: {at_least: 2}}}
  grasp: null
  gesture: null
  task: null
"""


@pytest.fixture(scope="module")
def child(tmp_path_factory):
    folder = tmp_path_factory.mktemp("child")
    (folder / "brief.yaml").write_text(BRIEF, encoding="utf-8")
    options = ["--seed", "2", "--no-films", "--out", str(folder / "run")]
    assert invoke(["run", str(folder / "brief.yaml"), *options]) == 0
    return folder / "run"


def model_of(run):
    return encode(find_brain(run).state["model"])


@pytest.mark.slow
def test_a_sweep_with_a_shared_infancy_raises_the_robot_that_run_does(child, project, cli, table):
    project("brief.yaml", BRIEF)
    text = (
        "seeds: [2]\ncurriculum: brief\nshared: exploration\nconditions: {a: , b: {freeze: reach}}"
    )
    project("s.yaml", text + "\nevaluate: {reach: {trials: 2, at_s: [0, 999]}}")
    a, b = cli("sweep", "s.yaml", "--out", "out", "--jobs", 1, "--json").json["runs"]
    assert encode(find_brain(a["run"]).state) == encode(find_brain(child).state)
    assert a["ticks"] == cli("status", child, "--json").json["ticks"]
    assert model_of(b["run"]) == model_of("out/shared/1/seed-2") != model_of(child)
    scored = cli("evaluate", "reach", "--brain", child, "--seed", 2, "--trials", 2, "--json")
    errors = table("out", condition="a", source="evaluate", measure="error_mm")
    assert [float(row["value"]) for row in errors] == [t["error_mm"] for t in scored.json["trials"]]
    assert cli("replay", b["run"], "--json").json["matches"]


@pytest.mark.slow
def test_a_fork_with_another_seed_keeps_the_body_and_changes_the_chance(child, cli, tmp_path):
    source = ("--from", f"{child}:exploration", "--no-films")
    assert cli("run", *source, "--seed", 7, "--out", tmp_path / "f").status == 0
    assert find_brain(tmp_path / "f").state["body_seed"] == 2
    assert model_of(tmp_path / "f") != model_of(child)


@pytest.mark.slow
def test_a_robot_frozen_before_it_babbles_never_learns_its_arm(child, cli, tmp_path):
    options = ("--freeze", "exploration", "--until", "exploration", "--no-films")
    cli("run", "--from", f"{child}:foveation", *options, "--out", tmp_path / "f")
    assert find_brain(tmp_path / "f").state["model"]["hand"] is None
    assert find_brain(child).state["model"]["hand"] is not None


def layouts(folder, seed, before):
    """Return the toys of each trial of a stage, after `before` trials of another."""
    (folder / "set.yaml").write_text("root: {ask: {what: set_out}}", encoding="utf-8")
    stage = {"tree": "set.yaml", "scene": "toys"}
    stages = {
        "one": stage | {"pass": {"trials": {"at_least": before}}},
        "two": stage | {"pass": {"trials": {"at_least": 3}}, "after": "one"},
    }
    (folder / "c.yaml").write_text(json.dumps({"stages": stages}), encoding="utf-8")
    asked = Enrolment(str(folder / "c.yaml"), None, seed, folder / f"{seed}-{before}", None, {}, [])
    with asked.begin(registry := Registry()) as run:
        school = School(run, registry)
        seen = [objects(school.being) for news in school.attend() if news.turn]
    return np.array([list(toys.values()) for toys in seen[before:]])


def test_a_trial_has_the_same_scene_however_many_trials_came_before(tmp_path):
    early, late, other = (layouts(tmp_path, *case) for case in ((0, 1), (0, 4), (1, 1)))
    assert np.abs(early - late).max() < 1e-3
    assert np.abs(early - other).max() > 0.02
    assert np.abs(early[0] - early[1]).max() > 0.02


def test_a_users_body_travels_with_its_includes_and_meshes(project, cli, monkeypatch):
    from ontogeny.agent.experiments import running

    bodies = shipped_folder("ontogeny.hardware.bodies")
    project("robot/inner.xml", (bodies / "desk.xml").read_text(encoding="utf-8"))
    corners = "v 0 0 0\nv .02 0 0\nv 0 .02 0\nv 0 0 .02\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
    project("robot/ornament.obj", corners)
    project(
        "robot/desk.xml",
        """<mujoco><include file="inner.xml"/><asset><mesh file="ornament.obj"/></asset>
        <worldbody><geom type="mesh" mesh="ornament" pos="-1 0 0"/></worldbody></mujoco>""",
    )
    project("robot/mine.yaml", "extends: desk\nmodel: desk.xml")
    project("s.yaml", "seeds: 1\ncurriculum: tiny\nbody: robot/mine.yaml\nscene: toys")
    sweep = running.run_sweep

    def unseen(*arguments, **options):
        shutil.rmtree("robot")
        return sweep(*arguments, **options)

    monkeypatch.setattr(running, "run_sweep", unseen)
    (run,) = cli("sweep", "s.yaml", "--jobs", 1, "--json").json["runs"]
    assert run["status"] == "done"
    assert 'name="ornament"' in find_brain(Path(run["run"])).state["body"]["rig"]


def test_a_frozen_grasp_leaves_the_other_skills_learning_outside_its_own_trials():
    settings = override(Settings(), {"learning.frozen": "grasp"})
    mind = Being.raised(find_brain("graduate").state, 0, settings).mind
    mind.practise("task")
    assert (mind.learning.arm, mind.learns("task"), mind.learns("grasp")) == (True, True, False)
    mind.practise("grasp")
    assert (mind.learning.arm, mind.learning.head, mind.learns("task")) == (False, False, False)
