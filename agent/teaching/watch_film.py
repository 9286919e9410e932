"""The tracks and events of a demonstration, drawn on its own pictures."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ontogeny.agent.teaching.watch_sources import Showing
from ontogeny.hardware.interface import Image
from ontogeny.hardware.sources.video import video_writer

_Box = tuple[int, int, int]
"""A label's left, right and baseline [px]."""
_SIDE, _ROW = 960, 24
_TRAIL_S, _FLASH_S = 1.5, 1.0
_INKS = (
    (255, 196, 0),
    (0, 200, 255),
    (255, 90, 160),
    (110, 230, 90),
    (255, 130, 50),
    (180, 140, 255),
)


def film(showing: Showing, events: Sequence[Mapping[str, Any]], path: Path) -> None:
    frames = iter(showing.frames())
    opening = list(islice(frames, 30))
    period = float(np.median(np.diff([time for time, _ in opening])))
    size = np.maximum(np.array(showing.size) * _SIDE // max(showing.size) // 2 * 2, 2)
    times = np.array([moment.time for moment in showing.demonstration.moments])
    written = 0
    with video_writer(path, min(1 / max(period, 1e-3), 60)) as add:
        for time, picture in chain(opening, frames):
            # Frames are repeated or dropped, so that a source of uneven rate keeps its times.
            while written * max(period, 1 / 60) <= time - opening[0][0] + period / 2:
                canvas = np.asarray(cv2.resize(picture, size.tolist()), np.uint8)
                _draw(canvas, showing, times, time, events)
                add(canvas)
                written += 1


def _draw(
    canvas: Image, showing: Showing, times: Any, time: float, events: Sequence[Mapping[str, Any]]
) -> None:
    size, now = np.array(canvas.shape[1::-1]), int(np.abs(times - time).argmin())
    shown, captions, taken = showing.demonstration, [], list[_Box]()
    for number, (name, shares) in enumerate(shown.pixels.items()):
        ink = _INKS[number % len(_INKS)]
        own = [event for event in events if event["object"] == name and event["t"] <= time]
        trail = shares[np.searchsorted(times, time - _TRAIL_S) : now + 1] * size
        trail = trail[np.isfinite(trail[:, 0])].round().astype(np.int32)
        if own:
            cv2.polylines(canvas, [trail], False, ink, 2, cv2.LINE_AA)
        if np.isfinite(shares[now, 0]):
            x, y = (shares[now] * size).round().astype(int).tolist()
            carried = bool(own) and own[-1]["kind"] == "grasp"
            cv2.circle(canvas, (x, y), 8, ink, cv2.FILLED if carried else 2, cv2.LINE_AA)
            _label(canvas, name, (x + 12, y - 8), ink, taken)
        for event in own:
            if time - event["t"] < _FLASH_S:
                where = (np.array(event["xy"]) / showing.size * size).round().astype(int).tolist()
                cv2.circle(canvas, where, 20 + round(25 * (time - event["t"])), ink, 2, cv2.LINE_AA)
            captions.append((event["t"], f"{event['t']:.1f} s  {event['kind']} {name}", ink))
    for row, (_, text, ink) in enumerate(sorted(captions)[-4:]):
        _label(canvas, text, (8, 22 + _ROW * row), ink, [])


def _label(
    canvas: Image, text: str, at: tuple[int, int], ink: tuple[int, int, int], taken: list[_Box]
) -> None:
    """Write near `at`, in the first row towards the middle that no label in `taken` has."""
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.55, 1)
    x, y = max(min(at[0], canvas.shape[1] - width - 4), 4), max(at[1], height + 4)
    step = _ROW if y < len(canvas) / 2 else -_ROW
    while height + 4 <= y + step < len(canvas) and any(
        x < right + 6 and left < x + width + 6 and abs(y - base) < _ROW
        for left, right, base in taken
    ):
        y += step
    taken.append((x, x + width, y))
    canvas[y - height - 3 : y + 6, x - 3 : x + width + 3] //= 4
    cv2.putText(canvas, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.55, ink, 1, cv2.LINE_AA)
