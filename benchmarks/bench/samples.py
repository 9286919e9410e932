"""The inputs, made in the working folder, whose name is their size: 1 or 10."""

import os
import shutil
from itertools import cycle, islice
from pathlib import Path

import yaml
from log_cost import design, document

from ontogeny.hardware.sources import models as pose_models
from ontogeny.hardware.sources.video import read_video, video_writer

SIZE = int(Path.cwd().name)
NODES = 100 * SIZE
STEP = """\
    - retry:
        attempts: 3
        child:
          selector:
            - condition: $n > {0}
            - script: {{statuses: [running, failure]}}
            - set: {{n: $n + 1}}
"""


def made():
    steps = "".join(map(STEP.format, range(NODES // 5)))
    _write("tree.yaml", "inputs: {n: 0}\nroot:\n  sequence:\n" + steps)
    _write("busy.yaml", yaml.safe_dump({"root": document(design(30, "sequence"))}))
    _write("tiny.yaml", "stages:\n  only: {tree: done.yaml, pass: {trials: {at_least: 1}}}\n")
    _write("done.yaml", "root: succeed\n")
    _write("sweep.yaml", f"curriculum: tiny.yaml\nseeds: {20 * SIZE}\n")
    return {}


def recorded():
    data = Path(os.environ["BENCH_DATA"])
    head, motion = (data / "mocap/cmu_13_26.bvh").read_text(encoding="utf-8").split("Frames:")
    _, period, *frames = motion.strip().splitlines()
    frames = _to_and_fro(frames, 1200 * SIZE)
    _write("motion.bvh", "\n".join([f"{head}Frames: {len(frames)}", period, *frames, ""]))
    _film(data / "video/asl_book.mkv", "person.mp4", 90 * SIZE)
    _film(data / "tabletop/tin_to_tray.mp4", "table.mp4", 150 * SIZE)
    kept = Path(__file__).resolve().parents[2] / "build" / "pose_models"
    if not all((kept / name).is_file() for name in pose_models.IN_WHEEL):
        pose_models.unpack_wheel(kept)
    shutil.copytree(kept, "models")
    return {}


def _film(source, name, count):
    times, pictures = zip(*read_video(source), strict=True)
    with video_writer(Path(name), round((len(times) - 1) / (times[-1] - times[0]))) as add:
        for picture in _to_and_fro(list(pictures), count):
            add(picture)


def _to_and_fro(frames, count):
    return list(islice(cycle(frames + frames[::-1]), count))


def _write(name, text):
    Path(name).write_text(text, encoding="utf-8")
