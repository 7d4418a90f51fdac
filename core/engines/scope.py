"""Which joints of an earlier pose stay, and which facts are then left to meet."""

import numpy as np

from ..body.pose import Pose
from ..body.rotations import Array
from ..body.skeleton import ARM, INDEX, LEG, ROLES, SIDES
from ..facts import arms, legs, trunk
from ..facts.vocabulary import AIRBORNE, Facts, misses, slot_of

_LEGS = tuple(f"{part}.{side}" for side in SIDES for part in LEG)
_ARMS = tuple(f"{part}.{side}" for side in SIDES for part in ARM)
_MOVES: dict[str, tuple[str, ...]] = {
    **{f"{slot}.{side}": tuple(f"{part}.{side}" for part in ARM) for slot in arms.SIDED for side in SIDES},
    **{f"{slot}.{side}": tuple(f"{part}.{side}" for part in LEG) for slot in legs.SIDED for side in SIDES},
    **{f"fingers.{side}": () for side in SIDES},
    **dict.fromkeys(("gaze", "neck", "head_turn", "head_tilt"), ("neck", "head")),
    **dict.fromkeys(("spine", "twist"), ("spine", "chest")),
    **dict.fromkeys(("support", "height", "weight", "lean", "tilt"), ("hips", "spine", "chest", *_LEGS)),
    **dict.fromkeys(("knees", "feet", "step"), _LEGS),
    "hands": _ARMS,
    "shoulders": ("shoulder.L", "shoulder.R"),
}
_RESTING = ("chair", "floor_seat", "knee.L", "knee.R", "all_fours", "knees", "heels")
_RESTING_OFF_THE_LEGS = ("back", "front", "side.L", "side.R", "plank", "head", "hands")


def changes(facts: Facts, details: Facts, start: Pose) -> Facts:
    """What a follow-up asks to change: not the support that it already has, nor the air that goes with a gesture."""
    gesture = "support" not in map(slot_of, set(facts) - set(details)) and any("." in slot_of(fact) for fact in facts)
    present = support_of(start)
    return tuple(
        fact
        for fact in facts
        if fact != present and (fact in details or not gesture or slot_of(fact) not in trunk.CENTRAL)
    )


def kept_joints(facts: Facts, keep: tuple[str, ...], follow_up: bool) -> Array:
    """(joints,) those in `keep` and, for a follow-up, all that no fact is about."""
    named = {role for fact in facts for role in _MOVES[slot_of(fact)]} if follow_up else set(ROLES)
    return np.array([role in keep or role not in named for role in ROLES])


def with_kept(poses: Pose, start: Pose, kept: Array) -> Pose:
    """The poses with the `kept` joints turned in their parents as in `start`."""
    if not kept.any():
        return poses
    return Pose.from_local(np.where(kept[..., None, None], start.local(), poses.local()), poses.root)


def within_reach(facts: Facts, kept: Array) -> Facts:
    """The facts that the other joints can do something about."""
    staying = {role for role, stays in zip(ROLES, kept, strict=True) if stays}
    return tuple(fact for fact in facts if not (moved := set(_MOVES[slot_of(fact)])) or moved - staying)


def support_of(pose: Pose) -> str:
    """What carries a pose that comes without facts."""
    if pose.clearance() > 0.12:
        return AIRBORNE
    supports = [f"support={name}" for name in _RESTING + _RESTING_OFF_THE_LEGS]
    missed = misses(pose, supports)
    if missed.min() < 1.2:
        return supports[missed.argmin()]
    on_feet = min(pose.joints()[INDEX[f"toe.{side}"], 2] for side in SIDES) < 0.15
    return "support=moving" if on_feet else "support=floor"
