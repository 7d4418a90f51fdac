"""Training the lifter, and the baseline on the very same batches."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from ...core.errors import PosewrightError
from ...core.networks.lifter import Lifter
from ..data.mocap import Mocap
from ..foundation import Batch, Checkpoint, Objective, Terms, TrainConfig, fit, option
from ..foundation.export import ExportConfig, export
from .batches import Batches
from .martinez import Martinez

_SIZES = ("width", "stages", "blocks")
_EARLY = 0.25
"""The weight of each stage before the last."""


@dataclass(frozen=True, kw_only=True)
class LiftingConfig(TrainConfig):
    mocap: Path = option(about="the file from `posewright-train prepare mocap`")
    steps: int = 14_000
    learning_rate: float = 2e-3
    warmup: int = 200
    cooldown: float = 0.7


@dataclass(frozen=True, kw_only=True)
class LifterConfig(LiftingConfig):
    subject = "lifter"

    width: int = option(320, "of the residual stream")
    stages: int = option(4, "rounds of estimating and correcting")
    blocks: int = option(2, "in each stage")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_counts(width=2048, stages=16, blocks=8)


@dataclass(frozen=True, kw_only=True)
class MartinezConfig(LiftingConfig):
    subject = "martinez"

    dropout: float = option(0.25, "the paper has 0.5, for a far longer training")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_share("dropout")
        if self.batch < 2:
            raise PosewrightError("--batch must be at least 2, for batch normalisation.")


def train(config: LifterConfig) -> None:
    """Train the lifter on made-up photographs of the mocap."""
    build = partial(Lifter, config.width, config.stages, config.blocks)
    batches = Batches(Mocap.load(config.mocap, train=1), config.batch)
    fit(config, build, batches, lambda lifter: [Objective(partial(_loss, lifter), {lifter: 1})])


def train_martinez(config: MartinezConfig) -> None:
    """Train the baseline that `evaluate lifter` compares with."""
    batches = Batches(Mocap.load(config.mocap, train=1), config.batch)
    fit(config, partial(Martinez, config.dropout), batches, lambda mlp: [Objective(mlp.loss, {mlp: 1})])


def export_run(config: ExportConfig) -> None:
    """Write a run's lifter into a model folder."""
    checkpoint = Checkpoint.load(config.run, LifterConfig.subject)
    lifter = Lifter(*(checkpoint.config[name] for name in _SIZES))
    checkpoint.restore(lifter)
    export(lifter, config.out / "lifter.onnx", {"keypoints": torch.ones(2, 17, 3)})


def _loss(lifter: Lifter, batch: Batch) -> Terms:
    """Distances, not their squares: where the picture is ambiguous the answer is then a likely pose, not a blur."""
    *early, ((rotations, up, nearness, noise), points) = lifter.stages(batch["keypoints"])
    truth = batch["points"].transpose(1, 2)
    terms = {
        "points": _shape_error(points, truth),
        "rotations": 0.06 * _norm((rotations - batch["rotations"]).flatten(2), 2),
        "up": 0.05 * _norm(up - batch["up"], 1),
        "nearness": 0.05 * (nearness - batch["nearness"]).abs().mean(),
        "noise": 0.005 * (noise / (batch["noise"] + 0.002)).log().abs().mean(),
    }
    guidance = [_EARLY * _shape_error(points, truth) for _, points in early]
    return terms | {"loss": torch.stack([*terms.values(), *guidance]).sum()}


def _shape_error(points: Tensor, truth: Tensor) -> Tensor:
    error = points - truth
    return _norm(error - error.mean(2, keepdim=True), 1)


def _norm(errors: Tensor, axis: int) -> Tensor:
    return (errors.square().sum(axis) + 1e-6).sqrt().mean()
