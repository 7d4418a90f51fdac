"""Which of a detector's points are COCO's 17: by the names that a file declares, or else by their number."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache

import numpy as np

from ..body.keypoints import KEYPOINTS
from ..body.rotations import Array

_COCO = list(range(17))
_OPENPOSE = [0, 15, 14, 17, 16, 5, 2, 6, 3, 7, 4, 11, 8, 12, 9, 13, 10]
_ORDERS = {  # the number of points in a file: where it has each of COCO's
    17: _COCO,
    18: _OPENPOSE,  # also ControlNet and its editors
    25: [0, 16, 15, 18, 17, 5, 2, 6, 3, 7, 4, 12, 9, 13, 10, 14, 11],  # OpenPose's BODY_25
    26: _COCO,  # Halpe
    33: [0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28],  # MediaPipe
    133: _COCO,  # COCO-WholeBody
    134: _OPENPOSE,  # DWPose, which adds a neck to that
    136: _COCO,  # Halpe with face and hands
}
_SIDES = {"l": "L", "left": "L", "r": "R", "right": "R"}
_PARTS = sorted({name.partition(".")[0] for name in KEYPOINTS})
_STAND_INS = {"foot": "ankle", "hand": "wrist"}
"""What some data sets call those joints."""
_SLIP = 0.75
"""How alike a misspelt or shortened name is to the right one."""


def in_coco_order(points: Array, names: Sequence[str]) -> Array:
    """(17, 3) from (n, 3). A joint that the declared names lack is missing."""
    if len(names) == len(points) and (places := _places(tuple(names))):
        return np.array([points[places[name]] if name in places else np.zeros(3) for name in KEYPOINTS])
    if len(points) not in _ORDERS:
        known = ", ".join(map(str, _ORDERS))
        raise ValueError(f"has {len(points)} keypoints and no names for them, where known detectors have {known}")
    return points[_ORDERS[len(points)]]


@lru_cache(16)
def _places(names: tuple[str, ...]) -> dict[str, int]:
    """Where each keypoint is. An exact name wins over a stand-in or a slip. Empty if the names say nothing."""
    exact: dict[str, int] = {}
    likely: dict[str, int] = {}
    for place, name in enumerate(names):
        part, side = _part_and_side(name)
        if part in _PARTS:
            exact.setdefault(part + side, place)
        elif part in _STAND_INS:
            likely.setdefault(_STAND_INS[part] + side, place)
        elif close := get_close_matches(part, _PARTS, n=1, cutoff=_SLIP):
            likely.setdefault(close[0] + side, place)
    places = {name: place for name, place in (likely | exact).items() if name in KEYPOINTS}
    return places if places.keys() - {"nose"} else {}


def _part_and_side(name: str) -> tuple[str, str]:
    """`wrist` and `.L` for left_wrist, Left Wrist, leftWrist, LWrist, lwrist or wrist.L."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    if len(words) == 1 and (joined := re.fullmatch(r"(left|right|l|r)(.+)", words[0])):
        words = list(joined.groups())
    sides = [f".{_SIDES[word]}" for word in words if word in _SIDES]
    return "".join(word for word in words if word not in _SIDES), "".join(sides)
