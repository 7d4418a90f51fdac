"""Detects the links between a body's own parts: what touches or nearly touches in a pose, and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..body.hulls import rough_gaps
from ..body.parts import HANDS, PART_JOINTS, PARTS, TRUNK
from ..body.pose import Pose
from ..body.rotations import Array, angle_between, inverse, rotate
from ..body.skeleton import INDEX, LEFT, SIDES, UP, other_side, sided
from ..solver.expressions import rest_offsets
from .support import Hints
from .surface import Surface
from .touching import APART, NEGLIGIBLE, fade, touching

# Each pair is for `fade`: where a judgement fully holds, and where it is gone. Metres are the canonical body's.
_NEAR_METRES = (0.05, 0.22)
_HELD_ELBOW_DEGREES = (70, 30)
_DELIBERATE_DEGREES = (50, 35)
_RIVALRY_METRES = (0, 0.025)
"""A link fades as it gets longer than the shortest from the same part."""

_NEAR_WEIGHT = 0.1
"""Of a hand that is held near a part, against one that touches it."""
_PALM_NORMAL = -0.75
"""Below this, the Z of a normal of the T-pose's hand is that of its palm."""
_SURE = 0.5
_THINNEST = 1e-6
"""Metres, for the box of a part that is flat."""


def _candidates(side: str) -> list[tuple[str, str]]:
    def other(*parts: str) -> list[str]:
        return [other_side(f"{part}.{side}") for part in parts]

    legs = sided("haunch", "thigh", "shin", "foot")
    return [
        *product([f"hand.{side}"], [*TRUNK, "neck", "head", *legs, *other("shoulder", "upper_arm", "forearm")]),
        *product([f"forearm.{side}"], sided("thigh")),
        *product([f"foot.{side}", f"shin.{side}"], other("thigh")),
    ]


_LEG_ON_LEG = list(product(["shin.L", "foot.L"], ["shin.R", "foot.R"]))
_NAMES = [("hand.L", "hand.R"), *_candidates("L"), *_candidates("R"), *_LEG_ON_LEG]
_PAIRS = np.array([(PARTS[first], PARTS[second]) for first, second in _NAMES])
_REACH = np.where(np.isin(_PAIRS[:, 0], HANDS), _NEAR_METRES[1], APART)
_ON_BODY = (_PAIRS[:, 1] != PARTS["hand.R"]) & [pair not in _LEG_ON_LEG for pair in _NAMES]
_RIVALS = (_PAIRS[:, None, 0] == _PAIRS[:, 0]) & _ON_BODY[:, None] & _ON_BODY
_FROM_HAND = np.array([[first == f"hand.{side}" for first, _ in _NAMES] for side in SIDES])
_ALONG_THE_LEG = np.array(
    [
        [
            first in (f"hand.{side}", f"forearm.{side}") and second in ("pelvis", f"haunch.{side}", f"thigh.{side}")
            for first, second in _NAMES
        ]
        for side in SIDES
    ]
)
"""(sides, pairs) those that an arm makes when it only hangs."""


@dataclass(frozen=True, eq=False)
class Link:
    """A part on or near another. Arrays have a row for each of the two."""

    parts: tuple[str, str]
    offsets: Array
    """Where they come nearest, in the T-pose, from each part's joint."""
    shares: Array
    """The same spots as shares of each part's bounding box, which suit any body."""
    normals: Array
    """Out of each part there, in the T-pose."""
    gap: float
    """Metres on the canonical body."""
    turn: Array
    """(3, 3) how the first part is turned against the second."""
    weight: float
    """How much the link matters, from 0 to 1."""
    contact: float
    """The share of that weight which is for touching, and not for being near."""

    @property
    def may_be_in_passing(self) -> bool:
        """Lower legs brush each other in every stride. An edit holds them together, but another body need not."""
        return self.parts in _LEG_ON_LEG


def find_links(poses: Pose, frames: Array, surface: Surface, hints: Sequence[Hints]) -> list[list[Link]]:
    size = surface.body.size
    rough, rough_normals = rough_gaps(surface.placed(frames), _PAIRS)
    owners, pairs = np.nonzero(rough < _REACH * size)
    found = surface.exact_gaps(frames, owners, _PAIRS[pairs], rough_normals[owners, pairs])
    gaps = np.full(rough.shape, _NEAR_METRES[1], float)
    gaps[owners, pairs] = np.maximum(found.widths / size, 0)
    weights = _weights(poses, gaps, hints)[owners, pairs]

    parts = _PAIRS[pairs]
    joints = PART_JOINTS[parts]
    spots = found.first, found.second
    offsets = np.stack([rest_offsets(frames, owners, joints[:, end], spots[end]) for end in (0, 1)], axis=1)
    corners, extents = bounding_boxes(surface.rest_points(owners[:, None], parts))
    shares = ((offsets + surface.body.rest[joints] - corners) / extents).clip(0, 1)
    rotations = poses.rotations[owners[:, None], joints]
    normals = rotate(inverse(rotations), np.stack([-found.normals, found.normals], axis=1))
    turns = inverse(rotations[:, 1]) @ rotations[:, 0]

    links: list[list[Link]] = [[] for _ in hints]
    for n in np.flatnonzero(weights > NEGLIGIBLE):
        gap = gaps[owners[n], pairs[n]]
        link = Link(
            _NAMES[pairs[n]], offsets[n], shares[n], normals[n], gap, turns[n], weights[n], float(touching(gap))
        )
        links[owners[n]].append(link)
    return links


def resting_palms(links: Sequence[Link]) -> list[bool]:
    """For each side, whether the palm lies on the body or on the other hand."""
    firm = (link for link in links if link.weight * link.contact > _SURE)
    lying = {
        part for link in firm for part, normal in zip(link.parts, link.normals, strict=True) if normal[2] < _PALM_NORMAL
    }
    return [hand in lying for hand in sided("hand")]


def bounding_boxes(points: Array) -> tuple[Array, Array]:
    """The lowest corner and the extent of each set of points (..., n, 3)."""
    return points.min(-2), np.maximum(np.ptp(points, axis=-2), _THINNEST)


def _weights(poses: Pose, gaps: Array, hints: Sequence[Hints]) -> Array:
    """(poses, pairs)"""
    upper_arms, forearms = (_pointing(poses, part, np.array([LEFT, -LEFT])) for part in ("upper_arm", "forearm"))
    elbow_bends = np.degrees(angle_between(upper_arms, forearms))
    # A bent arm holds its hand somewhere; a straight one points, wherever that leaves the hand.
    held = fade(elbow_bends, *_HELD_ELBOW_DEGREES) @ _FROM_HAND
    weights = np.maximum(touching(gaps), _NEAR_WEIGHT * held * fade(gaps, *_NEAR_METRES) ** 2)

    shortest = np.where(_RIVALS, gaps[:, None], gaps[..., None]).min(-1)
    weights *= fade(gaps - shortest, *_RIVALRY_METRES) ** 2

    # An arm that lies along the body only brushes the leg, unless its hand was put there.
    off_the_thigh = np.degrees(angle_between(forearms, _pointing(poses, "thigh", -UP)))
    deliberate = fade(np.maximum(elbow_bends, off_the_thigh), *_DELIBERATE_DEGREES)
    deliberate = np.maximum(deliberate, [hint.placed_hands for hint in hints])
    return weights * (1 - (1 - deliberate) @ _ALONG_THE_LEG)


def _pointing(poses: Pose, part: str, at_rest: Array) -> Array:
    """(poses, sides, 3)"""
    return rotate(poses.rotations[:, [INDEX[role] for role in sided(part)]], at_rest)
