"""Levenberg-Marquardt over joint angles, for a batch of poses that do not affect each other."""

from collections.abc import Callable, Sequence

import numpy as np

from ..body.body import CANONICAL, Body
from ..body.pose import Pose
from ..body.rotations import Array
from .derivatives import AT_LIMIT, UNKNOWNS, linearise
from .expressions import frames_of
from .rules import Rules
from .unknowns import Freedom, Unknowns

Term = Rules | Callable[[Array], Rules]
"""Fixed rules, or a function from the frames (poses, TERMS, 3) of the whole batch to rules for each pose."""

_MAX_STEP = 0.6
_CONVERGED_STEP = 2e-3
"""Radians, or metres on the canonical body."""
_FIRST_DAMPING = 4.0
_DAMPING_AFTER_GAIN = 0.5
_DAMPING_AFTER_LOSS = 6
"""Factors."""
_RIGID = 1e9
"""The stiffness that holds an unknown at its limit."""
_IDENTITY = np.eye(UNKNOWNS)


def solve(
    start: Pose,
    terms: Sequence[Term],
    body: Body = CANONICAL,
    freedom: Freedom | None = None,
    steps: int = 20,
    guess: Pose | None = None,
) -> Pose:
    """The poses near the batch `start` that best keep the terms, within joint limits.

    The search begins at `guess`, if there is one, and takes at most `steps` steps.
    """
    unknowns = Unknowns(start, body, freedom or Freedom())
    search = _Search(unknowns, terms, body, guess)
    for _ in range(steps):
        search.judge_trial()
        if not search.make_trial():
            break
    else:
        search.judge_trial(last=True)
    return unknowns.poses(search.best)


def rules_at(terms: Sequence[Term], frames: Array) -> Rules:
    """All the rules of the terms, for a batch of poses."""
    return Rules.join([(term if isinstance(term, Rules) else term(frames)).for_batch(len(frames)) for term in terms])


class _Search:
    """Each pose has its own best values, cost and damping, and stops by itself."""

    def __init__(self, unknowns: Unknowns, terms: Sequence[Term], body: Body, guess: Pose | None) -> None:
        self._unknowns = unknowns
        self._terms = terms
        self._body = body
        self._trial = unknowns.clip(unknowns.start if guess is None else unknowns.of(guess))
        self.best = self._trial.copy()
        count = len(self.best)
        self._cost = np.full(count, np.inf)
        self._gradient = np.zeros((count, UNKNOWNS))
        self._curvature = np.zeros((count, UNKNOWNS, UNKNOWNS))
        self._damping = np.full(count, _FIRST_DAMPING)
        self._searching = np.ones(count, bool)

    def judge_trial(self, last: bool = False) -> None:
        """Keep the trial of each pose whose cost it lowers, and take the cost's derivatives there."""
        unknowns = self._unknowns
        poses = unknowns.poses(self._trial)
        frames = frames_of(poses, self._body)
        rules = rules_at(self._terms, frames)
        measured = rules.measure(frames)
        drift = self._trial - unknowns.start
        cost = rules.cost(measured.errors) + (unknowns.stiffness * drift**2).sum(1)

        gained = self._searching & (cost < self._cost)
        self.best[gained] = self._trial[gained]
        self._cost[gained] = cost[gained]
        self._damping *= np.where(gained, _DAMPING_AFTER_GAIN, _DAMPING_AFTER_LOSS)
        if last or not gained.any():
            return
        rows = np.flatnonzero(gained)
        model = linearise(rules, measured, rows, frames[rows], unknowns.turning_axes(self._trial, poses, rows))
        self._gradient[rows] = model.gradient * unknowns.units + (unknowns.stiffness * drift)[rows]
        self._curvature[rows] = model.curvature * unknowns.units * unknowns.units[:, None]

    def make_trial(self) -> bool:
        """Take a damped Newton step from the best values. Says whether any pose is still searching."""
        unknowns = self._unknowns
        searching = self._searching
        pressed_down = (self.best <= unknowns.lower + AT_LIMIT) & (self._gradient >= 0)
        pressed_up = (self.best >= unknowns.upper - AT_LIMIT) & (self._gradient <= 0)
        diagonal = unknowns.stiffness + self._damping[:, None] + _RIGID * (pressed_down | pressed_up)
        system = self._curvature[searching] + diagonal[searching, :, None] * _IDENTITY
        step = np.zeros_like(self.best)
        step[searching] = -np.linalg.solve(system, self._gradient[searching, :, None])[..., 0]

        largest = np.abs(step).max(1)
        step *= (_MAX_STEP / np.maximum(largest, _MAX_STEP))[:, None]
        self._trial = unknowns.clip(self.best + step)
        self._searching &= largest > _CONVERGED_STEP
        return bool(self._searching.any())
