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
from ...core.generators import conditions
from ...core.generators.flow import STATE, to_state
from ...core.intent.facts.table import FACT_INDEX, FACTS
from ...core.networks.flow import Flow
from ...core.runtime import Runtime
from ...core.runtime.torch_backend import load
from ...core.solver.angles import within_limits
from ..data.mocap import Mocap
from ..foundation import Batch, Checkpoint, Objective, Terms, TrainConfig, fit, option
from ..foundation.checkpoint import FILENAME
from ..foundation.export import ExportConfig, export
from .examples import Examples, captioned, measured

_TWINS = [FACT_INDEX[fact.twin] for fact in FACTS]
# Shares of a batch.
_WITHOUT_TEXT = 0.5
_UNCONDITIONED = 0.02
_WITH_KNOWN_JOINTS = 0.15
_TEXT_NOISE = 0.03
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
    """Train the model that makes a pose from facts, text and known joints."""
    mocap = Mocap.load(config.mocap, train=1)
    random = np.random.default_rng(config.seed)
    made = [Examples.load(path) for path in config.examples]
    total = sum(len(examples.poses) for examples in made)
    sources = [(examples, 0.8 * len(examples.poses) / total) for examples in made]
    sources.append((measured(within_limits(mocap.poses(random.permutation(mocap.train)[:40_000])), random), 0.08))
    if not all(caption.held_out for caption in mocap.captions):
        sources.append((captioned(mocap, random), 0.1))
    if config.photographs:
        sources.append((Examples.load(config.photographs), 0.02))
    learn(config, lambda names: Flow(STATE, len(names)), sources)


def learn(
    config: TrainConfig,
    build: Callable[[Sequence[str]], Flow],
    sources: Sequence[tuple[Examples, float]],
    *,
    mirror: bool = True,
    notes: Mapping[str, Any] | None = None,
) -> None:
    """Train on sets of examples, each with its share of a batch, and on their mirror images if `mirror`.

    `build` is given the names of the conditions. A run that is resumed keeps those that it began with.
    """
    names = conditions.CONDITIONS
    if (config.run / FILENAME).exists():
        names = Checkpoint.load(config.run, config.subject).notes[conditions.NOTE]
    fit(
        config,
        build=partial(build, names),
        sample=partial(_batch, sources, conditions.Conditioner(names), config.batch, mirror),
        objectives=lambda flow: [Objective(partial(_loss, flow), {flow: 1})],
        notes={conditions.NOTE: names, **(notes or {})},
    )


def export_run(config: ExportConfig) -> None:
    """Write a trained flow model into a model folder."""
    checkpoint = Checkpoint.load(config.run, FlowConfig.subject)
    names = checkpoint.notes[conditions.NOTE]
    flow = Flow(STATE, len(names))
    checkpoint.restore(flow)
    export_flow(flow, names, config.out)


def export_flow(flow: Flow, names: Sequence[str], folder: Path, notes: Mapping[str, Any] | None = None) -> None:
    example = {"state": torch.zeros(2, STATE), "time": torch.zeros(2), "condition": torch.zeros(2, len(names))}
    export(flow, folder / "flow.onnx", example, notes={conditions.NOTE: names, **(notes or {})})


def flow_of(runtime: Runtime, names: Sequence[str]) -> Flow:
    """A model folder's flow model, to train further on these conditions. Until then it answers as it did."""
    trained = runtime.network("flow")
    return load(trained.path).with_conditions(conditions.columns_of(names, trained.notes[conditions.NOTE]).tolist())


def _batch(
    sources: Sequence[tuple[Examples, float]],
    conditioner: conditions.Conditioner,
    size: int,
    mirror: bool,
    random: np.random.Generator,
) -> dict[str, Array]:
    shares = np.array([share for _, share in sources])
    counts = random.multinomial(size, shares / shares.sum())
    drawn = [
        (examples, random.integers(len(examples.poses), size=n))
        for (examples, _), n in zip(sources, counts, strict=True)
    ]
    poses = Pose.concatenate([examples.poses[rows] for examples, rows in drawn])
    facts = np.concatenate([examples.facts[rows] for examples, rows in drawn])
    embeddings = np.concatenate([examples.mean_embeddings[rows] for examples, rows in drawn]).astype(np.float32)

    def some(share: float) -> Array:
        return random.random(size) < share

    flipped = some(0.5 * mirror)
    poses.rotations[flipped] = poses[flipped].mirrored().rotations
    facts[flipped] = facts[flipped][:, _TWINS]
    # Where there are facts, they must carry the pose: the words of a new prompt will be different ones.
    embeddings[some(_WITHOUT_TEXT) & facts.any(1)] = 0
    has_text = embeddings.any(1, keepdims=True)
    embeddings += has_text * random.standard_normal(embeddings.shape, np.float32) * _TEXT_NOISE
    unconditioned = some(_UNCONDITIONED)
    facts[unconditioned] = False
    embeddings[unconditioned] = 0
    known_parts = random.random((size, len(_PARTS))) < random.random((size, 1))
    known = known_parts[:, _PART_OF] & some(_WITH_KNOWN_JOINTS)[:, None]
    return {"state": to_state(poses), "condition": conditioner(facts, embeddings, poses, known)}


def _loss(flow: Flow, batch: Batch) -> Terms:
    """The network predicts the clean pose. Early times, where the conditions decide it, are drawn more often."""
    clean = batch["state"]
    time = torch.rand(len(clean), device=clean.device) ** 1.5 * 0.9
    predicted = flow(torch.lerp(torch.randn_like(clean), clean, time[:, None]), time, batch["condition"])
    return {"loss": ((predicted.float() - clean).square().mean(1) / (1.15 - time)).mean()}
