import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from ontogeny.agent.authoring.play import Setup, open_run, player_of
from ontogeny.agent.live.remote import Remote
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.skills.people.gesture import Gesture
from ontogeny.skills.people.pose import unit

RUN = Path("run")
PATIENCE_S = 180


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write():
    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
        return name

    return write


class Person(Remote):
    """A remote that can wait."""

    gone = staticmethod(lambda: False)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not (found := condition()):
            assert time.monotonic() < deadline and not self.gone(), self.cards()
            time.sleep(0.02)
        return found

    def sees(self, condition):
        return self.until(lambda: (now := self.snapshot()) and condition(now) and now)

    def ended(self, id_):
        self.until(lambda: self.card(id_).state in ("done", "failed", "discarded"))
        return self.card(id_)


@pytest.fixture
def attach():
    """Return a `Person` at the run, once its robot is listening."""

    def attach(gone=lambda: False):
        deadline = time.monotonic() + PATIENCE_S
        while not (RUN / "link").exists():
            assert time.monotonic() < deadline and not gone()
            time.sleep(0.01)
        person = Person(RUN)
        person.gone = gone
        person.until(lambda: person.live and person.snapshot())
        return person

    return attach


@pytest.fixture
def visit(cli, attach):
    """Run a command while `act(person)` goes on in a thread, and press stop after it."""

    def visit(act, *arguments):
        gone = threading.Event()

        def call():
            person = attach(gone.is_set)
            try:
                act(person)
            finally:
                person.stop()
                person.close()

        (RUN / "link").unlink(missing_ok=True)
        with ThreadPoolExecutor(1) as pool:
            visitor = pool.submit(call)
            try:
                result = cli(*arguments, "--out", RUN, "--json")
            finally:
                gone.set()
            visitor.result()
        return result

    return visit


@pytest.fixture
def staged():
    """Play a tree with `each(player, remote)` called after every tick, for exact timing."""

    def staged(tree, each, **setup):
        registry = Registry()
        with open_run(tree, Setup(**setup), registry, [], RUN)[0] as run:
            player, remote = player_of(run, registry), Person(RUN)
            player.agent.watchers.append(lambda notes: each(player, remote))
            return player.play(), remote

    return staged


@pytest.fixture
def sweep_down():
    """A second's gesture from an arm held out to one that hangs, through where a table stands."""
    turns = np.linspace(0, 1.4, 16)
    way = unit(np.column_stack([np.cos(turns), np.full(16, -0.25), -np.sin(turns)]))
    return Gesture(np.linspace(0, 1, 16), np.stack([way, way], axis=1))


@pytest.fixture
def replays(cli):
    def replays(*plugins):
        result = cli("replay", RUN, *plugins, "--json")
        assert result.json["matches"], result.json["differences"]
        return result.json["ticks"]

    return replays
