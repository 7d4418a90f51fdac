"""Where the commands write: the suffix chooses the format, and a path that cannot work is refused before any work."""

import filecmp
import math
import shutil
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from .. import limits
from ..body.pose import Pose
from ..errors import PosewrightError
from ..generated import Generated
from . import pose_file
from .files import check_room, replacing, scratch, writing
from .gltf import buffer_file

if TYPE_CHECKING:
    from PIL.Image import Image

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
POSE_SUFFIXES = (".json", ".bvh", *PICTURE_SUFFIXES)
_SHEET_WIDTH = 4096
_LONE_SIZE = 768
_LARGEST_TILE = 320
_SMALLEST_TILE = 128
"""Pixels, all four."""
_LONGEST_SINGLE_ROW = 4
_COLUMNS_PER_ROW = 1.3


def check(outputs: Sequence[tuple[Path | None, Sequence[str]]], inputs: Sequence[Path | None], overwrite: bool) -> None:
    """Each output comes with the suffixes that it may have."""
    for path, suffixes in outputs:
        if path is None:
            continue
        if path.suffix.lower() not in suffixes:
            raise PosewrightError(f"Cannot write {path.name}: its name must end in one of {', '.join(suffixes)}.")
        with writing(path):
            if path.is_dir():
                raise PosewrightError(f"Cannot write {path}: it is a folder.")
            for file in (*_with_side_file(path), _backup(path)):
                if not overwrite and file.exists() and any(map(partial(_is_same_file, file), inputs)):
                    raise PosewrightError(
                        f"{file.name} is an input: choose another name, or add --overwrite to replace it."
                    )
        check_room(path)


@contextmanager
def keeping_backup(path: Path) -> Iterator[None]:
    """If the block changes the file, the old one stays beside it with a 1 after its name, as Blender keeps a .blend."""
    old = [file for file in _with_side_file(path.resolve()) if file.is_file()]
    if not old:
        yield
        return
    with writing(path), scratch(old[0].parent) as folder:
        copies = {file: Path(shutil.copy2(file, folder)) for file in old}
        yield
        if all(filecmp.cmp(file, copy, shallow=False) for file, copy in copies.items()):
            return
        for file, copy in copies.items():
            copy.replace(_backup(file))
            print(f"The earlier {file.name} is kept as {_backup(file).name}.", file=sys.stderr)


def write_poses(path: Path, poses: Iterable[Generated], count: int) -> None:
    with keeping_backup(path):
        if path.suffix.lower() == ".json":
            pose_file.write(path, poses)
        elif path.suffix.lower() == ".bvh":
            from . import bvh

            if frames := [pose.pose for pose in poses]:
                with replacing(path) as draft:
                    bvh.write(draft, Pose.stack(frames))
        else:
            from .sketch import sketch

            size = tile_size(count)
            write_sheet(path, [(sketch(pose.pose, size), pose.prompt) for pose in poses])


def tile_size(count: int) -> int:
    """The side of each picture. They shrink as they multiply, which keeps the sheet's memory within bounds."""
    limits.within("number of pictures on a sheet", count, 0, limits.SHEET)
    return _LONE_SIZE if count <= 1 else max(_SMALLEST_TILE, min(_LARGEST_TILE, _SHEET_WIDTH // _columns(count)))


def write_sheet(path: Path, labelled: Sequence[tuple["Image", str]]) -> None:
    """A lone picture is saved as it is, and several as a contact sheet."""
    from .sketch import sheet

    if labelled:
        pictures = [picture for picture, _ in labelled]
        labels = [_unaccented(label) for _, label in labelled]
        with replacing(path) as draft:
            (sheet(pictures, labels, _columns(len(labels))) if len(labels) > 1 else pictures[0]).save(draft)


def _with_side_file(path: Path) -> list[Path]:
    return [path, buffer_file(path.resolve())] if path.suffix.lower() == ".gltf" else [path]


def _backup(path: Path) -> Path:
    return path.with_name(f"{path.name}1")


def _is_same_file(file: Path, other: Path | None) -> bool:
    with suppress(OSError):  # a scene may name files that are gone, or out of reach
        return other is not None and file.samefile(other)
    return False


def _unaccented(label: str) -> str:
    """Pillow's built-in font has no accented letters."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", label) if not unicodedata.combining(letter))


def _columns(count: int) -> int:
    return count if count <= _LONGEST_SINGLE_ROW else math.ceil(math.sqrt(count * _COLUMNS_PER_ROW))
