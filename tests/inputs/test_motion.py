"""Properties of the readers of BVH, TRC, keypoint CSV and OpenPose's JSON."""

import csv
import io
import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from ontogeny.agent.teaching.demonstrator import Demonstrator, Watching
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.sources.bvh import read_bvh
from ontogeny.hardware.sources.openpose import read_openpose
from ontogeny.hardware.sources.tables import read_csv, read_trc

JOINTS = ["right_shoulder", "left_shoulder", "right_elbow", "right_wrist", "right_hip", "left_hip"]
seeds = st.integers(0, 2**32)
line_ends = st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"])
encodings = st.sampled_from(["utf-8", "utf-8-sig"])


def positions(seed, axes, frames=4):
    """Frames x joints x axes, with some points unseen."""
    chance = np.random.default_rng(seed)
    points = chance.uniform(-2000, 2000, (frames, len(JOINTS), axes)).round(4)
    points[chance.random(points.shape[:2]) < 0.2] = np.nan
    return points


def cells(numbers, mark=".", blank=""):
    return [blank if np.isnan(n) else str(n).replace(".", mark) for n in np.ravel(numbers)]


def table(rows, separator=",", quoting=csv.QUOTE_MINIMAL, line_end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end).writerows(rows)
    return text.getvalue()


def assert_holds(motion, points):
    assert np.allclose(motion.times, np.arange(len(points)) * 0.04)
    read = np.stack([motion.joints[joint][:, 0] for joint in JOINTS], axis=1)
    np.testing.assert_array_equal(read, points)


def keypoint_rows(points, heading="{}_{}", time=("time", 1), mark=".", blank=""):
    header = [heading.format(joint, axis) for joint in JOINTS for axis in "xyz"[: points.shape[2]]]
    rows = [
        cells([(n + 3) * 0.04 * time[1], *p.ravel()], mark, blank) for n, p in enumerate(points)
    ]
    return [[time[0], *header], *rows]


@given(
    seed=seeds,
    axes=st.integers(2, 3),
    heading=st.sampled_from(["{}_{}", "{} {} (px)", "{1}.{0}", " {}:{} "]),
    time=st.sampled_from([("t", 1), ("Time (s)", 1), ("timestamp_ms", 1e3), ("Time [µs]", 1e6)]),
    mark=st.sampled_from(".,"),
    blank=st.sampled_from(["", "NaN", "#N/A", " "]),
    title=st.sampled_from([[], [["sep=;"]], [["Café, take 2"], []]]),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=line_ends,
    encoding=encodings,
    order=st.randoms(),
)
def test_a_csv_gives_back_its_numbers_however_it_was_saved(
    save,
    seed,
    axes,
    heading,
    time,
    mark,
    blank,
    title,
    separator,
    quoting,
    line_end,
    encoding,
    order,
):
    points = positions(seed, axes)
    columns = list(zip(*keypoint_rows(points, heading, time, mark, blank), strict=True))
    order.shuffle(columns)
    text = table([*title, *zip(*columns, strict=True)], separator, quoting, line_end)
    assert_holds(read_csv(save("a.csv", text.encode(encoding)), {}), points)


def test_a_csv_may_have_joints_in_a_row_above_x_and_y_and_units_below(save):
    points = positions(0, 2)
    _, *rows = keypoint_rows(points, time=("time", 1000))
    names = [name for joint in JOINTS for name in (joint, "")]
    header = [["time", *names], ["", *"xy" * 6], ["ms", *["px"] * 12]]
    assert_holds(read_csv(save("a.csv", table(header + rows)), {}), points)


HEADER = "time;" + ";".join(f"{joint}_{axis}" for joint in JOINTS[:4] for axis in "xy")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("\n0;1.054;2;3;4;5;6;7;8", r"a.csv:2: '1.054' may be 1054 or 1.054"),
        ("\n0;1,054;2;3;4;5;6;7;8", r"a.csv:2: '1,054' may be 1054 or 1.054"),
        ("\n0;1,5;2;3;4;5;6;7;8\n1;1.054;2;3;4;5;6;7;8", "a.csv:3: '1.054' and '1,5' have diff"),
        ("\n0;1;2;3;4;5;6;7;8\n33;1;2;3;4;5;6;7;8", "33 s apart; .* time_ms"),
        (";right_wrist_x\n0;1;2;3;4;5;6;7;8;9", "right_wrist has its columns twice"),
        (';note\n0;1;2;3;4;5;6;7;8;"up\n1;1;2;3;4;5;6;7;8;', "a.csv:2: .*quotation marks"),
    ],
)
def test_a_csv_that_could_be_misread_is_refused(save, rows, message):
    with pytest.raises(BadInput, match=message):
        read_csv(save("a.csv", HEADER + rows), {})


def test_three_decimals_throughout_are_not_taken_for_thousands(save):
    motion = read_csv(save("a.csv", HEADER + "\n0" + ";123,456" * 8), {})
    assert motion.joints["right_wrist"].ravel().tolist() == [123.456] * 2


def trc(points, spaced=True, unnamed=False, mark=".", line_end="\n"):
    names = [*[""] * unnamed, "RShoulder", "LShoulder", "RElbow", "RWrist", "RHip", "LHip"]
    header = ["Frame#", "Time", *(cell for name in names for cell in [name, *[""] * 2 * spaced])]
    axes = ["", "", *(f"{axis}{n + 1}" for n in range(len(names)) for axis in "XYZ")]
    rows = [
        [n, *cells([n * 0.04, *[7] * 3 * unnamed, *p.ravel()], mark)] for n, p in enumerate(points)
    ]
    return table([["PathFileType", 4], header, axes, [], *rows], "\t", line_end=line_end)


@given(seeds, st.sampled_from([(1, 0), (0, 0), (1, 1)]), st.sampled_from(".,"), line_ends)
def test_a_trc_gives_back_its_markers_past_one_with_no_name(save, seed, layout, mark, line_end):
    points = positions(seed, 3)
    assert_holds(read_trc(save("a.trc", trc(points, *layout, mark, line_end)), {}), points)


def openpose(points):
    """Frames of one person in COCO's 18 keypoints."""
    for frame in points:
        person = np.zeros((18, 3))
        person[0] = 1, 1, 1
        seen = ~np.isnan(frame[:, :1])
        person[[2, 5, 3, 4, 8, 11]] = np.column_stack([np.nan_to_num(frame), 0.9 * seen])
        yield {"version": 1.3, "people": [{"pose_keypoints_2d": person.ravel().tolist()}]}


@given(seeds, st.booleans(), st.sampled_from([None, 2]), encodings, st.sampled_from([0, 8, 98]))
def test_openpose_gives_back_its_points_from_a_list_or_a_zip(
    save, seed, zipped, indent, encoding, first
):
    points = positions(seed, 2)
    path = save("a.json", json.dumps([*openpose(points)], indent=indent).encode(encoding))
    if zipped:
        with zipfile.ZipFile(path := path.with_suffix(".ZIP"), "w") as archive:
            for number, frame in reversed([*enumerate(openpose(points), first)]):
                name = f"cam2_{number}_keypoints.json"
                archive.writestr(f"take é/{name}", json.dumps(frame).encode(encoding))
                archive.writestr(f"__MACOSX/take é/._{name}", b"\0\5")
    assert_holds(read_openpose(path, {}, fps=25), points)


def bvh(seed, orders=("ZXY",) * 5, brace="\n{"):
    """Return a chain of joints, and by scipy where each is in each of two frames."""
    chance = np.random.default_rng(seed)
    offsets, angles = chance.uniform(-30, 30, (5, 3)), chance.uniform(-180, 180, (2, 5, 3))
    lines, places = ["HIERARCHY"], [np.zeros((2, 3))]
    turn = Rotation.identity(2)
    for n, name in enumerate(["Hips", "LeftArm", "RightArm", "RightForeArm", "RightHand"]):
        lines += [f"{'JOINT' if n else 'ROOT'} {name}{brace}", "\tOFFSET " + row(offsets[n])]
        lines.append("  CHANNELS 3 " + " ".join(f"{axis}rotation" for axis in orders[n]))
        places.append(places[-1] + turn.apply(offsets[n]))
        turn = turn * Rotation.from_euler(orders[n], angles[:, n], degrees=True)
    lines += [*"}" * 5, "MOTION", "Frames:\t2", "Frame Time: 0.04", *map(row, angles)]
    return "\n".join(lines), places[3:]


def row(numbers):
    return " ".join(cells(numbers))


orders = st.lists(st.permutations("XYZ").map("".join), min_size=5, max_size=5)


@given(seeds, orders, st.sampled_from(["\n{", " {", "{"]), line_ends, encodings)
def test_a_bvh_chain_is_posed_as_scipy_poses_it(save, seed, orders, brace, line_end, encoding):
    text, places = bvh(seed, orders, brace)
    joints = read_bvh(save("a.bvh", text.replace("\n", line_end).encode(encoding)), {}).joints
    assert np.allclose([joints[f"right_{p}"][:, 0] for p in ("shoulder", "elbow", "wrist")], places)


SAMPLES = {
    "a.bvh": bvh(0)[0],
    "a.trc": trc(positions(1, 3)),
    "flat.csv": table(keypoint_rows(positions(1, 2))),
    "deep.csv": table(keypoint_rows(positions(1, 3), mark=","), ";"),
    "a.json": json.dumps([*openpose(positions(1, 2))]),
}


def watched(path):
    return [each.sighting for each in Demonstrator(Watching(source=str(path)), print).moments()]


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_is_whole_before_it_is_damaged(save, name):
    assert any(sighting.arm for sighting in watched(save(name, SAMPLES[name])))


@pytest.mark.parametrize("name", SAMPLES)
@given(data=st.data())
def test_a_damaged_file_is_refused_or_gives_finite_directions(save, damage, name, data):
    with suppress(BadInput):
        for sighting in watched(save(name, damage(data, SAMPLES[name]))):
            assert sighting.arm is None or np.isfinite(sighting.arm.limbs).all()


@given(st.integers(0, 10**6), st.integers(0, 255), st.sampled_from([0, 8, 12, 14]))
def test_a_damaged_zip_is_read_or_refused(save, at, byte, compression):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", compression) as archive:
        frame = json.dumps(next(openpose(positions(1, 2))))
        archive.writestr(zipfile.ZipInfo("é0.json"), frame, compression)
    content = bytearray(packed.getvalue())
    content[at * 7919 % len(content)] = byte
    with suppress(BadInput):
        assert len(read_openpose(save("a.zip", content), {}).times) == 1
