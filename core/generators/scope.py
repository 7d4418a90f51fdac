"""Which joints of an earlier pose stay, and which facts are then left to meet."""

from ..body.pose import Pose
from ..body.rotations import Array
from ..body.skeleton import INDEX, mask_of, sided
from ..intent.facts.measuring import misses
from ..intent.facts.sets import support_in
from ..intent.facts.slots import Region
from ..intent.facts.table import AIRBORNE, Fact, Facts, fact, facts_named

_ON_THE_LEGS = ("chair", "floor_seat", "knee.L", "knee.R", "all_fours", "knees", "heels")
_OFF_THE_LEGS = ("back", "front", "side.L", "side.R", "plank", "head", "hands")
_RECOGNISED = facts_named(*(f"support={name}" for name in _ON_THE_LEGS + _OFF_THE_LEGS))
_LIKE_ENOUGH = 1.2
"""Slacks by which a pose may miss the support that it is taken for."""
_IN_THE_AIR = 0.12
_TOE_DOWN = 0.15
"""Metres above the floor."""
_TOES = [INDEX[role] for role in sided("toe")]


def asked_changes(facts: Facts, details: Facts, start: Pose) -> Facts:
    """What a follow-up asks to change: not the support that it already has, nor the air that goes with a gesture."""
    named_posture = support_in(each for each in facts if each not in details)
    is_gesture = not named_posture and any(each.slot.side for each in facts)
    present = support_of(start)

    def is_only_air(each: Fact) -> bool:
        return is_gesture and each.slot.region is Region.TRUNK and each not in details

    return tuple(each for each in facts if each is not present and not is_only_air(each))


def unnamed_joints(facts: Facts) -> Array:
    """(joints,) those that no fact is about."""
    return ~mask_of({role for each in facts for role in each.slot.moves})


def within_reach(facts: Facts, kept: Array) -> Facts:
    """The facts that the joints which are not `kept` can do something about."""
    return tuple(each for each in facts if not each.slot.moves or (mask_of(each.slot.moves) & ~kept).any())


def with_kept(poses: Pose, start: Pose, kept: Array) -> Pose:
    """The poses, each at its own place, with the `kept` joints turned in their parents as in `start`."""
    return Pose(poses.merged(start, kept).rotations, poses.root)


def support_of(pose: Pose) -> Fact:
    """The fact that says best what carries a pose."""
    if pose.clearance() > _IN_THE_AIR:
        return AIRBORNE
    missed = misses(pose, _RECOGNISED)
    if missed.min() < _LIKE_ENOUGH:
        return _RECOGNISED[missed.argmin()]
    return fact("support=moving" if pose.joints()[_TOES, 2].min() < _TOE_DOWN else "support=floor")
