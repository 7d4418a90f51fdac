"""Tells whole weights from damaged ones, which often still load and then give other poses.

The digest is a CRC-32: the danger is a bad copy, not a forger, and every cold start pays for it.
"""

import json
import mmap
import operator
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import PosewrightError

SHIPPED = Path(__file__).parents[1] / "weights"

_SEAL_START = b"\x72\x11" + b"\x0a\x05crc32" + b"\x12\x08"
"""Protobuf for one more entry in an ONNX model's metadata, up to its value."""
_DIGITS = 8
_SEAL_SIZE = len(_SEAL_START) + _DIGITS
_BLOCK = 4096
"""Bytes that a disk loses at once. Trained weights hold under a thousand zero bytes in a row."""


def digest(content: bytes | memoryview) -> str:
    return f"{zlib.crc32(content):08x}"


def of_file(path: Path) -> str:
    with _mapped(path) as content:
        return digest(content)


def listed() -> dict[str, str]:
    """By name, the digests of the shipped files that carry none themselves."""
    return json.loads((SHIPPED / "digests.json").read_bytes())


def sealed(model: bytes) -> bytes:
    """A serialised ONNX model that ends in its own digest."""
    return model + _SEAL_START + digest(model).encode()


def check(path: Path, expected: str | None = None) -> None:
    """Refuse a damaged file. `expected` is the digest of one that cannot carry its own."""
    with _mapped(path) as content:
        if not (digest(content) == expected if expected else _is_whole(path, content)):
            raise damaged(path)


def damaged(path: Path) -> PosewrightError:
    return PosewrightError(f"The weights in {path} are truncated or damaged: copy or install them again.")


def _is_whole(path: Path, content: memoryview) -> bool:
    if content[-_SEAL_SIZE:-_DIGITS] == _SEAL_START:
        return digest(content[:-_SEAL_SIZE]).encode() == content[-_DIGITS:]
    if digest(content) == listed().get(path.name):
        return True
    # Models of release 0.1.0 have no digest, so only the marks of damage can tell.
    return not _has_lost_block(content) and not _is_mostly_shipped(path.name, content)


def _has_lost_block(content: memoryview) -> bool:
    return bytes(_BLOCK) in _blocks(content)


def _is_mostly_shipped(name: str, content: memoryview) -> bool:
    """Training changes every block of the weights, and damage only some."""
    if not (SHIPPED / name).is_file():
        return False
    with _mapped(SHIPPED / name) as shipped:
        if len(content) != len(shipped):
            return False
        return sum(map(operator.eq, _blocks(content), _blocks(shipped))) * _BLOCK > len(content) / 2


def _blocks(content: memoryview) -> Iterator[bytes]:
    return (bytes(content[start : start + _BLOCK]) for start in range(0, len(content), _BLOCK))


@contextmanager
def _mapped(path: Path) -> Iterator[memoryview]:
    try:
        with path.open("rb") as file:
            mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except ValueError as error:  # it is empty
        raise damaged(path) from error
    except OSError as error:
        raise PosewrightError(f"Cannot read {path}: {error.strerror}.") from error
    with mapping, memoryview(mapping) as content:
        yield content
