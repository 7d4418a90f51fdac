"""The paper's figures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib.figure import Figure
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from ...core.body.keypoints import KEYPOINTS, LINKS
from ...core.body.rotations import Array
from ...core.formats.files import replacing
from ...core.papers.wgan import SIDE
from .train import STAGES

_SIDES = [name[-1] for name in KEYPOINTS]
_COLOURS = [{"LL": "tab:blue", "RR": "tab:red"}.get(_SIDES[a] + _SIDES[b], "grey") for a, b in LINKS]
_CURVES = {
    "critic: generated poses": ("critic/generated", "validation/generated"),
    "critic: mismatched text": ("critic/mismatched", "validation/mismatched"),
    "critic: gradient norm": ("critic/slope",),
    "generator": ("generator/matched", "generator/interpolated"),
}


def grid(path: Path, keypoints: Array, labels: Sequence[str], headings: Sequence[str]) -> None:
    """Keypoints (rows, columns, 17, 3) with a label for each row and a heading for each column. Left is blue."""
    rows, columns = keypoints.shape[:2]
    figure = Figure(figsize=(2.4 + 1.2 * columns, 0.3 + 1.2 * rows), layout="constrained")
    cells = figure.subplots(rows, columns, squeeze=False)
    for cell, points in zip(cells.flat, keypoints.reshape(-1, 17, 3), strict=True):
        for ends, colour in zip(points[LINKS], _COLOURS, strict=True):
            if ends[:, 2].all():
                cell.plot(ends[:, 0], ends[:, 1], ".-", color=colour, markersize=3)
        cell.set(xlim=(0, SIDE), ylim=(SIDE, 0), xticks=[], yticks=[], aspect="equal")
    for cell, label in zip(cells[:, 0], labels, strict=True):
        cell.set_ylabel(fill(label, 30), rotation=0, ha="right", va="center", fontsize=8, parse_math=False)
    for cell, heading in zip(cells[0], headings, strict=True):
        cell.set_title(heading, fontsize=8)
    _save(figure, path)


def histograms(path: Path, distances: Mapping[str, Array]) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    plot = figure.subplots()
    for name, values in distances.items():
        plot.hist(np.ravel(values), bins=60, range=(0, 600), histtype="step", density=True, label=name)
    plot.set_xlabel("pose distance")
    plot.legend()
    _save(figure, path)


def losses(path: Path, runs: Sequence[Path]) -> None:
    """A row for each stage, from the runs' TensorBoard logs."""
    figure = Figure(figsize=(16, 7), layout="constrained")
    for stage, plots in zip(STAGES, figure.subplots(len(STAGES), len(_CURVES)), strict=True):
        logs = {short_name(r): EventAccumulator(str(r / stage)).Reload() for r in runs if (r / stage).is_dir()}
        for plot, (title, tags) in zip(plots, _CURVES.items(), strict=True):
            for index, (name, log) in enumerate(logs.items()):
                for tag, style in zip(tags, ("-", ":"), strict=False):
                    if tag in log.Tags()["scalars"]:
                        steps, values = zip(*((event.step, event.value) for event in log.Scalars(tag)), strict=True)
                        plot.plot(steps, values, style, color=f"C{index}", label=f"{name}: {tag}")
            plot.set_title(f"{stage}, {title}", fontsize=10)
            if plot.lines:
                plot.legend(fontsize=7)
            plot.set_visible(bool(plot.lines))
    _save(figure, path)


def short_name(folder: Path) -> str:
    """With its parent's, which tells lp/model from gp/model."""
    folder = folder.resolve()
    return f"{folder.parent.name}-{folder.name}".strip("-")


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as draft:
        figure.savefig(draft)
