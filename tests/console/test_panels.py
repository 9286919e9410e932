"""What the page is sent, without a browser."""

import sqlite3
from contextlib import closing

import pytest

from ontogeny.agent.console.page.growth import Growth
from ontogeny.agent.console.page.history import History
from ontogeny.agent.console.page.markup import render
from ontogeny.agent.console.page.review import review
from ontogeny.agent.console.page.teaching import Teaching
from ontogeny.agent.console.page.viewer import Viewer
from ontogeny.agent.console.served import Served
from ontogeny.agent.live.snapshot import Snapshot
from ontogeny.agent.live.table import toy_sets
from ontogeny.agent.runs.reader import Log
from ontogeny.behaviours.engine.registry import Registry


@pytest.fixture
def played(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    viewers = []

    def play(tree, *options):
        (tmp_path / "tree.yaml").write_text(tree, "utf-8")
        cli("play", "tree.yaml", "--out", "run", *options)
        served = Served(tmp_path / "run")
        viewers.append(Viewer(served, Teaching(served)))
        return viewers[-1]

    yield play
    for viewer in viewers:
        viewer.close()


def panels_of(viewer):
    viewer.hurry()
    return viewer.frame().get("panels", {})


def test_a_frame_holds_only_what_has_changed(played):
    viewer = played("root: {sequence: [wait: {seconds: 1}, succeed]}")
    assert "runs without a robot" in panels_of(viewer)["joints"]
    assert panels_of(viewer) == {}
    viewer.playhead.go_to(3)
    assert "running" in panels_of(viewer)["tree"]
    viewer.playhead.go_to(4)
    assert set(panels_of(viewer)) == {"clock"}


def test_a_condition_that_is_polled_is_one_failure_and_the_jumps_go_round(played):
    viewer = played(
        "root: {sequence: [wait: {seconds: 1}, reactive_selector: [fail, wait: {seconds: 20}], "
        "fail: {reason: the end}]}"
    )
    assert "2 failures" in panels_of(viewer)["failures"]
    visited = []
    for _ in range(3):
        viewer.playhead.to_failure(1)
        visited.append(viewer.playhead.tick)
    assert visited[0] == visited[2] == 30
    assert visited[1] == 630


def test_a_large_tree_folds_its_quiet_branches_until_they_are_opened(played):
    branch = "sequence: [" + ", ".join(["succeed"] * 100) + "]"
    viewer = played(f"root: {{sequence: [{branch}, {branch}, fail]}}")
    assert panels_of(viewer)["tree"].count("<li") == 4
    viewer.unfold("sequence/sequence[2]")
    assert panels_of(viewer)["tree"].count("<li") == 104


def test_a_damaged_stretch_of_the_log_is_reported_and_the_rest_is_shown(played, tmp_path):
    viewer = played("root: {wait: {seconds: 20}}")
    with closing(sqlite3.connect(tmp_path / "run" / "log.sqlite")) as database, database:
        database.execute("UPDATE blocks SET changes = x'00' WHERE first_tick = 0")
    viewer.playhead.go_to(5)
    assert "corrupt" in panels_of(viewer)["trouble"]
    viewer.playhead.go_to(300)
    panels = panels_of(viewer)
    assert (panels["trouble"], "tick 300" in panels["clock"]) == ("", True)


def test_the_curriculum_rebuilt_from_the_log_agrees_with_status(cli, tmp_path):
    (tmp_path / "good.yaml").write_text("root: {report: {measure: gap, value: 2}}", "utf-8")
    (tmp_path / "bad.yaml").write_text("root: fail", "utf-8")
    (tmp_path / "school.yaml").write_text(
        "stages:\n"
        "  a: {tree: good.yaml, pass: {gap: {at_most: 3}}}\n"
        "  b: {tree: bad.yaml, after: [a], pass: {success_rate: {at_least: 0.5}}, "
        "budget: {trials: 8}}\n"
        "  c: {tree: good.yaml, after: [a, b], pass: {trials: {at_least: 2}}}\n",
        "utf-8",
    )
    cli("run", tmp_path / "school.yaml", "--out", tmp_path / "run", "--no-films")
    told = cli("status", tmp_path / "run", "--json").json["stages"]
    with Log(tmp_path / "run") as log:
        history = History(log)
        history.refresh()
        growth = Growth(tmp_path / "run", log, history)
        last, first = growth.at(log.span[-1]), growth.at(0)
    assert [stage.state for stage in last] == ["passed", "failed", "locked"]
    for stage, wanted in zip(last, told, strict=True):
        assert (stage.state, stage.reason) == (wanted["state"], wanted["reason"])
        criteria = [leaf.model_dump(exclude={"parts"}) for leaf in stage.verdict.leaves()]
        assert criteria == wanted["criteria"]
    assert [(stage.state, len(stage.trials)) for stage in first[:2]] == [
        ("learning", 1),
        ("locked", 0),
    ]


@pytest.mark.parametrize(
    ("text", "loads", "line", "words"),
    [
        ("root:\n  sequence:\n    - scna\n", False, 3, "did you mean 'scan'"),
        ("root:\n  sequence: [a\n", False, 2, "not valid YAML"),
        ("", False, 1, "holds nothing"),
        ("root:\n  sequence:\n    - fail\n    - succeed\n", True, 4, "never"),
        ("root:\n  perform: {gesture: wav}\n", True, 2, "did you mean 'wave'"),
        ("root: {subtree: {file: ../../outside.yaml}}", False, None, "out of bounds"),
        ("#" * 200_001, False, None, "characters"),
    ],
    ids=["misspelt", "unclosed", "empty", "unreachable", "gesture", "outside", "long"],
)
def test_an_edit_is_reviewed_line_by_line(played, tmp_path, text, loads, line, words):
    played("root: succeed")
    found = review(tmp_path / "run", text, None, Registry())
    assert (found.loads, bool(found.diagram)) == (loads, loads)
    assert found.problems[0].line == line
    assert words in found.problems[0].message


def test_a_robot_with_no_scenery_is_shown_by_its_joints_and_kept_pictures(played, tmp_path):
    viewer = played("root: {foveate: {target: pink}}", "--brain", "graduate")
    with closing(sqlite3.connect(tmp_path / "run" / "log.sqlite")) as database, database:
        database.execute("DELETE FROM scenery")
    frame = viewer.frame()
    assert "elbow" in frame["panels"]["joints"]
    assert (frame["flags"]["world"], len(frame["eyes"]["pictures"])) == ("false", 2)


@pytest.mark.parametrize(
    ("under_way", "draggable", "ready"), [(None, True, False), (7, False, False), (7, True, True)]
)
def test_a_showing_is_ready_only_once_the_robot_is_watching_it(under_way, draggable, ready):
    """An idle robot's toys can be dragged too, and its last snapshot may outlast the card."""
    card = {"id": 7, "card": 7, "state": "watching", "why": ""}
    snapshot = Snapshot(1, {}, "idle", "real", demonstration=under_way, draggable=draggable)
    panel = render("dragging", showing=card, snapshot=snapshot, live=True)
    assert ("disabled" not in panel, "Drag the toys" in panel) == (ready, ready)


def test_only_scenes_of_toys_are_offered():
    assert {"toys", "tidy", "balls"} <= set(toy_sets())
    assert not {"seized_joint", "worn_gears", "late_frames", "open_floor"} & set(toy_sets())
