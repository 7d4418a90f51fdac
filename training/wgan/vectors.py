"""fastText vectors from captions, for those without wiki.en.bin."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import fasttext

from ...core import limits
from ...core.errors import PosewrightError
from ...core.formats.files import read_text, replacing
from ...core.papers.sentences import SentenceVectors, words
from ..data.coco import read_captions
from ..foundation import Flags, option


@dataclass(frozen=True, kw_only=True)
class VectorsConfig(Flags):
    out: Path = option(about="the .bin to write")
    coco: Path | None = option(None, "use COCO's training captions")
    texts: tuple[Path, ...] = option((), "use these text files, a sentence a line")
    dimension: int = option(300, "of a vector")
    epochs: int = option(12, "passes over the text")
    buckets: int = option(6000, "vectors shared by the n-grams of 4 and 5 letters")
    min_count: int = option(4, "rarer words are known by their n-grams only")
    threads: int = option(1, "more are faster, and give other vectors on each run")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_counts(dimension=1024, epochs=1000, buckets=2_000_000, threads=256)


def train(config: VectorsConfig) -> None:
    """Train a fastText skip-gram model on captions."""
    lines = [text for group in read_captions(config.coco, "train").values() for text in group] if config.coco else []
    for path in config.texts:
        if not words(text := read_text(path, limits.PROMPT_FILE)):
            raise PosewrightError(f"{path} holds no words.")
        lines += text.splitlines()
    if not lines:
        raise PosewrightError("There is no text to learn from: give --coco or --texts.")
    with tempfile.TemporaryDirectory() as folder, replacing(config.out) as draft:
        corpus = Path(folder, "corpus.txt")
        corpus.write_text("".join(" ".join(words(line)) + "\n" for line in lines), encoding="utf-8")
        sizes = {"dim": config.dimension, "bucket": config.buckets, "minCount": config.min_count, "minn": 4, "maxn": 5}
        try:
            model = fasttext.train_unsupervised(str(corpus), epoch=config.epochs, thread=config.threads, **sizes)
        except (ValueError, RuntimeError) as error:
            raise PosewrightError(f"fastText could not learn from this text: {error}") from error
        model.save_model(str(draft))
        try:
            SentenceVectors(draft)  # fastText says nothing when a write fails
        except PosewrightError as error:
            raise PosewrightError(f"Cannot write all of {config.out}: the disk may be full.") from error
