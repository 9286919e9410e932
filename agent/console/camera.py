"""A browser's webcam: its pictures are decoded and tracked in a process of their own."""

from __future__ import annotations

import io
import multiprocessing
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontogeny.agent.console.kin import follow_parent
from ontogeny.agent.runtime.courtesy import give_way
from ontogeny.hardware.documents import BadInput

if TYPE_CHECKING:
    from ontogeny.skills.people.keypoints import Image

MAX_FRAME_SIDE = 4096
_TRACKED_SIDE = 960
NOTICE, READY, ERROR, SEEN = "notice", "ready", "error", "seen"


class Camera:
    """It says `NOTICE`s and then `READY`, and then answers each picture with `SEEN` or `ERROR`."""

    def __init__(self, models: Path | None) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_track, args=(far_end, models), daemon=True)
        with far_end:
            self._process.start()

    def listen(self) -> tuple[str, Any]:
        try:
            kind, what = self._pipe.recv()
        except (EOFError, OSError):
            raise Blind("the tracker has stopped; switch the camera on again") from None
        if kind == ERROR:
            raise BadInput(what)
        return kind, what

    def look(self, time: float, jpeg: bytes) -> Any:
        """Return the person's keypoints, if any, and the picture's width and height."""
        with suppress(OSError):  # `listen` will say so
            self._pipe.send((time, jpeg))
        return self.listen()[1]

    def close(self) -> None:
        self._process.kill()


class Blind(Exception):
    """No more pictures can be tracked."""


def _track(pipe: Any, models: Path | None) -> None:
    follow_parent()
    give_way()
    from ontogeny.hardware.sources.models import pose_models
    from ontogeny.skills.people.blazepose import BlazePose
    from ontogeny.skills.people.tracker import NetworkTracker

    try:
        files = pose_models("full", models, lambda notice: pipe.send((NOTICE, notice)))
    except BadInput as error:
        pipe.send((ERROR, str(error)))
        return
    networks, shape = BlazePose(*files), None
    pipe.send((READY, None))
    with suppress(EOFError, OSError):
        while True:
            time, jpeg = pipe.recv()
            try:
                picture = _decoded(jpeg)
            except BadInput as error:
                pipe.send((ERROR, str(error)))
                continue
            if picture.shape != shape:
                tracker, shape = NetworkTracker(networks), picture.shape
            pipe.send((SEEN, (tracker.see(time, picture), picture.shape[1::-1])))


def _decoded(jpeg: bytes) -> Image:
    import numpy as np
    from PIL import Image as Pictures

    too_large = BadInput(f"a frame is at most {MAX_FRAME_SIDE} pixels wide and high")
    try:
        with Pictures.open(io.BytesIO(jpeg), formats=["JPEG"]) as picture:
            if max(picture.size) > MAX_FRAME_SIDE:
                raise too_large
            picture.thumbnail((_TRACKED_SIDE, _TRACKED_SIDE))
            return np.asarray(picture.convert("RGB"))
    except Pictures.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError):
        raise BadInput("that frame is not a whole JPEG picture") from None
