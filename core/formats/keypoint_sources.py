"""Where each detector and pose editor puts the people in its file. A `ValueError` says what is wrong with one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import limits
from ..body.rotations import Array

_POINT_KEYS = ("pose_keypoints_2d", "pose_keypoints", "keypoints")
_GROUP_KEYS = (
    "people",
    "annotations",
    "poses",
    "instance_info",
    "instances",
    "predictions",
    "results",
    "frames",
    "bodies",
)
_LANDMARK_KEYS = ("pose_landmarks", "poseLandmarks", "landmarks", "landmark")
_WORLD_KEYS = ("pose_world_landmarks", "poseWorldLandmarks", "worldLandmarks")
_SCORE_KEYS = ("keypoint_scores", "scores")
_POINT_SCORE_KEYS = ("visibility", "visible", "score", "confidence")
_SIZE_KEYS = (("canvas_width", "canvas_height"), ("image_width", "image_height"), ("width", "height"), ("W", "H"))
_DEEPEST = 8
_COCO_POINTS = 17
_OPENPOSE_POINTS = 18
MEDIAPIPE_POINTS = 33
_BOX_COLUMNS = 5
"""A class and a box start each line of Ultralytics' labels."""
_LARGEST_METRES = 5


@dataclass(frozen=True, eq=False)
class Person:
    points: Array
    """(n, 3) x, y and score, as the file has them."""
    names: Sequence[str] = ()
    size: tuple[float, float] | None = None
    """The picture's width and height."""


def in_json(node: Any, context: dict[str, Any], depth: int = 0) -> Iterator[Person]:
    """`context` has the fields of the objects around the node."""
    if depth > _DEEPEST:
        return
    if _is_point_list(node):
        yield _of_points(node, context)
    elif isinstance(node, list):
        for child in node:
            yield from in_json(child, context, depth + 1)
    elif isinstance(node, dict):
        context = context | node
        if key := next((key for key in _POINT_KEYS if key in node), None):
            yield from _of_keypoints(node[key], node, context)
        elif "candidate" in node and "subset" in node:
            yield from _of_subsets(node["candidate"], node["subset"], context)
        elif "bodies" in node and "body_scores" in node:
            yield from _of_subsets(node["bodies"], node["body_scores"], context)
        else:
            # Metres keep a body's proportions, which shares of an unknown picture do not.
            landmarks = _LANDMARK_KEYS + _WORLD_KEYS if _size(context) else _WORLD_KEYS + _LANDMARK_KEYS
            inner = next((node[key] for key in _GROUP_KEYS + landmarks if node.get(key)), None)
            yield from in_json(inner, context, depth + 1)


def in_labels(text: str) -> Iterator[Person]:
    """Ultralytics' text: a person a line, whose points may be followed by a confidence and a track's number."""
    for line in filter(str.strip, text.splitlines()):
        values = _numbers(line.split()[_BOX_COLUMNS:])
        columns, extra = divmod(len(values), _COCO_POINTS)
        if columns not in (2, 3) or extra > 2:
            raise ValueError(f"is not a class, a box and {_COCO_POINTS} keypoints")
        yield Person(_triples(values[: columns * _COCO_POINTS].reshape(-1, columns)))


def _of_keypoints(values: Any, node: dict[str, Any], context: dict[str, Any]) -> Iterator[Person]:
    if values is None or values == []:
        yield Person(np.zeros((_COCO_POINTS, 3)))
    elif _is_point_list(values):
        yield _of_points(values, context)
    elif _is_point(values):  # Ultralytics has a list for each of x, y and visible
        yield _of_columns(
            _numbers([values["x"], values["y"], _score(values, np.ones_like(_numbers(values["x"])))]).T, context
        )
    else:
        numbers = _numbers(values)
        scores = next((_numbers(node[key]) for key in _SCORE_KEYS if node.get(key)), None)
        if scores is not None:
            numbers = _scored(numbers, scores)
        elif numbers.ndim == 2 and "width" in node and numbers.size and len(numbers) % _OPENPOSE_POINTS == 0:
            numbers = numbers.reshape(-1, _OPENPOSE_POINTS, numbers.shape[1])  # an editor's people, end to end
        for rows in numbers if numbers.ndim == 3 else [numbers]:
            yield _of_columns(rows, context)


def _of_columns(rows: Array, context: dict[str, Any]) -> Person:
    return Person(_triples(rows), _declared_names(context), _size(context))


def _of_points(points: list[dict[str, Any]], context: dict[str, Any]) -> Person:
    """An object for each point, as MediaPipe has."""
    rows = _numbers([(point["x"], point["y"], _score(point, 1)) for point in points])
    return Person(_triples(rows), [str(point.get("name")) for point in points], _size(context))


def _of_subsets(candidates: Any, subsets: Any, context: dict[str, Any]) -> Iterator[Person]:
    """DWPose and ControlNet list everyone's points together. A subset has one person's indices, or -1."""
    for subset in np.atleast_2d(_numbers(subsets)) if subsets else ():
        rows = _numbers(candidates)
        indices = subset[:_OPENPOSE_POINTS]
        if (
            rows.ndim != 2
            or rows.shape[1] < 2
            or not np.isin(indices, np.arange(-1, len(rows))).all()
            or subset.ndim > 1
        ):
            raise ValueError("has a subset that does not fit the candidates")
        yield Person(np.column_stack([rows[indices.astype(int), :2], indices >= 0]), size=_size(context))


def _is_point(node: Any) -> bool:
    return isinstance(node, dict) and "x" in node and "y" in node


def _is_point_list(node: Any) -> bool:
    return (
        isinstance(node, list) and bool(node) and all(_is_point(child) and "keypoints" not in child for child in node)
    )


def _score(point: dict[str, Any], default: Any) -> Any:
    return next((point[key] for key in _POINT_SCORE_KEYS if point.get(key) is not None), default)


def _numbers(values: Any) -> Array:
    try:
        return np.array(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("has keypoints that are not a list of numbers") from None


def _scored(numbers: Array, scores: Array) -> Array:
    """Points whose scores are listed apart from them, as MMPose has."""
    if numbers.size not in (2 * scores.size, 3 * scores.size) or not scores.size:
        raise ValueError(f"has {scores.size} scores, which is not one for each keypoint")
    rows = numbers.reshape(*scores.shape, -1)
    if rows.shape[-1] == 3 and not np.array_equal(rows[..., 2], scores) and np.abs(rows).max() < _LARGEST_METRES:
        raise ValueError("has 3D keypoints, and not those of a picture")
    return np.concatenate([rows[..., :2], scores[..., None]], -1)


def _triples(numbers: Array) -> Array:
    """(n, 3) from a flat list of triples, or from rows of x and y, then perhaps a depth, then perhaps a score."""
    if numbers.ndim == 1 and numbers.size % 3 == 0:
        numbers = numbers.reshape(-1, 3)
    if numbers.ndim != 2 or numbers.shape[1] not in (2, 3, 4):
        raise ValueError(f"has {numbers.size} numbers, which is not x, y and confidence for each keypoint")
    ends_in_depth = numbers.shape == (MEDIAPIPE_POINTS, 3) and (numbers[:, 2] < 0).any()
    scores = np.ones(len(numbers)) if numbers.shape[1] == 2 or ends_in_depth else numbers[:, -1]
    return np.column_stack([numbers[:, :2], scores])


def _declared_names(context: dict[str, Any]) -> list[str]:
    """The order that MMPose or a COCO file declares, as data sets and labelling tools choose their own."""
    match context.get("meta_info"):
        case {"keypoint_id2name": dict(by_index)}:
            return [str(by_index.get(str(index))) for index in range(len(by_index))]
    categories = context.get("categories")
    for category in categories if isinstance(categories, list) else []:
        match category:
            case {"keypoints": list(names)} if context.get("category_id") in (None, category.get("id")):
                return list(map(str, names))
    return []


def _size(context: dict[str, Any]) -> tuple[float, float] | None:
    for width, height in _SIZE_KEYS:
        sides = context.get(width), context.get(height)
        if all(isinstance(side, int | float) and 0 < side < limits.COORDINATE for side in sides):
            return context[width], context[height]
    return None
