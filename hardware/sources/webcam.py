"""A live camera, of which only the newest frame matters."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Generator
from pathlib import Path

import cv2
import numpy as np

from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Image

SILENCE_S = 3.0
"""A camera that sends nothing for this long is taken to be gone."""
_NAME = re.compile(r"(?:webcam|camera)(?::(\d{1,3}))?|(?:/dev/video)?(\d{1,3})", re.IGNORECASE)


def webcam_named(source: str) -> int | None:
    """Return the number of the camera that a source's name means, unless it is a file's."""
    match = None if Path(source).is_file() else _NAME.fullmatch(source)
    return int(match[1] or match[2] or 0) if match else None


def read_webcam(index: int | str) -> Generator[tuple[float, Image], None, None]:
    """Yield when a frame arrived (`time.monotonic`) and its RGB picture, until the camera stops.

    A thread empties the driver's queue, so a slow reader skips frames and never falls behind.
    """
    # OpenCV warns of each way that it tried in vain, which buries the one message below.
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    capture = cv2.VideoCapture(index)
    cv2.utils.logging.setLogLevel(level)
    newest: list[tuple[float, Image] | None] = []
    arrived, closing = threading.Condition(), threading.Event()

    def drain() -> None:
        while not closing.is_set():
            ok, picture = capture.read()
            with arrived:
                newest[:] = [(time.monotonic(), np.asarray(picture)) if ok else None]
                arrived.notify()
            if not ok:
                break
        capture.release()

    if not capture.isOpened():
        raise BadInput(
            f"cannot open webcam {index}; check that it is plugged in, allowed and not in use"
            + (f", or try webcam:{index + 1}" if isinstance(index, int) else "")
        )
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, 640)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 480)
    thread = threading.Thread(target=drain, name="webcam", daemon=True)
    thread.start()
    count = 0
    try:
        while True:
            with arrived:
                frame = newest.pop() if arrived.wait_for(lambda: newest, SILENCE_S) else None
            if frame is None:
                break
            count += 1
            yield frame[0], np.ascontiguousarray(frame[1][..., ::-1])
    finally:
        closing.set()
        thread.join(1.0)
    if not count:
        raise BadInput(f"webcam {index} sends no pictures; is another program using it?")
