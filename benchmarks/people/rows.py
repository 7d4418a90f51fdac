"""Which rows of the shared text files the benchmark holds, drawn and split at random."""

import csv
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..prompts.case import HALVES

SEED = 15
FOLDER = Path(__file__).parents[3] / "shared" / "data" / "text"
FILES = _PEOPLE, _CORRECTIONS = "people.csv", "corrections.csv"
SOURCES = {"animation catalogue": 80, "action label": 70, "screenplay": 90, "exercise": 70, "yoga": 29}
"""How many rows of people.csv are drawn from each. Yoga has no more."""
CORRECTIONS = 150


@dataclass(frozen=True)
class Row:
    id: int
    text: str
    source: str = "correction"


def descriptions(half: str, folder: Path = FOLDER) -> list[Row]:
    rows = _read(folder / _PEOPLE)
    by_source = {source: [row for row in rows if row.source == source] for source in SOURCES}
    return [row for source, count in SOURCES.items() for row in _drawn(by_source[source], count, half)]


def corrections(half: str, folder: Path = FOLDER) -> list[Row]:
    return _drawn(_read(folder / _CORRECTIONS), CORRECTIONS, half)


def _read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return [Row(**record | {"id": int(record["id"])}) for record in csv.DictReader(file)]


def _drawn(rows: Sequence[Row], count: int, half: str) -> list[Row]:
    """A sample comes in random order, so the halves take its rows in turn."""
    sample = random.Random(SEED).sample(rows, count)
    return sorted(sample[HALVES.index(half) :: len(HALVES)], key=lambda row: row.id)
