"""The wrist from one camera against four cameras' truth: our depth beside the papers' fixed sign.

The error [cm] is the wrist's, relative to the shoulder, with the true bone lengths. It is taken
in the person's torso frame, which the robot copies and which has the trunk's error in it too, and
in the camera's frame. Both methods get the same keypoints.
"""

import tomllib

import cv2
import numpy as np
from inputs import options

from ontogeny.hardware.sources.models import pose_models
from ontogeny.hardware.sources.openpose import read_openpose
from ontogeny.hardware.sources.tables import read_trc
from ontogeny.hardware.sources.video import read_video
from ontogeny.skills.people import depth
from ontogeny.skills.people.attention import Attention
from ontogeny.skills.people.blazepose import BlazePose
from ontogeny.skills.people.keypoints import ARMS, JOINTS, Keypoints, bones
from ontogeny.skills.people.pose import torso_frame
from ontogeny.skills.people.tracker import NetworkTracker
from ontogeny.skills.people.viewpoint import HINDSIGHT, Viewpoint

given = options(__doc__)
folder = given.data / "keypoints"
truth = read_trc(folder / "pose2sim_balancing.trc", {}).joints
truth = np.stack([truth[name][:, 0, [2, 0, 1]] for name in JOINTS], axis=1)
cameras = tomllib.loads((folder / "pose2sim_calib.toml").read_text())


def keypoints(camera, model):
    if model == "OpenPose":
        motion, attention = read_openpose(folder / "openpose_cam01.zip", {}, fps=60), Attention()
        crowds = np.stack([motion.joints[name] for name in JOINTS], axis=2)
        people = [[Keypoints(person) for person in crowd] for crowd in crowds]
        return [
            (t, each[attention.pick(t, each)]) for t, each in zip(motion.times, people, strict=True)
        ]
    tracker = NetworkTracker(BlazePose(*pose_models(model, given.models, print)))
    video = read_video(given.data / "video" / f"pose2sim_cam{camera}.mp4")
    return [(time, tracker.see(time, picture)) for time, picture in video]


def error(limbs, side, axes):
    """`limbs` has each frame's directions or None; `axes` makes their frame from true joints."""
    errors = []
    for found, joints in zip(limbs, truth, strict=True):
        if found is not None:
            true = np.diff(joints[ARMS[side]], axis=0) @ axes(joints).T
            errors.append(np.linalg.norm(np.linalg.norm(true, axis=1) @ found - true.sum(axis=0)))
    return 100 * np.mean(errors)


def in_torso(frames, side, live=False, method="solve"):
    seen = Viewpoint(side, depth=method).from_pictures(frames, live)
    limbs = [sighting.arm and sighting.arm.limbs for sighting in seen]
    return error(limbs, side, lambda joints: torso_frame(joints[0], joints[4], bones(joints)[1]))


print("| view | keypoints | arm | frames | torso: ours | live | papers | camera: ours | papers |")
print("|---" * 9 + "|")
for camera, model in [(c, m) for m in ("full", "heavy") for c in ("01", "03")] + [
    ("01", "OpenPose")
]:
    frames = keypoints(camera, model)
    turn = cv2.Rodrigues(np.array(cameras[f"cam_{camera}"]["rotation"]))[0]
    for side in ARMS:
        views = list(depth.scaled(frames))
        lifted = [list(depth.lift(views, side, HINDSIGHT)), depth.lift_forward(views, side)]
        figures = [in_torso(frames, side), in_torso(frames, side, live=True)]
        figures += [in_torso(frames, side, method="forward")]
        figures += [error([f.limbs for f in each], side, lambda _, t=turn: t) for each in lifted]
        seen = sum(frame.limbs is not None for frame in lifted[0])
        cells = [f"cam{camera}", model, side, str(seen), *(f"{x:.1f}" for x in figures)]
        print("|", " | ".join(cells), "|", flush=True)
