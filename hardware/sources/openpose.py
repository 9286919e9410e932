"""Reads OpenPose's JSON: a folder or zip with a file a frame, or one file with a list of them."""

from __future__ import annotations

import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated

import numpy as np
from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, ValidationError

from ontogeny.hardware.interface import Array
from ontogeny.hardware.sources.joints import STANDARD, match_joints, needed_joints
from ontogeny.hardware.sources.motion import (
    DEFAULT_FPS,
    Motion,
    as_text,
    check_count,
    check_size,
    clock,
    refuse,
)

LEAST_CONFIDENCE = 0.15
MAX_KEYPOINTS = 1000
MAX_PEOPLE = 8
"""The largest in each frame are kept."""

# The keypoint numbers of STANDARD's joints.
_BODY_25 = (2, 3, 4, 9, 5, 6, 7, 12, 0)
_COCO_18 = (2, 3, 4, 8, 5, 6, 7, 11, 0)
_COCO_17 = (6, 8, 10, 12, 5, 7, 9, 11, 0)  # also how BODY_25B, Halpe and the whole-body sets begin
_LAYOUTS = {
    **dict.fromkeys((17, 26, 133, 135, 136), _COCO_17),
    15: _COCO_18[:-1],
    18: _COCO_18,
    33: (12, 14, 16, 24, 11, 13, 15, 23, 0),
}

_DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    OSError,
    RuntimeError,
    EOFError,
    ValueError,
)


class _Person(BaseModel):
    points: list[float | None] = Field(
        validation_alias=AliasChoices("pose_keypoints_2d", "pose_keypoints")
    )


class _Frame(BaseModel):
    people: list[_Person]


_ONE = TypeAdapter(_Frame)
_MANY = TypeAdapter(Annotated[list[_Frame], Field(fail_fast=True)])


def read_openpose(
    path: Path, given: Mapping[str, str], side: str = "right", fps: float | None = None
) -> Motion:
    frames: dict[int, list[Array]] = {}
    for name, data in _files(path):
        digits = re.findall(r"\d{1,15}", name.stem)
        first = int(digits[-1]) if digits else 0
        for number, frame in enumerate(_parse(name, data), first):
            if number in frames:
                raise refuse(name, f"a second frame {number}; keep one recording in a folder")
            frames[number] = _people(name, frame)
    numbers = sorted(frames)
    times = clock(path, np.array(numbers) / (fps or DEFAULT_FPS))
    sizes = {len(person) for people in frames.values() for person in people} or {18}
    if len(sizes) > 1:
        raise refuse(path, f"its people have different numbers of keypoints: {sorted(sizes)}")
    crowd = max(1, *map(len, frames.values()))
    points = np.full((len(numbers), crowd, sizes.pop(), 2), np.nan)
    for row, number in zip(points, numbers, strict=True):
        for place, person in enumerate(frames[number]):
            row[place] = person
    known = {joint: str(index) for joint, index in zip(STANDARD, _layout(points), strict=False)}
    names = [str(index) for index in range(points.shape[2])]
    found = match_joints(path, names, {**known, **given}, needed_joints(side, 2))
    joints = {name: points[:, :, index] for name, index in found.items()}
    return Motion(times, joints, None if fps else DEFAULT_FPS)


def _files(path: Path) -> Iterator[tuple[Path, bytes]]:
    def wanted(name: str) -> bool:  # macOS leaves a hidden twin beside each file
        return name.lower().endswith(".json") and not PurePosixPath(name).name.startswith(".")

    def check(sizes: list[int]) -> None:
        if not sizes:
            raise refuse(path, "it holds no OpenPose .json files")
        check_count(path, len(sizes))
        check_size(path, sum(sizes))

    if path.is_dir() or path.suffix.lower() != ".zip":
        files = [f for f in sorted(path.iterdir()) if wanted(f.name)] if path.is_dir() else [path]
        check([file.stat().st_size for file in files])
        yield from ((file, file.read_bytes()) for file in files)
        return
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if wanted(member.filename)]
            check([member.file_size for member in members])
            yield from ((path / m.filename.lstrip("/"), archive.read(m)) for m in members)
    except _DAMAGED as error:
        raise refuse(path, f"cannot unpack it: {error}") from None


def _parse(name: Path, data: bytes) -> list[_Frame]:
    with as_text(name):
        text = data.decode("utf-8-sig")
    check_count(name, text.count('"people"'))
    try:
        many = text.lstrip().startswith("[")
        return _MANY.validate_json(text) if many else [_ONE.validate_json(text)]
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        detail = f"{where}: {first['msg']}" if where else first["msg"]
        raise refuse(name, f"not OpenPose's output ({detail})") from None


def _people(name: Path, frame: _Frame) -> list[Array]:
    people = []
    for person in frame.people:
        if len(person.points) % 3 or len(person.points) > 3 * MAX_KEYPOINTS:
            each = f"each of up to {MAX_KEYPOINTS:,} keypoints"
            raise refuse(name, f"pose_keypoints_2d must hold x, y and confidence for {each}")
        values = np.array(person.points, dtype=float).reshape(-1, 3)
        seen = (values[:, 2] >= LEAST_CONFIDENCE) & np.isfinite(values).all(axis=1)
        if seen.any():
            people.append(np.where(seen[:, None], values[:, :2], np.nan))
    if len(people) > 1:
        people.sort(key=lambda points: -np.nanstd(points, axis=0).sum())
    return people[:MAX_PEOPLE]


def _layout(points: Array) -> tuple[int, ...]:
    """Tell BODY_25 from BODY_25B by the former's neck, which lies midway between the shoulders."""
    if points.shape[2] != 25:
        return _LAYOUTS.get(points.shape[2], ())
    neck, right, left = (points[:, :, index] for index in (1, 2, 5))
    off = np.linalg.norm(neck - (right + left) / 2, axis=-1)
    width = np.linalg.norm(right - left, axis=-1)
    return _BODY_25 if (off < 0.2 * width).sum() > (off >= 0.2 * width).sum() else _COCO_17
