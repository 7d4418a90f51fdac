"""Rotation maths on arrays with any leading dimensions. Matrices act on columns; quaternions are wxyz."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

_NO_LENGTH = 1e-12
_NO_ANGLE = 1e-9
"""Radians."""
_NEXT = np.array([1, 2, 0])
_LAST = np.array([2, 0, 1])
_IDENTITY = np.eye(3)
_CROSS_MATRICES = np.cross(_IDENTITY[:, None], -_IDENTITY).reshape(3, 9)


def unit(vectors: ArrayLike) -> Array:
    """Vectors scaled to length one. Zero stays zero."""
    vectors = np.asarray(vectors, dtype=float)
    return vectors / np.maximum(length(vectors), _NO_LENGTH)[..., None]


def length(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def dot(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i->...", a, b)


def cross(a: Array, b: Array) -> Array:
    """`np.cross` without its overhead, which dominates on small arrays."""
    return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)


def rotate(matrices: Array, vectors: Array) -> Array:
    return np.einsum("...ij,...j->...i", matrices, vectors)


def inverse(matrices: Array) -> Array:
    return matrices.swapaxes(-1, -2)


def angle_between(a: Array, b: Array) -> Array:
    """The angle between two vectors, in radians."""
    return np.arctan2(length(cross(a, b)), dot(a, b))


def cross_matrix(vectors: Array) -> Array:
    """The matrices K for which K @ w is cross(vector, w)."""
    return (vectors.reshape(-1, 3) @ _CROSS_MATRICES).reshape(*vectors.shape, 3)


def from_rotvec(rotvecs: ArrayLike) -> Array:
    """Matrices from axes scaled by their angle in radians."""
    rotvecs = np.asarray(rotvecs, dtype=float)
    angle = np.maximum(length(rotvecs), _NO_ANGLE)[..., None, None]
    k = cross_matrix(rotvecs) / angle
    return _IDENTITY + np.sin(angle) * k + (1 - np.cos(angle)) * (k @ k)


def to_rotvec(matrices: Array) -> Array:
    quaternions = to_quaternion(matrices)
    angle = 2 * np.arctan2(length(quaternions[..., 1:]), quaternions[..., 0])
    return unit(quaternions[..., 1:]) * angle[..., None]


def from_quaternion(quaternions: ArrayLike) -> Array:
    quaternions = unit(quaternions)
    k = cross_matrix(quaternions[..., 1:])
    return _IDENTITY + 2 * quaternions[..., 0, None, None] * k + 2 * (k @ k)


def to_quaternion(matrices: Array) -> Array:
    """Unit quaternions with w >= 0."""
    trace = np.einsum("...ii->...", matrices)
    outer = np.empty((*matrices.shape[:-2], 4, 4))  # four times q q^T: its largest row is the stable one
    outer[..., 0, 0] = 1 + trace
    outer[..., 0, 1:] = outer[..., 1:, 0] = matrices[..., _LAST, _NEXT] - matrices[..., _NEXT, _LAST]
    outer[..., 1:, 1:] = matrices + inverse(matrices) + (1 - trace)[..., None, None] * _IDENTITY
    largest = np.einsum("...ii->...i", outer).argmax(-1)
    quaternions = unit(np.take_along_axis(outer, largest[..., None, None], -2)[..., 0, :])
    return np.where(quaternions[..., :1] < 0, -quaternions, quaternions)


def frame(first: Array, second: Array) -> Array:
    """The rotation whose X axis is `first` and whose Y axis is as near to `second` as it can be."""
    x = unit(first)
    z = unit(cross(x, second))
    return np.stack([x, cross(z, x), z], axis=-1)


def shortest_arc(source: Array, target: Array) -> Array:
    """The smallest rotation that turns the direction `source` into `target`."""
    source, target = np.broadcast_arrays(unit(source), unit(target))
    axis = cross(source, target)
    any_normal = cross(source, _IDENTITY[np.abs(source).argmin(-1)])
    axis = np.where(length(axis)[..., None] < _NO_ANGLE, any_normal, axis)
    return from_rotvec(unit(axis) * angle_between(source, target)[..., None])


def swing_twist(matrices: Array, axis: Array) -> tuple[Array, Array]:
    """Split into a twist about the unit `axis`, then a swing: (swing rotation vector, twist angle)."""
    quaternions = to_quaternion(matrices)
    twist = 2 * np.arctan2(dot(quaternions[..., 1:], axis), quaternions[..., 0])
    return to_rotvec(matrices @ from_rotvec(-axis * twist[..., None])), twist


def slerp(start: Array, end: Array, amount: ArrayLike) -> Array:
    """Rotations part of the way from `start` to `end`; amounts outside 0..1 extrapolate."""
    return start @ from_rotvec(to_rotvec(inverse(start) @ end) * np.asarray(amount)[..., None])
