"""Tables 1 and 2 of the paper for any models, with its figures."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.body.rotations import Array
from ...core.errors import PosewrightError
from ...core.networks.sizes import WGAN_NOISE
from ...core.papers.wgan import Wgan
from ...core.runtime import SHIPPED
from ..data.coco import read_people
from ..foundation import Flags, option
from ..foundation.config import Device
from ..foundation.report import report, runtime_with
from . import plots
from .measures import Yardstick, placed
from .train import STAGES

_INTERPOLATED = (
    ("The man is standing on the beach", "The man is holding a surfboard"),
    ("The boy has a tennis racket in his hands", "The boy is going to serve the ball"),
    ("A woman is sitting on a bench", "A woman is skiing down a slope"),
)
_SHARES = np.linspace(0, 1, 5)


@dataclass(frozen=True, kw_only=True)
class EvaluateConfig(Flags):
    coco: Path = option(about="annotations_trainval2017.zip, or a folder with its JSON files")
    out: Path = option(about="folder for the tables and the plots")
    model: tuple[Path, ...] = option((SHIPPED,), "exported model folders, each a row of the tables")
    run: tuple[Path, ...] = option((), "runs whose losses to plot")
    draws: int = option(10, "samples for each validation caption")
    seed: int = option(0, "of the noise")
    device: Device = option("auto", "where the generator runs")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 2 <= self.draws <= 1000:
            raise PosewrightError("--draws must lie between 2, for a measure of diversity, and 1,000.")


def evaluate(config: EvaluateConfig) -> None:
    """Measure WGANs as the paper does, beside a random real pose and one constant pose."""
    for run in config.run:
        if not any((run / stage).is_dir() for stage in STAGES):
            raise PosewrightError(f"{run} holds no run of `train wgan`.")
    models = [Wgan(runtime_with("wgan", folder, config.device)) for folder in config.model]
    training, validation = (read_people(config.coco, split) for split in ("train", "val"))
    rows = {}
    for folder, wgan in zip(config.model, models, strict=True):
        name = "shipped" if folder == SHIPPED else plots.short_name(folder)
        yardstick = Yardstick.of(training, validation, wgan.vectors)
        noise = np.random.default_rng(config.seed).normal(size=(len(yardstick.captions) * config.draws, WGAN_NOISE))
        keypoints = wgan.keypoints(noise, yardstick.sentences.repeat(config.draws, 0), exact=False)
        keypoints = keypoints.reshape(-1, config.draws, 17, 3)
        rows[name] = yardstick.table_1(placed(keypoints)), yardstick.table_2(placed(keypoints))
        shown = np.concatenate([validation.captioned().keypoints[:8, None], keypoints[:8, :6]], 1)
        headings = ["real", *["generated"] * (shown.shape[1] - 1)]
        plots.grid(config.out / f"{name}-samples.png", shown, yardstick.captions[:8], headings)
        plots.histograms(config.out / f"{name}-distances.png", _pose_distances(*rows[name]))
        _plot_interpolations(wgan, config.out, name, config.seed)
    for name, samples in _baselines(yardstick, config).items():
        rows[name] = yardstick.table_1(samples), yardstick.table_2(samples)
    if config.run:
        plots.losses(config.out / "losses.png", config.run)
    titles = ("Table 1: against the training set", "Table 2: against the validation set")
    report({title: {name: _means(row[i]) for name, row in rows.items()} for i, title in enumerate(titles)}, config.out)


def _baselines(yardstick: Yardstick, config: EvaluateConfig) -> dict[str, Array]:
    shape = len(yardstick.captions), config.draws
    return {
        "a random real pose": np.random.default_rng(config.seed).choice(yardstick.training, shape),
        "the median pose": np.tile(np.median(yardstick.training, 0), (shape[0], 2, 1, 1)),
    }


def _means(columns: Mapping[str, Array]) -> dict[str, float]:
    return {name: float(values.mean()) for name, values in columns.items()}


def _pose_distances(training: Mapping[str, Array], validation: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{name}, training": values for name, values in training.items()} | {
        f"{name}, validation": validation[name] for name in ("nearest", "ground truth", "all")
    }


def _plot_interpolations(wgan: Wgan, out: Path, name: str, seed: int) -> None:
    """Figures 7 and 13: the text moves under fixed noise, and the noise under fixed text."""
    texts = np.stack([wgan.vectors(pair) for pair in _INTERPOLATED])
    noise = np.random.default_rng(seed).normal(size=(len(texts), 2, WGAN_NOISE))
    for moving, ends, labels in (
        ("text", (noise[:, [0, 0]], texts), [" → ".join(pair) for pair in _INTERPOLATED]),
        ("noise", (noise, texts[:, [1, 1]]), [pair[1] for pair in _INTERPOLATED]),
    ):
        between = (np.concatenate(np.stack([1 - _SHARES, _SHARES], 1) @ pairs) for pairs in ends)
        keypoints = wgan.keypoints(*between).reshape(len(texts), -1, 17, 3)
        plots.grid(out / f"{name}-{moving}-interpolation.png", keypoints, labels, [f"{s:.0%}" for s in _SHARES])
