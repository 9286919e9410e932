"""From the log alone, any tick can be rebuilt."""

import json
import random
import sqlite3
import time
import zlib
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pytest

from ontogeny.agent.runs import blocks, store
from ontogeny.agent.runs.folder import Run
from ontogeny.agent.runs.reader import Log
from ontogeny.agent.runs.values import plain
from ontogeny.agent.runtime.agent import Agent
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry


def random_node(chance, depth):
    if depth == 0:
        statuses = chance.choices(["running", "success", "failure"], k=chance.randint(1, 7))
        return chance.choice([{"script": {"statuses": statuses}}] * 3 + [{"set": {"n": "$n + 1"}}])
    below = [random_node(chance, chance.randrange(depth)) for _ in range(chance.randint(2, 4))]
    lists = ["sequence", "selector", "reactive_sequence", "reactive_selector", "parallel"]
    return chance.choice(
        [{kind: below} for kind in lists]
        + [
            {"retry": {"attempts": 3, "child": {"sequence": below}}},
            {"timeout": {"seconds": 0.1, "child": {"selector": below}}},
            {"run_tree": {"document": {"root": {"sequence": [{"wait": 0.1}, {"fail": "no"}]}}}},
        ]
    )


def recorded(path, root, ticks, each=lambda tree: None):
    with Run.create(path, "play", 0, {}) as run:
        agent = Agent(None, run.log)
        tree = load_tree({"inputs": {"n": 0}, "root": root}, agent.context, Registry([]))
        for _ in range(ticks):
            agent.tick(tree)
            each(tree)
    return Log(path)


@pytest.mark.parametrize("seed", range(12))
def test_every_tick_of_a_random_tree_is_rebuilt_as_it_stood(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(blocks, "BLOCK_TICKS", 32)
    truth, running = [], {}

    def look(tree):
        nodes = [(node.path, node.status.name.lower()) for node in tree.nodes]
        truth.append((nodes, dict(tree.variables), tree.reason))
        for path, status in nodes:
            running[path] = running.get(path, 0) + (status == "running")

    log = recorded(tmp_path / "run", random_node(random.Random(seed), 4), 100, look)
    for tick, (nodes, variables, reason) in enumerate(truth):
        moment = log.at(tick)
        assert [
            (n["path"], n["status"].replace("idle", "invalid")) for n in moment["nodes"]
        ] == nodes
        assert moment["blackboard"] == variables
        if moment["status"] == "failure":
            assert moment["nodes"][0]["reason"]
            whole = json.dumps(log.why(tick)["failures"][0])
            assert reason in whole
    spent = {node["node"]: node["running_ticks"] for node in log.summary()["nodes"]}
    assert {k: v for k, v in spent.items() if v} == {k: v for k, v in running.items() if v}


def test_where_commits_fall_leaves_no_trace(tmp_path, monkeypatch):
    root = random_node(random.Random(1), 4)
    query = "SELECT first_tick, last_tick, touched, opening, changes FROM blocks"
    seldom = recorded(tmp_path / "seldom", root, 600).query(query)
    monkeypatch.setattr(store, "COMMIT_S", -1)
    assert recorded(tmp_path / "often", root, 600).query(query) == seldom
    assert len(seldom) == 3


def test_a_tick_in_which_nothing_changes_stores_nothing(tmp_path):
    log = recorded(tmp_path / "run", {"parallel": ["idle"] * 50}, 10)
    assert log.block_at(0).changes[1:] == [{}] * 9


def test_the_documented_format_reads_with_the_standard_library_alone(tmp_path):
    recorded(tmp_path / "run", {"sequence": [{"wait": 0.03}, {"fail": "dropped"}]}, 2).close()
    with closing(sqlite3.connect(tmp_path / "run" / "log.sqlite")) as database:
        paths = dict(database.execute("SELECT id, path FROM nodes"))
        (packed,) = database.execute("SELECT changes FROM blocks WHERE aside = 0").fetchone()
    _, second = json.loads(zlib.decompress(packed))
    statuses = {paths[change // 4]: change % 4 for change in second["status"]}
    assert statuses == {"sequence": 3, "sequence/wait": 2, "sequence/fail": 3}
    assert [(paths[node], reason) for node, reason, _ in second["failed"]] == [
        ("sequence/fail", "dropped"),
        ("sequence", ""),
    ]


def test_ticks_reach_the_disk_while_the_loop_is_stalled(tmp_path):
    with Run.create(tmp_path / "run", "play", 0, {}) as run, Log(run.path) as log:
        agent = Agent(None, run.log)
        agent.tick(load_tree({"root": "idle"}, agent.context, Registry([])))
        deadline = time.monotonic() + 10
        while not log.ticks and time.monotonic() < deadline:
            time.sleep(0.01)
        assert log.at()["status"] == "running"


def test_a_value_is_logged_as_it_was_when_written(tmp_path):
    with Run.create(tmp_path / "run", "play", 0, {}) as run:
        agent = Agent(None, run.log)
        tree = load_tree({"root": "idle"}, agent.context, Registry([]))
        for toys in (["red"], 1, True):
            tree.variables["toys"] = toys
            agent.tick(tree)
            if isinstance(toys, list):
                toys.append("blue")
    assert [repr(row["value"]) for row in Log(run.path).rows("blackboard")] == [
        "['red']",
        "1",
        "True",
    ]


def test_any_value_becomes_small_json_that_is_the_same_in_every_run():
    @dataclass
    class Toy:
        at: np.ndarray

    loop = []
    loop += [loop] * 5
    odd = [Toy(np.ones(2)), object(), {3, 1}, np.zeros((240, 320)), np.float32(2), float("nan")]
    assert plain(odd) == [{"at": [1, 1]}, "<object>", [1, 3], "<array 240x320>", 2, "nan"]
    assert len(json.dumps(plain([loop, "x" * 10**6]), allow_nan=False)) < 500_000
