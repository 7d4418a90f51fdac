"""Fine-tunes the reader on written sentences, and on prompts composed from the phrase book."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import compress
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import nn

from ...core.errors import PosewrightError
from ...core.intent.facts.table import FACTS, SLOT_OF, Facts, names_of
from ...core.networks.encoder import LAYERS
from ...core.networks.reader import EvidenceReader, Reader
from ...core.perception.words import load_words
from ..data.mocap import Mocap
from ..foundation import Checkpoint, Objective, TrainConfig, fit, option, to_batch
from ..foundation.export import ExportConfig, export
from . import reader_start, sentences
from .book import FOLDER, Book, load_book
from .curriculum import Curriculum
from .examples import true_facts
from .reader_loss import SUPPORTS, batch_of, loss
from .sentences import Sentence, load_captions, load_sentences

_MEASURED = 4000
"""Captured poses to describe."""
_CHECKS = 400
"""The most texts that a validation reads."""
_FROZEN_LAYERS = 2
"""Leaving the lowest as they are makes a step a fifth cheaper."""
_LAYER_DECAY = 0.85
"""Each layer learns this much slower than the one above it."""


@dataclass(frozen=True, kw_only=True)
class ReaderConfig(TrainConfig):
    subject = "reader"

    book: Path = option(FOLDER, "the phrase book")
    text: Path = option(sentences.FOLDER, "the folder of labelled sentences")
    mocap: Path | None = option(None, "from `prepare mocap`: poses to describe, and captions that have labels")
    start: Path | None = option(None, "a reader.onnx to go on from, in place of the stock encoder")
    steps: int = 6900
    batch: int = 64
    learning_rate: float = 4e-4
    warmup: int = 60
    cooldown: float = 0.7
    weight_decay: float = 0
    average: float = 0.995
    save_every: int = 500
    word_noise: float = option(0.15, "added to the word vectors, as a share of their size")
    held_out: float = option(0.025, "share of the written sentences that are kept for validation")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_share("held_out")
        if self.graphs:
            raise PosewrightError("--graphs needs batches of one shape, and the reader's texts vary in length.")


def train(config: ReaderConfig) -> None:
    """Fine-tune the sentence encoder to read pose facts from a prompt."""
    book = load_book(config.book)
    mocap = Mocap.load(config.mocap, train=1) if config.mocap else None
    written = written_sentences(config.text, book, mocap)
    held_out = [sentence for sentence in written if sentence.is_held_out(config.held_out)]
    taught = [sentence for sentence in written if not sentence.is_held_out(config.held_out)]
    curriculum = Curriculum(book, taught, _measured(mocap, config.seed) if mocap else [])
    names = {entry.name: number for number, entry in enumerate(book.poses)}

    def sample(generator: np.random.Generator) -> dict[str, np.ndarray]:
        random = Random(int(generator.integers(2**62)))
        return batch_of([curriculum.draw(random) for _ in range(config.batch)], names)

    def validate(reader: EvidenceReader) -> dict[str, float]:
        checks = batch_of(Random(0).sample(held_out, min(len(held_out), _CHECKS)), names)
        return {name: float(term) for name, term in loss(reader, 0, to_batch(checks, reader.traits.device)).items()}

    fit(
        config,
        build=partial(reader_start.from_trained, book.poses, config.start)
        if config.start
        else partial(reader_start.from_stock, book.poses),
        sample=sample,
        objectives=lambda reader: [Objective(partial(loss, reader, config.word_noise), _rates(reader))],
        validate=validate if held_out else None,
        notes={"facts": names_of(FACTS), "names": list(names), "supports": names_of(SUPPORTS)},
    )


def written_sentences(folder: Path, book: Book, mocap: Mocap | None = None) -> list[Sentence]:
    if not folder.is_dir():
        raise PosewrightError(f"There is no folder {folder} of labelled sentences.")
    captions = load_captions(folder, book.poses, [caption.text for caption in mocap.captions] if mocap else [])
    return [*(sentence for file in load_sentences(folder, book.poses).values() for sentence in file), *captions]


def _measured(mocap: Mocap, seed: int) -> list[Facts]:
    poses = mocap.poses(np.random.default_rng(seed).permutation(mocap.train)[:_MEASURED])
    return [tuple(compress(FACTS, holds)) for holds in true_facts(poses)]


def _rates(reader: EvidenceReader) -> dict[nn.Module, float]:
    """Multiples of the learning rate. What has none is not trained, and costs no backward pass."""
    heads = (reader.pooling, reader.mentioned, reader.left_handed, reader.postures, reader.roles)
    rates: dict[nn.Module, float] = dict.fromkeys(heads, 5) | {reader.values: 6, reader.prototypes: 16}
    layers = list(enumerate(reader.layers))[_FROZEN_LAYERS:]
    return rates | {layer: _LAYER_DECAY ** (LAYERS - 1 - depth) for depth, layer in layers}


def export_run(config: ExportConfig) -> None:
    """Write a trained reader into a model folder."""
    checkpoint = Checkpoint.load(config.run, ReaderConfig.subject)
    checkpoint.require({"facts": names_of(FACTS)})
    book = load_book(Path(checkpoint.config["book"]))
    names = checkpoint.notes["names"]
    texts = [template for entry in book.poses + book.wordings for template in entry.says]
    notes = dict(checkpoint.notes)
    reader: EvidenceReader | Reader
    if "supports" in notes:
        checkpoint.require({"names": [entry.name for entry in book.poses]})
        reader = reader_start.untrained(len(names))
        texts += [sentence.text for sentence in written_sentences(Path(checkpoint.config["text"]), book)]
        notes["definitions"] = [[FACTS.index(fact) for fact in entry.facts] for entry in book.poses]
    else:  # a run of release 0.1.0
        reader = Reader(SLOT_OF.tolist(), reader_start.trait_table(), len(names))
    checkpoint.restore(reader)
    if start := checkpoint.config.get("start"):
        reader_start.go_halfway_back(reader, names, Path(start))
    notes["lexicon"] = dict(Counter(re.findall(r"[^\W\d_]{2,}", " ".join(texts).lower())))
    example = to_batch(load_words().packed([[101, 7, 102], [101, 7, 8, 9, 102]]), torch.device("cpu"))
    axes = {"words": {0: "tokens"}, "rows": {0: "texts", 1: "longest"}, "places": {0: "tokens"}}
    export(reader, config.out / "reader.onnx", example, axes=axes, notes=notes)
