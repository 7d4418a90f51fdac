"""The solver term that keeps parts out of each other, and closes the gaps of those that should touch."""

from itertools import product

import numpy as np

from ..body.hulls import gaps, rough_gaps
from ..body.parts import PART_JOINTS, PARTS, TRUNK
from ..body.pose import Pose
from ..body.rotations import Array, from_rotvec
from ..body.skeleton import ROLES, sided
from ..solver.rules import WORLD, Rules, direction
from ..solver.solve import Term
from .links import Links
from .surface import Surface, fixed_to, offsets_from
from .terms import rules, weighted, yielding

_ARM, _LEG = ("upper_arm", "forearm", "hand"), ("thigh", "shin", "foot")
_COLLIDING = [
    *product(sided(*_ARM), [*TRUNK, "head", *sided("haunch", *_LEG)]),
    *product(sided("forearm", "hand"), ["neck"]),
    *product(sided(*_LEG), ["head", *TRUNK[2:]]),
    *product(sided("shin", "foot"), TRUNK[:2]),
    *((f"{left}.L", f"{right}.R") for limb in (_ARM, _LEG) for left, right in product(limb, limb)),
    *product(["forearm.L", "hand.L"], ["shoulder.R"]),
    *product(["forearm.R", "hand.R"], ["shoulder.L"]),
    *product(["shin.L", "foot.L"], ["haunch.R"]),
    *product(["shin.R", "foot.R"], ["haunch.L"]),
]
_PAIRS = np.array([(PARTS[first], PARTS[second]) for first, second in _COLLIDING])
_FLESHY = np.isin(_PAIRS[:, 0], [PARTS[name] for name in sided("upper_arm", "thigh")])
_GIVE = np.where(_FLESHY, 0.006, 0.001)
"""How far two parts may press into each other, in metres on the canonical body."""
_ARMPITS = np.array([first.startswith("upper_arm") and second in TRUNK for first, second in _COLLIDING])
_LOWERED = {"upper_arm.L": np.radians(60), "upper_arm.R": np.radians(-60)}
_TANGLED = 0.025
_WATCHED = 28
"""Only this many pairs, the nearest, are measured exactly."""


def _least_gaps(surface: Surface) -> Array:
    """Parts that overlap at rest may go on doing so. So may a plump upper arm, or it would stick out sideways."""
    at_rest, _ = rough_gaps(surface.points.astype(np.float32), _PAIRS)
    lowered = from_rotvec([(0, _LOWERED.get(role, 0), 0) for role in ROLES])
    hanging, _ = rough_gaps(surface.posed(Pose.from_local(lowered, np.zeros(3))), _PAIRS[_ARMPITS])
    at_rest[_ARMPITS] = np.minimum(at_rest[_ARMPITS], hanging)
    return np.minimum(at_rest, 0) - _GIVE * surface.size


class Clearance:
    def __init__(self, surface: Surface, links: Links) -> None:
        self._surface, size = surface, surface.size
        touching = links.touching > 1e-3
        self._contacts, self._wanted = links.pairs[touching], links.gaps[touching] * size
        self._weights = links.touching[touching]
        self._pairs = np.concatenate([self._contacts, _PAIRS])
        self._least = np.concatenate([np.full(len(self._contacts), -np.inf), _least_gaps(surface)])

    def untangling(self, start: Pose, original: Array) -> Term:
        """A rough term for parts that overlap at the start: each leaves by the side that it has in the `original`
        hulls. The shortest way out of a deep overlap is as likely to be the wrong one.
        """
        surface, contacts = self._surface, len(self._contacts)
        rough, _ = rough_gaps(surface.posed(start), _PAIRS)
        tangled = rough < self._least[contacts:] - _TANGLED * surface.size
        pairs, least = _PAIRS[tangled], self._least[contacts:][tangled]
        normals = rough_gaps(original, pairs)[1].astype(float)
        axes = direction(WORLD, normals)

        def term(frames: Array) -> Rules:
            extents = (surface.placed(frames[0])[pairs] @ normals[:, None, :, None])[..., 0]
            first = surface.expressions[pairs[:, 0], extents[:, 0].argmin(1)]
            second = surface.expressions[pairs[:, 1], extents[:, 1].argmax(1)]
            return yielding(rules(first - second, axes, least, np.inf, 0.04 * surface.size), frames[0], 1)

        return term

    def __call__(self, frames: Array) -> Rules:
        frames, size, contacts = frames[0], self._surface.size, len(self._contacts)
        hulls = self._surface.placed(frames)
        rough, normals = rough_gaps(hulls, self._pairs)
        margins = (rough - self._least)[contacts:]
        worst = np.argsort(margins)[: np.clip((margins < 0).sum(), 1, _WATCHED)]
        watched = np.concatenate([np.arange(contacts), contacts + worst])
        pairs = self._pairs[watched]
        found = gaps(hulls, pairs, normals[watched], 0.004 * size)

        joints = PART_JOINTS[pairs].T.ravel()
        spots = fixed_to(joints, offsets_from(joints, np.concatenate([found.first, found.second]), frames))
        free = np.ones(len(worst))
        most = np.append(self._wanted, np.inf * free)
        slack = np.append(weighted(0.018, self._weights), 0.012 * free) * size
        limit = np.append(0.3 * np.sqrt(self._weights), 1.2 * free)
        between = spots[: len(pairs)] - spots[len(pairs) :]
        strict = rules(between, direction(WORLD, found.normals), self._least[watched], most, slack)
        return yielding(strict, frames, limit)
