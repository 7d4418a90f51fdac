"""Levenberg-Marquardt over joint angles, for a batch of poses that do not affect each other."""

from collections.abc import Callable, Sequence

import numpy as np

from ..body.body import CANONICAL, Body
from ..body.pose import Pose
from ..body.rotations import Array, cross_matrix, inverse, length, swing_twist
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
_CONVERGED = 2e-3
_AT_LIMIT = 1e-4
"""Many poses arrive exactly on a limit, and rounding must not decide whether they are held there."""
_MOVES = np.vstack([MOVED_BY, np.zeros(WORLD)]).repeat(4, axis=0).T
_UNKNOWNS = 3 * WORLD + 3
_ORIGINS = np.arange(3, 4 * WORLD, 4)


def solve(
    start: Pose,
    terms: Sequence[Term],
    body: Body = CANONICAL,
    stiffness: Array = STIFFNESS,
    locked: Array | None = None,
    iterations: int = 20,
    guess: Pose | None = None,
) -> Pose:
    """The poses near the batch `start` that best keep the terms, within joint limits.

    `stiffness` and `locked` are per joint, or per pose and joint. A locked joint keeps its rotation in its parent.
    The search begins at `guess`, if there is one.
    """
    count = len(start)
    hips = start.rotations[:, 0]
    size = body.leg_length / CANONICAL.leg_length
    prior = _unknowns(start, hips, size)
    weights = _per_unknown(stiffness, _ROOT_STIFFNESS, count)
    fixed = _per_unknown(np.zeros(WORLD, bool) if locked is None else locked, False, count)
    lower = np.where(fixed, prior, np.append(LOWER, [-np.inf] * 3))
    upper = np.where(fixed, prior, np.append(UPPER, [np.inf] * 3))
    diagonal, units = np.eye(_UNKNOWNS), np.append(np.ones(3 * WORLD), [size] * 3)

    def pose_at(unknowns: Array) -> Pose:
        return from_angles(unknowns[:, :-3].reshape(count, -1, 3), hips, unknowns[:, -3:] * size)

    def linearise(unknowns: Array) -> tuple[Array, Array, Array]:
        pose = pose_at(unknowns)
        frames = frames_of(pose, body)
        axes = turning_axes(unknowns[:, :-3].reshape(count, -1, 3), hips, pose)
        rules = [term if isinstance(term, Rules) else term(frames) for term in terms]
        errors, jacobian, curvature = differentiate(rules, frames, axes)
        drift = unknowns - prior
        cost = (errors**2).sum(1) + (weights * drift**2).sum(1)
        return cost, (errors[:, None] @ jacobian)[:, 0] * units + weights * drift, curvature * np.outer(units, units)

    best = np.clip(prior if guess is None else _unknowns(guess, hips, size), lower, upper)
    cost, gradient, curvature = linearise(best)
    damping, active = np.full(count, 2.0), np.ones(count, bool)
    for _ in range(iterations):
        blocked = ((best <= lower + _AT_LIMIT) & (gradient >= 0)) | ((best >= upper - _AT_LIMIT) & (gradient <= 0))
        system = curvature + (weights + damping[:, None] + 1e9 * blocked)[..., None] * diagonal
        step = -np.linalg.solve(system, gradient[..., None])[..., 0]
        largest = np.abs(step).max(1)
        active &= largest > _CONVERGED
        if not active.any():
            break
        trial = np.clip(best + step * (_MAX_STEP / np.maximum(largest, _MAX_STEP))[:, None], lower, upper)
        outcome = linearise(trial)
        better = active & (outcome[0] < cost)
        for kept, new in zip((best, cost, gradient, curvature), (trial, *outcome), strict=True):
            kept[better] = new[better]
        damping *= np.where(better, 0.5, 6)
    return pose_at(best)


def differentiate(terms: Sequence[Rules], frames: Array, axes: Array) -> tuple[Array, Array, Array]:
    """The errors (poses, rules), their Jacobian over every joint angle and then the root, and the curvature."""
    rules = Rules.join([term.for_batch(len(frames)) for term in terms])
    vector, axis, errors = rules.evaluate(frames)
    # Only broken rules pull, so move them to the front and drop the rest.
    broken = np.arange(len(frames))[:, None], np.argsort(errors == 0, kind="stable")[:, : (errors != 0).sum(1).max()]
    vector, axis, errors, slack = vector[broken], axis[broken], errors[broken], rules.slack[broken]
    motion, shape = _motion(frames, axes), (*errors.shape, 3, _UNKNOWNS)
    moves, turns = (rules.vector[broken] @ motion).reshape(shape), (rules.axis[broken] @ motion).reshape(shape)
    jacobian = (axis[..., None, :] @ moves + vector[..., None, :] @ turns)[..., 0, :] * ((errors != 0) / slack)[
        ..., None
    ]

    # A length that is too long also grows sideways. Without that curvature, contacts converge slowly.
    too_long = ~rules.axis[broken].any(-1) & (errors > 0)
    sideways = np.where(too_long, errors * slack / np.maximum(length(vector), 1e-9), 0)
    spread = (moves * (np.sqrt(sideways) / slack)[..., None, None]).reshape(len(frames), -1, _UNKNOWNS)
    curvature = jacobian.swapaxes(1, 2) @ (jacobian * (1 - sideways)[..., None]) + spread.swapaxes(1, 2) @ spread
    return errors, jacobian, curvature


def _motion(frames: Array, axes: Array) -> Array:
    """(poses, TERMS, 3 * unknowns) the velocity that each unknown gives each term of an expression."""
    count = len(frames)
    levers = np.repeat(frames[:, None], WORLD, axis=1)
    levers[:, :, _ORIGINS] -= frames[:, _ORIGINS, None]
    spins = cross_matrix(axes.swapaxes(-1, -2)).transpose(0, 1, 4, 3, 2).reshape(count, WORLD, 3, 9)
    by_angle = ((levers * _MOVES[..., None]) @ spins).reshape(count, WORLD, TERMS, 3, 3)
    motion = np.zeros((count, TERMS, 3, WORLD + 1, 3))
    motion[:, :, :, :WORLD] = by_angle.transpose(0, 2, 3, 1, 4)
    motion[:, :, :, WORLD][:, _ORIGINS] = np.eye(3)
    return motion.reshape(count, TERMS, -1)


def _unknowns(pose: Pose, hips: Array, size: float) -> Array:
    """Every joint's angles, the hips' measured from `hips`, and then the root."""
    angles = to_angles(pose)
    swing, twist = swing_twist(inverse(hips) @ pose.rotations[:, 0], UP)
    angles[:, 0] = swing + twist[:, None] * UP
    return np.hstack([angles.reshape(len(pose), -1), pose.root / size])


def _per_unknown(per_joint: Array, for_root: float, count: int) -> Array:
    return np.hstack([np.broadcast_to(per_joint, (count, WORLD)).repeat(3, axis=1), np.full((count, 3), for_root)])
