"""The results of an evaluation."""

import json
from collections.abc import Mapping
from pathlib import Path

from ...core.formats.files import replacing

Table = Mapping[str, Mapping[str, float]]
"""Rows by name, each with its figures by column."""


def report(tables: Mapping[str, Table], folder: Path | None = None, digits: int = 1) -> None:
    """Print titled tables as Markdown, and keep them in `folder` as figures.json."""
    for title, rows in tables.items():
        columns = list(next(iter(rows.values())))
        print(f"\n{title}\n\n| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
        for name, row in rows.items():
            print(f"| {name} | {' | '.join(f'{row[column]:.{digits}f}' for column in columns)} |")
    if folder:
        with replacing(folder / "figures.json") as draft:
            draft.write_text(json.dumps(tables, indent=2))
