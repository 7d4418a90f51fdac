"""Reading users' files within a size limit, and writing them whole or not at all."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import PosewrightError
from ..limits import MEGABYTE


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise PosewrightError(f"{path.name} is larger than the limit of {limit // MEGABYTE:,} MB.")
        return path.read_bytes()
    except OSError as error:
        raise PosewrightError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path, limit: int) -> str:
    """Text as editors and spreadsheets save it: UTF-8, UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes

    matches = from_bytes(read_bytes(path, limit), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)  # valid Unicode is no accident
    if match is None or "\0" in str(match):
        raise PosewrightError(f"{path.name} is not a text file: save it as CSV or plain text, in UTF-8.")
    return str(match)


def read_json(path: Path, limit: int) -> Any:
    try:
        return json.loads(read_bytes(path, limit))
    except (ValueError, RecursionError) as error:
        raise PosewrightError(f"{path.name} is not valid JSON: {error}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path of the same name to write to. If the block succeeds it replaces `path`; if not, nothing changes.

    Files written beside it, such as the .bin of a .gltf, move along with it.
    """
    with writing(path):
        final = path.resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        with scratch(final.parent) as folder:
            draft = folder / final.name
            yield draft
            if final.is_file():
                shutil.copymode(final, draft)
            for file in sorted(folder.iterdir(), key=lambda file: file == draft):
                file.replace(final.with_name(file.name))


def check_room(path: Path) -> None:
    """Refuse a file or folder that could not be written, before the work for it is done."""
    with writing(path), scratch(path if path.is_dir() else next(filter(Path.exists, path.resolve().parents))) as folder:
        (folder / "probe").write_bytes(b"room")


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """A temporary folder in `parent`, whose files others cannot open.

    On Windows `tempfile` retries for hours in a folder that refuses writing, and its mode 0o700 sets an access list
    that stays with a file that is moved out, which would lock the rest of a team out. Other modes are ignored there.
    """
    folder = parent / f".posewright-{os.urandom(6).hex()}"
    folder.mkdir(0o740)
    try:
        yield folder
    finally:
        with suppress(OSError):
            for file in folder.iterdir():
                file.chmod(0o700)  # Windows deletes no read-only file
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Says which file the system refused, as in a full or read-only folder."""
    try:
        yield
    except OSError as error:
        raise PosewrightError(f"Cannot write {path}: {error.strerror or str(error).strip()}.") from error
