"""Gestures, streams and drags, on the simulated graduate."""

import json
import time
from pathlib import Path

import numpy as np
import pytest

from ontogeny.agent.console.page.history import History
from ontogeny.agent.evaluation import limbs, objects
from ontogeny.agent.live.requests import Again, Finish, RunTree, SetOut, Watch
from ontogeny.agent.runs.reader import Log
from ontogeny.behaviours.library import Library
from ontogeny.hardware.documents import BadInput
from ontogeny.skills.people.gesture import Gesture
from ontogeny.skills.people.pose import ArmPose, angle_between, unit

GRADUATE = {"brain": "graduate"}
AWAKE = "play", "idle", "--brain", "graduate", "--awake"
CUBES = """
toys:
  red: {shape: cube, at: [0.3, -0.2]}
  green: {shape: cube, at: [0.25, -0.08]}
  blue: {shape: cube, at: [0.35, 0.02]}
"""


def running(player, kind):
    return any(n.kind == kind and n.status.name == "RUNNING" for n in player.tree.nodes)


@pytest.mark.parametrize("during", ["servo_grasp", "hold"])
def test_a_held_toy_is_put_down_first_and_the_work_is_then_done(
    during, staged, sweep_down, replays
):
    sent, tables, off = [], [], []

    def each(player, remote):
        being = player.being
        if not sent and running(player, during) and being.observation.contact.min() > 0:
            sent.append(remote.show_gesture(sweep_down))
        if toys := objects(being):
            tables.append((bool(off), toys))
        else:
            off.append(angle_between(np.array(limbs(being)), sweep_down.limbs[-1]).max())

    outcome, remote = staged("grasp", each, scene="toys_and_mat", seed=1, **GRADUATE)
    assert (outcome.status, remote.card(sent[0]).state) == ("success", "done")
    before = [toys for later, toys in tables if not later][-1]
    after = next(toys for later, toys in tables if later)
    assert max(z for *_, z in before.values()) < 0.025
    assert np.allclose(list(before.values()), list(after.values()), atol=1e-3)
    assert np.degrees(min(off)) < 10
    trials = [(trial["stage"], trial["success"]) for trial in Log("run").trials()]
    assert trials == [("play", None), ("demonstration", True), ("play", True)]
    replays()


def test_a_gesture_done_by_name_at_the_table_strikes_no_toy(cli, write):
    turns = np.linspace(-0.5, 0.7, 30)
    low = unit(np.column_stack([np.cos(turns), np.sin(turns), np.full(30, -0.5)]))
    upper = np.tile(unit([-0.3, -0.2, -1]), (30, 1))
    Library().save("wipe", Gesture(np.linspace(0, 2, 30), np.stack([upper, low], axis=1)), "")
    towers = "toys: {red: {shape: cube, at: [0.355, -0.265]}, blue: {shape: cube, on: red}}"
    tree, scene = write("wipe.yaml", "root: {perform: {gesture: wipe}}"), write("s.yaml", towers)
    played = cli("play", tree, "--brain", "graduate", "--scene", scene, "--json").json
    assert played["status"] == "success"
    places = [list(played[key].values()) for key in ("objects", "objects_at_start")]
    assert np.allclose(*places, atol=1e-3)


def test_a_gesture_waits_for_a_robot_that_cannot_yet_move_its_arm(staged, sweep_down, write):
    states = []

    def each(player, remote):
        if not remote.cards():
            remote.show_gesture(sweep_down)
        time.sleep(0.005)
        states.append(remote.card(1))

    staged(write("wait.yaml", "root: idle"), each, body="baltazar", ticks=20)
    assert states[-1].state == "waiting" and "how its arm moves" in states[-1].why


def test_a_gesture_is_kept_renamed_retaken_and_discarded(visit, sweep_down, cli, replays):
    def perform(person, name):
        return person.ended(person.send(RunTree(text=f"root: {{perform: {{gesture: {name}}}}}")))

    def act(person):
        first, second = (person.show_gesture(sweep_down) for _ in range(2))
        person.keep(first, "bow")
        person.keep(first, "salute")
        assert [file.name for file in Path("gestures").iterdir()] == ["salute.yaml"]
        assert (perform(person, "salute").state, perform(person, "bow").state) == ("done", "failed")
        for name in ("salute", "../up", "", "a/b"):
            with pytest.raises(BadInput):
                person.keep(second, name)
        person.keep(second, "salute", replace=True)
        person.discard(first)
        assert person.card(second).kept and person.card(first).state == "discarded"

    result = visit(act, *AWAKE)
    assert result.status == 0 and result.json["demonstrations"]["discarded"] == 1
    replays()
    Path("later.yaml").write_text("root: {sequence: [scan, {perform: {gesture: salute}}]}", "utf-8")
    assert cli("play", "later.yaml", "--brain", "graduate").status == 0


def test_a_stream_is_mirrored_and_the_arm_holds_still_when_it_is_lost(visit, sweep_down, replays):
    def arm(now):
        return [value for name, value in now.moment["commands"].items() if "shoulder" in name]

    def act(person):
        stream, start = person.mirror(), arm(person.snapshot())
        stream.record()

        def follows():
            share = time.monotonic() % 2
            stream.show(ArmPose(time.monotonic(), *sweep_down.at(min(share, 2 - share))))
            now = person.snapshot()
            return now.prompt == "Mirroring you." and abs(arm(now)[0] - start[0]) > 0.3

        began = time.monotonic()
        person.until(lambda: follows() and time.monotonic() > began + 1)
        lost = person.sees(lambda now: "nothing is coming" in now.prompt)
        assert arm(person.sees(lambda now: now.tick > lost.tick + 10)) == arm(lost)
        assert person.ended(stream.finish("recorded")).state == "done"
        mirroring = stream.id
        stream.close()
        assert person.ended(mirroring).state == "done"
        with pytest.raises(BadInput, match="was not seen"):
            stream.finish()

    visit(act, *AWAKE)
    replays()


@pytest.mark.slow
def test_a_task_is_learned_from_drags_that_take_no_time_at_all(visit, write, cli, replays):
    def act(person):
        watch = person.send(Watch())
        person.until(lambda: person.card(watch).state == "watching")
        person.pick("red")
        person.move(5.0, 5.0)
        person.drop(0.262, -0.09)
        person.pick("green")  # which is now underneath
        person.drop(0.3, -0.25)
        person.pick("blue")
        person.drop(0.24, -0.075)
        person.send(Finish(of=watch))
        card = person.ended(watch)
        assert card.state == "done", card
        assert [line.split(": ")[1] for line in card.understood] == [
            "take red from above, and put it on green.",
            "take blue from above, and put it on red.",
        ]
        person.keep(watch, "tower")
        assert person.ended(person.send(Again(of=watch))).state == "done"

    visit(act, *AWAKE, "--scene", write("cubes.yaml", CUBES))
    replays()
    later = cli("play", "tasks/tower.yaml", "--brain", "graduate", "--json").json
    heights = [later["objects"][toy][2] for toy in ("green", "red", "blue")]
    assert np.allclose(heights, [0.02, 0.06, 0.1], atol=0.004)
    assert later["objects_at_start"]["blue"][2] < 0.03


def test_a_toy_can_be_dragged_during_a_play_but_never_out_of_reach(staged, write, replays):
    def each(player, remote):
        if player.agent.context.tick == 0:
            remote.pick("red")
            remote.drop(0.3, -9.0)
        if not player.being.caregiver.world.figure_shown:
            time.sleep(0.005)

    tree, scene = write("wait.yaml", "root: idle"), write("cubes.yaml", CUBES)
    outcome, _ = staged(tree, each, scene=scene, ticks=90, **GRADUATE)
    assert np.allclose(outcome.objects["red"], [0.3, -0.27, 0.02], atol=0.002)
    replays()


@pytest.mark.slow
def test_a_robot_that_is_woken_between_demonstrations_still_replays(visit, sweep_down, replays):
    def first(person):
        odd = RunTree(text="root: {ask: {what: point_at, details: {seconds: long}}}")
        assert "ValueError" in person.ended(person.send(odd)).why
        person.ended(person.send(RunTree(text="root: {servo_grasp: {target: red}}")))
        person.pause()
        person.sees(lambda now: now.paused)
        person.show_gesture(sweep_down)

    def second(person):
        person.ended(person.send(RunTree(text="root: {reach: {target: red}}")))

    visit(first, *AWAKE, "--scene", "dim")
    result = visit(second, "run", "--resume", "--awake")
    assert result.json["demonstrations"] == {"failed": 1, "done": 3}
    replays()


def test_toys_are_set_out_afresh_and_a_showing_of_nothing_says_so(visit):
    def act(person):
        person.ended(person.send(SetOut(scene="tidy")))
        person.sees(lambda now: '"tray"' in json.dumps(json.loads(now.scenery["setting"])))
        person.ended(person.send(SetOut(scene="two_cubes")))
        person.send(Finish(of=(watch := person.send(Watch()))))
        assert person.ended(watch).why == "no toy was seen to move"
        assert not person.card(watch).keepable

    visit(act, *AWAKE)


@pytest.mark.slow
def test_a_retake_begins_with_the_toys_as_they_lay_the_first_time(visit, write, replays):
    def show(person, watch, toy, place):
        id_ = person.send(watch)
        person.sees(lambda now: now.demonstration == id_ and "Drag the toys" in now.prompt)
        person.pick(toy)
        person.drop(*place)
        person.send(Finish(of=id_))
        return person.ended(id_)

    def act(person):
        first = show(person, Watch(), "red", (0.25, -0.08))
        person.ended(person.send(SetOut(scene="two_cubes")))
        second = show(person, Watch(retakes=first.id), "green", (0.35, 0.02))
        assert "take green from above, and put it on blue" in second.understood[0]

    visit(act, *AWAKE, "--scene", write("cubes.yaml", CUBES))
    replays()


def test_a_demonstration_that_fails_has_one_mark_and_it_is_where_its_tree_failed(visit):
    text = "root: {sequence: [{wait: {seconds: 0.2}}, {fail: {reason: oh dear}}]}"
    visit(lambda person: person.ended(person.send(RunTree(text=text))), *AWAKE)
    with Log("run") as log:
        history = History(log)
        history.refresh()
        (failure,) = history.failures()
        assert failure.tick < log.trials("demonstration")[0]["last_tick"]
        assert failure.reason == "oh dear"


@pytest.mark.slow
def test_an_arm_with_fixed_cameras_does_a_gesture_over_the_table_that_it_stands_on(
    cli, staged, sweep_down, write, replays
):
    cli("run", "--body", "desk", "--until", "reach", "--no-films", "--out", "desk")
    hands, tables, toys = [], set(), []

    def each(player, remote):
        world = player.being.caregiver.world
        if not remote.cards():
            remote.show_gesture(sweep_down)
        if found := objects(player.being):
            toys.append(list(found.values()))
            time.sleep(0.005)
        else:
            hands.append(world.marker_centres())
            tables.add(world.table)

    tree = write("wait.yaml", "root: {wait: {seconds: 3}}")
    _, remote = staged(tree, each, brain="desk", scene="toys")
    assert remote.card(1).state == "done" and tables == {True}
    heights = np.array(hands)[..., 2]
    assert heights.min() > 0.01 and np.ptp(heights[:, 0]) > 0.05
    assert np.allclose(toys[0], toys[-1], atol=1e-3)
    replays()
