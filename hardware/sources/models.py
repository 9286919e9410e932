"""Google's BlazePose files (Apache-2.0): from a folder, the cache, or fetched once."""

from __future__ import annotations

import hashlib
import http.client
import os
import subprocess
import sys
import tempfile
import urllib.request
import zipfile
from collections.abc import Callable
from pathlib import Path

import platformdirs

from ontogeny.hardware.documents import BadInput

PUBLISHED_AT = "https://storage.googleapis.com/mediapipe-assets/"
WHEEL = "mediapipe==0.10.21"
DETECTOR = "pose_detection.tflite"
FULL, HEAVY = "pose_landmark_full.tflite", "pose_landmark_heavy.tflite"
SHA256 = {
    DETECTOR: "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
    FULL: "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    HEAVY: "59e42d71bcd44cbdbabc419f0ff76686595fd265419566bd4009ef703ea8e1fe",
}
IN_WHEEL = (DETECTOR, FULL)
MAX_BYTES = 64_000_000


def cache_folder() -> Path:
    return platformdirs.user_cache_path("ontogeny", appauthor=False) / "models"


def pose_models(
    size: str, folder: Path | None, announce: Callable[[str], None]
) -> tuple[bytes, bytes]:
    """Return the detector and the `full` or `heavy` landmarker. With `folder`, fetch nothing."""
    names = (DETECTOR, HEAVY if size == "heavy" else FULL)
    detector, landmarker = (
        _from_folder(folder, name) if folder else _from_cache(name, announce) for name in names
    )
    return detector, landmarker


def unpack_wheel(folder: Path) -> None:
    """Fetch Google's wheel with the user's own pip, and keep its models. None of it is run."""
    with tempfile.TemporaryDirectory() as scratch:
        # Every platform's wheel has the same models, so ask for one that is known to exist.
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-input"]
        command += ["--only-binary=:all:", "--python-version=3.11"]
        command += ["--platform=manylinux_2_28_x86_64", "--dest", scratch, WHEEL]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise OSError((done.stderr.strip().splitlines() or ["pip failed"])[-1])
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            for member in wheel.namelist():
                if (name := member.rpartition("/")[2]) in IN_WHEEL:
                    _keep(folder / name, wheel.read(member))


def _genuine(name: str, data: bytes) -> bool:
    return hashlib.sha256(data).hexdigest() == SHA256[name]


def _from_folder(folder: Path, name: str) -> bytes:
    path = folder / name
    if not path.is_file():
        raise BadInput(f"{folder} has no {name}; Google publishes it at {PUBLISHED_AT}{name}")
    if path.stat().st_size > MAX_BYTES or not _genuine(name, data := path.read_bytes()):
        raise BadInput(f"{path} is not the published file (its SHA-256 differs); fetch it again")
    return data


def _from_cache(name: str, announce: Callable[[str], None]) -> bytes:
    path = cache_folder() / name
    if path.is_file() and _genuine(name, data := path.read_bytes()):
        return data
    announce(f"Downloading Google's pose model (Apache-2.0) {PUBLISHED_AT}{name} to {path.parent}")
    try:
        with urllib.request.urlopen(PUBLISHED_AT + name, timeout=20) as response:
            _keep(path, response.read(MAX_BYTES))
    except (OSError, http.client.HTTPException) as first:
        advice = f"put {name} in a folder, and pass it as --models"
        if name not in IN_WHEEL:
            raise BadInput(f"cannot download {name} ({first}); {advice}") from None
        announce(f"That failed ({first}). Taking it from Google's {WHEEL} wheel (36 MB), with pip")
        try:
            unpack_wheel(path.parent)
        except (OSError, zipfile.BadZipFile) as second:
            raise BadInput(f"cannot download {name} ({first}; {second}); {advice}") from None
    return _from_folder(path.parent, name)


def _keep(path: Path, data: bytes) -> None:
    if not _genuine(path.name, data):
        raise OSError(f"the {path.name} that arrived has the wrong SHA-256")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.part")
    partial.write_bytes(data)
    partial.replace(path)
