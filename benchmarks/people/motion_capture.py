"""Every BVH clip: time to load, agreement with bvhio, and the robot against the person."""

import tempfile
import time
from pathlib import Path

import independent_bvh
import numpy as np
from inputs import ontogeny, options

from ontogeny.hardware.sources.bvh import read_bvh

given = options(__doc__, models=False)
print(
    "| clip | load, s | bvhio, s | most from bvhio, deg | upper arm, deg | forearm, deg | limits |"
)
print("|---" * 7 + "|")
with tempfile.TemporaryDirectory() as scratch:
    table = Path(scratch, "arm.csv")
    for clip in sorted((given.data / "mocap").glob("*.bvh")):
        start = time.process_time()
        times = read_bvh(clip, {}).times
        ours = time.process_time() - start
        root = independent_bvh.read(clip)
        theirs = time.process_time() - start - ours
        result = ontogeny("imitate", clip, "--brain", given.brain, "--out", table)
        rows = np.loadtxt(table, delimiter=",", skiprows=1)
        # A tick can fall between two frames.
        place = np.minimum(rows[:, 0] / times[1], len(times) - 1)
        before, after = (independent_bvh.directions(root, f(place)) for f in (np.floor, np.ceil))
        truth = before + (place % 1)[:, None, None] * (after - before)
        seen = rows[:, 1:7].reshape(-1, 2, 3)
        apart = np.arctan2(np.linalg.norm(np.cross(seen, truth), axis=-1), (seen * truth).sum(-1))
        score = result["score"]
        errors = [
            f"{score['median'][limb]:.1f} / {score['p90'][limb]:.1f}" for limb in score["p90"]
        ]
        limits = [f"{by} {share:.0%}" for by, share in result["bound_by"].items() if share >= 0.01]
        cells = [clip.stem, f"{ours:.2f}", f"{theirs:.1f}", f"{np.degrees(apart.max()):.3f}"]
        print("|", " | ".join([*cells, *errors, ", ".join(limits) or "none"]), "|", flush=True)
