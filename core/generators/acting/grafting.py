"""Puts a generated pose's gesture on a captured body."""

import numpy as np

from ...body.pose import Pose
from ...body.rotations import (
    Array,
    angle_between,
    cross,
    dot,
    from_rotvec,
    inverse,
    length,
    rotate,
    shortest_arc,
    slerp,
    to_rotvec,
    unit,
)
from ...body.skeleton import ARM, INDEX, LEFT, LEG, ROLES, SIDES, TORSO, UP, mask_of, sided
from ...intent.facts.sets import any_has, in_region
from ...intent.facts.slots import Region
from ...intent.facts.table import Facts, Trait, fact
from .casting import busy_arms
from .energy import QUIET

_CHEST, _NECK, _HEAD = (INDEX[role] for role in ("chest", "neck", "head"))
_ARMS = np.array([[INDEX[f"{part}.{side}"] for part in ARM] for side in SIDES])
_TORSO = mask_of(TORSO)
_SPINE = mask_of(("spine", "chest"))
_SEGMENTS = _ARMS[:, 1:3]
"""(sides, 2) upper arms and forearms."""
_ALONG = np.array([LEFT, -LEFT])[:, None]
_AS_LEFT = np.array([(1, 1, 1), (-1, 1, 1)])[:, None]
_OWN_HEAD = 0.25
"""The share of the captured head's turn that is kept."""
_DRIFT = np.radians((5, 16))
"""How far a placed arm turns towards the captured one, for energies 0 and 1."""
_AIMED = np.radians((20, 50))
"""An elbow that bends less than the first is part of a punch or a point, and its arm keeps its aim."""
_ASYMMETRY = np.radians((10, 30))
"""The least angle between an arm and the other's mirror image, likewise."""
_UPRIGHT = fact("lean=upright")
_CLEAR_LEAN = 0.1
_PUSH = 0.13
"""Sines: of a lean that is meant, and of what full energy adds to it."""
_LEAN_SHARES = np.array([{"hips": 0.85, "spine": 1.0}.get(role, 1.05) for role in ROLES]) * ~mask_of(sided(*LEG))
"""(joints,) of a further lean. The spine curves into it, and the legs stay."""
_TINY = 1e-6


def with_spine_of(real: Pose, pose: Pose, facts: Facts) -> Pose:
    """The captured pose, with the other's spine if the facts shape it. Few performers twist or arch so far."""
    return real.merged(pose, _SPINE & any(each.slot.part in ("spine", "twist") for each in facts))


def leaning_like(real: Pose, pose: Pose, facts: Facts, energy: float) -> Pose:
    """The captured pose, bent until it leans the way that the other does, and further the more energy there is."""
    own, wanted = (unit(each.joints()[_NECK] - each.root) for each in (real, pose))
    lean = wanted * (1 - UP)
    if length(lean) < _CLEAR_LEAN or _UPRIGHT in facts:
        return real
    lacking = length(lean) + energy * _PUSH - dot(own, unit(lean))
    turn = max(lacking, 0) * cross(UP, unit(lean))
    return Pose(from_rotvec(_LEAN_SHARES[:, None] * turn) @ real.rotations, real.root)


def on_body(pose: Pose, real: Pose, facts: Facts, energy: float) -> Pose:
    """The captured legs and trunk, under the pose's own arms and head. A free arm joins in unless the pose is quiet."""
    rotations = real.rotations.copy()
    carried = real.rotations[_CHEST] @ inverse(pose.rotations[_CHEST]) @ pose.rotations
    for side, arm, busy in zip(SIDES, _ARMS, busy_arms(facts), strict=True):
        if busy:
            rotations[arm] = (pose.rotations if _is_aimed(facts, side) else carried)[arm]
        elif energy == QUIET:
            rotations[arm] = pose.rotations[arm]
        rotations[arm[0]] = carried[arm[0]]
    if any_has(facts, Trait.HAND_TOUCHES):
        rotations[[_NECK, _HEAD]] = carried[[_NECK, _HEAD]]
    else:
        rotations[_HEAD] = slerp(pose.rotations[_HEAD], real.rotations[_HEAD], _OWN_HEAD)
        rotations[_NECK] = slerp(carried[_NECK], rotations[_HEAD] @ inverse(carried[_HEAD]) @ carried[_NECK], 0.5)
    return Pose(rotations, real.root)


def with_real_arms(pose: Pose, real: Pose, movable: Array, energy: float) -> Pose:
    """The `movable` (sides,) arms go some way towards the captured ones, and twins come to differ as those do."""
    own, captured = _directions(pose), _directions(real)
    turns = to_rotvec(shortest_arc(own, captured))
    bent = np.interp(angle_between(own[:, 0], own[:, 1]), _AIMED, (0, 1))[:, None]
    share = np.minimum(1, bent * np.interp(energy, (0, 1), _DRIFT) / (length(turns) + _TINY))
    wanted = rotate(from_rotvec(turns * share[..., None]), own)
    wanted = _untwinned(wanted, captured[0] - captured[1], float(np.interp(energy, (0, 1), _ASYMMETRY)))
    wanted = np.where(movable[:, None, None], wanted, own)

    chest = pose.rotations[_CHEST]
    turns = shortest_arc(rotate(chest, own * _AS_LEFT), rotate(chest, wanted * _AS_LEFT))
    rotations = pose.rotations.copy()
    rotations[_ARMS[:, 1:]] = turns[:, [0, 1, 1]] @ rotations[_ARMS[:, 1:]]
    return Pose(rotations, pose.root)


def played_at(pose: Pose, facts: Facts, strength: float) -> Pose:
    """With the trunk and the head that many times as far from upright. Arms that are aimed keep their aim."""
    rotations = pose.rotations.copy()
    rotations[_TORSO] = from_rotvec(strength * to_rotvec(rotations[_TORSO]))
    turn = rotations[_CHEST] @ inverse(pose.rotations[_CHEST])
    for side, arm in zip(SIDES, _ARMS, strict=True):
        carried = arm[:1] if _is_aimed(facts, side) else arm
        rotations[carried] = turn @ rotations[carried]
    return Pose(rotations, pose.root)


def _untwinned(arms: Array, difference: Array, least: float) -> Array:
    """Both segments part one way, along the `difference` (2, 3) of real arms, so that the wrists part most."""
    if length(arms[0] - arms[1]).mean() >= least:
        return arms
    middle = unit(arms.sum(0))
    way = difference.sum(0) + (arms[0] - arms[1]).sum(0)
    aside = unit(way - middle * dot(middle, way)[:, None]) * least / 2
    return unit(np.array([middle + aside, middle - aside]))


def _directions(pose: Pose) -> Array:
    """(sides, 2, 3) of the upper arms and forearms, seen from the chest, with the right ones mirrored."""
    return rotate(inverse(pose.rotations[_CHEST]) @ pose.rotations[_SEGMENTS], _ALONG) * _AS_LEFT


def _is_aimed(facts: Facts, side: str) -> bool:
    """Whether an arm points somewhere in the scene. Otherwise its place is on the body, and goes with the chest."""
    return any_has((each for each in in_region(facts, Region.ARMS) if each.slot.side == side), Trait.DIRECTION)
