"""Writing the log's tables as CSV and JSON Lines, and its pictures as files."""

import csv
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

from ontogeny.agent.runs import tables
from ontogeny.agent.runs.durable import PARTIAL
from ontogeny.agent.runs.reader import Log, Row
from ontogeny.hardware.documents import BadInput

_FORMS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


def save(
    log: Log, table: str | None, stretches: Sequence[range], form: str | None, out: Path
) -> list[Row]:
    """Write one table to a file, or tables into a folder. Return what went where."""
    implied = _FORMS.get(out.suffix.lower())
    if out.is_dir() or not out.suffix:
        form = form or "csv"
        files = {name: out / f"{name}.{form}" for name in ([table] if table else tables.NAMES)}
    elif implied and form in (None, implied):
        form, files = implied, {table or "ticks": out}
    else:
        endings = f".{form}" if form else ".csv or .jsonl"
        raise BadInput(f"{out}: give --out a name that ends in {endings}, or a folder")
    written = []
    for name, path in files.items():
        tables.require(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(path.name + PARTIAL)
        try:
            with partial.open("w", encoding="utf-8", newline="") as file:
                count = write(log, name, stretches, form, file)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        written.append({"table": name, "file": str(path), "rows": count})
    return written


def write(log: Log, table: str, stretches: Sequence[range], form: str | None, file: TextIO) -> int:
    """Stream a table as `csv` (the default), `jsonl` or one `json` object, and count its rows."""
    rows, count = tables.rows(log, table, stretches), 0
    if form == "json":
        file.write(f'{{"table": "{table}", "rows": [')
        for count, row in enumerate(rows, 1):
            file.write(", " * (count > 1) + json.dumps(row))
        file.write("]}\n")
    elif form == "jsonl":
        for row in rows:
            file.write(json.dumps(row) + "\n")
            count += 1
    else:
        names, writer = tables.columns(log, table), csv.writer(file, lineterminator="\n")
        writer.writerow(map(as_cell, names))
        for row in rows:
            writer.writerow([as_cell(row.get(name)) for name in names])
            count += 1
    return count


def frames(log: Log, ticks: Sequence[int], folder: Path) -> list[Path]:
    """Save the pictures kept at some ticks, as they are stored."""
    folder.mkdir(parents=True, exist_ok=True)
    saved = []
    for tick in ticks:
        query = "SELECT left_jpeg, right_jpeg FROM frames WHERE tick = ? AND aside = ?"
        for pair in log.fetch(query, tick, log.aside):
            for side in ("left", "right"):
                saved.append(folder / f"tick-{tick}-{side}.jpg")
                saved[-1].write_bytes(pair[f"{side}_jpeg"])
    return saved


def as_cell(value: Any) -> Any:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False) if value else ""
    if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return value
