"""Time each reader at a tenth of its limit, at the limit, and past it, where it must refuse.

    python benchmarks/limits.py [NAME...]

Times are of the processor, and leave out imports.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from ontogeny.agent import api
from ontogeny.agent.authoring.btcpp import convert
from ontogeny.agent.curriculum.model import MAX_STAGES
from ontogeny.agent.experiments.format import MAX_CONDITIONS
from ontogeny.behaviours.engine.blueprint import MAX_NODES
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.sim.scene import MAX_EVENTS
from ontogeny.hardware.sources.bvh import MAX_JOINTS, read_bvh
from ontogeny.hardware.sources.motion import MAX_FRAMES
from ontogeny.hardware.sources.openpose import read_openpose
from ontogeny.hardware.sources.tables import read_csv, read_trc

JOINTS = ["RShoulder", "LShoulder", "RElbow", "RWrist", "RHip", "LHip"]
POINTS = [f"{n * 7.3 + 0.0001:.4f}" for n in range(18)]


def check(path: Path) -> None:
    if problems := api.check(path):
        raise BadInput(problems)


def tree(nodes: int) -> str:
    return "root:\n  sequence:\n" + "    - wait: 1\n" * (nodes - 1)


def variables(nodes: int) -> str:
    steps = (f"    - set: {{v{n + 1}: $v{n} + 1}}\n" for n in range(nodes - 1))
    return "inputs: {v0: 0}\nroot:\n  sequence:\n" + "".join(steps)


def curriculum(stages: int) -> str:
    rest = "tree: reach, pass: {trials: {at_least: 1}}"
    return "stages:\n" + "".join(
        f"  s{n}: {{after: [{f's{n - 1}' * (n > 0)}], {rest}}}\n" for n in range(stages)
    )


def scene(events: int) -> str:
    return "extends: toys\nevents:\n" + "  - {at_s: 1, move: red}\n" * events


def sweep(conditions: int) -> str:
    lines = (f"  c{n}: {{camera.noise: {n / 1000}}}\n" for n in range(conditions))
    return "seeds: 1\nuntil: foveation\nconditions:\n" + "".join(lines)


def xml(nodes: int) -> str:
    leaves = '<Sleep msec="1"/>\n' * (nodes - 1)
    return f"<root><BehaviorTree><Sequence>{leaves}</Sequence></BehaviorTree></root>"


def keypoints(frames: int) -> str:
    header = ",".join(["time", *(f"{joint}_{axis}" for joint in JOINTS for axis in "xyz")])
    return header + "".join(f"\n{n / 100},{','.join(POINTS)}" for n in range(frames))


def trc(frames: int) -> str:
    header, row = "Frame#\tTime\t" + "\t\t\t".join(JOINTS), "\t".join(POINTS)
    return header + "".join(f"\n{n}\t{n / 100}\t{row}" for n in range(frames))


def bvh(frames: int, joints: int = 6) -> str:
    names = [*(f"Bone{n}" for n in range(joints - 6)), *JOINTS]
    joint = "JOINT {}\n{{\nOFFSET 1 2 3\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
    hierarchy = "".join(map(joint.format, names)) + "}\n" * joints
    row = " ".join(POINTS[:3] * joints) + "\n"
    return f"HIERARCHY\n{hierarchy}MOTION\nFrames: {frames}\nFrame Time: 0.01\n" + row * frames


def openpose(frames: int) -> str:
    frame = json.dumps({"people": [{"pose_keypoints_2d": [n + 0.5 for n in range(54)]}]})
    return f"[{','.join([frame] * frames)}]"


def to_yaml(path: Path) -> None:
    convert(str(path), path.with_suffix(".yaml"), Registry())


CASES: dict[str, tuple[int, str, Callable[[int], str], Callable[[Path], object]]] = {
    "tree": (MAX_NODES, ".yaml", tree, check),
    "variables": (MAX_NODES, ".yaml", variables, check),
    "curriculum": (MAX_STAGES, ".yaml", curriculum, check),
    "scene": (MAX_EVENTS, ".yaml", scene, check),
    "sweep": (MAX_CONDITIONS, ".yaml", sweep, check),
    "xml": (MAX_NODES, ".xml", xml, to_yaml),
    "csv": (MAX_FRAMES, ".csv", keypoints, lambda path: read_csv(path, {})),
    "trc": (MAX_FRAMES, ".trc", trc, lambda path: read_trc(path, {})),
    "bvh": (MAX_FRAMES, ".bvh", bvh, lambda path: read_bvh(path, {})),
    "joints": (MAX_JOINTS, ".bvh", lambda n: bvh(300, n), lambda path: read_bvh(path, {})),
    "openpose": (MAX_FRAMES, ".json", openpose, lambda path: read_openpose(path, {}, fps=100)),
}


def timed(name: str, size: int, folder: Path) -> tuple[float, str]:
    """Return the seconds taken, and the refusal if there was one."""
    _, suffix, make, read = CASES[name]
    (path := folder / f"input{suffix}").write_text(make(size), "utf-8")
    start, refusal = time.process_time(), ""
    try:
        read(path)
    except BadInput as error:
        refusal = error.problems[0].message
    return time.process_time() - start, refusal


if __name__ == "__main__":
    print("| input | limit | at a tenth, s | at the limit, s | refusing one more, s |")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or CASES:
            limit = CASES[name][0]
            sizes = (10, limit // 10, limit, limit + 1)
            _, tenth, whole, past = (timed(name, size, Path(scratch)) for size in sizes)
            assert past[1] and not (tenth[1] or whole[1]), (name, tenth, whole, past)
            print(f"| {name} | {limit:,} | {tenth[0]:.2f} | {whole[0]:.2f} | {past[0]:.2f} |")
