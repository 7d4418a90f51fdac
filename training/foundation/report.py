"""What evaluations share: the model to measure, and the tables of results."""

import json
from collections.abc import Mapping
from pathlib import Path

from ...core.errors import PosewrightError
from ...core.formats.files import replacing
from ...core.runtime import Runtime

Table = Mapping[str, Mapping[str, float]]
"""Rows by name, each with its figures by column."""


def runtime_with(network: str, folder: Path | None, device: str = "cpu") -> Runtime:
    """For a folder that holds `network` itself. A plain runtime would have the shipped one measured in its place."""
    if folder and not (folder / f"{network}.onnx").is_file():
        raise PosewrightError(f"{folder} holds no {network}.onnx: run `posewright-train export {network}` first.")
    return Runtime(folder, device)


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
