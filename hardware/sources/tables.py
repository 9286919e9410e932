"""Reads joint positions from tables: TRC marker files, and a CSV with a column a coordinate."""

from __future__ import annotations

import csv
import itertools
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ontogeny.hardware.interface import Array
from ontogeny.hardware.sources.joints import match_joints, needed_joints
from ontogeny.hardware.sources.motion import DEFAULT_FPS, Motion, clock, read_lines, refuse

LEAST_CONFIDENCE = 0.3
_HEADER_WITHIN = 50
_BLANK = {"", "na", "n/a", "#n/a", "null", "none", "-"}
_FIELD = "x|y|z|c|v|conf|confidence|score|likelihood|visibility"
_UNIT = r"(?:\s*[(\[].*[)\]])?"
_COLUMNS = [
    re.compile(rf"(?P<joint>.+?)[\s_.:-]+(?P<field>{_FIELD}){_UNIT}", re.IGNORECASE),
    re.compile(rf"(?P<field>{_FIELD})[\s_.:-]+(?P<joint>.+?){_UNIT}", re.IGNORECASE),
    re.compile(rf"(?P<joint>.*[a-z0-9])(?P<field>[XYZ]){_UNIT}"),
]


@dataclass(frozen=True)
class _Table:
    path: Path
    separator: str
    header: list[str]
    rows: list[tuple[int, list[str]]]
    """The line number and cells of each row under the header that is not empty."""

    @property
    def lines(self) -> list[int]:
        return [line for line, _ in self.rows]

    def numbers(self, columns: list[int]) -> Array:
        return np.array(
            [[self._number(line, row, column) for column in columns] for line, row in self.rows]
        ).reshape(len(self.rows), len(columns))

    def _number(self, line: int, row: list[str], column: int) -> float:
        cell = row[column].strip().replace("\N{MINUS SIGN}", "-") if column < len(row) else ""
        if cell.lower() in _BLANK:
            return math.nan
        try:
            number = float(cell if self.separator == "," else cell.replace(",", "."))
        except ValueError:
            message = f"'{cell[:40]}' in column {column + 1} is not a number; write it like 1234.5"
            raise refuse(self.path, message, line) from None
        return number if math.isfinite(number) else math.nan


def read_trc(path: Path, given: Mapping[str, str], side: str = "right") -> Motion:
    """Read the tab-separated marker format of Motion Analysis, OpenSim, Pose2Sim and OpenCap."""
    table = _read(
        path,
        lambda cells: len(cells) > 2 and cells[0].lower().replace(" ", "") == "frame#",
        "no tab-separated row that starts with 'Frame#'; this is not a TRC file",
    )
    names = [cell for cell in table.header[2:] if cell]
    found = match_joints(path, names, given, needed_joints(side, 3))
    if table.rows and any(cell.strip().upper() == "X1" for cell in table.rows[0][1]):
        del table.rows[0]
    times = clock(path, table.numbers([1])[:, 0], table.lines)
    joints = {}
    for name, index in found.items():
        points = table.numbers([2 + 3 * index + axis for axis in range(3)])
        joints[name] = _without_zeros(points)[:, None]
    return Motion(times, joints)


def read_csv(
    path: Path, given: Mapping[str, str], side: str = "right", fps: float | None = None
) -> Motion:
    """Read a row a frame, with columns such as `time, right_wrist_x, right_wrist_y`."""
    table = _read(
        path,
        lambda cells: len(_joint_columns(cells)) >= 2,
        "no header with joint columns; name them like time,right_wrist_x,right_wrist_y",
    )
    columns = _joint_columns(table.header)
    names = list(columns)
    axes = "xyz" if any("z" in fields for fields in columns.values()) else "xy"
    found = match_joints(path, names, given, needed_joints(side, len(axes)))
    if table.rows and not re.search(r"\d", "".join(table.rows[0][1])):
        del table.rows[0]  # a row of units
    width = max(max(fields.values()) for fields in columns.values()) + 1
    for line, row in table.rows:
        if len(row) < width or any(cell.strip() for cell in row[len(table.header) :]):
            message = f"{len(row)} cells under {len(table.header)} headings"
            raise refuse(path, message + "; leave a cell empty for a joint not seen", line)
    joints = {}
    for name, index in found.items():
        fields = columns[names[index]]
        if axes[-1] not in fields:
            raise refuse(path, f"{names[index]} has no z column, though other joints have")
        points = table.numbers([fields[axis] for axis in axes])
        if "c" in fields:
            points[table.numbers([fields["c"]])[:, 0] < LEAST_CONFIDENCE] = np.nan
        joints[name] = (_without_zeros(points) if axes == "xy" else points)[:, None]
    headings = [re.sub(r"[^a-z]", "", cell.lower()) for cell in table.header]
    for column, heading in enumerate(headings):
        if unit := re.fullmatch(r"(?:t|time|timestamp|seconds)(s|sec|secs|seconds|ms)?", heading):
            seconds = table.numbers([column])[:, 0] / (1000 if unit[1] == "ms" else 1)
            return Motion(clock(path, seconds, table.lines), joints)
    counter = [n for n, heading in enumerate(headings) if heading.startswith("frame")][:1]
    frames = table.numbers(counter)[:, 0] if counter else np.arange(float(len(table.rows)))
    times = clock(path, frames / (fps or DEFAULT_FPS), table.lines)
    return Motion(times, joints, None if fps else DEFAULT_FPS)


def _read(path: Path, is_header: Callable[[list[str]], bool], otherwise: str) -> _Table:
    lines = read_lines(path)
    try:
        for start, separator in itertools.product(range(min(len(lines), _HEADER_WITHIN)), "\t;,|"):
            header = [
                cell.strip() for cell in next(csv.reader([lines[start]], delimiter=separator))
            ]
            if is_header(header):
                reader = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True)
                rows = [
                    (start + 1 + reader.line_num, row)
                    for row in reader
                    if any(cell.strip() for cell in row) and not row[0].startswith("# ")
                ]
                return _Table(path, separator, header, rows)
    except csv.Error as error:
        raise refuse(path, f"not a table: {error}") from None
    raise refuse(path, otherwise)


def _joint_columns(header: list[str]) -> dict[str, dict[str, int]]:
    """Return each joint's columns for x, y, and perhaps z and confidence (c)."""
    joints: dict[str, dict[str, int]] = {}
    for column, heading in enumerate(header):
        matches = (pattern.fullmatch(heading[:200]) for pattern in _COLUMNS)
        if match := next(filter(None, matches), None):
            field = match["field"].lower()
            joints.setdefault(match["joint"], {}).setdefault(
                field if field in ("x", "y", "z") else "c", column
            )
    return {name: fields for name, fields in joints.items() if "x" in fields and "y" in fields}


def _without_zeros(points: Array) -> Array:
    """Trackers write a point that they lost as all zeros."""
    return np.where((points == 0).all(axis=-1, keepdims=True), np.nan, points)
