"""How the cost of rules changes with the joint angles and the root."""

from typing import NamedTuple

import numpy as np

from ..body.rotations import Array, cross_matrix, dot, length
from ..body.skeleton import MOVED_BY
from .expressions import JOINTS, ORIGINS, TERMS
from .rules import Measured, Rules

ANGLES = 3 * JOINTS
UNKNOWNS = ANGLES + 3
AT_LIMIT = 1e-3
"""Many poses arrive exactly on the limit of a joint or a rule, and rounding must not decide whether it holds them."""

_TURNED_BY = np.vstack([MOVED_BY, np.zeros(JOINTS)]).repeat(4, axis=0)[..., None]
"""(TERMS, joints, 1) one where a joint turns a term."""
_IS_ORIGIN = (np.arange(TERMS) % 4 == 3)[:, None, None]
_TINY = 1e-9


class Linearised(NamedTuple):
    errors: Array
    """(poses, rules)"""
    jacobian: Array
    """(poses, rules, UNKNOWNS)"""
    curvature: Array
    """(poses, UNKNOWNS, UNKNOWNS) half of the cost's Hessian, after Gauss and Newton."""

    @property
    def gradient(self) -> Array:
        """(poses, UNKNOWNS) half of the cost's gradient."""
        return (self.errors[:, None] @ self.jacobian)[:, 0]


def linearise(rules: Rules, measured: Measured, rows: Array, frames: Array, turning_axes: Array) -> Linearised:
    """For some `rows` of a batch of measured rules. `frames` and `turning_axes` are those of the rows alone."""
    # Only rules at or past their limits pull, so drop the rest.
    extents = dot(measured.vectors, measured.axes)
    margins = AT_LIMIT * rules.slack
    taut = (extents < rules.low + margins) | (extents > rules.high - margins)
    kept = rows[:, None], _true_first(taut[rows])
    rules = rules[kept]
    vectors, axes, errors = (array[kept] for array in measured)

    # Huber's loss is least squares with more slack for the rules that pull their hardest.
    easing = np.sqrt(np.maximum(np.abs(errors) / rules.max_pull, 1))
    errors = errors / easing
    slack = rules.slack * easing

    # An expression's lever about a joint is the part of it that the joint turns.
    levers = (frames[:, :, None] - _IS_ORIGIN * frames[:, None, ORIGINS]) * _TURNED_BY
    levers = levers.reshape(len(rows), TERMS, ANGLES)
    vector_levers = (rules.vector @ levers).reshape(*errors.shape, JOINTS, 3)
    axis_levers = (rules.axis @ levers).reshape(*errors.shape, JOINTS, 3)
    torques = vector_levers @ cross_matrix(axes) + axis_levers @ cross_matrix(vectors)
    by_angle = (torques.swapaxes(1, 2) @ turning_axes).swapaxes(1, 2).reshape(*errors.shape, ANGLES)
    root_shares = rules.vector[..., ORIGINS].sum(-1, keepdims=True)
    jacobian = np.concatenate([by_angle, root_shares * axes], -1) * (taut[kept] / slack)[..., None]

    # A length that is too long also grows sideways. Without that curvature, contacts converge slowly.
    too_long = rules.is_on_length & (errors > 0)
    sideways = np.where(too_long, errors * slack / np.maximum(length(vectors), _TINY), 0)
    curvature = jacobian.swapaxes(1, 2) @ (jacobian * (1 - sideways)[..., None])
    if too_long.any():
        some = np.arange(len(rows))[:, None], _true_first(too_long)
        velocities = _velocities(vector_levers[some], root_shares[some], turning_axes)
        weighted = velocities * (np.sqrt(sideways) / slack)[some][..., None, None]
        weighted = weighted.reshape(len(rows), -1, UNKNOWNS)
        curvature += weighted.swapaxes(1, 2) @ weighted
    return Linearised(errors, jacobian, curvature)


def _true_first(mask: Array) -> Array:
    """(poses, n) the indices of each row's true entries, filled up to the longest with those of false ones."""
    return np.argsort(~mask, kind="stable")[:, : mask.sum(1).max()]


def _velocities(levers: Array, root_shares: Array, turning_axes: Array) -> Array:
    """(poses, vectors, 3, UNKNOWNS) how each unknown moves each vector."""
    by_angle = (cross_matrix(-levers) @ turning_axes[:, None]).swapaxes(2, 3)
    by_root = root_shares[..., None] * np.eye(3)
    return np.concatenate([by_angle.reshape(*by_root.shape[:-1], ANGLES), by_root], -1)
