"""The kinds of file that can hold a demonstration, and what is plain without decoding one."""

import codecs
import re
from dataclasses import dataclass
from pathlib import PurePath

from ontogeny.hardware.documents import BadInput, Problem

MAX_VIDEO_BYTES = 500_000_000
MAX_MOTION_BYTES = 100_000_000
MAX_TREE_BYTES = 200_000
HEAD_BYTES = 4096


@dataclass(frozen=True)
class Medium:
    name: str
    suffixes: tuple[str, ...]
    holds: tuple[str, ...]
    most_bytes: int


VIDEO = Medium(
    "video", (".mp4", ".mkv", ".mov", ".webm", ".avi", ".m4v"), ("gesture", "task"), MAX_VIDEO_BYTES
)
MOTION = Medium(
    "motion file", (".bvh", ".trc", ".csv", ".tsv", ".json", ".zip"), ("gesture",), MAX_MOTION_BYTES
)
TREE = Medium("YAML file", (".yaml", ".yml"), ("tree", "gesture"), MAX_TREE_BYTES)
MEDIA = {suffix: medium for medium in (VIDEO, MOTION, TREE) for suffix in medium.suffixes}

_BEGINNINGS = {
    **dict.fromkeys(
        VIDEO.suffixes,
        (
            rb"(?s)\A(....(ftyp|moov|mdat|free|wide|skip|pnot)|\x1aE\xdf\xa3|RIFF....AVI)",
            "not a video: it begins as no MP4, QuickTime, Matroska, WebM or AVI file does",
        ),
    ),
    ".zip": (rb"\APK", "not a zip file"),
    ".bvh": (rb"(?i)\bROOT\b", "not a BVH file: it does not begin with a HIERARCHY and its ROOT"),
    ".trc": (rb"(?i)frame *#", "not a TRC file: no row starts with 'Frame#'"),
    ".json": (rb"\A(\xef\xbb\xbf)?\s*[\[{]", "not OpenPose's JSON: it begins with neither { nor ["),
}


class UnknownMedium(BadInput):
    pass


class TooLarge(BadInput):
    pass


def medium_of(source: str) -> Medium:
    if medium := MEDIA.get(suffix_of(source)):
        return medium
    message = f"not a kind of file that can be shown; these are: {', '.join(MEDIA)}"
    raise UnknownMedium(Problem(source, None, message))


def suffix_of(source: str) -> str:
    return PurePath(source).suffix.lower()


def check_size(source: str, size: int) -> None:
    medium = medium_of(source)
    if size > medium.most_bytes:
        message = f"a {medium.name} may be at most {medium.most_bytes / 1e6:g} MB; shorten it"
        raise TooLarge(Problem(source, None, message))


def check_beginning(source: str, head: bytes) -> None:
    """Refuse a file whose first `HEAD_BYTES` show that it is not what its name says."""
    suffix = suffix_of(source)
    if not head.strip():
        raise BadInput(Problem(source, None, "it is empty"))
    if suffix not in (*VIDEO.suffixes, ".zip"):
        try:
            codecs.getincrementaldecoder("utf-8")().decode(head)
        except UnicodeDecodeError:
            raise BadInput(Problem(source, None, "not UTF-8 text; save it as UTF-8")) from None
    pattern, otherwise = _BEGINNINGS.get(suffix, (b"", ""))
    if not re.search(pattern, head):
        raise BadInput(Problem(source, None, otherwise))
