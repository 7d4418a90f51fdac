"""The stock sentence encoder, all-MiniLM-L6-v2 (Apache-2.0). Its word vectors and tokenizer are used unchanged."""

import hashlib
import json
import os
import shutil
import urllib.request
from pathlib import Path

import numpy as np

from ..errors import PosewrightError
from ..formats.files import replacing

TOKENIZER, WORD_VECTORS, WEIGHTS = "tokenizer.json", "word_vectors.npy", "model.safetensors"
BUNDLED = Path(__file__).parents[1] / "weights" / "stock"
"""Where the extension zip carries the tokenizer and the word vectors."""
FOLDER_VARIABLE = "POSEWRIGHT_ENCODER"

_SOURCE = "https://huggingface.co/sentence-transformers/all-MiniLM-L6-v2/resolve/main"
_SHA256 = {
    TOKENIZER: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    WEIGHTS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
}
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "posewright" / "all-MiniLM-L6-v2"


def tokenizer_file() -> Path:
    return folder() / TOKENIZER


def word_vectors() -> np.ndarray:
    return np.load(folder() / WORD_VECTORS, mmap_mode="r")


def folder() -> Path:
    """A folder with the tokenizer and the word vectors. The first call of a pip install fetches them."""
    if BUNDLED.is_dir():
        return BUNDLED
    fetch(TOKENIZER)
    if not (_CACHE / WORD_VECTORS).exists():
        vectors = _tensor(fetch(WEIGHTS), "embeddings.word_embeddings.weight")
        with replacing(_CACHE / WORD_VECTORS) as draft, draft.open("wb") as file:
            np.save(file, vectors.astype(np.float16))
    return _CACHE


def fetch(name: str) -> Path:
    """One of the encoder's files, checked by its hash: from the user's folder if they name one, else downloaded."""
    path = _CACHE / name
    if path.exists():
        return path
    local = os.environ.get(FOLDER_VARIABLE)
    source = Path(local, name) if local else f"{_SOURCE}/{name}"
    with replacing(path) as draft:
        try:
            response = source.open("rb") if isinstance(source, Path) else urllib.request.urlopen(source, timeout=60)
            with response, draft.open("wb") as file:
                shutil.copyfileobj(response, file)
        except OSError as error:
            raise PosewrightError(
                f"The sentence encoder could not be fetched from {source} ({getattr(error, 'reason', error)}): "
                f"go online once, or set {FOLDER_VARIABLE} to a folder with its {TOKENIZER} and {WEIGHTS}."
            ) from error
        with draft.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != _SHA256[name]:
                raise PosewrightError(f"{source} is not the file of all-MiniLM-L6-v2 that Posewright was trained with.")
    return path


def _tensor(path: Path, name: str) -> np.ndarray:
    with path.open("rb") as file:
        entry = json.loads(file.read(int.from_bytes(file.read(8), "little")))[name]
        return np.fromfile(file, "<f4", np.prod(entry["shape"]), offset=entry["data_offsets"][0]).reshape(
            entry["shape"]
        )
