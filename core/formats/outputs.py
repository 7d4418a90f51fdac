"""Where the commands write: the suffix chooses the format, and a path that cannot work is refused before any work."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .. import limits
from ..body.pose import Pose
from ..engines.draw import Generated
from ..errors import PosewrightError
from . import pose_file
from .files import check_room, replacing, writing

if TYPE_CHECKING:
    from PIL.Image import Image

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
POSE_SUFFIXES = (".json", ".bvh", *PICTURE_SUFFIXES)
_SHEET_WIDTH = 4096
_LONE_SIZE, _LARGEST_TILE, _SMALLEST_TILE = 768, 320, 128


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
            if (
                not overwrite
                and path.exists()
                and any(file and file.exists() and file.samefile(path) for file in inputs)
            ):
                raise PosewrightError(
                    f"{path.name} is an input: choose another name, or add --overwrite to replace it."
                )
        check_room(path)


def write_poses(path: Path, poses: Iterable[Generated], count: int) -> None:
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
        pictures, labels = [picture for picture, _ in labelled], [_unaccented(label) for _, label in labelled]
        with replacing(path) as draft:
            (sheet(pictures, labels, _columns(len(labels))) if len(labels) > 1 else pictures[0]).save(draft)


def _unaccented(label: str) -> str:
    """Pillow's built-in font has no accented letters."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", label) if not unicodedata.combining(letter))


def _columns(count: int) -> int:
    return count if count <= 4 else math.ceil(math.sqrt(count * 1.3))
