"""A physical robot's cameras, which hand over their latest frame and never wait."""

import threading
from collections.abc import Sequence
from contextlib import closing
from typing import Protocol

import cv2
import numpy as np

from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.interface import Array, Frame, Image
from ontogeny.hardware.sources.webcam import read_webcam

_THUMBNAIL = (16, 12)


class Camera(Protocol):
    def latest(self) -> Frame:
        """Return the newest frame, timed by its arrival: its age is how long ago that was."""

    def close(self) -> None: ...


class OpenCVCamera:
    def __init__(self, device: int | str) -> None:
        self._open = True
        frames = read_webcam(device)
        try:
            self._newest = next(frames)
        except BadInput as error:
            raise BadInput(
                f"camera {device} gives no picture; check that it is plugged in, allowed and not "
                "in use. `ontogeny doctor --driver MAKE` pictures each camera with its number"
            ) from error

        def keep_up() -> None:
            with closing(frames):
                for arrived, image in frames:
                    if not self._open:
                        return
                    # A hung camera may repeat its last picture. A live one's noise always differs.
                    if not np.array_equal(image[::8], self._newest[1][::8]):
                        self._newest = arrived, image

        self._thread = threading.Thread(target=keep_up, name=f"camera {device}", daemon=True)
        self._thread.start()

    def latest(self) -> Frame:
        arrived, image = self._newest
        return Frame(arrived, lambda: _four_by_three(image))

    def close(self) -> None:
        self._open = False
        self._thread.join(1.0)


def _four_by_three(image: Image) -> Image:
    height, width = image.shape[:2]
    top, left = max(height - width * 3 // 4, 0) // 2, max(width - height * 4 // 3, 0) // 2
    return np.ascontiguousarray(image[top : height - top, left : width - left])


def thumbnail(image: Image) -> str:
    """Return a picture as 192 hexadecimal digits of brightness."""
    small = cv2.resize(
        cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), _THUMBNAIL, None, 0, 0, cv2.INTER_AREA
    )
    return "".join(f"{level // 16:x}" for level in small.ravel().tolist())


def refuse_swapped(images: Sequence[Image], views: Sequence[str]) -> None:
    """Raise if each camera shows what the other one did. Their numbers change between boots."""
    if not all(views):
        return
    now, then = ([_levels(view) for view in each] for each in (map(thumbnail, images), views))
    # What the two views share, such as the light and a new toy, cancels in their difference.
    apart_now, apart_then = now[0] - now[1], then[0] - then[1]
    likeness = (
        apart_now @ apart_then / (np.linalg.norm(apart_now) * np.linalg.norm(apart_then) + 1e-9)
    )
    if likeness < -0.15:
        raise BadInput(
            "the left and right cameras have changed places since the body was recorded; "
            "exchange the two `device` entries in its file"
        )


def _levels(view: str) -> Array:
    levels = np.array([int(digit, 16) for digit in view], float)
    return (levels - levels.mean()) / (levels.std() + 1e-9)
