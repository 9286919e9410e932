"""Video files, read upright and on their own clock, and written for people to watch."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from ontogeny.hardware.interface import Image
from ontogeny.hardware.sources.motion import DEFAULT_FPS, MAX_SECONDS, refuse

SUFFIXES = (".mp4", ".mkv", ".mov", ".webm", ".avi", ".m4v")
MAX_SIDE = 8192
LONGEST_SIDE = 1280
"""Larger pictures are shrunk to this [px] as they are decoded."""
_SLACK = 1.0
"""[s] By which a whole file may fall short of the length that it announces."""

# Naming the containers keeps a playlist that is dressed as a video from opening other files.
_OPTIONS = {"format_whitelist": "mov,mp4,matroska,webm,avi"}


def read_video(
    path: Path, longest: int = LONGEST_SIDE, gap: float = 0.0
) -> Iterator[tuple[float, Image]]:
    """Yield each frame's time [s] from the first, and its RGB picture as a player shows it.

    A frame that comes less than `gap` seconds after the last one yielded is passed over.
    """
    count, first, last, due = 0, None, -1.0, 0.0
    try:
        with path.open("rb") as file, av.open(file, "r", container_options=_OPTIONS) as container:
            if not container.streams.video:
                raise refuse(path, "it has no picture track")
            stream = container.streams.video[0]
            if max(stream.width, stream.height) > MAX_SIDE:
                raise refuse(path, f"its pictures are over {MAX_SIDE} pixels wide or high")
            period = 1 / float(stream.average_rate or DEFAULT_FPS)
            for frame in _frames(path, container, stream):
                stamp = count * period if frame.pts is None else frame.time
                first = stamp if first is None else first
                # AVI stamps frames in the order of decoding, so its times can step backwards.
                in_order = container.format.name != "avi" and stamp - first > last
                last = stamp - first if in_order else last + period if count else 0.0
                if last > MAX_SECONDS:
                    raise refuse(path, f"longer than {MAX_SECONDS // 3600} hours")
                count += 1
                if last >= due:
                    due = last + gap
                    yield last, _upright(frame, float(stream.sample_aspect_ratio or 1), longest)
    except av.FFmpegError as error:
        what = f"damaged after {last:.1f} s" if count else "not a video that can be read"
        raise refuse(path, f"{what} ({error.strerror})") from None
    if not count:
        raise refuse(path, "it holds no frames")


def _frames(
    path: Path, container: InputContainer, stream: av.VideoStream
) -> Iterator[av.VideoFrame]:
    """Decode the stream. A Matroska file that is cut short raises no error, so measure it."""
    held = 0.0
    for packet in container.demux():  # of every track, since the sound may outlast the pictures
        if packet.pts is not None and packet.time_base:
            held = max(held, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if packet.stream is stream:
            yield from stream.decode(packet)
    announced = (container.duration or 0) / av.time_base
    if "matroska" in container.format.name and held < announced - _SLACK:
        raise refuse(path, f"it announces {announced:.1f} s but holds {held:.1f}; is it cut short?")


def _upright(frame: av.VideoFrame, pixel_aspect: float, longest: int) -> Image:
    size = np.array([frame.width * pixel_aspect, frame.height])
    width, height = np.maximum(1, size * min(1, longest / size.max())).round().astype(int)
    picture = frame.to_ndarray(
        format="rgb24", width=int(width), height=int(height), interpolation="AREA"
    )
    return np.ascontiguousarray(np.rot90(picture, round(frame.rotation / 90)), dtype=np.uint8)


@contextmanager
def video_writer(path: Path, fps: float) -> Iterator[Callable[[Image], None]]:
    """Give a function that adds an RGB picture to an H.264 video. Their sizes must be even."""
    with path.open("wb") as file, av.open(file, "w", format=_container(path)) as container:
        rate = Fraction(fps).limit_denominator(1001)
        stream = container.add_stream("h264", rate, options={"preset": "veryfast"})

        def add(picture: Image) -> None:
            if not stream.codec_context.is_open:
                stream.height, stream.width = picture.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))

        try:
            yield add
        finally:  # what was drawn before an interruption can still be watched
            if stream.codec_context.is_open:
                container.mux(stream.encode())


def _container(path: Path) -> str:
    return {".mkv": "matroska", ".mov": "mov", ".avi": "avi"}.get(path.suffix.lower(), "mp4")
