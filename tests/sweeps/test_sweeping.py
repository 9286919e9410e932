import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from ontogeny.agent.experiments.findings import as_text, compare
from ontogeny.agent.experiments.results import Results

HEAD = "curriculum: tiny.yaml\n"
PLUGIN = ("--plugin", "mine.py")
MAIN = ("-c", "from ontogeny.agent.cli.main import main; main()")


@pytest.fixture
def sweep(project, cli):
    def run(text, *options, out="out"):
        project("s.yaml", text)
        return cli("sweep", "s.yaml", "--out", out, "--jobs", 1, "--json", *PLUGIN, *options)

    return run


def made(out="out"):
    return {
        str(file.parent.relative_to(out).as_posix()): file.stat().st_mtime_ns
        for file in Path(out).rglob("outcome.json")
    }


def test_a_run_of_a_sweep_is_the_run_of_that_seed_and_comes_back_whole(sweep, cli, table):
    more = "stages.second.pass.trials.at_least"
    result = sweep(f"seeds: [4, 5]\n{HEAD}conditions: {{short: , long: {{{more}: 5}}}}")
    alone = cli("run", "tiny.yaml", "--seed", 5, "--set", f"{more}=5", "--out", "alone", "--json")
    runs = result.json["runs"]
    assert result.status == 0
    assert [(run["seed"], run["condition"]) for run in runs] == [
        (seed, name) for seed in (4, 5) for name in ("short", "long")
    ]
    assert runs[3]["ticks"] == alone.json["ticks"] > runs[2]["ticks"]
    assert cli("log", "diff", "alone", runs[3]["run"], "--json").json["identical"]
    assert cli("replay", runs[3]["run"], "--plugin", "mine.py", "--json").json["matches"]
    assert len(table("out", condition="long", seed="5", source="trial", measure="success")) == 7


def test_a_resumed_sweep_does_only_what_is_new_or_changed(sweep, project, table):
    text = f"{HEAD}protocols: {{draw: {{}}}}\nconditions:\n  a: {{}}\n"
    sweep(f"seeds: 1\n{text}")
    first = made()
    assert sweep(f"seeds: 2\n{text}  b: {{protocols.draw.shift: 1}}").json["reused_jobs"] == 2
    assert first.items() <= made().items()
    assert sweep(f"seeds: 2\n{text}  b: {{protocols.draw.shift: 2}}").json["reused_jobs"] == 4
    a, b = (float(row["value"]) for row in table("out", seed="1", measure="x"))
    assert b - a == pytest.approx(2)
    assert sweep(f"seeds: 2\n{text}  c: {{protocols.draw.shift: 1}}").json["reused_jobs"] == 6
    assert Path("out/measures/c/seed-1/draw/note.txt").read_text(encoding="utf-8") == "kept"


@pytest.mark.parametrize(
    ("file", "text", "measure", "value"),
    [
        ("trees/ok.yaml", "root: succeed", "ticks", "5"),
        ("beside.py", "OFFSET = 2", "offset", "2"),
    ],
)
def test_a_changed_file_is_run_again_and_the_old_result_is_kept(
    sweep, project, table, file, text, measure, value
):
    sweep(written := f"seeds: 1\n{HEAD}protocols: {{draw: {{}}}}")
    assert table("out", measure=measure)[0]["value"] != value
    project(file, text)
    assert "superseded" in sweep(written).err
    assert table("out", measure=measure)[0]["value"] == value
    assert len([name for name in made() if name.startswith("superseded")]) == 2


def test_a_project_that_has_moved_keeps_its_results(sweep, cli, monkeypatch, tmp_path):
    sweep(f"seeds: 1\n{HEAD}")
    shutil.copytree(".", tmp_path / "elsewhere")
    monkeypatch.chdir(tmp_path)
    options = ("--plugin", "elsewhere/mine.py", "--out", "elsewhere/out", "--json")
    again = cli("sweep", "elsewhere/s.yaml", *options)
    assert again.json["reused_jobs"] == 1


def test_a_run_that_someone_has_resumed_is_no_longer_the_sweeps(sweep, cli):
    sweep(text := "seeds: 1\ncurriculum: tiny.yaml\nuntil: first")
    resumed = cli("run", "--resume", *PLUGIN, "--out", "out/runs/default/seed-0", "--json")
    assert resumed.json["graduated"]
    assert sweep(text).json["reused_jobs"] == 0


def test_failures_are_results_and_a_stage_never_passed_is_censored(sweep, project, cli, table):
    project("trees/boom.yaml", "root: boom")
    text = f"""seeds: 1\n{HEAD}protocols: {{draw: {{}}}}\nconditions:
      fine: {{}}
      raises: {{stages.second.tree: trees/boom.yaml}}
      short: {{stages.first.budget.trials: 1}}
      young: {{seconds: 0.3}}
    """
    result = sweep(text)
    runs = {run["condition"]: run for run in result.json["runs"]}
    assert result.status == 1
    assert [run["status"] for run in runs.values()] == ["done", "failed", "done", "done"]
    assert "boom" in runs["raises"]["error"]
    assert "boom" in cli("log", "why", runs["raises"]["run"]).out
    passed = table("out", source="stage", group="second", measure="passed")
    assert [row["value"] for row in passed] == ["1", "0", "0", "0"]
    verdicts = {c["condition"]: c for c in result.json["comparisons"] if c["group"] == "second"}
    assert (verdicts["short"]["n"], verdicts["short"]["value"]) == (1, None)
    assert verdicts["young"]["difference"]["value"] == 0

    before = made()
    assert sweep(text).status == 1
    assert made() == before
    sweep(text, "--retry")
    assert {name for name in before if made()[name] != before[name]} == {
        "runs/raises/seed-0",
        "measures/raises/seed-0/draw",
    }


def test_a_shared_infancy_is_raised_once_and_changes_no_result(sweep, table):
    text = f"seeds: 1\n{HEAD}conditions: {{a: , b: {{stages.second.pass.trials.at_least: 4}}}}\n"
    sweep(text, out="whole")
    sweep(text + "shared: first")
    assert table("out") == table("whole")
    assert sorted(made()) == ["runs/a/seed-0", "runs/b/seed-0", "shared/1/seed-0"]


def test_an_infancy_that_falls_short_gets_no_second_budget(sweep, table):
    sweep(f"seeds: 1\n{HEAD}shared: first\nset: {{stages.first.budget.trials: 1}}")
    assert [row["value"] for row in table("out", source="stage", measure="passed")] == ["0", "0"]
    assert len(table("out", source="trial", measure="success")) == 1


def test_a_sweep_forks_a_run_whose_files_have_gone(sweep, cli, table):
    cli("run", "tiny.yaml", "--out", "parent")
    shutil.rmtree("trees")
    assert sweep("seeds: 2\nfrom: parent:first").status == 0
    assert {row["group"] for row in table("out", source="trial")} == {"second"}
    manifest = json.loads(Path("out/runs/default/seed-1/manifest.json").read_bytes())
    assert manifest["arguments"]["from"]["run"] == str(Path("parent").absolute())


def test_a_played_tree_gives_its_measures_and_series(sweep, project, table):
    project("trees/count.yaml", "root: {count: {to: 4}}")
    text = "seeds: 1\nbrain: none\nprotocols: {play: {tree: trees/count, trials: 2}}"
    assert sweep(text).status == 0
    assert [row["value"] for row in table("out", measure="total")] == ["4", "4"]
    steps, values = Results.read("out").curves("default", "play", "square")[0]
    assert (steps.tolist(), values.tolist()) == ([0, 1, 2, 3], [0, 1, 4, 9])
    said = as_text(compare(Results.read("out")))
    assert "play: square at the last step\n  default  9" in said
    assert "play: total\n" in said
    assert "at the last step" in Path("out/report.html").read_text(encoding="utf-8")


def test_names_stay_text_in_the_table_the_page_and_the_folder(sweep, table):
    names = ["=1+1", "<script>alert(1)</script>", "../up", "A", "a", "con", "$\\x$ 猫"]
    conditions = json.dumps(dict.fromkeys(names))
    runs = sweep(f"seeds: 1\n{HEAD}protocols: {{draw: {{}}}}\nconditions: {conditions}").json[
        "runs"
    ]
    assert [row["condition"] for row in table("out", measure="status")] == ["'=1+1", *names[1:]]
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert len({run["run"].lower() for run in runs}) == len(names)
    assert {Path(run["run"]).resolve().parents[1] for run in runs} == {Path("out/runs").resolve()}


def test_a_folder_of_other_things_is_left_alone(sweep, project):
    project("out/thesis.txt", "mine")
    assert "holds no sweep" in sweep(f"seeds: 1\n{HEAD}").err
    assert [file.name for file in Path("out").iterdir()] == ["thesis.txt"]


def test_a_sweep_needs_no_dask_until_a_cluster_is_named(sweep, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert sweep(f"seeds: 1\n{HEAD}").status == 0
    assert "[cluster]" in sweep(f"seeds: 1\n{HEAD}", "--cluster", "tcp://127.0.0.1:1").err


@pytest.fixture
def held(project, launch, until, tmp_path):
    """Start a sweep of three seeds, and return once the second is waiting at a gate."""

    def start():
        gate = tmp_path / "gate"
        gate.mkdir()
        draw = json.dumps({"draw": {"gate": str(gate)}})
        project("s.yaml", f"seeds: 3\nbrain: none\nprotocols: {draw}")
        arguments = ("sweep", "s.yaml", *PLUGIN, "--out", "out", "--jobs", 1, "--json")
        process = launch(*MAIN, *arguments, stdout=subprocess.PIPE)
        (waiting,) = until(lambda: list(gate.glob("1-*")))
        return process, gate, psutil.Process(int(waiting.name.split("-")[1]))

    return start


def test_a_killed_worker_is_replaced_and_its_job_done_again(held, table):
    process, gate, worker = held()
    worker.kill()
    worker.wait(60)
    (gate / "open").touch()
    result = json.loads(process.communicate(timeout=180)[0])
    assert [run["status"] for run in result["runs"]] == ["done"] * 3
    assert [len(list(gate.glob(f"{seed}-*"))) for seed in range(3)] == [1, 2, 1]


def test_a_job_that_always_kills_its_worker_fails_alone(sweep):
    text = "seeds: 1\nbrain: none\nprotocols: {draw: {}}\n"
    bad, good = sweep(text + "conditions: {bad: {protocols.draw.dies: true}, good: }").json["runs"]
    assert "died 3 times" in bad["error"]
    assert good["status"] == "done"


@pytest.mark.skipif(os.name == "nt", reason="a test cannot press Ctrl-C on Windows")
def test_ctrl_c_keeps_what_is_finished_and_leaves_no_worker(held, cli):
    process, gate, worker = held()
    assert "another sweep" in cli("sweep", "s.yaml", *PLUGIN, "--out", "out").err
    process.send_signal(signal.SIGINT)
    result = json.loads(process.communicate(timeout=180)[0])
    assert process.returncode == 1
    assert [run["status"] for run in result["runs"]] == ["done", "pending", "pending"]
    assert not worker.is_running()
    (gate / "open").touch()
    again = cli("sweep", "s.yaml", *PLUGIN, "--out", "out", "--jobs", 1, "--json")
    assert (again.status, again.json["reused_jobs"]) == (0, 1)


def test_workers_end_when_their_sweep_is_killed(held, until):
    process, _, worker = held()
    process.kill()

    def ended():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert until(ended)


def test_a_file_first_named_in_mid_run_fails_the_run_until_it_is_listed(sweep, project, table):
    project("data/n.txt", "7")
    project(
        "reads.py",
        """
        from pathlib import Path
        from typing import ClassVar
        from ontogeny.agent.experiments.protocol import Protocol
        from ontogeny.hardware.documents import disk

        class Reads(Protocol):
            name: ClassVar[str] = "reads"

            def rows(self, subject):
                if disk.get().is_file(Path("data/n.txt")):
                    yield {"n": int((Path(__file__).parent / "data/n.txt").read_bytes())}
        """,
    )
    text = "seeds: 1\nbrain: none\nprotocols: {reads: }\n"
    assert "list it under `files`" in sweep(text, "--plugin", "reads.py").json["runs"][0]["error"]
    assert sweep(text + "files: data", "--plugin", "reads.py").status == 0
    assert [row["value"] for row in table("out", measure="n")] == ["7"]


def test_a_listed_gesture_folder_is_seen_by_workers_and_by_replays(sweep, project, table, cli):
    for name in ("bow", "nod"):
        poses = [[time, 1, 0, 0, 1, 0, 0] for time in (0, 1)]
        project(f"gestures/{name}.yaml", json.dumps({"version": 1, "poses": poses}))
    project("trees/known.yaml", "root: known")
    project(
        "known.py",
        """
        from ontogeny.agent.api import Leaf
        from ontogeny.behaviours.library import Library

        class Known(Leaf):
            'Read the library, as `recognise` does.'

            measures = ("gestures",)

            def run(self):
                self.report("gestures", len([Library().load(n) for n in Library().names()]))
        """,
    )
    text = "seeds: 1\nbrain: none\nprotocols: {play: {tree: trees/known, trials: 1}}\n"
    plugins = ("--plugin", "known.py")
    (part,) = sweep(text + "files: gestures/bow.yaml", *plugins).json["runs"]
    assert "gestures is first named in mid-run" in part["error"]
    assert sweep(text + "files: gestures", *plugins).status == 0
    assert [row["value"] for row in table("out", measure="gestures")] == ["2"]
    shutil.rmtree("gestures")
    (run,) = Path("out/measures").rglob("manifest.json")
    assert cli("replay", run.parent, *PLUGIN, *plugins, "--json").json["matches"]
