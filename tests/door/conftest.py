import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from ontogeny.agent.console.launch import Options, serving
from ontogeny.agent.runs.brains import find_brain
from ontogeny.agent.runs.folder import Run

# The client and the flood serve the benchmarks too.
sys.path.append(str(Path(__file__).resolve().parents[2] / "benchmarks" / "console"))
from client import Client, Robot, wave_csv, workers_of


@contextmanager
def held_run(folder):
    """A run that is live, though no robot takes anything from its inbox."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run = Run.create(folder / "run", "run", 0, {}, brain=find_brain("graduate"))
    try:
        yield run
    finally:
        run.__exit__(None, None, None)
        for worker in workers_of(run.path):
            with suppress(psutil.NoSuchProcess):
                worker.kill()


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def held(tmp_path):
    with held_run(tmp_path) as run:
        yield run


@pytest.fixture
def run(held):
    return held.path


@pytest.fixture
def wave(tmp_path):
    (path := tmp_path / "wave.csv").write_bytes(wave_csv())
    return path


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    """A client of one server, shared by a module. It has the `run` too."""
    with held_run(tmp_path_factory.mktemp("door")) as run:
        options = Options(browser=False, models=run.path / "no models")
        with serving(run.path, options, lambda _: None) as address:
            client = Client(address.url, address.token)
            client.run = run.path
            client.all()  # waits for the server to start
            yield client


@pytest.fixture
def robot(tmp_path):
    """The shipped robot, awake, with its console."""
    robot = Robot(tmp_path / "run", "play", "idle", "--brain", "graduate")
    yield robot
    robot.kill()
