"""The CSV tables beside a folder's clips."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import PosewrightError
from ...core.formats.csv_records import read_lines, records
from ...core.limits import one_line


@dataclass(frozen=True)
class Row:
    cells: dict[str, str]
    place: str
    """Its line and file, for messages."""

    def text(self, column: str) -> str:
        return self.cells.get(column, "")

    def clip(self, column: str = "clip") -> str:
        """A clip is known by its file's name, with or without the suffix."""
        name = one_line(self.text(column))
        return name[:-4] if name.lower().endswith(".bvh") else name

    def number(self, column: str, default: float) -> float:
        """With a decimal point or comma; `default` for an empty cell."""
        if not (text := self.text(column)):
            return default
        try:
            if math.isfinite(number := float(text.replace(",", "."))):
                return number
        except ValueError:
            pass
        raise PosewrightError(f"The {column} in {self.place} must be a number, not {text[:40]!r}.")


def read_table(path: Path, *required: str) -> list[Row]:
    """The rows below the first one that has the `required` titles. Commas, semicolons or tabs part the cells."""
    lines = read_lines(path)
    for top, line in enumerate(lines):
        for delimiter in ",;\t":
            titles = ["_".join(re.findall("[a-z]+", title.lower())) for title in line.split(delimiter)]  # "End (s)"
            if set(required) <= set(titles) and len(titles) > 1:
                return _rows(path, lines, top + 1, titles, delimiter)
    raise PosewrightError(f"{path.name} needs a row of titles, with {' and '.join(map(repr, required))} among them.")


def _rows(path: Path, lines: list[str], start: int, titles: list[str], delimiter: str) -> list[Row]:
    rows = []
    for number, cells in records(path, lines, start, delimiter):
        place = f"line {number} of {path.name}"
        if "".join(cells[len(titles) :]).strip():
            raise PosewrightError(f"There are too many cells in {place}: put a text with {delimiter!r} in quotes.")
        rows.append(Row(dict(zip(titles, map(str.strip, cells), strict=False)), place))
    return [row for row in rows if any(row.cells.values())]
