"""Pose files: JSON that holds poses on the canonical body, with their origin. See docs/formats.md."""

import json
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from .. import limits
from ..body.pose import Pose
from ..body.rotations import Array, from_quaternion, length, to_quaternion
from ..body.skeleton import HAND_SHAPES, ROLES
from ..errors import PosewrightError
from ..generated import Generated, Use
from ..notes import Note
from .files import read_json, replacing

FORMAT = 1
_LARGEST = 1e6
_SHORTEST_QUATERNION = 1e-6
_T = TypeVar("_T")


def write(path: Path, poses: Iterable[Generated]) -> None:
    """One pose a line, written as they come."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f'{{"format": {FORMAT}, "poses": [')
        for index, pose in enumerate(poses):
            file.write(("," if index else "") + "\n" + json.dumps(to_entry(pose), ensure_ascii=False, allow_nan=False))
        file.write("\n]}\n")


def read(path: Path) -> list[Generated]:
    return [_numbered(path, index, entry) for index, entry in enumerate(_entries(path))]


def read_one(path: Path, index: int) -> Generated:
    entries = _entries(path)
    if not 0 <= index < len(entries):
        raise PosewrightError(f"{path.name} has no pose {index}: it holds {len(entries):,}, counted from 0.")
    return _numbered(path, index, entries[index])


def to_entry(generated: Generated) -> dict[str, Any]:
    """A pose as plain data. Whoever stores entries stores `FORMAT` with them."""
    entry: dict[str, Any] = {
        "prompt": generated.prompt,
        "seed": generated.seed,
        "sample": generated.sample,
        "engine": generated.engine,
        "warnings": list(generated.warnings),
        "understood": generated.understood,
        "uses": [vars(use) for use in generated.uses],
        "facts": list(generated.facts),
        "hands": list(generated.hands),
        "joints": dict(zip(ROLES, _rounded(generated.pose.joints()), strict=True)),
        "rotations": dict(zip(ROLES, _rounded(to_quaternion(generated.pose.rotations)), strict=True)),
    }
    if generated.notes:
        entry["notes"] = [vars(note) for note in generated.notes]
    if generated.keypoints is not None:
        entry["keypoints"] = _rounded(generated.keypoints)
    return entry


def from_entry(entry: Any) -> Generated:
    if not isinstance(entry, dict):
        raise PosewrightError("a pose must be an object")
    joints = _field(entry, "joints", dict)
    rotations = _field(entry, "rotations", dict)
    quaternions = np.array([_numbers(rotations.get(role), (4,), f"the rotation of {role}") for role in ROLES])
    if length(quaternions).min() < _SHORTEST_QUATERNION:
        raise PosewrightError("a rotation is all zeros")
    hands = _words(entry, "hands") or Generated.hands
    if len(hands) != 2 or not set(hands) <= set(HAND_SHAPES):
        raise PosewrightError(f"'hands' must be two of {', '.join(HAND_SHAPES)}")
    keypoints = entry.get("keypoints")
    return Generated(
        pose=Pose(from_quaternion(quaternions), _numbers(joints.get("hips"), (3,), "the position of the hips")),
        prompt=_field(entry, "prompt", str),
        seed=_field(entry, "seed", int),
        engine=_field(entry, "engine", str),
        sample=_field(entry, "sample", int),
        hands=(hands[0], hands[1]),
        facts=_words(entry, "facts"),
        understood=_field(entry, "understood", str),
        warnings=_words(entry, "warnings"),
        keypoints=None if keypoints is None else _numbers(keypoints, (17, 3), "'keypoints'"),
        uses=tuple(map(_use, _field(entry, "uses", list))),
        notes=tuple(map(_note, _field(entry, "notes", list))),
    )


def _note(entry: Any) -> Note:
    try:
        return Note(**entry)
    except (TypeError, ValueError) as error:
        raise PosewrightError("'notes' must be a list of notes") from error


def _use(entry: Any) -> Use:
    if not isinstance(entry, dict):
        raise PosewrightError("'uses' must be a list of objects")
    return Use(*(_field(entry, field.name, str) for field in fields(Use)))


def _entries(path: Path) -> list[Any]:
    document = read_json(path, limits.POSE_FILE)
    if not isinstance(document, dict) or not isinstance(document.get("poses"), list) or "format" not in document:
        raise PosewrightError(f"{path.name} is not a pose file: it needs 'format' and a list of 'poses'.")
    if document["format"] != FORMAT:
        raise PosewrightError(f"{path.name} has format {document['format']!r}, and this version reads format {FORMAT}.")
    limits.within("number of poses", len(document["poses"]), 0, limits.POSES)
    return document["poses"]


def _numbered(path: Path, index: int, entry: Any) -> Generated:
    try:
        return from_entry(entry)
    except PosewrightError as error:
        raise PosewrightError(f"Pose {index} of {path.name} is malformed: {error}.") from error


def _field(entry: dict[str, Any], name: str, kind: type[_T]) -> _T:
    """A field of the given type, which is empty if absent."""
    value = entry.get(name)
    if value is None:
        return kind()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, kind):
        raise PosewrightError(f"'{name}' has the wrong type")
    return value


def _words(entry: dict[str, Any], name: str) -> tuple[str, ...]:
    words = _field(entry, name, list)
    if not all(isinstance(word, str) for word in words):
        raise PosewrightError(f"'{name}' must be a list of texts")
    return tuple(words)


def _numbers(value: Any, shape: tuple[int, ...], what: str) -> Array:
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        array = np.empty(0)
    if array.shape != shape or not (np.abs(array) < _LARGEST).all():
        raise PosewrightError(f"{what} must be {' by '.join(map(str, shape))} finite numbers")
    return array


def _rounded(array: Array) -> list[Any]:
    return (array.astype(float).round(7) + 0.0).tolist()
