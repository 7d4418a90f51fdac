"""The gap between convex hulls, each given as points. A negative gap is the depth of an overlap."""

from dataclasses import dataclass

import numpy as np

from .rotations import Array, cross, dot, unit

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_CROWDING = 0.7
"""An exponent: 0.5 would spread the directions of a search evenly."""


def sphere(count: int) -> Array:
    """(count, 3) directions spread evenly, the six axes first."""
    steps = np.arange(count - 6)
    z = 1 - (2 * steps + 1) / len(steps)
    ring = np.sqrt(1 - z**2)
    spiral = np.stack([ring * np.cos(_GOLDEN_ANGLE * steps), ring * np.sin(_GOLDEN_ANGLE * steps), z], axis=-1)
    return np.concatenate([np.eye(3), -np.eye(3), spiral])


def _disc(radius: float, count: int = 32) -> Array:
    """(count, 3) a direction along the first axis, and its neighbours, which lie closer together near it."""
    steps = np.arange(count)
    reach = radius * (steps / count) ** _CROWDING
    turns = _GOLDEN_ANGLE * steps
    return unit(np.column_stack([np.ones(count), reach * np.cos(turns), reach * np.sin(turns)])).astype(np.float32)


_NEARLY_UP = (0.01, 0.02, 1)
_HALF = sphere(96)[sphere(96) @ _NEARLY_UP > 0].T.astype(np.float32)
"""(3, directions) one of each two opposite directions, for the rough search."""
_COARSE = np.hstack([_HALF, -_HALF]).T
_SEARCH_RADIANS = (0.35, 0.12, 0.04)
_SEARCHES = [_disc(radius) for radius in _SEARCH_RADIANS]
_SKEW = unit([0.31, 0.53, 0.79])
"""Any direction that no normal is likely to have."""
_LEAST_EXPONENT = -30
"""Smaller shares would be denormal numbers, which are slow."""


@dataclass(frozen=True, eq=False)
class Gaps:
    widths: Array
    """(pairs,)"""
    normals: Array
    """(pairs, 3) from the second hull towards the first."""
    first: Array
    """(pairs, 3) where the first hull comes nearest. The second does so at `first - widths * normals`."""

    @property
    def second(self) -> Array:
        return self.first - self.widths[:, None] * self.normals


def rough_gaps(hulls: Array, pairs: Array) -> tuple[Array, Array]:
    """A lower bound on the gap of each pair (pairs, 2) among `hulls` (..., hulls, n, 3), and its direction."""
    extents = hulls.swapaxes(-2, -3) @ _HALF
    near_sides = extents.min(-3)
    far_sides = extents.max(-3)
    starts = np.concatenate([near_sides, -far_sides], -1)
    ends = np.concatenate([far_sides, -near_sides], -1)
    widths = starts.take(pairs[:, 0], -2) - ends.take(pairs[:, 1], -2)
    return widths.max(-1), _COARSE[widths.argmax(-1)]


def gaps(hulls: Array, pairs: Array, normals: Array, softness: float) -> Gaps:
    """The widest slab between each pair, searched from rough `normals`. Points within `softness` of it touch it."""
    count = len(pairs)
    # With the second hulls turned inside out, both sides of a slab are lowest points along its normal.
    both = np.stack([hulls[pairs[:, 0]], -hulls[pairs[:, 1]]])
    for disc in _SEARCHES:
        across = unit(cross(normals, _SKEW))
        tried = disc @ np.stack([normals, across, cross(normals, across)], axis=1, dtype=np.float32)
        widths = (tried @ both.swapaxes(-1, -2)).min(-1).sum(0)
        normals = tried[np.arange(count), widths.argmax(1)]

    # Each hull touches the slab in a point, an edge or a face. They meet where those two patches cross.
    depths = (both @ normals[..., None])[..., 0]
    planes = depths.min(-1, keepdims=True)
    shares = np.exp(np.maximum((planes - depths) / softness, _LEAST_EXPONENT))[..., None, :]
    shares /= shares.sum(-1, keepdims=True)
    middles = shares @ both
    own_spread, other_spread = ((both - middles).swapaxes(-1, -2) * shares) @ (both - middles) + softness**2 * np.eye(3)
    own_middle, other_middle = middles[..., 0, :]
    shift = own_spread @ np.linalg.solve(own_spread + other_spread, (own_middle + other_middle)[..., None])
    meeting = own_middle - shift[..., 0]
    meeting += (planes[0, :, 0] - dot(meeting, normals))[:, None] * normals
    return Gaps(widths.max(1).astype(float), normals.astype(float), meeting)


def outermost(points: Array, count: int) -> Array:
    """The indices of `count` points whose hull is nearest to that of them all. Some may repeat.

    `points` is (n, 3), or (shapes, n, 3) if the hull has to hold in several shapes.
    """
    directions = sphere(4 * count).astype(np.float32)
    shapes = points.reshape(-1, *points.shape[-2:]).astype(np.float32)
    tops = np.concatenate([(directions @ shape.T).argmax(1) for shape in shapes])
    candidates, furthest = np.unique(tops, return_inverse=True)
    if len(candidates) <= count:
        return np.resize(candidates, count)
    extents = np.hstack(list(shapes[:, candidates] @ directions.T))
    shortfalls = extents.max(0) - extents
    chosen = list(furthest[:6])
    short = shortfalls[chosen].min(0)
    while len(chosen) < count:
        chosen.append(furthest[short.argmax()])
        np.minimum(short, shortfalls[chosen[-1]], out=short)
    return candidates[chosen]
