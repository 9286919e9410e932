"""Recorded joint positions, and the plumbing that their readers share."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ontogeny.hardware.documents import BadInput, Problem
from ontogeny.hardware.interface import Array

MAX_BYTES = 1_000_000_000
MAX_SECONDS = 4 * 3600
MAX_FRAMES = 2_000_000
DEFAULT_FPS = 30.0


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
    if path.stat().st_size > MAX_BYTES:
        raise refuse(path, f"larger than {MAX_BYTES // 10**6} MB; cut it into shorter clips")
    try:
        return path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise refuse(path, "not UTF-8 text; save it again as UTF-8") from None


def clock(path: Path, times: Array, lines: list[int] | None = None) -> Array:
    """Check a recording's times [s], and start them at zero."""
    if not len(times):
        raise refuse(path, "it holds no frames")
    if len(times) > MAX_FRAMES:
        raise refuse(path, f"more than {MAX_FRAMES} frames; cut it into shorter clips")
    wrong = ~np.isfinite(times)
    wrong[1:] |= np.diff(times) <= 0
    if wrong.any():
        line = lines[int(wrong.argmax())] if lines else None
        fault = "is no later than the last" if np.isfinite(times[wrong][0]) else "is missing"
        raise refuse(path, f"this frame's time {fault}; times must increase", line)
    if times[-1] - times[0] > MAX_SECONDS:
        raise refuse(path, f"longer than {MAX_SECONDS // 3600} hours; are its times in seconds?")
    return times - times[0]
