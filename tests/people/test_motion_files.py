import itertools
import json
import zipfile
from pathlib import Path

import independent_bvh
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ontogeny.agent.teaching.demonstrator import Demonstrator, Watching
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.sources.bvh import read_bvh
from ontogeny.hardware.sources.joints import match_joints
from ontogeny.hardware.sources.openpose import read_openpose
from ontogeny.hardware.sources.tables import read_csv, read_trc
from ontogeny.skills.people.pose import angle_between

NAMES = ("Hips", "RightArm", "RightForeArm", "RightHand", "LeftArm")
ANGLES = [[20, -35, 50], [-40, 10, 25]]


def bvh(order="ZXY", names=NAMES, axes=(0, 1, 2), unit=1.0, extra=""):
    """Two frames of a trunk and one arm. `extra` channels come first on the forearm."""

    def joint(name, offset, inside, channels=""):
        offset = " ".join(str(unit * offset[axis]) for axis in axes)
        listed = [*channels.split(), *(f"{axis}rotation" for axis in order)]
        head = f"JOINT {name}\n{{\nOFFSET {offset}\nCHANNELS {len(listed)} {' '.join(listed)}\n"
        return head + (inside or "End Site\n{\nOFFSET 0 0 0\n}\n") + "}\n"

    hand = joint(names[3], [-25, 0, 0], "")
    arm = joint(names[1], [-17, 50, 0], joint(names[2], [-28, 0, 0], hand, extra))
    root = joint(names[0], [0, 0, 0], arm + joint(names[4], [17, 50, 0], ""))
    moved = [-30, 0, 0] if extra else []
    frame = " ".join(map(str, [5, 60, -10, *ANGLES[0], *moved, *ANGLES[1], *[0] * 6]))
    hierarchy = root.replace("JOINT", "ROOT", 1)
    return f"HIERARCHY\n{hierarchy}MOTION\nFrames: 2\nFrame Time: .05\n{frame}\n{frame}\n"


def saved(name, text):
    Path(name).write_bytes(text.encode())
    return Path(name)


def limbs_in(path, **how):
    moments = Demonstrator(Watching(source=str(path), **how), print).moments()
    return [moment.sighting.arm and moment.sighting.arm.limbs for moment in moments]


@pytest.mark.parametrize("order", ["".join(axes) for axes in itertools.permutations("XYZ")])
def test_every_channel_order_turns_as_scipy_does(order):
    shoulder, elbow = Rotation.from_euler(order, ANGLES, degrees=True)
    forward_left_up = [2, 0, 1]
    expected = np.array([turn.apply([-1, 0, 0]) for turn in (shoulder, shoulder * elbow)])
    assert np.allclose(limbs_in(saved("a.bvh", bvh(order)))[0], expected[:, forward_left_up])


def test_up_axis_and_unit_change_nothing():
    z_up_in_metres = bvh("XYZ", axes=(2, 0, 1), unit=0.01)
    assert np.allclose(limbs_in(saved("a.bvh", z_up_in_metres)), limbs_in(saved("b.bvh", bvh())))


def test_position_channels_below_the_root_replace_the_offset():
    text = bvh(extra="Xposition Yposition Zposition")
    joints = read_bvh(saved("a.bvh", text), {}).joints
    assert np.linalg.norm(joints["right_elbow"][0] - joints["right_shoulder"][0]) == pytest.approx(
        30
    )


@pytest.mark.parametrize("clip", ["cmu_jumping_jacks", "fair1_wave_hello"])
def test_real_clips_agree_with_another_reader(shared_data, clip):
    path = shared_data / "mocap" / f"{clip}.bvh"
    ours = np.array(limbs_in(path))
    frames = range(0, len(ours), 20)
    theirs = independent_bvh.directions(independent_bvh.read(path), frames)
    assert np.degrees(angle_between(ours[frames], theirs).max()) < 0.01


@pytest.mark.parametrize(
    "names",
    [
        "RightArm RightForeArm RightHand RightShoulder",
        "mixamorig:RightArm mixamorig:RightForeArm mixamorig:RightHand mixamorig:RightShoulder",
        "RightShoulder RightElbow RightWrist RightCollar rhand",
        "rShldr rForeArm rHand rCollar",
        "upperarm_r lowerarm_r hand_r clavicle_r ik_hand_r",
        "upper_arm.R forearm.R hand.R shoulder.R",
        "Bip01_R_UpperArm Bip01_R_Forearm Bip01_R_Hand Bip01_R_Clavicle",
        "ShoulderRight ElbowRight WristRight HandRight",
        "RSHO RELB RWRA RFIN",
    ],
)
def test_each_family_of_names_gives_shoulder_elbow_and_wrist(names):
    names = names.split()[::-1]
    found = match_joints(Path("a"), names, {}, [])
    assert [names[found[f"right_{part}"]] for part in ("shoulder", "elbow", "wrist")] == names[
        :-4:-1
    ]


def test_unknown_names_are_listed_and_can_be_mapped():
    path = saved("a.bvh", bvh(names=("Hips", "RightArm", "Bone7", "RightHand", "LeftArm")))
    with pytest.raises(BadInput, match=r"--joint right_elbow=NAME, from: Hips, RightArm, Bone7"):
        limbs_in(path)
    mapped = limbs_in(path, joints={"right_elbow": "bone7"})
    assert np.allclose(mapped, limbs_in(saved("b.bvh", bvh())))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("MOTION", "", "no MOTION"),
        ("Frames: 2", "Frames: 900", "900 frames but holds 2"),
        (".05", "0", "above zero"),
        (" 60 ", " ", r"a.bvh:\d+: expected 15 numbers, found 14"),
        (" 60 ", " 6,0 ", "write numbers like"),
        ("Xrotation", "Wrotation", "a.bvh:5: CHANNELS"),
        ("}\nMOTION", "MOTION", "closing brace"),
    ],
)
def test_a_broken_bvh_is_explained(old, new, message):
    with pytest.raises(BadInput, match=message):
        read_bvh(saved("a.bvh", bvh().replace(old, new)), {})


CSV = """time,right_shoulder_x,right_shoulder_y,left_shoulder_x,left_shoulder_y,\
right_elbow_x,right_elbow_y,right_wrist_x,right_wrist_y
1.5,100.5,200,180,200,90,260,70.25,310
1.6,100.5,200,180,200,90,260,,
"""


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeffMy gesture\r\n\r\n" + CSV.replace("\n", "\r\n\r\n"),
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",", "\t").upper().replace("_", " "),
        CSV.replace("\n1.5", "\ns,px,px,px,px,px,px,px,px\n1.5").replace(",,", ",NaN,#N/A"),
        CSV.replace("time", "Time (ms)").replace("1.5,", "1500,").replace("1.6,", "1600,"),
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(text):
    motion = read_csv(saved("a.csv", text), {})
    assert np.allclose(motion.times, [0, 0.1])
    assert motion.joints["right_wrist"][0].tolist() == [[70.25, 310]]
    assert np.isnan(motion.joints["right_wrist"][1]).all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.6", "1.5", "a.csv:3: this frame's time is no later"),
        ("1.6", "#DIV/0!", "a.csv:3: '#DIV/0!' in column 1"),
        ("70.25", "70,25", "a.csv:2: 10 cells under 9"),
        ("_x", "", "no header"),
    ],
)
def test_a_doubtful_csv_is_refused_with_its_line(old, new, message):
    with pytest.raises(BadInput, match=message):
        read_csv(saved("a.csv", CSV.replace(old, new)), {})


def test_a_gap_in_a_trc_row_does_not_shift_the_markers_after_it():
    names = "".join(
        f"\t{name}\t\t" for name in ["RHip", "LHip", "RShoulder", "LShoulder", "RElbow", "RWrist"]
    )
    row = ["1", "0.5", "", "", "", *map(str, range(4, 19))]
    text = f"PathFileType\t4\nFrame#\tTime{names}\n\t\tX1\tY1\tZ1\n\n" + "\t".join(row)
    joints = read_trc(saved("a.trc", text), {}).joints
    assert np.isnan(joints["right_hip"]).all()
    assert joints["right_wrist"].ravel().tolist() == [16, 17, 18]


def test_openpose_body_25_is_told_from_25b(shared_data):
    archive = shared_data / "keypoints" / "openpose_cam01.zip"
    as_25b = read_openpose(archive, {}, fps=60)
    folder = Path("frames")
    folder.mkdir()
    with zipfile.ZipFile(archive) as files:
        for number in (0, 1, 10):
            person = json.loads(files.read(f"cam01.{number:04}.json"))["people"][0]
            points = np.reshape(person["pose_keypoints_2d"], (25, 3))
            points = points[[0, 17, 6, 8, 10, 5, 7, 9, 12, 12, 14, 16, 11, *range(12)]]
            points[1] = (points[2] + points[5]) / 2
            frame = {"people": [{"pose_keypoints_2d": points.ravel().tolist()}]}
            (folder / f"take2_{number}_keypoints.json").write_text(json.dumps(frame))
    as_25 = read_openpose(folder, {}, fps=60)
    assert np.allclose(as_25.times * 60, [0, 1, 10])
    assert as_25b.joints["right_wrist"][0, 0].tolist() == [268.58, 715.519]
    for name, points in as_25.joints.items():
        assert np.allclose(points[:, 0], as_25b.joints[name][[0, 1, 10], 0], equal_nan=True)


@pytest.mark.parametrize(("name", "text"), [("a.bvh", bvh()), ("a.csv", CSV)], ids=["bvh", "csv"])
def test_damaged_files_are_read_or_refused_but_never_crash(name, text):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(150):
        at = rng.integers(len(text))
        junk = rng.choice(["", "}", "{", "nan", "\n", '"', "1e999", "-", ",", "\0"])
        try:
            limbs = limbs_in(saved(name, text[:at] + junk + text[at + rng.integers(12) :]))
        except BadInput:
            refused += 1
        else:
            assert all(each is None or np.isfinite(each).all() for each in limbs)
    assert 0 < refused < 150
