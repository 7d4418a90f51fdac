"""Trains the 3D pose model by flow matching."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...core.body.pose import Pose
from ...core.body.rotations import Array
from ...core.body.skeleton import ARM, LEG, ROLES, SIDES
from ...core.engines.flow import STATE, conditions, to_state
from ...core.facts.vocabulary import TWINS
from ...core.lifting.camera import observe
from ...core.networks.flow import Flow
from ...core.solver.angles import within_limits
from ..data.mocap import Mocap
from ..foundation import Batch, Checkpoint, Objective, Terms, TrainConfig, fit, option
from ..foundation.export import ExportConfig, export
from .examples import Examples, captioned, measured

_CONDITION = conditions(1).shape[1]
_PARTS = [
    ("hips",),
    ("spine", "chest"),
    ("neck", "head"),
    *([f"{p}.{side}" for p in limb] for limb in (ARM, LEG) for side in SIDES),
]
_PART_OF = np.array([next(index for index, part in enumerate(_PARTS) if role in part) for role in ROLES])


@dataclass(frozen=True, kw_only=True)
class FlowConfig(TrainConfig):
    subject = "flow"

    mocap: Path = option(about="from `prepare mocap`")
    examples: tuple[Path, ...] = option(about="from `prepare examples`")
    photographs: Path | None = option(None, "from `prepare photographs`: lifted COCO poses with their captions")
    steps: int = 18_000
    learning_rate: float = 1.5e-3
    warmup: int = 300
    cooldown: float = 0.6
    save_every: int = 2000


def train(config: FlowConfig) -> None:
    """Train the model that makes a pose from facts, text, 2D keypoints and known joints."""
    mocap, random = Mocap.load(config.mocap, train=1), np.random.default_rng(config.seed)
    made = [Examples.load(path) for path in config.examples]
    total = sum(len(examples.poses) for examples in made)
    sources = [(examples, 0.8 * len(examples.poses) / total) for examples in made]
    sources.append((measured(within_limits(mocap.poses(random.permutation(mocap.train)[:40_000])), random), 0.08))
    if not all(caption.held_out for caption in mocap.captions):
        sources.append((captioned(mocap, random), 0.1))
    if config.photographs:
        sources.append((Examples.load(config.photographs), 0.02))
    learn(config, lambda: Flow(STATE, _CONDITION), sources)


def learn(
    config: TrainConfig,
    build: Callable[[], Flow],
    sources: Sequence[tuple[Examples, float]],
    *,
    mirror: bool = True,
    notes: Mapping[str, Any] | None = None,
) -> None:
    """Train on sets of examples, each with its share of a batch, and on their mirror images if `mirror`."""
    batches = partial(_batch, sources, config.batch, mirror)
    fit(config, build, batches, lambda flow: [Objective(partial(_loss, flow), {flow: 1})], notes=notes)


def export_run(config: ExportConfig) -> None:
    """Write a trained flow model into a model folder."""
    flow = Flow(STATE, _CONDITION)
    Checkpoint.load(config.run, FlowConfig.subject).restore(flow)
    export_flow(flow, config.out)


def export_flow(flow: Flow, folder: Path, notes: Mapping[str, Any] | None = None) -> None:
    example = {"state": torch.zeros(2, STATE), "time": torch.zeros(2), "condition": torch.zeros(2, _CONDITION)}
    export(flow, folder / "flow.onnx", example, notes=notes)


def _batch(
    sources: Sequence[tuple[Examples, float]], size: int, mirror: bool, random: np.random.Generator
) -> dict[str, Array]:
    shares = np.array([share for _, share in sources])
    counts = random.multinomial(size, shares / shares.sum())
    drawn = [
        (examples, random.integers(len(examples.poses), size=n))
        for (examples, _), n in zip(sources, counts, strict=True)
    ]
    poses = Pose.concatenate([examples.poses[rows] for examples, rows in drawn])
    facts = np.concatenate([examples.facts[rows] for examples, rows in drawn])
    gist = np.concatenate([examples.gist[rows] for examples, rows in drawn]).astype(np.float32)

    def some(share: float) -> Array:
        return random.random(size) < share

    flipped = some(0.5 * mirror)
    poses.rotations[flipped], facts[flipped] = poses[flipped].mirrored().rotations, facts[flipped][:, TWINS]
    # Where there are facts, they must carry the pose: the words of a new prompt will be different ones.
    gist[some(0.5) & facts.any(1)] = 0
    gist += gist.any(1, keepdims=True) * random.standard_normal(gist.shape, np.float32) * 0.03
    seen = some(0.08)
    keypoints = np.zeros((size, 17, 3), np.float32)
    keypoints[seen] = observe(poses[seen], random)
    unasked = (seen & some(0.8)) | some(0.02)
    facts[unasked], gist[unasked] = False, 0
    known = (random.random((size, len(_PARTS))) < random.random((size, 1)))[:, _PART_OF] & some(0.15)[:, None]
    return {"state": to_state(poses), "condition": conditions(size, facts, gist, keypoints, (poses, known))}


def _loss(flow: Flow, batch: Batch) -> Terms:
    """The network predicts the clean pose. Early times, where the conditions decide it, are drawn more often."""
    clean = batch["state"]
    time = torch.rand(len(clean), device=clean.device) ** 1.5 * 0.9
    predicted = flow(torch.lerp(torch.randn_like(clean), clean, time[:, None]), time, batch["condition"])
    return {"loss": ((predicted.float() - clean).square().mean(1) / (1.15 - time)).mean()}
