"""Numbers as spreadsheets save them: any separator, either decimal mark, a title above."""

from __future__ import annotations

import csv
import itertools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ontogeny.hardware.interface import Array
from ontogeny.hardware.sources.motion import read_lines, refuse

HEADER_WITHIN = 50
MAX_COLUMNS = 20_000
_BLANK = {"", "na", "n/a", "#n/a", "null", "none", "-"}
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_PLAIN = "save the numbers with no thousands separator, like 1234.5"
Row = tuple[int, list[str]]
"""A line's number, and its cells."""


@dataclass
class Table:
    path: Path
    separator: str
    header: list[str]
    text: list[str]
    start: int
    """The number of the last line above the data."""

    def rows(self) -> Iterator[Row]:
        """Yield each row of data that is not empty. Cells are not kept, for they fill memory."""
        below = itertools.islice(self.text, self.start, None)
        reader = csv.reader(below, delimiter=self.separator, skipinitialspace=True, strict=True)
        line = self.start
        try:
            for row in reader:
                if any(map(str.strip, row)) and not row[0].startswith(("# ", "```")):
                    yield line + 1, row
                line = self.start + reader.line_num
        except csv.Error as error:
            message = f"not a table ({error}); check the quotation marks in this row"
            raise refuse(self.path, message, line + 1) from None

    def skip_row(self, if_it: Callable[[list[str]], bool]) -> list[str]:
        """Take the first row out of the data, and return it, if it is a part of the header."""
        first = next(self.rows(), None)
        if not (first and if_it(first[1])):
            return []
        self.start = first[0]
        return first[1]

    def numbers(self, columns: list[int]) -> Array:
        """Return rows x columns, with NaN for what is blank. The columns are of one quantity."""
        numerals = _Numerals(self)
        cells = (numerals.read(line, row, at) for line, row in self.rows() for at in columns)
        values = np.fromiter(cells, float)
        numerals.check()
        return np.where(np.isfinite(values), values, np.nan).reshape(-1, len(columns))


class _Numerals:
    """Reads numbers, and keeps what they show about the meaning of their points and commas."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._first: dict[str, tuple[int, str]] = {}
        """The first cell with each mark."""
        self._surely_decimal = self._some_whole = False

    def read(self, line: int, row: list[str], column: int) -> float:
        cell = row[column].strip() if column < len(row) else ""
        try:
            number = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            if cell.lower() in _BLANK:
                return math.nan
            message = f"'{cell[:40]}' in column {column + 1} is not a number; write it like 1234.5"
            raise refuse(self._table.path, message, line) from None
        if mark := "." if "." in cell else "," if "," in cell else "":
            if mark not in self._first:
                self._first[mark] = line, cell
            self._surely_decimal = self._surely_decimal or not _GROUPED.fullmatch(cell)
        elif 0 < abs(number) < 1000:
            self._some_whole = True
        return number

    def check(self) -> None:
        """Refuse marks that may group thousands, as in a column of 420 and 1.054."""
        path, marks = self._table.path, self._first
        if len(marks) == 2:
            (_, one), (line, other) = marks.values()
            raise refuse(path, f"'{other}' and '{one}' have different marks; {_PLAIN}", line)
        for mark, (line, cell) in marks.items():
            usual = mark == "." and self._table.separator == ","
            if self._some_whole and not (self._surely_decimal or usual):
                either = f"{cell.replace(mark, '')} or {cell.replace(mark, '.')}"
                raise refuse(path, f"'{cell}' may be {either}; {_PLAIN}, or with 4 decimals", line)


def read_table(
    path: Path, header_in: Callable[[list[str], list[str]], list[str] | None], otherwise: str
) -> Table:
    """`header_in` is given a row and the one above, and returns their headings, if they are any."""
    text = read_lines(path)
    above: dict[str, list[str]] = {}
    for start, separator in itertools.product(range(min(len(text), HEADER_WITHIN)), "\t;,|"):
        if text[start].count(separator) >= MAX_COLUMNS:
            raise refuse(path, f"more than {MAX_COLUMNS:,} columns; keep one person's", start + 1)
        try:
            row = next(csv.reader([text[start]], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            continue  # With the wrong separator, a wide row is one cell, and too long for one.
        row = [cell.strip() for cell in row]
        if header := header_in(row, above.get(separator, [])):
            return Table(path, separator, header, text, start + 1)
        above[separator] = row
    raise refuse(path, f"its first {HEADER_WITHIN} lines have {otherwise}")
