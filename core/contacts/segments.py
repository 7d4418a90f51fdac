"""Line segments, each (..., 2, n): its two ends, as positions or as expressions."""

import numpy as np

from ..body.rotations import Array, dot

_TINY = 1e-9
"""Keeps segments that are parallel, or have no length, from dividing by zero."""


def along(segments: Array, share: Array) -> Array:
    """The point that is `share` of the way from the first end to the second."""
    start = segments[..., 0, :]
    return start + share[..., None] * (segments[..., 1, :] - start)


def nearest_points(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """Where two segments come nearest: the share along each, and the vector from the second's point to the first's."""
    u = first[..., 1, :] - first[..., 0, :]
    v = second[..., 1, :] - second[..., 0, :]
    w = first[..., 0, :] - second[..., 0, :]
    uu = dot(u, u) + _TINY
    vv = dot(v, v) + _TINY
    uv = dot(u, v)
    uw = dot(u, w)
    vw = dot(v, w)
    # From the nearest points of the whole lines, each is in turn moved to its best place on its segment.
    first_share = _within_ends((uv * vw - vv * uw) / (uu * vv - uv**2))
    second_share = _within_ends((uv * first_share + vw) / vv)
    first_share = _within_ends((uv * second_share - uw) / uu)
    return first_share, second_share, w + first_share[..., None] * u - second_share[..., None] * v


def _within_ends(share: Array) -> Array:
    return np.minimum(np.maximum(share, 0), 1)
