"""Filming a replay: a spectator's view, captioned with the tick and what the tree was doing."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ontogeny.agent.runs.durable import PARTIAL
from ontogeny.agent.runs.replay import Spectator
from ontogeny.hardware.clock import TICK_S
from ontogeny.hardware.documents import BadInput

if TYPE_CHECKING:
    from ontogeny.agent.runtime.being import Being
    from ontogeny.behaviours.engine.tree import Tree
    from ontogeny.hardware.interface import Image

WIDTH = 480
_SUFFIXES = (".mp4", ".mkv", ".mov")


@contextmanager
def camera(path: Path, first: int, every: int) -> Iterator[Spectator]:
    """Film each `every`th tick from `first`. The file takes its name only when it is whole."""
    from ontogeny.hardware.sources.video import video_writer

    if path.suffix.lower() not in _SUFFIXES:
        raise BadInput(f"{path}: give --video a name that ends in {', '.join(_SUFFIXES)}")
    if not path.parent.is_dir():
        raise BadInput(f"{path}: there is no folder {path.parent}")
    partial = path.with_name(f"{path.stem}{PARTIAL}{path.suffix}")
    try:
        with video_writer(partial, 1 / TICK_S) as add:

            def watch(tick: int, tree: Tree, being: Being | None) -> None:
                if being is None:
                    raise BadInput("this run had no robot to film; leave out --video")
                if tick >= first and (tick - first) % every == 0:
                    add(_captioned(being.picture(WIDTH), tick, tree))

            yield watch
        if partial.exists():
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _captioned(picture: Image, tick: int, tree: Tree) -> Image:
    import cv2

    tip = tree.root.tip() or tree.root
    lines = (
        f"tick {tick}   {tick * TICK_S:.1f} s   {Path(tree.name).stem}",
        f"{tip.name}: {tree.reason or tip.status.name.lower()}"[:64],
    )
    height, width = picture.shape[:2]
    frame = np.full((height + height % 2 + 44, width + width % 2, 3), 24, np.uint8)
    frame[:height, :width] = picture
    for row, line in enumerate(lines):
        corner = 8, height + 18 + 18 * row
        cv2.putText(frame, line, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.45, (235, 235, 235))
    return frame
