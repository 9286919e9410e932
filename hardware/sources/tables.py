"""Reads joint positions from tables: TRC marker files, and a CSV with a column a coordinate."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ontogeny.hardware.interface import Array
from ontogeny.hardware.sources.cells import Table, read_table
from ontogeny.hardware.sources.joints import match_joints, needed_joints
from ontogeny.hardware.sources.motion import DEFAULT_FPS, Motion, check_count, clock, refuse

LEAST_CONFIDENCE = 0.3
_FIELD = "x|y|z|c|v|conf|confidence|score|likelihood|visibility"
_UNIT = r"(?:\s*[(\[].*[)\]])?"
_COLUMNS = [
    re.compile(rf"(?P<joint>.+?)[\s_.:-]+(?P<field>{_FIELD}){_UNIT}", re.IGNORECASE),
    re.compile(rf"(?P<field>{_FIELD})[\s_.:-]+(?P<joint>.+?){_UNIT}", re.IGNORECASE),
    re.compile(rf"(?P<joint>.*[a-z0-9])(?P<field>[XYZ]){_UNIT}"),
]
_PER_SECOND = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e3),
    **dict.fromkeys(("us", "\N{GREEK SMALL LETTER MU}s", "usec", "microseconds"), 1e6),
    **dict.fromkeys(("ns", "nanoseconds"), 1e9),
}
_TIME = re.compile(rf"(?:t|time|timestamp|(?=\w*seconds))(?:in)?({'|'.join(_PER_SECOND)})")


def read_trc(path: Path, given: Mapping[str, str], side: str = "right") -> Motion:
    """Read the tab-separated marker format of Motion Analysis, OpenSim, Pose2Sim and OpenCap."""
    table = read_table(
        path,
        lambda row, _: row if row[2:] and row[0].lower().replace(" ", "") == "frame#" else None,
        "no tab-separated row that starts with 'Frame#'; this is not a TRC file",
    )
    starts = [column for column, name in enumerate(table.header) if name and column > 1]
    names = [table.header[column] for column in starts]
    if any(column % 3 != 2 for column in starts):  # Not every writer spaces the names out.
        starts = [2 + 3 * index for index in range(len(names))]
    found = match_joints(path, names, given, needed_joints(side, 3))
    table.skip_row(lambda row: any(re.fullmatch(r"\s*[xX]\d*\s*", cell) for cell in row))
    lines = [line for line, _ in table.rows()]
    check_count(path, len(lines))
    times = clock(path, table.numbers([1])[:, 0], lines)
    columns = {name: [starts[index] + axis for axis in range(3)] for name, index in found.items()}
    return Motion(times, _points(table, columns, zero_is_lost=True))


def read_csv(
    path: Path, given: Mapping[str, str], side: str = "right", fps: float | None = None
) -> Motion:
    """Read a row a frame, with columns such as `time, right_wrist_x, right_wrist_y`."""
    table = read_table(
        path,
        _keypoint_header,
        "no header with joint columns; name them like time,right_wrist_x,right_wrist_y",
    )
    columns = _joint_columns(table.header)
    names = list(columns)
    axes = "xyz" if any("z" in fields for fields in columns.values()) else "xy"
    found = match_joints(path, names, given, needed_joints(side, len(axes)))
    units = table.skip_row(lambda row: not re.search(r"\d", "".join(row)))
    lines = _whole_rows(table, max(max(each) for f in columns.values() for each in f.values()) + 1)
    used = {joint: columns[names[index]] for joint, index in found.items()}
    for joint, fields in used.items():
        name = names[found[joint]]
        if axes[-1] not in fields:
            raise refuse(path, f"{name} has no z column, though other joints have")
        if any(fields[axis][1:] for axis in axes):
            raise refuse(path, f"{name} has its columns twice; keep those of one person")
    places = {joint: [fields[axis][0] for axis in axes] for joint, fields in used.items()}
    joints = _points(table, places, zero_is_lost=axes == "xy")
    if rated := {joint: fields["c"][0] for joint, fields in used.items() if "c" in fields}:
        for joint, confidence in zip(rated, table.numbers([*rated.values()]).T, strict=True):
            joints[joint][confidence < LEAST_CONFIDENCE] = np.nan
    if (seconds := _seconds(table, units)) is not None:
        return Motion(clock(path, seconds, lines), joints)
    counter = [n for n, cell in enumerate(table.header) if _letters(cell).startswith("frame")][:1]
    frames = table.numbers(counter)[:, 0] if counter else np.arange(float(len(lines)))
    times = clock(path, frames / (fps or DEFAULT_FPS), lines)
    return Motion(times, joints, None if fps else DEFAULT_FPS)


def _keypoint_header(row: list[str], above: list[str]) -> list[str] | None:
    """A header is one row, or joints' names over a row of x and y, as DeepLabCut writes it."""
    if sum(cell.lower() == "x" for cell in row) >= 2:
        padded = [*above, *[""] * len(row)]
        names = itertools.accumulate(padded, _or_left)
        row = [
            f"{name}_{cell}" if re.fullmatch(_FIELD, cell.lower()) else cell or name
            for name, cell in zip(names, row, strict=False)
        ]
    return row if len(_joint_columns(row)) >= 2 else None


def _or_left(left: str, name: str) -> str:
    """A merged cell's text is saved in its first column only."""
    return name or left


def _joint_columns(header: list[str]) -> dict[str, dict[str, list[int]]]:
    """Return each joint's columns for x, y, and perhaps z and confidence (c)."""
    joints: dict[str, dict[str, list[int]]] = {}
    for column, heading in enumerate(header):
        matches = (pattern.fullmatch(heading[:200]) for pattern in _COLUMNS)
        if match := next(filter(None, matches), None):
            field = match["field"].lower()
            fields = joints.setdefault(match["joint"], {})
            fields.setdefault(field if field in ("x", "y", "z") else "c", []).append(column)
    return {name: fields for name, fields in joints.items() if "x" in fields and "y" in fields}


def _whole_rows(table: Table, least: int) -> list[int]:
    """Return the line of each row, having checked that no cell can be under the wrong heading."""
    lines, most = [], len(table.header)
    for line, row in table.rows():
        if len(row) > most and any(map(str.strip, row[most:])):
            fix = "write decimals with a point, and give every column a heading"
        elif len(row) < least:
            fix = "leave a cell empty for a joint not seen"
        else:
            lines.append(line)
            check_count(table.path, len(lines))
            continue
        raise refuse(table.path, f"{len(row)} cells under {most} headings; {fix}", line)
    return lines


def _points(table: Table, columns: dict[str, list[int]], zero_is_lost: bool) -> dict[str, Array]:
    """A point that lacks a coordinate is unseen. Trackers write one that they lost as all zeros."""
    values = table.numbers([column for each in columns.values() for column in each])
    joints = {}
    for joint, points in zip(columns, np.hsplit(values, len(columns)), strict=True):
        lost = np.isnan(points).any(axis=1) | (zero_is_lost & (points == 0).all(axis=1))
        joints[joint] = np.where(lost[:, None], np.nan, points)[:, None]
    return joints


def _seconds(table: Table, units: list[str]) -> Array | None:
    """Return the column of times, if there is one. Its unit is in its heading, or under it."""
    for column, heading in enumerate(table.header):
        if named := _TIME.fullmatch(_letters(heading)):
            unit = named[1] or _letters("".join(units[column : column + 1]))
            return table.numbers([column])[:, 0] / _PER_SECOND.get(unit, 1.0)
    return None


def _letters(heading: str) -> str:
    return re.sub(r"[\W\d_]", "", heading.casefold())
