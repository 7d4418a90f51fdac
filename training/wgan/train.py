"""Unconditional pre-training on every pose, then the conditional stage on the captioned ones."""

import copy
import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from ...core.errors import PosewrightError
from ...core.formats.files import replacing
from ...core.networks.sizes import WGAN_NOISE
from ...core.networks.wgan import Generator
from ...core.papers.sentences import FILENAME, SentenceVectors
from ...core.runtime import SHIPPED, digests
from ..data.coco import People, read_people
from ..foundation import Checkpoint, TrainConfig, fit, is_finished, option, to_batch
from ..foundation.checkpoint import load_weights
from ..foundation.export import ExportConfig, export
from .batches import Batches, heatmaps
from .losses import Gan, Variant

STAGES = ("unconditional", "conditional")
"""Each is a run of its own, in a subfolder of that name."""


@dataclass(frozen=True, kw_only=True)
class WganConfig(TrainConfig):
    subject = "wgan"

    coco: Path = option(about="annotations_trainval2017.zip, or a folder with its JSON files")
    vectors: Path = option(SHIPPED / FILENAME, "any fastText .bin, such as wiki.en.bin")
    weak_captions: bool = option(False, "caption the other single persons from the extra_objects and V-COCO files")
    variant: Variant = option("lp", "one-sided Lipschitz penalty, gradient penalty, or the vanilla GAN")
    width: int = option(32, "channels of the layers next to the heatmaps")
    critic_steps: int = option(5, "for each step of the generator")
    start: Path | None = option(None, "go on from the generator.safetensors and critic.safetensors in this folder")
    pretrain_steps: int = option(76_500, "critic steps of the unconditional stage; 0 skips it")
    pretrain_rate: float = option(2e-4, "its learning rate")
    pretrain_penalty: float = option(10.0, "its lambda")
    penalty: float | None = option(None, "lambda of the conditional stage; 150 for lp and 20 for gp unless given")
    steps: int = option(113_500, "critic steps of the conditional stage")
    batch: int = 128
    learning_rate: float = 4e-4
    betas: tuple[float, float] = (0.0, 0.9)
    warmup: int = 0
    cooldown: float = 0.0
    weight_decay: float = 0.0
    clip: float = 0.0
    average: float = 0.9994
    graphs: bool = True
    save_every: int = 2500

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_counts(width=512)
        self.require_positive("critic_steps", "pretrain_rate")

    def stage(self, conditional: bool) -> "WganConfig":
        run = self.run / STAGES[conditional]
        if conditional:
            usual = 20 if self.variant == "gp" else 150
            return replace(self, run=run, penalty=usual if self.penalty is None else self.penalty)
        rate, penalty = self.pretrain_rate, self.pretrain_penalty
        return replace(self, run=run, steps=self.pretrain_steps, learning_rate=rate, penalty=penalty)


def train(config: WganConfig) -> None:
    """Train the WGAN of Zhang et al. (2020), both stages."""
    vectors = SentenceVectors(config.vectors)
    people = read_people(config.coco, "train", weak_captions=config.weak_captions)
    held_out = read_people(config.coco, "val")
    stage = partial(_train_stage, people=people, held_out=held_out, vectors=vectors)
    pretrained, minutes, started = None, config.minutes, time.monotonic()
    if config.pretrain_steps and not config.start:
        pretrained = stage(config.stage(False), conditional=False)
        if not is_finished(config.stage(False)):
            return
        minutes = minutes and max(minutes - (time.monotonic() - started) / 60, 1e-6)
    stage(replace(config.stage(True), minutes=minutes), conditional=True, pretrained=pretrained)


def _train_stage(
    config: WganConfig,
    people: People,
    held_out: People,
    vectors: SentenceVectors,
    conditional: bool,
    pretrained: Gan | None = None,
) -> Gan:
    test = Batches(held_out, vectors, config.batch, captioned=conditional)(np.random.default_rng(0))
    batches = Batches(people, vectors, config.batch, captioned=conditional)

    def build() -> Gan:
        gan = Gan(config.variant, config.width, vectors.dimension, config.penalty or 0, conditional)
        if pretrained:
            gan.load_state_dict(pretrained.state_dict())
            gan.reset_text()
        elif config.start:
            load_weights(gan.generator, config.start / "generator.safetensors")
            load_weights(gan.critic, config.start / "critic.safetensors")
        return gan

    def validate(gan: Gan) -> dict[str, float]:
        batch = to_batch(test, gan.critic.score.weight.device)
        gan = copy.deepcopy(gan).train()  # its running statistics mix real and generated batches
        terms = gan.contrasts(heatmaps(batch["keypoints"]), gan.generate(batch["sentence"]), batch)
        return {name: float(term) for name, term in terms.items()}

    return fit(config, build, batches, lambda gan: gan.objectives(config.critic_steps), validate, _notes(vectors))


def _notes(vectors: SentenceVectors) -> dict[str, list[float]]:
    return {"word vectors": [round(value, 2) for value in vectors.fingerprint()]}


def export_run(config: ExportConfig) -> None:
    """Write a run's averaged generator and its word vectors into a model folder."""
    run = config.run / STAGES[True]
    if not run.is_dir():
        raise PosewrightError(f"{config.run} holds no run of `train wgan` that has reached its conditional stage.")
    checkpoint = Checkpoint.load(run, WganConfig.subject)
    trained = checkpoint.config
    vectors = SentenceVectors(Path(trained["vectors"]))
    checkpoint.require(_notes(vectors))
    gan = Gan(trained["variant"], trained["width"], vectors.dimension, 0, conditional=True)
    checkpoint.restore(gan)
    people = read_people(Path(trained["coco"]), "train", weak_captions=trained["weak_captions"])
    _measure_norms(gan, Batches(people, vectors, trained["batch"], captioned=True))
    export_generator(gan.generator, vectors, config.out)


@torch.no_grad()
def _measure_norms(gan: Gan, batches: Batches) -> None:
    """Averaged weights need batch statistics of their own."""
    for norm in gan.generator.modules():
        if isinstance(norm, torch.nn.BatchNorm2d):
            norm.reset_running_stats()
            norm.momentum = None
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    for _ in range(30):
        gan.train().generate(torch.from_numpy(batches(random)["sentence"]))


def export_generator(generator: Generator, vectors: SentenceVectors, folder: Path) -> None:
    example = {"noise": torch.zeros(2, WGAN_NOISE), "sentence": torch.zeros(2, vectors.dimension)}
    with replacing(folder / FILENAME) as draft:  # the two only work together, so neither is replaced alone
        vectors.save_for_reading(draft)
        notes = {"vectors": vectors.fingerprint(), "vectors_digest": digests.of_file(draft)}
        export(generator, folder / "wgan.onnx", example, notes=notes)
