"""COCO's people and captions, from the official zip or a folder of its JSON files, gzipped or not."""

import gzip
import json
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import numpy as np

from ...core.body.rotations import Array
from ...core.errors import PosewrightError
from ...core.papers.wgan import SIDE

_FEWEST_KEYPOINTS = 8
_FARTHEST = 1e9
"""Pixels."""


@dataclass(frozen=True, eq=False)
class People:
    keypoints: Array
    """(n, 17, 3) in a 64-pixel square that just holds the person's box, centred. Missing joints are all zero."""
    alone: Array
    """(n,) whether nobody else is in the picture, so that its captions are about this person."""
    captions: list[list[str]]
    """Empty unless the person is alone."""

    def __len__(self) -> int:
        return len(self.keypoints)

    def where(self, chosen: Array) -> "People":
        return People(self.keypoints[chosen], self.alone[chosen], [self.captions[i] for i in np.flatnonzero(chosen)])

    def captioned(self) -> "People":
        return self.where(np.array([bool(captions) for captions in self.captions]))


def read_people(source: Path, split: str, *, weak_captions: bool = False) -> People:
    """Everyone with at least 8 keypoints in `split`, which is train or val.

    `weak_captions` makes one up for those who have none, from the objects and V-COCO actions of their picture.
    """
    with _document(source, f"person_keypoints_{split}") as (name, document):
        crowd = Counter(entry["image_id"] for entry in document["annotations"])
        shown = [entry for entry in document["annotations"] if _is_shown(entry, name)]
        if not shown:
            raise PosewrightError(f"{name} holds nobody with {_FEWEST_KEYPOINTS} or more keypoints.")
        keypoints = _framed(shown, name)
    images = [entry["image_id"] for entry in shown]
    alone = np.array([crowd[image] == 1 for image in images])
    captions = (_weak_captions(source, split) if weak_captions else {}) | read_captions(source, split)
    people = People(keypoints, alone, [captions.get(image, []) if crowd[image] == 1 else [] for image in images])
    if not any(people.captions):
        raise PosewrightError(f"No {split} caption in {source} belongs to a picture of a single person.")
    return people


def read_captions(source: Path, split: str) -> dict[int, list[str]]:
    captions = defaultdict(list)
    with _document(source, f"captions_{split}") as (name, document):
        for entry in document["annotations"]:
            if caption := entry["caption"].strip():
                captions[entry["image_id"]].append(caption)
    if not captions:
        raise PosewrightError(f"{name} holds no captions.")
    return dict(captions)


def _is_shown(entry: dict[str, Any], name: str) -> bool:
    if len(entry["keypoints"]) != 51:
        raise PosewrightError(f"Annotation {entry.get('id')} of {name} does not have COCO's 17 keypoints.")
    return sum(flag > 0 for flag in entry["keypoints"][2::3]) >= _FEWEST_KEYPOINTS


def _framed(entries: list[dict[str, Any]], name: str) -> Array:
    keypoints = np.array([entry["keypoints"] for entry in entries], np.float32).reshape(-1, 17, 3)
    boxes = np.array([entry["bbox"] for entry in entries], np.float32).reshape(len(entries), 1, 4)
    sides = boxes[..., 2:].max(-1, keepdims=True)
    sound = (abs(keypoints) < _FARTHEST).all((1, 2)) & (abs(boxes) < _FARTHEST).all((1, 2)) & (sides.ravel() > 1e-6)
    if not sound.all():
        raise PosewrightError(f"Annotation {entries[sound.argmin()].get('id')} of {name} has no usable box or points.")
    points = (keypoints[..., :2] - boxes[..., :2] - boxes[..., 2:] / 2) * SIDE / sides + SIDE / 2
    seen = keypoints[..., 2:] > 0
    return np.concatenate([points * seen, seen], -1)


def _weak_captions(source: Path, split: str) -> dict[int, list[str]]:
    with _document(source, f"extra_vcoco_actions_{split}") as (_, document):
        actions = {int(image): " ".join(labels).replace("_", " ") for image, labels in document["actions"].items()}
    captions = {}
    with _document(source, f"extra_objects_{split}") as (_, document):
        names = {category["id"]: category["name"] for category in document["categories"]}
        for image, boxes in document["objects"].items():
            largest_first = sorted(boxes, key=lambda box: -box[3] * box[4])
            things = " and a ".join(list(dict.fromkeys(names[box[0]] for box in largest_first))[:3])
            parts = (actions.get(int(image)), things and f"with a {things}")
            if any(parts):
                captions[int(image)] = [" ".join(filter(None, ("a person", *parts)))]
    return captions


@contextmanager
def _document(source: Path, stem: str) -> Iterator[tuple[str, Any]]:
    """A file's name and content. A flaw that the block trips over becomes an error that names the file."""
    name = str(source)
    try:
        if source.suffix.lower() == ".zip":
            with zipfile.ZipFile(source) as archive:
                member = _choose(source, stem, archive.namelist())
                name = f"{member} in {source}"
                content = archive.read(member)
        else:
            folder = source.parent if source.is_file() else source
            name = _choose(source, stem, [str(f) for f in (*folder.iterdir(), *folder.glob("annotations/*"))])
            content = Path(name).read_bytes()
        if not content:
            raise PosewrightError(f"{name} is empty.")
        document = json.loads(gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content)
    except (OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise PosewrightError(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}.") from error
    try:
        yield name, document
    except KeyError as error:
        raise PosewrightError(f"{name} is not in COCO's layout: the field {error} is missing.") from error
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        raise PosewrightError(f"{name} is not in COCO's layout: {error}.") from error


def _choose(source: Path, stem: str, names: list[str]) -> str:
    """The file of the latest year."""
    if found := [name for name in names if any(fnmatch(Path(name).name, f"{stem}*.json{end}") for end in ("", ".gz"))]:
        return max(found)
    raise PosewrightError(f"{source} has no {stem}2017.json.")
