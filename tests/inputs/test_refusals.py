"""Past a limit, input is refused with the limit's name."""

import json

import pytest

from ontogeny.agent import api
from ontogeny.hardware.documents import BadInput, assignments
from ontogeny.hardware.sources import motion
from ontogeny.hardware.sources.bvh import read_bvh
from ontogeny.hardware.sources.openpose import read_openpose
from ontogeny.hardware.sources.tables import read_csv, read_trc

JOINTS = ["RShoulder", "LShoulder", "RElbow", "RWrist", "RHip", "LHip"]
BONE = "JOINT {}\n{{\nOFFSET 1 2 3\nCHANNELS 1 Xrotation\n}}\n"
READERS = {"a.csv": read_csv, "a.trc": read_trc, "a.bvh": read_bvh, "a.json": read_openpose}


def recording(name, frames):
    rows = [[str(n / 10)] * 20 for n in range(frames)]
    if name == "a.json":
        return json.dumps([{"people": []}] * frames)
    if name == "a.bvh":
        header = f"{''.join(map(BONE.format, JOINTS))}MOTION\nFrames: {frames}\nFrame Time: 0.1\n"
        return header + "0 0 0 0 0 0\n" * frames
    names = [f"{joint}_{axis}" for joint in JOINTS for axis in "xyz"]
    header = ["Frame#", "Time", *(JOINTS if name == "a.trc" else names)]
    return "\n".join(map("\t".join, [header, *rows]))


@pytest.mark.parametrize("name", READERS)
def test_a_recording_may_have_the_most_frames_and_no_more(save, monkeypatch, name):
    monkeypatch.setattr(motion, "MAX_FRAMES", 5)
    assert len(READERS[name](save(name, recording(name, 5)), {}).times) == 5
    with pytest.raises(BadInput, match="more than 5 frames"):
        READERS[name](save(name, recording(name, 6)), {})


@pytest.mark.parametrize("name", READERS)
def test_a_huge_recording_is_refused_unread(save, name):
    with (path := save(name, b"\xff")).open("r+b") as file:
        file.truncate(motion.MAX_BYTES + 1)
    with pytest.raises(BadInput, match="larger than 250 MB"):
        READERS[name](path, {})


def test_a_table_of_too_many_columns_is_refused(save):
    with pytest.raises(BadInput, match=r"a\.csv:1: more than 20,000 columns"):
        read_csv(save("a.csv", "a_x,a_y," * 10_000), {})


def test_a_key_of_too_many_parts_is_refused():
    with pytest.raises(BadInput, match="at most 32 parts"):
        assignments(["a." * 2000 + "a=1"])


def test_a_file_of_countless_mistakes_lists_the_first(save):
    text = "extends: toys\n" + "".join(f"key{n}: 1\n" for n in range(5000))
    assert [problem.line for problem in api.check(save("a.yaml", text))] == [*range(2, 202)]


def test_too_many_items_are_named_as_that(save):
    (problem,) = api.check(save("a.yaml", "events:\n" + "  - knock_deg: 1\n" * 1001))
    assert problem.message == "'events' has too many items; keep to 1,000"
