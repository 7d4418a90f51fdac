"""The report of a batch run, as CSV or JSON: one record for each pose, and for each row that gave none."""

import csv
import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from .files import replacing

FORMAT = 1
SUFFIXES = (".csv", ".json")


@dataclass(frozen=True)
class Record:
    row: int
    status: str
    """`ok` or `error`."""
    prompt: str
    name: str
    armature: str
    frame: int | None
    seed: int
    sample: int
    understood: str
    message: str
    """The error, or any warnings."""


def write(path: Path, records: Sequence[Record]) -> None:
    with replacing(path) as draft:
        if path.suffix.lower() == ".json":
            document = {"format": FORMAT, "rows": [vars(record) for record in records]}
            draft.write_text(json.dumps(document, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
            return
        with draft.open("w", encoding="utf-8-sig", newline="") as file:  # the mark tells Excel the encoding
            writer = csv.writer(file)
            writer.writerow(field.name for field in fields(Record))
            writer.writerows(map(_inert, vars(record).values()) for record in records)


def _inert(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
