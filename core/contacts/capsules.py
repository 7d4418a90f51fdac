"""A body's parts as capsules: the quick volume, for the many poses that generation weighs."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..body.body import Body
from ..body.parts import PART_JOINTS, part_capsules
from ..body.rotations import Array, length, unit
from ..solver.expressions import TERMS, VERTICAL, WORLD, attached, direction
from .segments import along, nearest_points
from .volume import PAIRS, Separations, Softness, Undersides


class Capsules:
    softness = Softness(give=0.01, collision_slack=0.015, floor_slack=0.006, max_pull=np.inf)

    def __init__(self, body: Body) -> None:
        self.body = body
        ends, radii = part_capsules(body)
        offsets = ends - body.rest[PART_JOINTS, None]
        self._ends = attached(PART_JOINTS.repeat(2), offsets.reshape(-1, 3)).reshape(-1, 2, TERMS)
        self._bottoms = self._ends - radii[:, None, None] * VERTICAL
        self._thickness = radii[PAIRS].sum(1)

    def heights(self, frames: Array) -> Array:
        return _placed(self._bottoms, frames)[..., 2].min(-1)

    def undersides(self, frames: Array, levels: Array) -> Undersides:
        poses, parts, ends = np.nonzero(_placed(self._bottoms, frames)[..., 2] < levels[..., None])
        return Undersides(poses, parts, self._bottoms[parts, ends])

    def gaps(self, frames: Array) -> Array:
        return length(self._nearest(frames)[-1]) - self._thickness

    def separations(self, frames: Array, choose: Callable[[Array], Array]) -> Separations:
        first_shares, second_shares, between = self._nearest(frames)
        poses, pairs = np.nonzero(choose(length(between) - self._thickness))
        first = along(self._ends[PAIRS[pairs, 0]], first_shares[poses, pairs])
        second = along(self._ends[PAIRS[pairs, 1]], second_shares[poses, pairs])
        normals = direction(WORLD, unit(between[poses, pairs]))
        return Separations(poses, pairs, first - second - self._thickness[pairs, None] * normals, normals)

    def _nearest(self, frames: Array) -> tuple[Array, Array, Array]:
        ends = _placed(self._ends, frames)
        return nearest_points(ends.take(PAIRS[:, 0], 1), ends.take(PAIRS[:, 1], 1))


capsules_of = lru_cache(maxsize=2)(Capsules)


def _placed(ends: Array, frames: Array) -> Array:
    """(poses, parts, 2, 3)"""
    return (ends.reshape(-1, TERMS) @ frames).reshape(len(frames), -1, 2, 3)
