"""fastText sentence vectors, which is how the WGAN reads."""

import contextlib
import re
import struct
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import fasttext
import numpy as np

from ..body.rotations import Array
from ..errors import PosewrightError

FILENAME = "wgan-words.bin"
_GAIN = 30
_MAGIC = 793712314
_HEADER = struct.Struct("<i4xi28xi20x4xii")  # magic, dimension, buckets, words, labels
_LOSS_OFFSET = 32
_SOFTMAX = 3
_SHAPE = struct.Struct("<qq")


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


class SentenceVectors:
    """Any unquantised fastText .bin."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.dimension, self._output_start = _layout(path)
        self._model = _load(path)

    def __call__(self, texts: Iterable[str]) -> Array:
        vectors = [self._model.get_sentence_vector(" ".join(words(text))) for text in texts]
        return _GAIN * np.array(vectors, np.float32).reshape(-1, self.dimension)

    def unknown(self, text: str) -> list[str]:
        return [word for word in words(text) if self._model.get_word_id(word) < 0]

    def fingerprint(self) -> list[float]:
        """Tells one model from another: a generator fits only the vectors that it was trained on."""
        return self(["a person"])[0, :4].tolist()

    def save_for_reading(self, path: Path) -> None:
        """A copy that cannot be trained further: it has no output matrix, and builds no sampling table on loading."""
        with self.path.open("rb") as source, path.open("wb") as copy:
            while chunk := source.read(min(2**24, self._output_start - source.tell())):
                copy.write(chunk)
            copy.write(_SHAPE.pack(0, self.dimension))
            copy.seek(_LOSS_OFFSET)
            copy.write(struct.pack("<i", _SOFTMAX))


def _load(path: Path) -> Any:
    if sys.platform == "win32":  # where fastText reads a path in the ANSI code page, and misses a folder such as Zoë
        with contextlib.chdir(path.parent):
            return fasttext.load_model(path.name)
    return fasttext.load_model(str(path))


def _layout(path: Path) -> tuple[int, int]:
    """The dimension, and where the last matrix starts. On a truncated file fastText itself would read for ever."""
    with path.open("rb") as file:
        magic, dimension, buckets, vocabulary, labels = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
        if magic != _MAGIC:
            raise PosewrightError(f"{path} is not a fastText .bin model.")
        for rows in (0, vocabulary, labels):
            start = path.stat().st_size - 4 * rows * dimension - _SHAPE.size
            if start > 4 * (vocabulary + buckets) * dimension > 0:
                file.seek(start)
                if file.read(_SHAPE.size) == _SHAPE.pack(rows, dimension):
                    return dimension, start
    raise PosewrightError(f"The fastText model {path} is truncated, damaged or quantised.")
