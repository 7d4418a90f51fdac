"""Bring poses that are nearly right into exact agreement with their facts, the floor and their own volume."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..body.body import CANONICAL, CAPSULES, Body
from ..body.pose import Pose
from ..body.rotations import Array
from ..body.skeleton import INDEX, SIDES
from ..solver.physics import physics_of
from ..solver.rules import Rules, frames_of
from ..solver.solve import STIFFNESS, Term, solve
from .figure import FRONT, OUT, Figure, tipped
from .vocabulary import AIRBORNE, ON_FEET, SEATS, STANDING, Facts, rules_for, slot_of

_TOUCHING = 0.06
"""A foot nearer to the floor than this is meant to be on it."""


def settle(
    poses: Pose,
    facts: Sequence[Facts],
    body: Body = CANONICAL,
    extra: Sequence[Term] = (),
    stiffness: Array = STIFFNESS,
    locked: Array | None = None,
    iterations: int = 20,
) -> Pose:
    """Solve a batch of poses on `body`, each for its own facts and all for the `extra` terms. They face forward."""
    physics = physics_of(body)
    footing = [_footing(poses[index], asked, body) for index, asked in enumerate(facts)]
    f = Figure(body, "L")
    forward = tipped(f.axis("hips", OUT), f.axis("scene", FRONT), (0, 0), 3)
    rules = [
        Rules.join([rules_for(asked, body), rules_for(feet, body).stricter(2), forward])
        for asked, feet in zip(facts, footing, strict=True)
    ]
    standing = np.array([_balances_on(asked, feet) for asked, feet in zip(facts, footing, strict=True)])
    balance = [partial(physics.balance, standing=standing)] if standing.any() else []
    terms = [Rules.stack(rules), physics.floor, physics.collisions, *balance, *extra]
    return solve(poses, terms, body, stiffness, locked, iterations)


def placed(poses: Pose, facts: Sequence[Facts]) -> Pose:
    """Facing forward above the origin, and resting on the floor unless a jump or a seat holds them above it."""
    clearance = poses.clearance()
    held = np.array([any(fact in (AIRBORNE, *SEATS) for fact in asked) for asked in facts]) & (clearance > 0)
    return poses.raised(np.where(held, 0, -clearance)).centred()


def flaws(poses: Pose, facts: Sequence[Facts], body: Body = CANONICAL) -> Array:
    """For each pose, the worst of how far it is in the floor, in itself and off balance. Up to one is sound."""
    physics, frames = physics_of(body), frames_of(poses, body)
    standing = np.array([_balances_on(asked, _footing(poses[i], asked, body)) for i, asked in enumerate(facts)])
    terms = [physics.floor(frames), physics.collisions(frames), physics.balance(frames, standing)]
    return Rules.join(terms).errors(frames).max(1)


def _footing(pose: Pose, facts: Facts, body: Body) -> Facts:
    """How each foot and palm meets the floor: as the facts say, or else as it almost does."""
    if AIRBORNE in facts:
        return ()
    heights = (pose.capsule_ends(body)[..., 2] - body.radii[:, None]) * CANONICAL.leg_length / body.leg_length
    stated = {slot_of(fact): fact for fact in facts}
    heels, toes = ([heights[CAPSULES[f"{part}.{side}"], 0] for side in SIDES] for part in ("foot", "toe"))
    lowest = np.minimum(heels, toes)
    free = [f"foot.{side}" not in stated and not _kneels(facts, side) for side in SIDES]
    footing = [fact for slot, fact in stated.items() if slot.startswith("foot.") and _bears_weight(fact)]
    # Someone on their feet stands on the lower one, however far the facts have left it from the floor.
    reach = _TOUCHING
    if stated.get("support") in ON_FEET and not footing and any(free):
        reach = max(reach, lowest[free].min())
    for index, side in enumerate(SIDES):
        foot = pose.rotations[INDEX[f"foot.{side}"]]
        if free[index] and lowest[index] <= reach and foot[2, 2] > 0.5:
            rise = toes[index] - heels[index]
            footing.append(f"foot.{side}={'on_heel' if rise > 0.06 else 'on_toes' if rise < -0.06 else 'planted'}")
        hand = (
            heights[CAPSULES[f"hand.{side}"]].max() < 1.5 * _TOUCHING
            and pose.rotations[INDEX[f"hand.{side}"], 2, 2] > 0.6
        )
        if hand and f"hand.{side}" not in stated:
            footing.append(f"hand.{side}=on_floor")
    return tuple(footing)


def _kneels(facts: Facts, side: str) -> bool:
    kneeling = (
        "support=knees",
        "support=heels",
        "support=all_fours",
        f"support=knee.{side}",
        f"knee_at.{side}=on_floor",
    )
    return any(fact in kneeling for fact in facts)


def _bears_weight(fact: str) -> bool:
    return fact.endswith(("=planted", "=on_toes", "=on_heel", "=on_step", "=on_box"))


def _balances_on(facts: Facts, footing: Facts) -> list[bool]:
    propped = any(fact.startswith(("hand.", "elbow_at.")) and "=on_floor" in fact for fact in facts + footing)
    still = STANDING in facts and not propped
    return [still and any(fact.startswith(f"foot.{side}") for fact in footing) for side in SIDES]
