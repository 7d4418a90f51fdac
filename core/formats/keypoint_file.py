"""2D keypoints, as pose detectors, labelling tools and pose editors write them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .. import limits
from ..body.keypoints import FEWEST_LIMB_JOINTS, KEYPOINTS, LIMBS
from ..body.rotations import Array
from ..errors import PosewrightError
from ..jobs import Lift
from . import keypoint_sources
from .files import read_json, read_text
from .keypoint_orders import in_coco_order
from .keypoint_sources import Person

_GUESS = 0.3
"""Detectors place every joint somewhere. Below this score, which is MMPose's and DWPose's own, it counts as missing."""
_MEDIAPIPE_GUESS = 0.5
_VISIBLE = 2
"""COCO's highest flag. Larger scores are on a scale of their own, such as percent."""
_LARGEST_SHARE = 2
"""Coordinates up to this are shares of the picture's sides or metres, and not pixels."""
_AT_ORIGIN = 0.02
"""Metres. MediaPipe's world landmarks have their origin between the hips."""
_HIPS = [KEYPOINTS["hip.L"], KEYPOINTS["hip.R"]]


def read(path: Path) -> list[Lift]:
    """Everyone in the file who shows enough of a body, in the file's order."""
    lifts: list[Lift] = []
    try:
        for person in _people(path):
            limits.within(f"number of people in {path.name}", len(lifts) + 1, 1, limits.POSES)
            lifts.append(_lift(person, f"{path.stem} {len(lifts) + 1}"))
    except ValueError as error:
        raise PosewrightError(f"Person {len(lifts) + 1} of {path.name} {error}.") from error
    if not lifts:
        raise PosewrightError(f"{path.name} holds no people with keypoints in a form that Posewright reads.")
    if not (shown := [lift for lift in lifts if _shows_a_body(lift.keypoints)]):
        raise PosewrightError(
            f"Nobody in {path.name} shows {FEWEST_LIMB_JOINTS} or more joints of the arms and legs "
            f"with a score of at least {_GUESS}."
        )
    return shown


def _people(path: Path) -> Iterator[Person]:
    if path.suffix.lower() != ".txt":
        return keypoint_sources.in_json(read_json(path, limits.KEYPOINT_FILE), {})
    return keypoint_sources.in_labels(read_text(path, limits.KEYPOINT_FILE))


def _lift(person: Person, name: str) -> Lift:
    points = in_coco_order(person.points, person.names)
    in_metres = np.abs(points[_HIPS, :2].mean(0)).max() < _AT_ORIGIN and points[_HIPS, :2].any()
    points = _trusted(points, _MEDIAPIPE_GUESS if len(person.points) == keypoint_sources.MEDIAPIPE_POINTS else _GUESS)
    if np.abs(points).max() > limits.COORDINATE:
        raise ValueError("has a keypoint far outside any picture")
    in_shares = points[:, :2].max() <= _LARGEST_SHARE and not in_metres
    if in_shares and person.size:
        points[:, :2] *= person.size
    return Lift(points, name, may_be_stretched=bool(in_shares and not person.size))


def _trusted(points: Array, lowest_score: float) -> Array:
    """With zeroes for the points that the detector only guessed, or marked as absent."""
    x, y, score = points.T
    placed = np.isfinite(points).all(1) & ~((x == y) & np.isin(x, (0, -1)))
    best = score[placed].max(initial=0)
    seen = placed & (score >= lowest_score * (best if best > _VISIBLE else 1))
    return np.where(seen[:, None], np.column_stack([x, y, score.clip(max=1)]), 0)


def _shows_a_body(keypoints: Array) -> bool:
    shown = keypoints[LIMBS][keypoints[LIMBS, 2] > 0]
    return len(np.unique(shown[:, :2], axis=0)) >= FEWEST_LIMB_JOINTS
