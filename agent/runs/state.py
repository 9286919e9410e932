"""Storing a State, a nested dict of JSON values and arrays, as an .npz file with no pickle in it.

The member `state.json` holds the format, the JSON values, and the place of each array among them.
"""

import io
import json
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from ontogeny.agent.runs.durable import Damaged, require_format
from ontogeny.hardware.documents import BadInput

State = dict[str, Any]
FORMAT = 1
MAX_BYTES = 2**30
_UNREADABLE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # the archive
    *(ValueError, LookupError, TypeError, MemoryError, SyntaxError, TokenError),  # its members
)


def encode(state: State, compress: bool = False) -> bytes:
    """Return a State's file. Equal states give equal bytes; tuples come back as lists."""
    arrays: list[tuple[list[str | int], np.ndarray]] = []
    values = _without_arrays(state, [], arrays)
    index = {"format": FORMAT, "arrays": [place for place, _ in arrays], "values": values}
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("state.json"), json.dumps(index), method)
        for number, (_, array) in enumerate(arrays):
            member = io.BytesIO()
            np.save(member, array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{number}.npy"), member.getvalue(), method)
    return file.getvalue()


def decode(content: bytes, source: Path) -> State:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise _too_large(source)
            index = json.loads(archive.read("state.json"))
            require_format(source, index["format"], FORMAT)
            state = dict(index["values"])
            for number, place in enumerate(index["arrays"]):
                holder: Any = state
                for step in place[:-1]:
                    holder = holder[step]
                member = io.BytesIO(archive.read(f"{number}.npy"))
                holder[place[-1]] = np.lib.format.read_array(member, allow_pickle=False)
            return state
    except _UNREADABLE as error:
        raise Damaged(source, error) from error


def load(path: Path) -> State:
    if path.stat().st_size > MAX_BYTES:
        raise _too_large(path)
    return decode(path.read_bytes(), path)


def _too_large(source: Path) -> BadInput:
    return BadInput(f"{source}: holds more than {MAX_BYTES >> 30} GiB, which no brain does")


def _without_arrays(
    value: Any, place: list[str | int], arrays: list[tuple[list[str | int], np.ndarray]]
) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        arrays.append((place, value))
        return None
    if isinstance(value, list | tuple):
        return [_without_arrays(item, [*place, at], arrays) for at, item in enumerate(value)]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _without_arrays(item, [*place, key], arrays) for key, item in value.items()}
    raise BadInput(
        f"cannot save {'.'.join(map(str, place))} ({type(value).__name__}); stored state holds "
        "only numbers, text, lists, arrays of numbers, and dicts whose keys are text"
    )
