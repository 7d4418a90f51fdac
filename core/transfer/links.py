"""Virtual links between the parts of a body: what touches or nearly touches in a pose, and where."""

from dataclasses import dataclass, fields
from itertools import product

import numpy as np

from ..body.body import Body
from ..body.hulls import gaps, rough_gaps
from ..body.parts import ARM, HANDS, PART_JOINTS, PARTS, TRUNK
from ..body.pose import Pose
from ..body.rotations import Array, angle_between, dot, inverse, rotate
from ..body.skeleton import FORWARD, INDEX, LEFT, SIDES, UP, other_side, sided
from ..facts.vocabulary import Facts, slot_of
from ..solver.rules import Rules, frames_of
from .surface import Surface, fixed_to, offsets_from
from .terms import fade, rules, weighted

# Gaps in metres on the canonical body: up to the first it fully counts, and from the second not at all.
TOUCHING, _NEAR = (0.025, 0.05), (0.05, 0.22)
_RIVALRY = 0.025
"""A link fades as it gets this much longer than the shortest from the same part."""


def _candidates(side: str) -> list[tuple[str, str]]:
    def other(*parts: str) -> list[str]:
        return [other_side(f"{part}.{side}") for part in parts]

    legs = sided("haunch", "thigh", "shin", "foot")
    return [
        *product([f"hand.{side}"], [*TRUNK, "neck", "head", *legs, *other("shoulder", "upper_arm", "forearm")]),
        *product([f"forearm.{side}"], sided("thigh")),
        *product([f"foot.{side}", f"shin.{side}"], other("thigh")),
    ]


_NAMES = [("hand.L", "hand.R"), *_candidates("L"), *_candidates("R")]
_PAIRS = np.array([(PARTS[first], PARTS[second]) for first, second in _NAMES])
_RIVALS = (_PAIRS[:, None, 0] == _PAIRS[:, 0]) & (_PAIRS[:, None, 1] != HANDS[1]) & (_PAIRS[:, 1] != HANDS[1])


@dataclass(frozen=True, eq=False)
class Links:
    """Lengths are the canonical body's, and places are shares of a part's box, so links suit any body."""

    pairs: Array
    """(links, 2) a part, and the part that it is on or near."""
    places: Array
    """(links, 2, 3)"""
    normals: Array
    """(links, 2, 3) out of each part there, in the T-pose."""
    gaps: Array
    turns: Array
    """(links, 3, 3) how the first part is turned against the second."""
    weights: Array
    touching: Array

    @classmethod
    def of(cls, pose: Pose, surface: Surface, facts: Facts) -> "Links":
        frames = frames_of(pose, surface.body)
        hulls = surface.placed(frames)
        rough, normals = rough_gaps(hulls, _PAIRS)
        near = rough < np.where(np.isin(_PAIRS[:, 0], HANDS), _NEAR[1], TOUCHING[1]) * surface.size
        near[0] = True
        pairs = _PAIRS[near]
        found = gaps(hulls, pairs, normals[near], 0.004 * surface.size)
        widths = np.maximum(found.widths / surface.size, 0)
        touching = fade(widths, *TOUCHING)
        shortest = np.where(_RIVALS[near][:, near], widths, widths[:, None]).min(1)
        weights = np.maximum(touching, _held(pose, pairs) * 0.1 * fade(widths, *_NEAR) ** 2)
        weights *= fade(widths - shortest, 0, _RIVALRY) ** 2 * _deliberate(pose, pairs, facts)

        joints, (corners, extents) = PART_JOINTS[pairs], surface.boxes
        spots = [offsets_from(joints[:, end], at, frames) for end, at in enumerate((found.first, found.second))]
        places = (np.stack(spots, axis=1) + surface.body.rest[joints] - corners[pairs]) / extents[pairs]
        turns = pose.rotations[joints]
        outwards = rotate(inverse(turns), found.normals[:, None] * [[-1], [1]])
        relative = inverse(turns[:, 1]) @ turns[:, 0]
        columns = pairs, places.clip(0, 1), outwards, widths * (1 - fade(widths, 0.02, 0.06)), relative, weights
        return cls(*(column[weights > 1e-3] for column in (*columns, touching * weights)))

    def within_reach_of(self, body: Body) -> "Links":
        """An arm without an elbow cannot bring its hand to the body: it only points the way."""
        stiff = [PARTS[f"{part}.{role[-1]}"] for role in body.missing if role in sided("forearm") for part in ARM]
        able = ~np.isin(self.pairs[:, 0], stiff)
        return Links(*(getattr(self, field.name)[able] for field in fields(self)))

    @property
    def palms(self) -> Array:
        """(sides,) the palms that lie on the body, or on each other."""
        lying = (self.touching[:, None] > 0.5) & (self.normals[..., 2] < -0.75)
        return np.isin(HANDS, self.pairs[lying])

    def placing(self, surface: Surface) -> Rules:
        """Rules that bring the same two spots of another body together, or as far apart as they were."""
        joints, (corners, extents) = PART_JOINTS[self.pairs], surface.boxes
        spots = corners[self.pairs] + self.places * extents[self.pairs]
        sunk = dot(surface.points[self.pairs] - spots[:, :, None], self.normals[:, :, None]).max(-1)
        spots += sunk[..., None] * self.normals
        spots[:, 1] += self.gaps[:, None] * surface.size * self.normals[:, 1]
        first, second = (fixed_to(joints[:, e], spots[:, e] - surface.body.rest[joints[:, e]]) for e in (0, 1))
        return rules(first - second, None, 0, 0.01 * surface.size, weighted(0.07 * surface.size, self.weights))

    def turning(self) -> Rules:
        """Rules that keep a touching hand turned to what it touches."""
        hands = np.isin(self.pairs[:, 0], HANDS)
        joints, turns, slack = PART_JOINTS[self.pairs[hands]], self.turns[hands], weighted(1, self.touching[hands])
        parts = []
        for axis, looseness in ((UP, 0.4), (FORWARD, 1)):
            miss = fixed_to(joints[:, 0], axis, False) - fixed_to(joints[:, 1], turns @ axis, False)
            parts.append(rules(miss, None, 0, 0, looseness * slack))
        return Rules.join(parts)


def _held(pose: Pose, pairs: Array) -> Array:
    """A bent arm holds its hand somewhere; a straight one points, wherever that leaves the hand."""
    held = np.zeros(len(PARTS))
    for side, hand in zip(SIDES, HANDS, strict=True):
        upper, lower = (pose.rotations[INDEX[f"{part}.{side}"]] @ LEFT for part in ("upper_arm", "forearm"))
        held[hand] = fade(np.degrees(angle_between(upper, lower)), 70, 30)
    return held[pairs[:, 0]]


def _deliberate(pose: Pose, pairs: Array, facts: Facts) -> Array:
    """An arm that lies along the body only brushes the leg, unless the prompt put its hand there."""
    weights = np.ones(len(pairs))
    placed = {slot_of(fact) for fact in facts if not fact.endswith("=by_side")}
    for side, outward in zip(SIDES, (LEFT, -LEFT), strict=True):
        if f"hand.{side}" not in placed:
            upper, lower = (pose.rotations[INDEX[f"{part}.{side}"]] @ outward for part in ("upper_arm", "forearm"))
            thigh = pose.rotations[INDEX[f"thigh.{side}"]] @ -UP
            astray = np.degrees(max(angle_between(upper, lower), angle_between(lower, thigh)))
            arm = np.isin(pairs[:, 0], [PARTS[f"{part}.{side}"] for part in ("hand", "forearm")])
            beside = np.isin(pairs[:, 1], [PARTS[part] for part in ("pelvis", f"haunch.{side}", f"thigh.{side}")])
            weights[arm & beside] = fade(astray, 50, 35)
    return weights
