"""Whether the arm is tracked where there is one, and the robot is still where there is none.

Every frame of a signing clip counts, though in a few the hand hangs out of the picture. The clips
have no empty room, which the papers' pipeline needs, so one is made by painting the signer out.
"""

import tempfile
from pathlib import Path

import cv2
import numpy as np
from inputs import ontogeny, options

from ontogeny.agent.teaching.demonstrator import Demonstrator, Watching
from ontogeny.hardware.sources.video import read_video, video_writer

given = options(__doc__)
common = ["--brain", given.brain, "--models", given.models]


def joints(clip, **how):
    moments = Demonstrator(Watching(source=str(clip), **how), print).moments()
    return [moment.sighting.points if moment.sighting.arm else None for moment in moments]


def paint_out(clip, points, path):
    """Fill the signer's columns, row by row, from the walls on either side."""
    picture = next(read_video(clip))[1].astype(float)
    width = abs(points[4, 0] - points[0, 0])
    left, right = int(points[0, 0] - 0.45 * width), int(points[4, 0] + 0.45 * width)
    picture[:, left:right] = np.linspace(picture[:, left], picture[:, right], right - left, axis=1)
    room = cv2.GaussianBlur(picture, (3, 3), 0).astype(np.uint8)
    with video_writer(path, 30) as add:
        for _ in range(30):
            add(room)


with tempfile.TemporaryDirectory() as scratch:
    table, room = Path(scratch, "arm.csv"), Path(scratch, "room.mp4")
    print("| clip | frames | right | left | papers' pipeline | its wrist from BlazePose's, cm |")
    print("|---" * 6 + "|")
    for clip in sorted((given.data / "video").glob("asl_*")):
        right, left = (joints(clip, arm=arm, models=given.models) for arm in ("right", "left"))
        paint_out(clip, next(points for points in right if points is not None), room)
        papers = joints(clip, tracker="papers", background=room)
        apart = [
            34 * np.linalg.norm(ours[2] - theirs[2]) / np.linalg.norm(ours[0] - ours[4])
            for ours, theirs in zip(right, papers, strict=True)
            if ours is not None and theirs is not None
        ]
        shares = [f"{np.mean([p is not None for p in each]):.0%}" for each in (right, left, papers)]
        median = f"{np.median(apart):.0f}" if apart else "-"
        print("|", " | ".join([clip.stem, str(len(right)), *shares, median]), "|", flush=True)
    print("\n| clip | frames | tracked | the robot's limbs moved, deg |\n" + "|---" * 4 + "|")
    for clip in [room, *sorted((given.data / "tabletop").glob("*.mp4"))]:
        result = ontogeny("imitate", clip, *common, "--out", table)
        done = np.genfromtxt(table, delimiter=",", skip_header=1)[:, 7:]
        moved = np.degrees(np.ptp(done, axis=0).max())
        print(f"| {clip.stem} | {result['frames']} | {result['frames_tracked']} | {moved:.2f} |")
