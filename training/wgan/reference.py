"""Weights that were trained elsewhere, as a model folder."""

from dataclasses import dataclass
from pathlib import Path

from ...core.networks.wgan import Generator
from ...core.papers.sentences import SentenceVectors
from ..foundation import option
from ..foundation.checkpoint import load_weights
from .train import export_generator


@dataclass(frozen=True, kw_only=True)
class ReferenceConfig:
    generator: Path = option(about="a safetensors file with the parameter names of core.networks.wgan.Generator")
    vectors: Path = option(about="the fastText .bin that it was trained on")
    out: Path = option(about="the model folder to write into")


def convert(config: ReferenceConfig) -> None:
    """Write a generator that was trained elsewhere into a model folder."""
    vectors = SentenceVectors(config.vectors)
    generator = Generator(sentence=vectors.dimension)
    load_weights(generator, config.generator)
    export_generator(generator, vectors, config.out)
