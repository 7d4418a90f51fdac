"""Train, export and evaluate the pose transfer network."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch

from ...core.body.rotations import Array
from ...core.errors import PosewrightError
from ...core.papers.sticks import NAMES
from ..data.mocap import Mocap
from ..foundation import Checkpoint, TrainConfig, fit, option, to_batch
from ..foundation.export import ExportConfig, export
from ..foundation.report import report, runtime_with
from .identities import Identities
from .losses import Game, Weights
from .measures import Trials, measures

_POOL = 60_000
"""Frames of the data set that the identities draw from."""


@dataclass(frozen=True, kw_only=True)
class TransferConfig(Weights, TrainConfig):
    subject = "transfer"

    mocap: Path = option(about="the file from `prepare mocap`")
    axes: int = option(3, "2 for projected skeletons, 3 for the extension that the add-on runs")
    width: int = option(16, "channels of the first layer; the paper has 64")
    identities: int = option(1000, "random proportions to train on")
    posed_ids: float = option(0.0, "share of identity inputs in any pose, as in the paper; the rest are T-poses")
    steps: int = 20_000
    batch: int = 48
    learning_rate: float = 3e-3
    cooldown: float = 0.7
    average: float = 0.995
    save_every: int = 2000

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_counts(width=256, identities=20_000)
        self.require_share("posed_ids")
        if self.axes not in (2, 3):
            raise PosewrightError("--axes must be 2 or 3.")


@dataclass(frozen=True, kw_only=True)
class EvaluateConfig:
    mocap: Path = option(about="the file from `prepare mocap`")
    model: Path | None = option(None, "a folder from `export transfer`; the shipped weights unless given")
    out: Path | None = option(None, "a folder for the figures")


def train(config: TransferConfig) -> None:
    """Train the pose transfer network of Zheng et al. (2021), without paired poses."""
    mocap, random = Mocap.load(config.mocap, train=1), np.random.default_rng(config.seed)
    identities = Identities(mocap.poses(random.choice(mocap.train, _POOL)), config.identities, config.axes, random)
    share, validate = max(config.batch // 8, 1), None
    if len(mocap.held_out):
        validate = partial(_validate, Trials(mocap.poses(mocap.held_out), config.axes, pairs=25), config.posed_ids)
    fit(
        config,
        lambda: Game(config.axes, config.width, config.identities, config, share),
        partial(identities.batch, size=config.batch, posed_ids=config.posed_ids, own=share),
        Game.objectives,
        validate,
    )


def export_run(config: ExportConfig) -> None:
    """Write a run's averaged network into a model folder."""
    checkpoint = Checkpoint.load(config.run, TransferConfig.subject)
    trained = checkpoint.config
    game = Game(trained["axes"], trained["width"], trained["identities"], Weights(), 1)
    checkpoint.restore(game)
    example = {name: torch.zeros(2, len(NAMES), trained["axes"]) for name in ("pose", "identity")}
    export(game.network, config.out / "transfer.onnx", example, notes={"posed_ids": trained["posed_ids"]})


def evaluate(config: EvaluateConfig) -> None:
    """The paper's measures on unseen identities and held-out clips."""
    network = runtime_with("transfer", config.model).network("transfer")
    mocap = Mocap.load(config.mocap, held_out=1)
    trials = Trials(mocap.poses(mocap.held_out), network.settings["axes"], pairs=500)
    rows = {
        "The input, unchanged": measures(trials.pose, trials.truth),
        "The network": trials.score(network, network.notes["posed_ids"]),
    }
    report({f"{len(trials.pose):,} transfers between unseen identities": rows}, config.out, digits=5)


def _validate(trials: Trials, posed_ids: float, game: Game) -> dict[str, float]:
    device = next(game.parameters()).device

    def network(**skeletons: Array) -> Array:
        return game.network(**to_batch(skeletons, device)).cpu().numpy()

    return trials.score(network, posed_ids)
