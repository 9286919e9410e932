"""Grasps and releases found in real clips, against their model-labelled events.

    python benchmarks/tasks_video.py ../shared/data/tabletop
    python benchmarks/tasks_video.py ../shared/data/tabletop --altered   # on spoiled copies too

An event is found if one of its kind is within 1 s and a tenth of the picture's width. A clip with
no JSON beside it is taken to have no events.
"""

import argparse
import json
import time
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from ontogeny.agent.teaching.watch import events
from ontogeny.agent.teaching.watch_sources import Viewing, from_pictures, see
from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.sources.video import SUFFIXES, read_video


def matched(found, labels, width):
    """Return the pairs of indices of events that agree, each used once."""
    agree = np.array(
        [
            [
                f["kind"] == e["kind"]
                and abs(f["t"] - e["t"]) <= 1
                and np.hypot(*np.subtract(f["xy"], e["xy"])) <= width / 10
                for e in labels
            ]
            for f in found
        ],
        bool,
    ).reshape(len(found), len(labels))
    return [pair for pair in zip(*linear_sum_assignment(~agree), strict=True) if agree[pair]]


def recoded(picture, quality):
    return cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 1)


def drift(t):
    return np.array([0.02 * np.sin(0.5 * t), 0.015 * np.sin(0.8 * t)])


def drifted(t, picture):
    shift = np.column_stack([np.eye(2), drift(t) * picture.shape[1]])
    return cv2.warpAffine(picture, shift, picture.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


def darker(t, picture):
    noise = np.random.default_rng(round(t * 1000)).normal(0, 2, picture.shape).astype(np.float32)
    return np.clip(picture * np.float32(0.45) + noise, 0, 255).astype(np.uint8)


def flickering(t, picture):
    gains = (0.85 + 0.15 * np.sin(2 * t)) * np.array([1, 0.95, 0.88 + 0.04 * np.sin(t)])
    return cv2.transform(picture, np.diag(gains))


PICTURES = {
    "mirrored": lambda t, picture: np.ascontiguousarray(picture[:, ::-1]),
    "small": lambda t, picture: cv2.resize(
        picture, None, fx=0.45, fy=0.45, interpolation=cv2.INTER_AREA
    ),
    "recoded": lambda t, picture: recoded(picture, 35),
    "darker": darker,
    "flickering": flickering,
    "drifting": drifted,
}
PACES = {"slower": 1.5, "faster": 0.7, "reversed": -1.0}


def altered(how, frames, labels, size):
    """Return the frames and labels of a spoiled copy."""
    pace, change = PACES.get(how, 1.0), PICTURES.get(how, lambda t, picture: picture)
    origin = frames[-1][0] if pace < 0 else 0.0
    frames = sorted(((origin + pace * t, change(t, p)) for t, p in frames), key=lambda f: f[0])
    moved = []
    for label in labels:
        xy, kind = np.array(label["xy"], float), label["kind"]
        xy = [size[0] - xy[0], xy[1]] if how == "mirrored" else xy
        xy = xy + drift(label["t"]) * size[0] if how == "drifting" else xy
        kind = {"grasp": "release", "release": "grasp"}[kind] if pace < 0 else kind
        moved.append({"kind": kind, "t": origin + pace * label["t"], "xy": xy})
    return frames, moved


def report(name, found, labels, width, verbose):
    pairs = matched(found, labels, width)
    if verbose:
        for word, all_, used in (("extra", found, 0), ("missed", labels, 1)):
            for index in sorted(set(range(len(all_))) - {pair[used] for pair in pairs}):
                event = all_[index]
                print(
                    f"    {name}: {word} {event['kind']} {event['t']:.1f} s {np.round(event['xy'])}"
                )
    return np.array([len(pairs), len(found), len(labels)])


def f1(counts):
    right, found, labelled = counts
    score = f"{2 * right / (found + labelled):.2f}" if found + labelled else "undefined"
    return f"F1 {score} ({right} right of {found} found, {labelled} labelled)"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--altered", nargs="*", choices=[*PICTURES, *PACES])
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    hows = [] if options.altered is None else options.altered or [*PICTURES, *PACES]
    totals = {how: np.zeros(3, int) for how in ["as they are", *hows]}
    for path in sorted(p for p in options.folder.iterdir() if p.suffix in SUFFIXES):
        note = path.with_suffix(".json")
        labels = json.loads(note.read_text())["events"] if note.exists() else []
        began = time.process_time()
        try:
            showing = see(str(path), Viewing(), print)
        except BadInput as error:
            print(error)
            totals["as they are"] += [0, 0, len(labels)]
            continue
        speed = showing.demonstration.moments[-1].time / (time.process_time() - began)
        counts = report(path.stem, events(showing), labels, showing.size[0], options.verbose)
        totals["as they are"] += counts
        print(
            f"{path.name:24} {counts[0]} of {counts[2]}, {counts[1] - counts[0]} extra; "
            f"{speed:.1f} times real time",
            flush=True,
        )
        frames = list(read_video(path, 640, 0.06)) if hows else []
        for how in hows:
            copy, truth = altered(how, frames, labels, showing.size)
            found = events(from_pictures(how, lambda copy=copy: copy, showing.size, Viewing()))
            totals[how] += report(
                f"{path.stem} {how}", found, truth, showing.size[0], options.verbose
            )
    for how, counts in totals.items():
        print(f"{how:12} {f1(counts)}")
    if hows:
        print(f"{'all altered':12} {f1(sum(totals[how] for how in hows))}")


if __name__ == "__main__":
    main()
