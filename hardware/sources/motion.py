"""Recorded joint positions, and the plumbing that their readers share."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ontogeny.hardware.documents import BadInput, Problem
from ontogeny.hardware.interface import Array

MAX_BYTES = 250_000_000
MAX_SECONDS = 4 * 3600
MAX_FRAMES = 500_000
MIN_RATE, MAX_RATE = 0.3, 5000
"""[Hz] Outside these, a recording's times are in some other unit than seconds."""
DEFAULT_FPS = 30.0
_MAX_LINES = 2 * MAX_FRAMES + 20_000
"""Room for a header, and for the blank line after each that a careless writer leaves."""


@dataclass(frozen=True)
class Motion:
    """Joints by their standard names, each as frames x people x 2 [px, y down] or 3 (any unit).

    A joint that was not seen is NaN. Times [s] start at zero and increase.
    """

    times: Array
    joints: dict[str, Array]
    assumed_fps: float | None = None
    """The rate taken for a file that has no clock, when the user gave none."""

    @property
    def dimensions(self) -> int:
        return int(next(iter(self.joints.values())).shape[-1])


def refuse(path: Path, message: str, line: int | None = None) -> BadInput:
    return BadInput(Problem(str(path), line, message))


def read_lines(path: Path) -> list[str]:
    check_size(path, path.stat().st_size)
    with as_text(path), path.open(encoding="utf-8-sig") as file:
        lines = list(itertools.islice(file, _MAX_LINES + 1))
    if len(lines) > _MAX_LINES:
        check_count(path, len(lines))
    return lines


@contextmanager
def as_text(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise refuse(path, "not UTF-8 text; save it again as UTF-8") from None


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise refuse(path, f"larger than {MAX_BYTES // 10**6} MB; cut it into shorter clips")


def check_count(path: Path, frames: int) -> None:
    if frames > MAX_FRAMES:
        raise refuse(path, f"more than {MAX_FRAMES:,} frames; cut it into shorter clips")


def clock(path: Path, times: Array, lines: list[int] | None = None) -> Array:
    """Check a recording's times [s], and start them at zero."""
    if not len(times):
        raise refuse(path, "it holds no frames")
    wrong = ~np.isfinite(times)
    wrong[1:] |= times[1:] <= times[:-1]
    if wrong.any():
        line = lines[int(wrong.argmax())] if lines else None
        fault = "is no later than the last" if np.isfinite(times[wrong][0]) else "is missing"
        raise refuse(path, f"this frame's time {fault}; times must increase", line)
    unit = "give its times in seconds, or in a CSV name their unit, as in time_ms"
    if times[-1] > times[0] + MAX_SECONDS:
        raise refuse(path, f"longer than {MAX_SECONDS // 3600} hours; cut it, or {unit}")
    step = float(np.median(np.diff(times))) if len(times) > 1 else 1.0
    if not MIN_RATE <= 1 / step <= MAX_RATE:
        raise refuse(path, f"its frames are {step:.3g} s apart; {unit}")
    return times - times[0]
