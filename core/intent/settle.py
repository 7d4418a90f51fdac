"""Brings canonical poses that are nearly right into exact agreement with their facts, the floor and their volume."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ..body.body import CANONICAL
from ..body.pose import Pose
from ..body.rotations import Array, rotate
from ..body.skeleton import FORWARD, INDEX, LEFT, RELAXED, SIDES
from ..contacts.balance import FOOTHOLD
from ..contacts.capsules import capsules_of
from ..contacts.floor import SITES, site_heights
from ..contacts.support import PALMS, flatness
from ..contacts.surface import Surface
from ..contacts.touching import APART
from ..solver.expressions import frames_of
from ..solver.solve import Term, rules_at, solve
from ..solver.unknowns import Freedom
from .facts.sets import any_has, by_slot
from .facts.table import AIRBORNE, STANDING, Fact, Facts, Trait, fact
from .goals import Balance, Elevation, Goal
from .intent import Intent, Terms
from .places import BoneAxis, SceneAxis

_FACING_FORWARD = Elevation(BoneAxis("hips", LEFT), SceneAxis(FORWARD), slack=3)
_FOOTING_WEIGHT = 4
"""How a foot or a palm meets the floor comes before other facts."""
_BALANCE_SLACK = 0.02
"""Metres."""
_ROLLED_FOOT = np.sin(np.radians(21))
"""A foot that slopes more is on its heel or its toes."""
_SOLE_DOWN = np.cos(np.radians(60))
"""A foot that is tilted more cannot be stood on."""
_KNEELS = dict(zip(SIDES, (Trait.KNEELS_LEFT, Trait.KNEELS_RIGHT), strict=True))


def settle(
    poses: Pose, intents: Sequence[Intent], freedom: Freedom | None = None, steps: int = 20, extra: Sequence[Term] = ()
) -> Pose:
    """Solve a batch, each pose for its own intent and all for the `extra` terms. They end facing forward."""
    footings = _footings(poses, [intent.facts for intent in intents])
    completed = []
    for intent, footing in zip(intents, footings, strict=True):
        firm = [goal for each in footing for goal in _firm_goals(each)]
        completed.append(
            replace(intent, goals=[*intent.goals, *firm, _FACING_FORWARD, *_balance(intent.facts, footing)])
        )
    terms = Terms.of(completed, capsules_of(CANONICAL))
    return solve(poses, [*terms.all, *extra], CANONICAL, freedom, steps)


def put_on_floor(poses: Pose, facts: Sequence[Facts]) -> Pose:
    """Facing forward above the origin, and resting on the floor unless a jump or a seat holds them above it."""
    clearance = poses.clearance()
    held_up = np.array([AIRBORNE in asked or any_has(asked, Trait.SEAT) for asked in facts]) & (clearance > 0)
    return poses.raised(np.where(held_up, 0, -clearance)).centred()


def flaws(poses: Pose, facts: Sequence[Facts]) -> Array:
    """For each pose, the worst of how far it is in the floor, in itself and off balance. Up to one is sound."""
    intents = [Intent(goals=_balance(*each)) for each in zip(facts, _footings(poses, facts), strict=True)]
    frames = frames_of(poses, CANONICAL)
    return rules_at(Terms.of(intents, capsules_of(CANONICAL)).all, frames).errors(frames).max(1, initial=0)


def _footings(poses: Pose, facts: Sequence[Facts]) -> list[Facts]:
    """How each pose's feet and palms meet the floor: as its facts say, or else as they almost do."""
    heights = site_heights(Surface(CANONICAL, [RELAXED]), frames_of(poses, CANONICAL))
    palms_down = flatness(poses)[:, PALMS] > 0
    return [
        () if AIRBORNE in asked else (*_feet(poses[n], asked, heights[n]), *_palms(asked, heights[n], palms_down[n]))
        for n, asked in enumerate(facts)
    ]


def _feet(pose: Pose, facts: Facts, heights: Array) -> list[Fact]:
    stated = by_slot(facts)
    footing = [each for each in facts if Trait.BEARS_WEIGHT in each.traits]
    free = [f"foot.{side}" for side in SIDES if f"foot.{side}" not in stated and not any_has(facts, _KNEELS[side])]
    reach = APART
    if free and not footing and any_has(facts, Trait.ON_FEET):
        # Someone on their feet stands on the lower one, however far the facts have left it from the floor.
        reach = max(reach, min(heights[SITES[foot]] for foot in free))
    for foot in free:
        rotation = pose.rotations[INDEX[foot]]
        if heights[SITES[foot]] <= reach and rotation[2, 2] > _SOLE_DOWN:
            slope = rotate(rotation, FORWARD)[2]
            how = "on_heel" if slope > _ROLLED_FOOT else "on_toes" if slope < -_ROLLED_FOOT else "planted"
            footing.append(fact(f"{foot}={how}"))
    return footing


def _palms(facts: Facts, heights: Array, facing_down: Array) -> list[Fact]:
    hands = (f"hand.{side}" for side, down in zip(SIDES, facing_down, strict=True) if down)
    return [fact(f"{hand}=on_floor") for hand in hands if heights[SITES[hand]] < APART and hand not in by_slot(facts)]


def _balance(facts: Facts, footing: Facts) -> list[Goal]:
    """Someone who stands still, on nothing but their feet, has their weight over them."""
    left, right = (f"foot.{side}" in by_slot(footing) for side in SIDES)
    if STANDING not in facts or any_has(facts + footing, Trait.PROPS) or not (left or right):
        return []
    return [Balance((left, right), interval=(0, FOOTHOLD), slack=_BALANCE_SLACK)]


@cache
def _firm_goals(footing: Fact) -> list[Goal]:
    return [replace(goal, weight=_FOOTING_WEIGHT) for goal in footing.goals]
