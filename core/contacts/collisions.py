"""The solver terms that keep a body's parts out of each other."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..body.body import Body
from ..body.hulls import rough_gaps
from ..body.parts import TRUNK
from ..body.pose import Pose
from ..body.rotations import Array
from ..body.skeleton import RELAXED
from ..solver.angles import on_both_sides
from ..solver.expressions import WORLD, direction, frames_of
from ..solver.rules import Rules
from .surface import Surface
from .volume import PAIR_NAMES, PAIRS, Volume

_IS_ARMPIT = np.array([first.startswith("upper_arm") and second in TRUNK for first, second in PAIR_NAMES])
_ARMS_LOWERED = Pose.from_local(on_both_sides({"upper_arm": (0, 60, 0)}), np.zeros(3))
_MOST_WATCHED = 28
"""Only this many pairs of a pose, the deepest, are measured exactly."""
_TANGLED = 0.025
_UNTANGLING_SLACK = 0.04
"""Metres on the canonical body."""


@dataclass(frozen=True, eq=False)
class Touches:
    """For each pose and pair of parts (poses, pairs), how near they are to stay."""

    widest: Array
    """Infinite for parts that need not touch."""
    slack: Array
    max_pull: Array


@dataclass(frozen=True, eq=False)
class Collisions:
    """Keeps parts apart, and with the same measurement closes the gaps of those that should touch."""

    volume: Volume
    least: Array
    """(poses, pairs) the narrowest gaps allowed. One row serves every pose."""
    touches: Touches | None = None

    @classmethod
    def within(cls, volume: Volume, tolerated: Array | None = None) -> "Collisions":
        """Parts that overlap in the frames `tolerated` may go on doing so."""
        least = _built_in_gaps(volume.body)
        if tolerated is not None:
            least = np.minimum(least, volume.gaps(tolerated))
        return cls(volume, least - volume.softness.give * volume.body.size)

    def __call__(self, frames: Array) -> Rules:
        softness = self.volume.softness
        poses, pairs, vectors, normals = self.volume.separations(frames, self._watched)
        least = self.least[poses % len(self.least), pairs]
        slack = softness.collision_slack * self.volume.body.size
        apart = Rules.of(vectors, normals, least, np.inf, slack, softness.max_pull).dealt(poses, len(frames))
        if self.touches is None:
            return apart
        touches = self.touches
        widest = touches.widest[poses, pairs]
        near = Rules.of(vectors, normals, -np.inf, widest, touches.slack[poses, pairs], touches.max_pull[poses, pairs])
        wanted = widest < np.inf
        return Rules.join([apart, near[wanted].dealt(poses[wanted], len(frames))])

    def _watched(self, gaps: Array) -> Array:
        room = gaps - self.least
        watched = room < 0
        if watched.sum(1).max() > _MOST_WATCHED:
            watched &= room < np.sort(room)[:, _MOST_WATCHED, None]
        return watched if self.touches is None else watched | (self.touches.widest < np.inf)


class Untangling:
    """A rough term for parts that overlap deeply at the start: each leaves by the side that it has in another pose.

    The shortest way out of a deep overlap is as likely to be the wrong one.
    """

    def __init__(self, surface: Surface, least: Array, start: Array, sound: Array) -> None:
        """`start` is frames, and `sound` (poses, parts, POINTS, 3) the hulls of the other poses, on any body."""
        self._surface = surface
        self._poses, pairs = np.nonzero(surface.gaps(start) < least - _TANGLED * surface.body.size)
        self._parts = PAIRS[pairs]
        self._least = least[self._poses % len(least), pairs]
        self._normals = rough_gaps(sound, PAIRS)[1][self._poses, pairs].astype(float)

    def __call__(self, frames: Array) -> Rules:
        surface = self._surface
        hulls = surface.placed(frames)[self._poses[:, None], self._parts]
        extents = (hulls @ self._normals[:, None, :, None])[..., 0]
        first = surface.expressions(self._poses, self._parts[:, 0], extents[:, 0].argmin(1))
        second = surface.expressions(self._poses, self._parts[:, 1], extents[:, 1].argmax(1))
        slack = _UNTANGLING_SLACK * surface.body.size
        rules = Rules.of(first - second, direction(WORLD, self._normals), self._least, np.inf, slack, max_pull=1)
        return rules.dealt(self._poses, len(frames))


@lru_cache(maxsize=4)
def _built_in_gaps(body: Body) -> Array:
    """(1, pairs) parts that overlap at rest may do so. So may a plump upper arm, or it would stick out sideways."""
    frames = frames_of(Pose.stack([Pose.rest(body), _ARMS_LOWERED]), body)
    at_rest, lowered = Surface(body, [RELAXED]).gaps(frames)
    return np.minimum(np.where(_IS_ARMPIT, np.minimum(at_rest, lowered), at_rest), 0)[None]
