"""Read a branch of the tree as an arm or a leg.

Scores are rough log-likelihoods: zero for a textbook limb, lower for each oddity, higher where names agree.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from ..body.rotations import angle_between, length
from ..gradual import Gradual
from .armature import Armature
from .names import Hint, read_names
from .tree import Tree

_NAME_WEIGHT = 1.5
_SMALLEST_END = 0.15
"""Of its limb. A hand or foot with little or no skin of its own seems smaller, and is no less likely for that."""
_STRAIGHT = 0.995
"""The share of two bones' length that their ends are apart, if they are in line."""
_MEASURED_SPREAD = 0.22
"""Of the logarithm of a lower segment's length over its upper one's."""
_GUESSED_SPREAD = 0.5
"""The same without a hand or foot, where only the flesh says how long the lower one is."""
_WIDEST = 5
"""A limb goes on through one of so many longest children."""
_DEEPEST = 16
"""No wrist or ankle is more bones than this from the torso."""
_Places = tuple[int, int | None, int | None]
"""Where on a path down a branch the upper bone, the lower bone and the hand or foot are."""


@dataclass(frozen=True)
class Kind:
    parts: tuple[str, str, str]
    offset: float
    """From the midline to the limb's first joint, as a share of the limb's length."""
    end: float
    """The length of the hand or foot, likewise."""


ARM = Kind(("upper_arm", "forearm", "hand"), offset=0.33, end=0.35)
LEG = Kind(("thigh", "shin", "foot"), offset=0.13, end=0.25)


@dataclass(frozen=True)
class Limb:
    score: float
    branch: int
    """Where it leaves the torso: a clavicle, a half of the pelvis, or the upper bone itself."""
    upper: int
    lower: int | None
    end: int | None
    length: float


def oddity(value: float, usual: float, spread: float) -> float:
    """The cost of a positive measure being off by a factor. It grows slowly, because cartoons exist."""
    return math.log1p((math.log(max(value, 1e-6) / usual) / spread) ** 2)


class Evidence:
    """What is known of each bone of the body."""

    def __init__(self, armature: Armature, tree: Tree) -> None:
        self.armature = armature
        self.heads = armature.heads
        self.tree = tree
        self.hints: list[Hint] = read_names(armature)
        self.points = [tuple(head) for head in armature.heads.tolist()]
        self.far = armature.tips.copy()
        """The tip, of all below each bone, that is farthest from its head."""
        self.depth = dict.fromkeys(self.tree.order, 1)
        self.mass = armature.mass.copy()
        """The skin weights of each bone and all below it."""
        for bone in reversed(self.tree.order):
            if children := self.tree.children[bone]:
                tips = np.concatenate([self.far[children], self.heads[children]])
                self.far[bone] = tips[length(tips - self.heads[bone]).argmax()]
                self.depth[bone] += max(self.depth[child] for child in children)
                self.mass[bone] += self.mass[children].sum()
        self.reach = np.maximum(length(self.far - self.heads), 1e-6 * armature.size)

    def named(self, bone: int, part: str) -> float:
        return _NAME_WEIGHT * self.hints[bone].support(part)

    def distance(self, a: int, b: int) -> float:
        return max(math.dist(self.points[a], self.points[b]), 1e-6 * self.armature.size)

    def bare(self, bone: int) -> bool:
        """Whether the rig has a skin of which this bone moves nothing."""
        return bool(self.mass[bone] < 0.05 and len(self.armature.skin.points))


def read_limb(evidence: Evidence, branch: int, kind: Kind, midline: tuple[float, ...]) -> Gradual[Limb]:
    """The best reading of a branch. `midline` is the point between it and its mirror image."""
    readings = []
    for path in _paths(evidence, branch):
        yield
        end_oddity = _end_oddity(evidence, path, kind) if len(path) > 1 else 0
        readings += [_score(evidence, path, places, kind, midline, end_oddity) for places in _places(evidence, path)]
    return max(readings, key=lambda limb: limb.score)


def _paths(evidence: Evidence, branch: int) -> list[list[int]]:
    paths = [[branch]]
    for path in paths:
        if len(path) < _DEEPEST and evidence.reach[path[-1]] > 0.12 * evidence.reach[branch]:
            longest = sorted(evidence.tree.children[path[-1]], key=lambda child: -evidence.reach[child])[:_WIDEST]
            paths.extend([*path, child] for child in longest)
    return paths


def _places(evidence: Evidence, path: list[int]) -> Iterator[_Places]:
    last = len(path) - 1
    for upper, lower in combinations(range(last), 2):
        if upper <= 4 and max(lower - upper, last - lower) <= 7:
            yield upper, lower, last
    if last <= 2 and evidence.depth[path[-1]] <= 2:
        yield last, None, None
        if last:
            yield last - 1, last, None
            yield last - 1, None, last


def _score(evidence: Evidence, path: list[int], places: _Places, kind: Kind, midline: tuple, end_oddity: float) -> Limb:
    upper = path[places[0]]
    lower, end = (None if place is None else path[place] for place in places[1:])
    reach = evidence.reach
    distance = evidence.distance
    joints = [bone for bone in (upper, lower, end) if bone is not None]
    lengths = [distance(a, b) for a, b in pairwise(joints)]
    if end is None:
        lengths.append(reach[joints[-1]] / (1 + kind.end / 2))
    total = sum(lengths)

    score = -2.5 * (3 - len(joints)) - 0.05 * (len(path) - len(joints))
    score -= oddity(math.dist(evidence.points[upper], midline) / total, kind.offset, 0.45)
    score -= 4 * max(distance(path[0], upper) / total - 2 * kind.offset, 0)
    if lower is not None:
        spread = _MEASURED_SPREAD if end is not None else _GUESSED_SPREAD
        score -= 1.5 * oddity(lengths[1] / lengths[0], 0.97, spread)
    if end is not None:
        score -= end_oddity + 0.8 * oddity(max(reach[end] / total, _SMALLEST_END), kind.end, 0.55)
    if end is not None and lower is None and reach[end] > 0.75 * total:  # So long a hand is a forearm.
        score -= 5
    for part, bone in zip(kind.parts, (upper, lower, end), strict=True):
        if bone is not None:
            score += (
                evidence.named(bone, part)
                - (1.5 if bone == end else 3) * evidence.bare(bone)
                + 0.1 * evidence.armature.skinned[bone]
            )
    if kind is LEG and places[0] and lower is not None and _runs_on(evidence, path[places[0] - 1], upper, lower):
        score -= 4  # The thigh starts a bone earlier, whatever that one is called.
    passed = path[places[0] + 1 : places[1] or 0]  # A bone named for the part beats one whose name is ambiguous.
    if any(evidence.hints[bone].parts == {kind.parts[0]} != evidence.hints[upper].parts for bone in passed):
        score -= 3
    # The pieces of a split segment lie on one line.
    stops = [place for place in places if place is not None]
    for first, last in pairwise(stops):
        walked = sum(distance(path[step], path[step + 1]) for step in range(first, last))
        score -= 2 * math.log1p(60 * max(walked / distance(path[first], path[last]) - 1, 0))
    return Limb(score, path[0], upper, lower, end, total)


def _runs_on(evidence: Evidence, before: int, start: int, end: int) -> bool:
    """Whether a long bone leads straight into a segment."""
    lead = evidence.distance(before, start)
    span = evidence.distance(start, end)
    return lead > span / 3 and evidence.distance(before, end) > _STRAIGHT * (lead + span)


def _end_oddity(evidence: Evidence, path: list[int], kind: Kind) -> float:
    """Of the path's last bone as a hand or a foot."""
    end = path[-1]
    cost = 0.5 * (evidence.named(path[-2], kind.parts[2]) > 1)
    if kind is ARM:  # Fingers fan out from the hand, and from nothing above it.
        fans = [sum(evidence.depth[child] > 1 for child in evidence.tree.children[bone]) for bone in path[-3:]]
        return cost - 0.5 * min(max(fans[-1] - 1, 0), 3) + 1.5 * (max(fans[:-1]) > 3)
    shin = evidence.heads[end] - evidence.heads[path[-2]]
    return cost + 1.5 * max(0.0, 1 - float(angle_between(shin, evidence.far[end] - evidence.heads[end])) / 0.7)
