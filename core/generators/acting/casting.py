"""Finds the captured pose whose body would best carry a generated pose's arms."""

from dataclasses import dataclass

import numpy as np

from ...body.pose import Pose
from ...body.rotations import Array, length
from ...body.skeleton import INDEX, SIDES, sided
from ...intent.facts.sets import in_region
from ...intent.facts.slots import Region
from ...intent.facts.table import Facts
from ...jobs import Generate
from ..tasks import random_for
from .leeway import Leeway
from .library import Traits, load_library

# Each difference costs its square, in these units.
_BUSY_ARM, _FREE_ARM = 0.3, 0.4
_SOLE, _STANCE = 0.02, 0.1
"""Metres."""
_TRUNK, _GAZE = np.radians((16, 30))
_BEND, _CROUCH = np.radians((14, 11))
_FACT = 1.0
"""Slacks."""

_UNLIKE_ARMS = 4
"""The cost past which arms count for less and less, so that a rare gesture still has a choice of bodies."""
_BENDS = np.radians((20, 60))
_CROUCHES = np.radians((8, 40))
_STANCES = (0.25, 0.68)
"""What the trunk and the legs do at the least, for energies 0 and 1."""

_RULED_OUT = 1000
_SHORTLIST = 150
_TAKES = 2
_IDEAS = 12
"""After so many seeds the ideas come round again, with some chance in the choice."""
_CHANCE = 2.0
_REPEAT = (6, 25)
"""The cost of the same body again, for energies 0 and 1."""
_ALIKE = 0.17
"""The mean gap in metres, at the landmarks, over which that cost fades."""
_LANDMARKS = [INDEX[role] for role in ("head", *sided("shin", "foot"))]
_MISFIT = 3.0
"""Slacks. A body that misses a fact by more is doing something else."""
_GRAFTED = ("gaze", "neck", "head_turn", "head_tilt", "shoulders", "spine", "twist", "toes")
"""Like those of the arms, facts of these parts are met after a body is chosen."""


@dataclass(frozen=True, eq=False)
class Casting:
    """The captured poses that suit, from the best."""

    poses: Pose
    fits: Array
    """Whether each one's body keeps the facts nearly enough to be taken."""


def cast(pose: Pose, facts: Facts, leeway: Leeway, draw: Generate) -> Casting:
    """A prompt's first pose gets the best body. Each further seed or sample gets the best that is a new idea."""
    library = load_library()
    of_body = [fact for fact in facts if fact.slot.region is not Region.ARMS and fact.slot.part not in _GRAFTED]
    missed = np.array([library.misses(fact, leeway.energy_for(fact)) for fact in of_body])
    cost = _unlikeness(library.traits, Traits.of(pose), facts, leeway.energy) + ((missed / _FACT) ** 2).sum(0)
    cost += _RULED_OUT * (library.traits.soles[:, ~_placed_legs(facts)] > 0).any(1)
    rounds, turn = divmod(draw.seed + draw.sample, _IDEAS)
    if rounds:
        cost -= _CHANCE * random_for(draw).gumbel(size=len(cost))
    shortlist = np.argpartition(cost, _SHORTLIST)[:_SHORTLIST]
    best = shortlist[_new_ideas(library.poses[shortlist], cost[shortlist], turn, leeway.energy)]
    return Casting(library.poses[best], missed[:, best].max(0) < _MISFIT)


def _new_ideas(poses: Pose, cost: Array, turn: int, energy: float) -> Array:
    """The best few, once the poses that are like those of earlier turns, or their mirror images, cost more."""
    if turn:
        points, mirrored = (each.joints()[:, _LANDMARKS] for each in (poses, poses.mirrored()))
        for _ in range(turn):
            taken = cost.argmin()
            gap = np.minimum(*(length(each - points[taken]).mean(1) for each in (points, mirrored)))
            cost = cost + np.interp(energy, (0, 1), _REPEAT) * np.exp(-((gap / _ALIKE) ** 2))
    return cost.argsort()[:_TAKES]


def busy_arms(facts: Facts) -> Array:
    """(sides,) which arms the facts place."""
    sides = {fact.slot.side for fact in in_region(facts, Region.ARMS) if fact.slot.moves}
    return np.array([side in sides or "" in sides for side in SIDES])


def _placed_legs(facts: Facts) -> Array:
    """(sides,) the legs that the facts place. The others stand."""
    sides = {fact.slot.side for fact in in_region(facts, Region.LEGS) if fact.slot.part != "knee"}
    return np.array([side in sides for side in SIDES])


def _unlikeness(real: Traits, made: Traits, facts: Facts, energy: float) -> Array:
    arm_units = np.where(busy_arms(facts), _BUSY_ARM, _FREE_ARM)[:, None]
    bend = max(float(made.bend), np.interp(energy, (0, 1), _BENDS))
    crouch = max(float(made.crouch), np.interp(energy, (0, 1), _CROUCHES))
    stance = max(float(made.stance), np.interp(energy, (0, 1), _STANCES))
    differences = [
        (real.soles - made.soles) / (_SOLE + made.soles / 2),
        (real.trunk - made.trunk) / _TRUNK,
        (real.gaze - made.gaze) / _GAZE,
        (real.bend - bend) / _BEND,
        (real.crouch - crouch) / _CROUCH,
        (real.stance - stance) / _STANCE,
    ]
    rows = np.hstack([each.reshape(len(each), -1) for each in differences])
    of_arms = (((real.arms - made.arms) / arm_units) ** 2).sum((1, 2))
    return np.einsum("nk,nk->n", rows, rows) + _UNLIKE_ARMS * np.log1p(of_arms / _UNLIKE_ARMS)
