"""Trees that are sent to a running agent, to be run once or swapped in."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from ontogeny.agent.live.confinement import check_tree
from ontogeny.agent.live.remote import Remote
from ontogeny.agent.live.requests import Again, RunTree
from ontogeny.agent.runs import inbox
from ontogeny.agent.runs.reader import Log
from ontogeny.hardware.documents import BadInput

PLUGIN = """
from ontogeny.behaviours.engine.leaf import Leaf

class Explode(Leaf):
    def run(self):
        yield
        return 1 / 0

class Later(Leaf):
    stage = "second"

    def run(self):
        yield
"""
SCHOOL = """
stages:
  first: {tree: work.yaml, pass: {success_rate: {at_least: 0.5}}, budget: {trial_seconds: 1.0e+9}}
  second: {after: [first], tree: quick.yaml, pass: {success_rate: {at_least: 0.5}}}
"""
MAIN = "from ontogeny.agent.cli.main import main; main()"
WITH = "--plugin", "plugin.py"
PLAY = "play", "work.yaml", "--ticks", 10**9, *WITH
RAISE = "run", "school.yaml", "--no-films", *WITH


def saying(word, swap=False, then="succeed"):
    return RunTree(text=f"root: {{sequence: [{{say: {{message: {word}}}}}, {then}]}}", swap=swap)


def said():
    notes = (note for row in Log("run").rows("ticks") for note in row["notes"] or ())
    return [note["details"]["message"] for note in notes if note["kind"] == "said"]


@pytest.fixture(autouse=True)
def files(project, write):
    write("plugin.py", PLUGIN)
    write("school.yaml", SCHOOL)
    write("work.yaml", "root: {sequence: [{say: {message: work}}, idle]}")
    write("quick.yaml", "root: succeed")


def test_a_tree_runs_once_and_then_the_work_begins_again(visit, replays):
    def act(person):
        person.set_pace("real")
        first = person.ended(person.send(saying("guest")))
        assert (first.state, person.ended(person.send(Again(of=first.id))).state) == ("done",) * 2
        person.sees(lambda now: now.tick > person.cards()[-1].tick + 2)

    visit(act, *PLAY)
    assert said() == ["work", "guest", "work", "guest", "work"]
    replays(*WITH)


def test_bad_entries_never_disturb_the_work(visit, replays):
    def act(person):
        person.set_pace("real")
        bad = [
            person.send(RunTree(text="root: {wiat: 3}", swap=True)),
            person.send(RunTree(text="root: [")),
            person.send(RunTree(text="root: scan")),
            person.send(Again(of=10**6)),
            inbox.post(person.run, "gesture", {}, {"times": [0, 1], "limbs": "none"}),
            inbox.post(person.run, "task", {"tree": {"root": 7}}),
            inbox.post(person.run, "tree", {"text": 5, "name": ["x"]}),
            inbox.post(person.run, "set_out", {"scene": "../plugin"}),
        ]
        inbox.post(person.run, "keep", {"of": 99, "name": "x", "file": "x"})
        inbox.post(person.run, "finish", {"of": "it"})
        inbox.post(person.run, "unheard of", {})
        cards = [person.ended(id_) for id_ in bad]
        assert all(card.state == "failed" and card.why for card in cards), cards
        assert ":1: unknown behaviour 'wiat'; did you mean 'wait'?" in cards[0].why
        person.until(lambda: len(Log("run").events("refused")) == 2)

    visit(act, *PLAY)
    assert said() == ["work"] and len(Log("run").trials()) == 1
    replays(*WITH)


def test_a_swap_that_crashes_or_is_discarded_gives_way_to_the_tree_before(visit, replays):
    def running(person, word):
        person.sees(lambda now: f"message: {word}" in now.work_text and now.activity == "play")

    def act(person):
        person.set_pace("real")
        good = person.send(saying("good", True, "idle"))
        running(person, "good")
        bad = person.send(saying("bad", True, "explode"))
        person.until(lambda: person.card(bad).state == "failed")
        assert "ZeroDivisionError" in person.card(bad).why
        person.until(lambda: said()[-2:] == ["bad", "good"])
        person.discard(good)
        running(person, "work")

    visit(act, *PLAY)
    assert said() == ["work", "good", "bad", "good", "work"]
    replays(*WITH)


def test_at_school_a_trial_that_is_broken_off_does_not_count(visit, replays):
    def act(person):
        person.set_pace("real")
        locked = person.send(RunTree(text="root: later"))
        assert person.ended(person.send(RunTree(text="root: explode"))).state == "failed"
        waiting = person.card(locked)
        assert waiting.state == "waiting" and "until the robot passes first" in waiting.why
        person.sees(lambda now: now.activity == "school" and now.tick > person.cards()[1].tick)
        person.set_pace("full")
        person.send(RunTree(text="root: succeed", swap=True))
        assert person.ended(locked).state == "done"
        person.sees(lambda now: now.activity == "idle")

    result = visit(act, *RAISE, "--awake")
    assert result.status == 0 and result.json["graduated"] and Path("run/result.json").exists()
    verdicts = Counter(trial["success"] for trial in Log("run").trials("first"))
    assert verdicts[None] == 2 and not verdicts[False]
    assert result.json["stages"][0]["trials"] == verdicts[True]
    replays(*WITH)


def test_an_edit_goes_to_the_stage_that_it_was_made_for(visit):
    def act(person):
        person.set_pace("real")
        edit = saying("edited", swap=True).model_copy(update={"work": "second"})
        assert person.ended(person.send(edit)).state == "done"
        assert "no work" in person.ended(person.send(edit.model_copy(update={"work": "x"}))).why
        person.send(RunTree(text="root: succeed", swap=True))
        person.sees(lambda now: now.activity == "idle")

    stages = visit(act, *RAISE, "--awake").json["stages"]
    assert said().count("edited") >= stages[1]["trials"] > 0


def test_a_finished_run_takes_what_came_while_it_slept(cli, write, replays):
    write("work.yaml", "root: succeed")
    assert cli(*RAISE, "--out", "run").status == 0
    remote = Remote(Path("run"))
    id_ = remote.send(saying("late"))
    assert remote.card(id_).state == "stored" and "not running" in remote.card(id_).why
    for _ in range(2):
        assert cli("run", "--resume", "--out", "run", *WITH).status == 0
    assert remote.card(id_).state == "done" and said() == ["late"]
    replays(*WITH)


def test_a_run_that_stopped_after_a_stage_had_visitors_and_went_on_replays(
    visit, cli, write, replays
):
    def act(person):
        person.sees(lambda now: now.activity == "idle")
        for request in (saying("guest"), RunTree(text="root: wiat"), saying("last")):
            last = person.send(request)
        person.ended(last)

    write("work.yaml", "root: succeed")
    assert visit(act, *RAISE, "--until", "first", "--awake").status == 0
    assert cli("run", "--resume", "--out", "run", *WITH, "--json").json["graduated"]
    assert said() == ["guest", "last"]
    replays(*WITH)


@pytest.mark.slow
@pytest.mark.parametrize("command", [RAISE, ("play", "quick.yaml", *WITH)], ids=["run", "play"])
def test_each_takes_effect_once_across_kills(command, write, attach, visit, replays):
    write("work.yaml", "root: succeed")
    resume, ids = ("run", "--resume", "--no-films", *WITH), []
    for life in (command, resume):
        Path("run/link").unlink(missing_ok=True)
        line = [sys.executable, "-c", MAIN, *life, "--awake", "--out", "run"]
        with subprocess.Popen(line, stderr=subprocess.DEVNULL) as robot:
            try:
                person = attach(lambda robot=robot: robot.poll() is not None)
                person.set_pace("real")
                for _ in range(8):
                    ids.append(person.send(saying(f"n{len(ids)}", then="{wait: {seconds: 0.2}}")))
                person.ended(ids[-5])
            finally:
                robot.kill()
    assert not all(card.state == "done" for card in Remote(Path("run")).cards())

    def act(person):
        person.ended(ids[-1])
        person.sees(lambda now: now.activity == "idle")

    assert visit(act, *resume, "--awake").status == 0
    assert said() == [f"n{number}" for number in range(16)]
    assert {card.state for card in Remote(Path("run")).cards()} == {"done"}
    replays(*WITH)


@pytest.mark.parametrize(
    "node",
    [
        "subtree: {file: private.yaml}",
        "subtree: {file: ../OUTSIDE/private.yaml}",
        "subtree: {file: trees/../private.yaml}",
        "run_tree: {document: {root: {subtree: {file: private.yaml}}}}",
        *["subtree: {file: trees/linked.yaml}"] * (os.name == "posix"),
    ],
)
def test_a_sent_tree_reads_only_the_projects_trees(node, visit, write, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    for folder in (outside, Path()):
        write(folder / "private.yaml", "root: {say: {message: private}}")
    write("trees/public.yaml", "root: {say: {message: public}}")
    if os.name == "posix":
        Path("trees/linked.yaml").symlink_to(outside / "private.yaml")

    def act(person):
        person.set_pace("real")
        refused = RunTree(text=f"root: {{{node.replace('OUTSIDE', outside.name)}}}")
        assert person.ended(person.send(refused)).state == "failed"
        allowed = RunTree(text="root: {subtree: {file: trees/public.yaml}}")
        assert person.ended(person.send(allowed)).state == "done"

    visit(act, *PLAY)
    assert "public" in said() and "private" not in said()
    assert not list(Path("run/files").glob("*private*"))


def test_an_edit_is_checked_from_outside_with_what_its_original_includes(cli, write):
    write("mine/part.yaml", "root: succeed")
    cli("play", write("mine/whole.yaml", "root: {subtree: {file: part.yaml}}"), "--out", "run")
    text, before = "root:\n  subtree: {file: part.yaml}", Path("run/manifest.json").read_bytes()
    assert check_tree(Path("run"), text, Path("mine/whole.yaml")).size == 2
    assert check_tree(Path("run"), "root: {subtree: {file: put}}").size > 2
    with pytest.raises(BadInput, match=r":2: there is no file 'part\.yaml'"):
        check_tree(Path("run"), text)
    with pytest.raises(BadInput, match=r"'quick\.yaml' is out of bounds"):
        check_tree(Path("run"), "root: {subtree: {file: quick.yaml}}")
    assert Path("run/manifest.json").read_bytes() == before


def test_each_sent_tree_reads_the_library_as_it_then_is(visit, write, replays):
    text = "root: {subtree: {file: tasks/tower.yaml}}"

    def act(person):
        person.set_pace("real")
        for take in ("first", "second"):
            write("tasks/tower.yaml", saying(take).text)
            assert person.ended(person.send(RunTree(text=text))).state == "done"

    visit(act, *PLAY)
    assert [word for word in said() if word != "work"] == ["first", "second"]
    Path("tasks/tower.yaml").unlink()
    replays(*WITH)


def test_a_robot_that_stays_awake_has_its_report_once_it_graduates(visit, write):
    write("work.yaml", "root: succeed")
    report, early = Path("run/report.html"), []

    def act(person):
        person.until(report.exists)
        early.append(report.read_text(encoding="utf-8"))

    assert visit(act, *RAISE, "--awake").status == 0
    assert "graduated" in early[0].lower()


def test_why_goes_back_past_the_clearing_up_to_the_node_that_failed(visit, cli):
    def act(person):
        text = "root: {sequence: [reach: {target: red}, fail: {name: culprit}]}"
        assert person.ended(person.send(RunTree(text=text))).state == "failed"

    visit(act, "play", "idle", "--brain", "graduate", "--scene", "two_cubes", "--awake")
    answer = cli("log", "why", "run", "--json").json
    assert [leaf["node"] for leaf in answer["leaves"]] == ["sequence/culprit"]
    assert cli("log", "why", "run", "--trial", answer["trial"], "--json").json["leaves"]
