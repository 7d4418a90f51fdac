"""Levenberg-Marquardt over joint angles, for a batch of poses that do not affect each other."""

from collections.abc import Callable, Sequence

import numpy as np

from ..body.body import CANONICAL, Body
from ..body.pose import Pose
from ..body.rotations import Array, cross_matrix, dot, inverse, length, swing_twist
from ..body.skeleton import MOVED_BY, ROLES, UP
from .angles import LOWER, UPPER, from_angles, to_angles, turning_axes
from .rules import TERMS, WORLD, Rules, frames_of

Term = Rules | Callable[[Array], Rules]
"""Fixed rules, or a function from the batch's present frames to rules."""

# The cost of a radian away from the start: light limbs give way before the trunk, and wrists stay quiet.
_STIFFNESS = {"hips": 6, "spine": 10, "chest": 10, "neck": 6, "head": 5, "shoulder": 8, "hand": 1.2, "toe": 0.1}
STIFFNESS = np.array([_STIFFNESS.get(role.split(".")[0], 0.6) for role in ROLES])
_ROOT_STIFFNESS = 0.5
_MAX_STEP = 0.6
_FIRST_DAMPING = 2.0
_CONVERGED = 2e-3
_AT_LIMIT = 1e-3
"""Many poses arrive exactly on the limit of a joint or a rule, and rounding must not decide whether it holds them."""
_MOVES = np.vstack([MOVED_BY, np.zeros(WORLD)]).repeat(4, axis=0)[..., None]
_UNKNOWNS = 3 * WORLD + 3
_ORIGINS = slice(3, 4 * WORLD, 4)
_IS_ORIGIN = (np.arange(TERMS) % 4 == 3)[:, None, None]


def solve(
    start: Pose,
    terms: Sequence[Term],
    body: Body = CANONICAL,
    stiffness: Array = STIFFNESS,
    locked: Array | None = None,
    iterations: int = 20,
    guess: Pose | None = None,
    allowed: Pose | None = None,
) -> Pose:
    """The poses near the batch `start` that best keep the terms, within joint limits.

    `stiffness` and `locked` are per joint, or per pose and joint. A locked joint keeps its rotation in its parent.
    The search begins at `guess`, if there is one. The limits widen to take in `allowed`, which is a batch too.
    """
    count = len(start)
    hips = start.rotations[:, 0]
    size = body.leg_length / CANONICAL.leg_length
    prior = _unknowns(start, hips, size)
    weights = _per_unknown(stiffness, _ROOT_STIFFNESS, count)
    fixed = _per_unknown(np.zeros(WORLD, bool) if locked is None else locked, False, count)
    lower, upper = np.append(LOWER, [-np.inf] * 3), np.append(UPPER, [np.inf] * 3)
    if allowed is not None:
        lower, upper = np.minimum(lower, own := _unknowns(allowed, hips, size)), np.maximum(upper, own)
    lower, upper = np.where(fixed, prior, lower), np.where(fixed, prior, upper)
    diagonal, units = np.eye(_UNKNOWNS), np.append(np.ones(3 * WORLD), [size] * 3)

    def pose_at(unknowns: Array) -> Pose:
        return from_angles(_angles(unknowns), hips, unknowns[:, -3:] * size)

    best = trial = np.clip(prior if guess is None else _unknowns(guess, hips, size), lower, upper)
    cost, gradient, curvature = np.full(count, np.inf), np.zeros_like(best), np.zeros((*best.shape, _UNKNOWNS))
    damping, active = np.full(count, 2 * _FIRST_DAMPING), np.ones(count, bool)
    for remaining in range(iterations, -1, -1):
        pose, drift = pose_at(trial), trial - prior
        frames = frames_of(pose, body)
        rules = Rules.join([(term if isinstance(term, Rules) else term(frames)).for_batch(count) for term in terms])
        values = rules.evaluate(frames)
        outcome = (values[2] ** 2).sum(1) + (weights * drift**2).sum(1)
        better = active & (outcome < cost)
        best[better], cost[better] = trial[better], outcome[better]
        if not remaining:
            break
        if len(rows := np.flatnonzero(better)):
            axes = turning_axes(_angles(trial[rows]), hips[rows], pose[rows])
            errors, jacobian, bending = differentiate(rules, values, rows, frames[rows], axes)
            gradient[rows] = (errors[:, None] @ jacobian)[:, 0] * units + (weights * drift)[rows]
            curvature[rows] = bending * units * units[:, None]
        damping *= np.where(better, 0.5, 6)

        blocked = ((best <= lower + _AT_LIMIT) & (gradient >= 0)) | ((best >= upper - _AT_LIMIT) & (gradient <= 0))
        system = curvature[active] + (weights + damping[:, None] + 1e9 * blocked)[active, :, None] * diagonal
        step = np.zeros_like(best)
        step[active] = -np.linalg.solve(system, gradient[active, :, None])[..., 0]
        largest = np.abs(step).max(1)
        active &= largest > _CONVERGED
        if not active.any():
            break
        trial = np.clip(best + step * (_MAX_STEP / np.maximum(largest, _MAX_STEP))[:, None], lower, upper)
    return pose_at(best)


def differentiate(
    rules: Rules, values: tuple[Array, Array, Array], rows: Array, frames: Array, axes: Array
) -> tuple[Array, Array, Array]:
    """For some `rows` of a batch's evaluated rules: errors, Jacobian over the angles and the root, and curvature."""
    # Only rules at or past their limits pull, so move them to the front and drop the rest.
    extent, margin = dot(*values[:2]), _AT_LIMIT * rules.slack
    taut = (extent < rules.low + margin) | (extent > rules.high - margin)
    front = rows[:, None], np.argsort(~taut[rows], kind="stable")[:, : taut[rows].sum(1).max()]
    vector, axis, errors, taut, slack, of_vector, of_axis = (
        array[front] for array in (*values, taut, rules.slack, rules.vector, rules.axis)
    )
    # An expression's lever about a joint is the part of it that the joint turns.
    levers = ((frames[:, :, None] - _IS_ORIGIN * frames[:, None, _ORIGINS]) * _MOVES).reshape(len(rows), TERMS, -1)
    vector_levers, axis_levers = ((each @ levers).reshape(*errors.shape, WORLD, 3) for each in (of_vector, of_axis))
    torques = vector_levers @ cross_matrix(axis) + axis_levers @ cross_matrix(vector)
    travel = of_vector[..., _ORIGINS].sum(-1, keepdims=True)
    by_angle = (torques.swapaxes(1, 2) @ axes).swapaxes(1, 2).reshape(*errors.shape, 3 * WORLD)
    jacobian = np.concatenate([by_angle, travel * axis], -1) * (taut / slack)[..., None]

    # A length that is too long also grows sideways. Without that curvature, contacts converge slowly.
    too_long = ~of_axis.any(-1) & (errors > 0)
    sideways = np.where(too_long, errors * slack / np.maximum(length(vector), 1e-9), 0)
    curvature = jacobian.swapaxes(1, 2) @ (jacobian * (1 - sideways)[..., None])
    if most := too_long.sum(1).max():
        some = np.arange(len(rows))[:, None], np.argsort(~too_long, kind="stable")[:, :most]
        swings = (cross_matrix(-vector_levers[some]) @ axes[:, None]).swapaxes(2, 3).reshape(-1, most, 3, 3 * WORLD)
        moves = np.concatenate([swings, travel[some][..., None] * np.eye(3)], -1)
        spread = (moves * (np.sqrt(sideways) / slack)[some][..., None, None]).reshape(len(rows), -1, _UNKNOWNS)
        curvature += spread.swapaxes(1, 2) @ spread
    return errors, jacobian, curvature


def _angles(unknowns: Array) -> Array:
    return unknowns[:, :-3].reshape(-1, WORLD, 3)


def _unknowns(pose: Pose, hips: Array, size: float) -> Array:
    """Every joint's angles, the hips' measured from `hips`, and then the root."""
    angles = to_angles(pose)
    swing, twist = swing_twist(inverse(hips) @ pose.rotations[:, 0], UP)
    angles[:, 0] = swing + twist[:, None] * UP
    return np.hstack([angles.reshape(len(pose), -1), pose.root / size])


def _per_unknown(per_joint: Array, for_root: float, count: int) -> Array:
    return np.hstack([np.broadcast_to(per_joint, (count, WORLD)).repeat(3, axis=1), np.full((count, 3), for_root)])
