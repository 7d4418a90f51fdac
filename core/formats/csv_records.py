"""CSV as spreadsheets save it and as people type it."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from .. import limits
from ..errors import PosewrightError
from .files import read_text


def read_lines(path: Path) -> list[str]:
    return io.StringIO(read_text(path, limits.PROMPT_FILE), newline=None).readlines()


def records(path: Path, lines: list[str], top: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each record, with the line that it starts on."""
    trimmed = (line.rstrip(" \n") + "\n" for line in lines[top:])
    reader = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = top + 1
    try:
        for cells in reader:
            yield number, cells
            number = top + 1 + reader.line_num
    except csv.Error as error:
        raise PosewrightError(f"Check the quotes in line {number} of {path.name}: {error}.") from error
