"""A body's volume, as the floor and collision terms see it, and the one table of parts that can collide."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Protocol

import numpy as np

from ..body.body import Body
from ..body.parts import PARTS, TRUNK
from ..body.rotations import Array
from ..body.skeleton import sided

_ARM = ("upper_arm", "forearm", "hand")
_LEG = ("thigh", "shin", "foot")
PAIR_NAMES = [
    *product(sided(*_ARM), [*TRUNK, "head", *sided("haunch", *_LEG)]),
    *product(sided("forearm", "hand"), ["neck"]),
    *product(sided(*_LEG), ["head", "ribs", "chest"]),
    *product(sided("shin", "foot"), ["pelvis", "belly"]),
    *((f"{left}.L", f"{right}.R") for limb in (_ARM, _LEG) for left, right in product(limb, limb)),
    *product(["forearm.L", "hand.L"], ["shoulder.R"]),
    *product(["forearm.R", "hand.R"], ["shoulder.L"]),
    *product(["shin.L", "foot.L"], ["haunch.R"]),
    *product(["shin.R", "foot.R"], ["haunch.L"]),
]
PAIRS = np.array([(PARTS[first], PARTS[second]) for first, second in PAIR_NAMES])
"""(pairs, 2) the parts that must stay out of each other."""
PAIR_INDEX = {frozenset(names): index for index, names in enumerate(PAIR_NAMES)}


@dataclass(frozen=True, eq=False)
class Softness:
    """How far a volume gives way. Lengths are metres on the canonical body."""

    give: Array | float
    """How far two parts may press into each other: one length, or one for each pair."""
    collision_slack: float
    floor_slack: float
    max_pull: float
    """Of a collision or the floor, in slacks."""


class Undersides(NamedTuple):
    """Points of parts that reach the floor, in the order of their poses."""

    poses: Array
    parts: Array
    points: Array
    """(n, TERMS)"""


class Separations(NamedTuple):
    """Where pairs of parts come nearest, in the order of their poses."""

    poses: Array
    pairs: Array
    vectors: Array
    """(n, TERMS) from the second part's surface to the first's."""
    normals: Array
    """(n, TERMS) a vector's extent along its normal is the gap, which is negative in an overlap."""


class Volume(Protocol):
    """`Capsules` are quick, and `Surface` follows a character's mesh. Both are cut into the same parts."""

    body: Body
    softness: Softness

    def heights(self, frames: Array) -> Array:
        """(poses, parts) of each part's lowest point."""

    def undersides(self, frames: Array, levels: Array) -> Undersides:
        """The lowest points of the parts that are below their `levels` (poses, parts)."""

    def gaps(self, frames: Array) -> Array:
        """(poses, pairs) a close lower bound on each gap."""

    def separations(self, frames: Array, choose: Callable[[Array], Array]) -> Separations:
        """For the pairs that `choose` marks, when it is given their `gaps`."""
