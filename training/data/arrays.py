"""Prepared data: named arrays in an .npz file that carries the version of its layout."""

import io
import tokenize
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...core.body.rotations import Array
from ...core.errors import PosewrightError
from ...core.formats.files import replacing

_DAMAGE = (zipfile.BadZipFile, zlib.error, tokenize.TokenError, EOFError, SyntaxError, ValueError, RuntimeError)


def save_arrays(path: Path, version: int, arrays: Mapping[str, Any], *, compressed: bool = False) -> None:
    content = io.BytesIO()  # on a full disk, numpy's own writing would add a traceback to the error
    (np.savez_compressed if compressed else np.savez)(content, format=version, **arrays)
    with replacing(path) as draft:
        draft.write_bytes(content.getbuffer())


def load_arrays(path: Path, version: int, names: Sequence[str], maker: str) -> dict[str, Array]:
    """`maker` is the command that writes such files, for messages."""
    with path.open("rb") as file:
        try:
            stored = np.lib.npyio.NpzFile(file)  # type: ignore[arg-type]
            found = stored["format"].item() if "format" in stored.files else None
            arrays = {name: stored[name] for name in names if name in stored.files}
        except (OSError, *_DAMAGE) as error:
            raise PosewrightError(f"{path} is truncated, damaged or not a file from {maker}.") from error
    if found not in (version, None):
        raise PosewrightError(f"{path} has format {found}, and this version reads {version}.")
    if found is None or len(arrays) < len(names):
        raise PosewrightError(f"{path} is not a file from {maker}.")
    return arrays
