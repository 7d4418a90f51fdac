"""2D keypoints as JSON: COCO annotations and results, OpenPose frames, and the editors that copy them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .. import limits
from ..body.rotations import Array
from ..errors import PosewrightError
from ..lifting.keypoints import FEWEST_LIMB_JOINTS, KEYPOINTS, LIMBS
from ..request import Lift
from .files import read_json

_COCO = list(range(17))
_LAYOUTS = {  # the number of points in a file: where it has each of COCO's
    17: _COCO,
    18: [0, 15, 14, 17, 16, 5, 2, 6, 3, 7, 4, 11, 8, 12, 9, 13, 10],  # OpenPose's COCO model, ControlNet
    25: [0, 16, 15, 18, 17, 5, 2, 6, 3, 7, 4, 12, 9, 13, 10, 14, 11],  # BODY_25
    26: _COCO,  # Halpe
    133: _COCO,  # COCO-WholeBody
}
_NAMES = [{"L": "left_", "R": "right_"}.get(name[-1], "") + name.partition(".")[0] for name in KEYPOINTS]
_POINT_KEYS = ("pose_keypoints_2d", "pose_keypoints", "keypoints")
_GROUP_KEYS = ("people", "annotations", "poses")
_GUESS = 0.1
"""Detectors place every joint somewhere. Below this share of a person's best confidence it counts as missing."""


def read(path: Path) -> list[Lift]:
    """Everyone in the file who shows enough of a body, in the file's order."""
    lifts, number = [], 0
    for number, (values, context) in enumerate(_people(read_json(path, limits.KEYPOINT_FILE), {}), start=1):
        limits.within(f"number of people in {path.name}", number, 1, limits.POSES)
        try:
            keypoints = _keypoints(values, context)
        except ValueError as error:
            raise PosewrightError(f"Person {number} of {path.name} {error}.") from error
        shown = keypoints[LIMBS][keypoints[LIMBS, 2] > 0]
        if len(np.unique(shown[:, :2], axis=0)) >= FEWEST_LIMB_JOINTS:
            lifts.append(Lift(keypoints, name=f"{path.stem} {number}"))
    if not number:
        raise PosewrightError(f"{path.name} holds no people with COCO or OpenPose keypoints.")
    if not lifts:
        raise PosewrightError(f"Nobody in {path.name} shows {FEWEST_LIMB_JOINTS} or more joints of the arms and legs.")
    return lifts


def _people(node: Any, context: dict[str, Any], depth: int = 0) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each person's numbers, with the fields of the objects around them."""
    if isinstance(node, dict):
        context = context | node
        if key := next((key for key in _POINT_KEYS if key in node), None):
            yield node[key], context
        node = None if key else next((node[key] for key in _GROUP_KEYS if key in node), None)
    if isinstance(node, list) and depth < 3:
        for child in node:
            yield from _people(child, context, depth + 1)


def _keypoints(values: Any, context: dict[str, Any]) -> Array:
    if values is None or values == []:
        return np.zeros((17, 3))
    points = _numbers(values)
    points = _reordered(points, _point_names(context))
    x, y, confidence = points.T
    placed = np.isfinite(points).all(1) & ~((x == y) & np.isin(x, (0, -1)))
    seen = placed & (confidence > _GUESS * min(confidence[placed].max(initial=0), 1))
    points = np.where(seen[:, None], points, 0)
    if np.abs(points).max() > 1e9:
        raise ValueError("has a keypoint far outside any picture")
    canvas = [context.get("canvas_width"), context.get("canvas_height")]
    if all(isinstance(side, int | float) and 0 < side < 1e9 for side in canvas) and points[:, :2].max() <= 2:
        points[:, :2] *= canvas  # shares of the picture's sides
    points[:, 2] = points[:, 2].clip(max=1)
    return points


def _numbers(values: Any) -> Array:
    """(n, 3) from a flat list of triples, or from a list of triples or pairs."""
    try:
        numbers = np.array(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("has keypoints that are not a list of numbers") from None
    if numbers.ndim == 2 and numbers.shape[1] == 2:
        return np.pad(numbers, ((0, 0), (0, 1)), constant_values=1)
    if numbers.size % 3 or (numbers.ndim != 1 and numbers.shape[1:] != (3,)):
        raise ValueError(f"has {numbers.size} numbers, which is not x, y and confidence for each keypoint")
    return numbers.reshape(-1, 3)


def _point_names(context: dict[str, Any]) -> list[str]:
    """The order that a COCO file declares, as labelling tools let their users choose it."""
    categories = context.get("categories")
    for category in categories if isinstance(categories, list) else []:
        match category:
            case {"keypoints": list(names)} if context.get("category_id") in (None, category.get("id")):
                return [str(name).lower().replace(" ", "_").replace("-", "_") for name in names]
    return []


def _reordered(points: Array, names: list[str]) -> Array:
    if len(names) == len(points) and set(_NAMES[LIMBS]) <= set(names):
        return np.array([points[names.index(name)] if name in names else np.zeros(3) for name in _NAMES])
    if len(points) not in _LAYOUTS:
        raise ValueError(f"has {len(points)} keypoints, where COCO has 17 and OpenPose 18 or 25")
    return points[_LAYOUTS[len(points)]]
