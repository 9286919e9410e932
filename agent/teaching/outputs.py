"""Refusing at once the output files that could only fail, or do harm, after the work was done."""

from collections.abc import Iterable
from pathlib import Path

from ontogeny.hardware.documents import BadInput


def check_outputs(sources: Iterable[str], outs: Iterable[Path | None], video: Path | None) -> None:
    taken = {Path(source).resolve() for source in sources}
    for option, path in (*(("--out", out) for out in outs), ("--video", video)):
        if path is None:
            continue
        if path.is_dir() or not path.parent.is_dir():
            raise BadInput(f"{option} {path}: name a file in a folder that exists")
        if path.resolve() in taken:
            raise BadInput(f"{option} {path} would overwrite the source or the other output")
        taken.add(path.resolve())
    if video and video.suffix.lower() not in (".mp4", ".mkv", ".mov"):
        raise BadInput(f"--video {video}: end its name in .mp4, .mkv or .mov")
