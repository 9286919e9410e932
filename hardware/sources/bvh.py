"""Reads Biovision motion capture (BVH), with forward kinematics for all frames at once."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ontogeny.hardware.interface import Array
from ontogeny.hardware.sources.joints import match_joints, needed_joints
from ontogeny.hardware.sources.motion import (
    MAX_SECONDS,
    Motion,
    check_count,
    clock,
    read_lines,
    refuse,
)

MAX_JOINTS = 2000
_CHANNELS = {axis + kind for axis in "xyz" for kind in ("position", "rotation")}


@dataclass
class _Joint:
    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    channels: list[tuple[str, int]] = field(default_factory=list)
    """Each channel's name and its column among a frame's values."""


def read_bvh(path: Path, given: Mapping[str, str], side: str = "right") -> Motion:
    lines = read_lines(path)
    start = next((n for n, line in enumerate(lines) if line.strip().upper() == "MOTION"), None)
    if start is None:
        raise refuse(path, "no MOTION section; this is not a whole BVH file")
    joints = _hierarchy(path, lines[:start])
    found = match_joints(path, [joint.name for joint in joints], given, needed_joints(side, 3))
    period, values = _frames(path, lines, start + 1, sum(len(joint.channels) for joint in joints))
    times = clock(path, np.arange(len(values), dtype=float) * period)
    places = _places(joints, values, set(found.values()))
    return Motion(times, {name: places[index][:, None] for name, index in found.items()})


def _hierarchy(path: Path, lines: list[str]) -> list[_Joint]:
    joints: list[_Joint] = []
    opened: list[int] = []
    columns = 0
    for number, line in enumerate(lines, 1):
        for part in re.split(r"([{}])", line):
            if not (words := part.split()):
                continue
            keyword, *rest = words
            keyword = keyword.upper()
            if keyword in ("ROOT", "JOINT", "END"):
                joints.append(_Joint(" ".join(rest), opened[-1] if opened else None))
                if len(joints) > MAX_JOINTS:
                    raise refuse(
                        path, f"more than {MAX_JOINTS:,} joints; export one skeleton", number
                    )
            elif keyword == "{" and joints:
                opened.append(len(joints) - 1)
            elif keyword == "}" and opened:
                opened.pop()
            elif keyword == "OFFSET" and opened:
                joints[opened[-1]].offset = _numbers(path, number, rest, 3)
                if not np.isfinite(joints[opened[-1]].offset).all():
                    raise refuse(path, "an OFFSET must be three finite numbers", number)
            elif keyword == "CHANNELS" and opened:
                names = [name.lower() for name in rest[1:]]
                if rest[:1] != [str(len(names))] or not _CHANNELS.issuperset(names):
                    message = "CHANNELS takes a count, then that many names such as Zrotation"
                    raise refuse(path, message, number)
                joints[opened[-1]].channels = [(c, columns + n) for n, c in enumerate(names)]
                columns += len(names)
            elif opened or keyword in "{}":
                raise refuse(path, f"unexpected '{words[0][:40]}' in the hierarchy", number)
    if opened or not columns:
        raise refuse(path, "the hierarchy is empty or lacks a closing brace", len(lines))
    for joint in joints:
        if joint.name.lower() == "site" and joint.parent is not None:
            joint.name = joints[joint.parent].name + "End"
    return joints


def _frames(path: Path, lines: list[str], start: int, columns: int) -> tuple[float, Array]:
    rows = [(number, line) for number, line in enumerate(lines[start:], start + 1) if line.strip()]
    header = []
    for index, label in enumerate(("Frames", "Frame Time")):
        number, line = rows[index] if index < len(rows) else (start, "")
        name, _, value = line.partition(":")
        if name.lower().split() != label.lower().split():
            raise refuse(path, f"expected '{label}:' here", number)
        header += _numbers(path, number, value.split(), 1)
    (count, period), rows = header, rows[2:]
    check_count(path, len(rows))
    if not 0 < period < MAX_SECONDS:
        raise refuse(path, "Frame Time must be above zero, and in seconds", number)
    # Exporters are often out by one in the count; more than that, and the file was cut short.
    if not rows or len(rows) < count - 1:
        raise refuse(path, f"it announces {count:g} frames but holds {len(rows)}; is it cut short?")
    frames = (_numbers(path, number, line.split(), columns) for number, line in rows)
    return period, np.fromiter(frames, np.dtype((float, (columns,))))


def _numbers(path: Path, line: int, words: list[str], count: int) -> list[float]:
    if len(words) != count:
        raise refuse(path, f"expected {count} numbers, found {len(words)}", line)
    try:
        return list(map(float, words))
    except ValueError as error:
        raise refuse(path, f"{str(error)[:80]}; write numbers like 1.5", line) from None


def _places(joints: list[_Joint], values: Array, wanted: set[int]) -> dict[int, Array]:
    for index in reversed(range(len(joints))):
        if index in wanted and (parent := joints[index].parent) is not None:
            wanted.add(parent)
    values = np.where(np.isfinite(values), values, np.nan)
    places: dict[int, Array] = {}
    turns: dict[int, Array] = {}
    for index in sorted(wanted):
        joint = joints[index]
        place = np.tile(joint.offset, (len(values), 1))
        turn = np.tile(np.eye(3), (len(values), 1, 1))
        for channel, column in joint.channels:
            axis = "xyz".index(channel[0])
            if channel.endswith("position"):
                place[:, axis] = values[:, column]  # a position channel replaces the offset
            else:
                turn = turn @ _about(axis, np.radians(values[:, column]))
        if joint.parent is not None:
            place = places[joint.parent] + (turns[joint.parent] @ place[..., None])[..., 0]
            turn = turns[joint.parent] @ turn
        places[index], turns[index] = place, turn
    return places


def _about(axis: int, angles: Array) -> Array:
    turn = np.tile(np.eye(3), (len(angles), 1, 1))
    a, b = (axis + 1) % 3, (axis + 2) % 3
    turn[:, a, a] = turn[:, b, b] = np.cos(angles)
    turn[:, b, a], turn[:, a, b] = np.sin(angles), -np.sin(angles)
    return turn
