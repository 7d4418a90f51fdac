"""The gap between convex hulls, each given as points. A negative gap is the depth of an overlap."""

from dataclasses import dataclass

import numpy as np

from .rotations import Array, cross, dot, unit

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def sphere(count: int) -> Array:
    """(count, 3) directions spread evenly, the six axes first."""
    steps = np.arange(count - 6)
    z = 1 - (2 * steps + 1) / len(steps)
    ring = np.sqrt(1 - z**2)
    spiral = np.stack([ring * np.cos(_GOLDEN_ANGLE * steps), ring * np.sin(_GOLDEN_ANGLE * steps), z], axis=-1)
    return np.concatenate([np.eye(3), -np.eye(3), spiral])


def _disc(radius: float, count: int = 32) -> Array:
    """(3, count) a direction along the first axis, and its neighbours."""
    steps = np.arange(count)
    reach = radius * (steps / count) ** 0.7
    around = np.stack([np.ones(count), reach * np.cos(_GOLDEN_ANGLE * steps), reach * np.sin(_GOLDEN_ANGLE * steps)])
    return unit(around.T).T.astype(np.float32)


_HALF = sphere(96)[sphere(96) @ (0.01, 0.02, 1) > 0].T.astype(np.float32)
_COARSE = np.hstack([_HALF, -_HALF]).T
_SEARCHES = [_disc(radius) for radius in (0.35, 0.12, 0.04)]
_SKEW = unit([0.31, 0.53, 0.79])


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
    """A lower bound on the gap of each pair (pairs, 2) among `hulls` (hulls, n, 3), and its direction."""
    extents = hulls.swapaxes(0, 1) @ _HALF
    far = np.hstack([extents.max(0), -extents.min(0)])
    widths = -np.roll(far, _HALF.shape[1], axis=1)[pairs[:, 0]] - far[pairs[:, 1]]
    return widths.max(1), _COARSE[widths.argmax(1)]


def gaps(hulls: Array, pairs: Array, normals: Array, softness: float) -> Gaps:
    """The widest slab between each pair, searched from rough `normals`. Points within `softness` of it touch it."""
    first, second = hulls[pairs[:, 0]], hulls[pairs[:, 1]]
    both, rows = np.concatenate([first, -second]), np.arange(len(pairs))
    for disc in _SEARCHES:
        across = unit(cross(normals, _SKEW))
        tried = np.stack([normals, across, cross(normals, across)], axis=1, dtype=np.float32).swapaxes(1, 2) @ disc
        nearest = (np.concatenate([tried, tried]).swapaxes(1, 2) @ both.swapaxes(1, 2)).min(-1)
        widths = nearest[: len(pairs)] + nearest[len(pairs) :]
        normals = tried[rows, :, widths.argmax(1)]

    # Each hull touches the slab in a point, an edge or a face. They meet where those two patches cross.
    depths = (both @ np.concatenate([normals, normals])[..., None])[..., 0]
    planes = depths.min(1, keepdims=True)
    shares = np.exp(np.maximum((planes - depths) / softness, -30))[:, None]
    shares /= shares.sum(-1, keepdims=True)
    middles = shares @ both
    spreads = ((both - middles).swapaxes(1, 2) * shares) @ (both - middles) + softness**2 * np.eye(3)
    (own, other), (own_middle, other_middle) = np.split(spreads, 2), np.split(middles[:, 0], 2)
    meeting = own_middle - (own @ np.linalg.solve(own + other, (own_middle + other_middle)[..., None]))[..., 0]
    meeting += (planes[: len(pairs), 0] - dot(meeting, normals))[:, None] * normals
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
