"""The stock sentence encoder, all-MiniLM-L6-v2 (Apache-2.0).

Its tokenizer and word vectors are shipped, so posing never needs a network. Only training a reader needs the rest.
"""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..body.rotations import Array
from ..errors import PosewrightError
from ..runtime import SHIPPED, digests

FOLDER = SHIPPED / "stock"
TOKENIZER = "tokenizer.json"
WORD_VECTORS = "word_vectors.npy"
WEIGHTS = "model.safetensors"
FOLDER_VARIABLE = "POSEWRIGHT_ENCODER"

_REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
_SHA256 = {
    TOKENIZER: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    WEIGHTS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
}
_GROUP = 16
"""Numbers that share a scale. With one scale a word, the few large numbers of the start and end marks blur the rest."""


@dataclass(frozen=True, eq=False)
class WordVectors:
    """A vector for each token, stored in 8 bits."""

    table: Array
    """For each token, groups of `steps`, each with its `scale`."""

    @classmethod
    def quantised(cls, vectors: Array) -> "WordVectors":
        groups = vectors.reshape(len(vectors), -1, _GROUP)
        table = np.empty(groups.shape[:2], [("scale", "<f2"), ("steps", "i1", _GROUP)])
        most = np.iinfo(np.int8).max
        table["scale"] = np.abs(groups).max(-1) / most
        table["steps"] = np.round(groups / table["scale"][..., None]).clip(-most, most)
        return cls(table)

    def __getitem__(self, tokens: Array | list[int]) -> Array:
        rows = self.table[tokens]
        vectors = rows["steps"] * rows["scale"][..., None].astype(np.float32)
        return vectors.reshape(len(rows), rows.shape[1] * _GROUP)


def tokenizer_file() -> Path:
    return _checked(FOLDER / TOKENIZER)


def word_vectors() -> WordVectors:
    return WordVectors(np.asarray(np.load(_checked(FOLDER / WORD_VECTORS), mmap_mode="r")))


def fetch(name: str) -> Path:
    """One of the encoder's original files: from the user's folder if they name one, and else from the model hub."""
    folder = os.environ.get(FOLDER_VARIABLE)
    path = Path(folder, name) if folder else _download(name)
    if not path.is_file():
        raise PosewrightError(f"{folder}, which {FOLDER_VARIABLE} names, holds no {name}.")
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != _SHA256[name]:
            raise PosewrightError(f"{path} is damaged, or is not the file of {_REPOSITORY}.")
    return path


def _checked(path: Path) -> Path:
    digests.check(path, digests.listed()[path.name])
    return path


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(_REPOSITORY, name, revision=_REVISION))
    except Exception as error:  # its own errors and its HTTP library's share no narrower base
        raise PosewrightError(
            f"{_REPOSITORY} could not be downloaded ({type(error).__name__}): "
            f"go online once, or set {FOLDER_VARIABLE} to a folder with its {name}."
        ) from error
