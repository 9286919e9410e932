"""Keep one stereo pair from each stage, to show what the robot saw."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image, ImageDraw

from ontogeny.agent.runs.durable import replace

if TYPE_CHECKING:
    from ontogeny.agent.curriculum.school import News, School
    from ontogeny.hardware.interface import Image as Pixels

Detections = dict[str, list[list[float] | None]]
_GAP = 4


def sight_path(run: Path, stage_index: int) -> Path:
    """Stages are numbered here, since their names need not be fit for a file system."""
    return run / "sights" / f"{stage_index + 1}.jpg"


class SightKeeper:
    """It takes only pictures that the robot looked at anyway, so it cannot change a run."""

    def __init__(self, school: School) -> None:
        self._school = school
        self._best: tuple[tuple[Pixels, ...], Detections] | None = None
        school.agent.watchers.append(self._watch)

    def _watch(self, _notes: object) -> None:
        """Prefer the view with the most in it, and of those the latest."""
        being = self._school.being
        if being and being.images:
            seen = being.detections or {}
            if not self._best or len(seen) >= len(self._best[1]):
                self._best = being.images, seen

    def keep(self, news: News) -> None:
        best, self._best = self._best, None
        if best and news.turn and not news.turn.probe:
            index = self._school.progress.order.index(news.turn.stage)
            replace(sight_path(self._school.run.path, index), _marked(*best))


def _marked(images: tuple[Pixels, ...], detections: Detections) -> bytes:
    """Return the images side by side as a JPEG, with a ring round each thing that was noticed."""
    height, width = images[0].shape[:2]
    sheet = Image.new("RGB", ((width + _GAP) * len(images) - _GAP, height), "white")
    pen = ImageDraw.Draw(sheet)
    for eye, image in enumerate(images):
        left = eye * (width + _GAP)
        sheet.paste(Image.fromarray(image), (left, 0))
        for centres in detections.values():
            if centre := centres[eye]:
                middle = left + (width - 1) / 2 + centre[0], (height - 1) / 2 + centre[1]
                pen.circle(middle, width / 20, outline="white", width=max(1, width // 160))
    file = io.BytesIO()
    sheet.save(file, "JPEG", quality=85)
    return file.getvalue()
