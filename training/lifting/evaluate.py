"""Lifting on the held-out subjects."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from ...core.body.keypoints import locate
from ...core.body.rotations import Array
from ...core.papers.lifter import Lifter
from ..data.mocap import Mocap
from ..foundation import Checkpoint, Flags, option
from ..foundation.report import report, runtime_with
from .batches import examples
from .martinez import Martinez
from .measures import pa_mpjpe
from .train import MartinezConfig

_CONDITIONS = {"clean": 0.0, "noise and cropping": 1.0}
_AT_ONCE = 32


@dataclass(frozen=True, kw_only=True)
class EvaluateConfig(Flags):
    mocap: Path = option(about="the file from `posewright-train prepare mocap`")
    baseline: Path | None = option(None, "a run of `train martinez`, to compare with")
    model: Path | None = option(None, "a model folder, in place of the shipped weights")
    frames: int = option(2000, "held-out frames to draw, each under a random camera")
    out: Path | None = option(None, "folder for figures.json")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_counts(frames=200_000)


def evaluate(config: EvaluateConfig) -> None:
    """Measure the PA-MPJPE of lifting on the held-out subjects."""
    mocap, lifter = Mocap.load(config.mocap, held_out=1), Lifter(runtime_with("lifter", config.model))
    methods = {"Martinez MLP": _baseline(config.baseline)} if config.baseline else {}
    methods |= {
        "the lifter's network": lambda keypoints: locate(lifter.guess(keypoints).pose),
        "the finished pose": lambda keypoints: locate(lifter.finish(lifter.guess(keypoints))),
    }
    random = np.random.default_rng(0)
    poses = mocap.poses(random.choice(mocap.held_out, config.frames))
    rows: dict[str, dict[str, float]] = {name: {} for name in methods}
    for condition, flawed in _CONDITIONS.items():
        test = examples(poses, random, flawed)
        batches = np.array_split(test["keypoints"], config.frames // _AT_ONCE + 1)
        for name, method in methods.items():
            rows[name][condition] = pa_mpjpe(np.concatenate(list(map(method, batches))), test["points"]).mean()
    report({"PA-MPJPE in millimetres": rows}, config.out)


def _baseline(run: Path) -> Callable[[Array], Array]:
    network = Martinez(dropout=0).eval().requires_grad_(False)
    Checkpoint.load(run, MartinezConfig.subject).restore(network)
    return lambda keypoints: network(torch.from_numpy(keypoints)).numpy()
