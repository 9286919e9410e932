"""Folders, stored states and the brain store."""

import io
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest

from ontogeny.agent.runs import state
from ontogeny.agent.runs.brains import find_brain
from ontogeny.agent.runs.folder import Run
from ontogeny.hardware.documents import BadInput


def test_a_state_comes_back_exactly():
    saved = {"a": [np.eye(2, dtype="f4"), {"b": np.array([])}], "big": 2**127, "x": 0.1 + 0.2}
    saved |= {"inf": float("inf"), "scalar": np.int16(3), "none": None, "text": "café"}
    loaded = state.decode(state.encode(saved), Path("x"))
    assert loaded["a"][0].dtype == np.float32
    np.testing.assert_equal(loaded, saved)
    assert state.encode(loaded) == state.encode(saved)


@pytest.mark.parametrize("value", [{1: 2}, {3}, np.array([print]), print])
def test_what_would_not_come_back_is_refused_by_name(value):
    with pytest.raises(BadInput, match=r"extras\.mine"):
        state.encode({"extras": {"mine": value}})


def test_a_pickle_in_a_brain_is_never_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    np.save(member := io.BytesIO(), np.array([Trap()]))
    with zipfile.ZipFile(tmp_path / "brain.npz", "w") as archive:
        archive.writestr("state.json", '{"format": 1, "arrays": [["brain"]], "values": {}}')
        archive.writestr("0.npy", member.getvalue())
    with pytest.raises(BadInput, match="corrupt"):
        find_brain(tmp_path / "brain.npz")
    assert not (tmp_path / "sprung").exists()


def test_nothing_is_ever_overwritten(play, write, cli, fingerprint):
    play("root: succeed")
    Path("mine").mkdir()
    write("mine/log.sqlite", "my own")
    before = fingerprint(".")
    for out, message in (
        ("played", "never overwritten"),
        ("mine", "not empty"),
        ("tree.yaml", "file"),
    ):
        refused = cli("play", "tree.yaml", "--out", out)
        assert (refused.status, message in refused.err) == (2, True)
    assert fingerprint(".") == before


def test_a_folder_whose_birth_was_cut_short_can_be_used_again(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("ontogeny.agent.runs.manifest.Manifest.save", lambda *_: exit())
        Run.create(tmp_path, "run", 0, {})
    with Run.create(tmp_path, "run", 1, {}) as run:
        assert run.manifest.seed == 1


def test_the_default_brain_is_the_newest_that_has_the_skill(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BadInput, match="--brain graduate"):
        find_brain(None, "reach")
    paths = []
    for age, passed in enumerate([["reach", "grasp"], ["reach"], []]):
        with Run.create(None, "run", 0, {}) as run:
            run.checkpoint({}, {"age": age}, passed, {"task": "not yet"})
        os.utime(run.path / "checkpoint.npz", (age, age))
        paths.append(str(run.path))
    assert [find_brain(None, skill).source for skill in ("grasp", "reach")] == paths[:2]
    assert find_brain(None, None).state == {"age": 1}
    assert find_brain(paths[2], "grasp").locked == {"task": "not yet"}
    with pytest.raises(BadInput, match="did you mean 'graduate'"):
        find_brain("gradute")
