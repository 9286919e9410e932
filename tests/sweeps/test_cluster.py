import json
import socket
import subprocess

import psutil
import pytest

pytestmark = pytest.mark.slow
MAIN = ("-c", "from ontogeny.agent.cli.main import main; main()")
PLUGIN = ("--plugin", "mine.py")
SWEEP = "seeds: 4\ncurriculum: tiny.yaml\nshared: first\nprotocols: {}\n"


@pytest.fixture
def cluster(launch, until, tmp_path):
    """A scheduler on loopback. Call it for a worker, which starts in an empty folder."""
    found = tmp_path / "scheduler.json"
    quiet = {"stderr": subprocess.DEVNULL}
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    scheduler = launch(
        "-m", "distributed.cli.dask_scheduler", *local, "--port", 0, "--scheduler-file", found,
        **quiet,
    )  # fmt: skip
    address = json.loads(until(lambda: found.exists() and found.read_text("utf-8")))["address"]

    def worker():
        (folder := tmp_path / "workers").mkdir(exist_ok=True)
        options = ("--nthreads", 1, "--no-nanny", "--local-directory", folder)
        return launch("-m", "distributed.cli.dask_worker", address, *local, *options, cwd=folder,
                      **quiet)  # fmt: skip

    worker.address, worker.scheduler = address, scheduler
    return worker


def gated(project, tmp_path):
    (gate := tmp_path / "gate").mkdir()
    project("s.yaml", SWEEP.replace("{}", json.dumps({"draw": {"gate": str(gate)}})))
    return gate


def test_a_cluster_that_loses_a_worker_and_sees_no_file_gives_the_same_results(
    project, cluster, launch, until, cli, table, tmp_path, monkeypatch
):
    gate = gated(project, tmp_path)
    monkeypatch.chdir(tmp_path)
    out = ("--plugin", "project/mine.py", "--out", "far", "--cluster", cluster.address)
    sweep = launch(*MAIN, "sweep", "project/s.yaml", *out, stdout=subprocess.DEVNULL)
    until((tmp_path / "far" / "sweep.json").exists)
    (tmp_path / "project").rename("out of sight")
    workers = [cluster(), cluster()]
    waiting = until(lambda: list(gate.glob("[123]-*")))[0]
    victim = psutil.Process(int(waiting.name.split("-")[1])).parents()
    next(worker for worker in workers if worker.pid in [each.pid for each in victim]).kill()
    (gate / "open").touch()
    assert sweep.wait(300) == 0

    near = ("--plugin", "out of sight/mine.py", "--out", "near", "--jobs", 1)
    assert cli("sweep", "out of sight/s.yaml", *near).status == 0
    assert table("far") == table("near")
    assert len(table("far", measure="x")) == 4
    folder = "runs/default/seed-3"
    assert cli("log", "diff", f"far/{folder}", f"near/{folder}", "--json").json["identical"]


def test_two_sweeps_with_plugins_of_one_name_do_not_mix_on_a_worker(project, cluster, cli, table):
    cluster()
    project("s.yaml", "seeds: 1\nbrain: none\nprotocols: {draw: {}}")
    for offset in ("1", "22"):
        project("beside.py", f"OFFSET = {offset}")
        options = (*PLUGIN, "--out", offset, "--cluster", cluster.address)
        assert cli("sweep", "s.yaml", *options).status == 0
        assert [row["value"] for row in table(offset, measure="offset")] == [offset]


def test_the_loss_of_the_scheduler_stops_the_sweep_and_fails_no_run(
    project, cluster, launch, until, tmp_path
):
    gate = gated(project, tmp_path)
    cluster()
    arguments = ("sweep", "s.yaml", *PLUGIN, "--cluster", cluster.address, "--json")
    sweep = launch(*MAIN, *arguments, stdout=subprocess.PIPE)
    until(lambda: list(gate.glob("[123]-*")))
    cluster.scheduler.kill()
    result = json.loads(sweep.communicate(timeout=300)[0])
    assert "loss of the scheduler" in result["summary"]
    assert {run["status"] for run in result["runs"]} <= {"done", "pending"}


def test_an_address_where_nothing_listens_is_bad_input(project, cli, monkeypatch):
    monkeypatch.setattr("ontogeny.agent.experiments.pools.CONNECT_S", 1)
    project("s.yaml", "seeds: 1\ncurriculum: tiny.yaml")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = cli("sweep", "s.yaml", "--cluster", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert result.status == 2
    assert "no Dask scheduler answers" in result.err
