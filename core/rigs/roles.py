"""The roles that a bone map fills, and how they hang together."""

from collections.abc import Collection, Iterator

from ..body.skeleton import PARENTS, ROLES, SIDES
from .names import FINGERS
from .tree import Tree

BoneMap = dict[str, str]
"""Role -> the name of its first bone. A role that the rig lacks is absent."""
FINGER_ROLES = tuple(f"{finger}.{side}" for side in SIDES for finger in FINGERS)
MAP_ROLES = (*ROLES, *FINGER_ROLES)
REQUIRED = ("hips", "upper_arm.L", "upper_arm.R", "thigh.L", "thigh.R")
LIMBS = [
    tuple(f"{part}.{side}" for part in parts)
    for parts in (("upper_arm", "forearm", "hand"), ("thigh", "shin", "foot"))
    for side in SIDES
]
"""The upper, lower and end role of each arm and leg."""
SEGMENTS = ("upper_arm", "forearm", "thigh", "shin")
"""The parts that point from one joint of a limb to the next."""
PARENT_ROLES = {role: ROLES[parent] for role, parent in zip(ROLES[1:], PARENTS[1:], strict=True)} | {
    role: f"hand.{role[-1]}" for role in FINGER_ROLES
}


def part_of(role: str) -> str:
    """The role without its side."""
    return role.partition(".")[0]


def limb_with(role: str) -> tuple[str, ...]:
    """The arm or leg that it is a part of; empty for any other role."""
    return next((limb for limb in LIMBS if role in limb), ())


def limb_bending_at(bones: dict[str, int], bone: int) -> tuple[str, ...]:
    """The limb whose lower segment starts with this bone."""
    return next(limb for limb in LIMBS if bones.get(limb[1]) == bone)


def roles_above(role: str) -> Iterator[str]:
    """Up to the hips."""
    while role in PARENT_ROLES:
        role = PARENT_ROLES[role]
        yield role


def parent_role(role: str, present: Collection[str]) -> str:
    """The nearest role above that the rig has."""
    return next(above for above in roles_above(role) if above in present)


def regrown(tree: Tree, bones: dict[str, int]) -> Tree:
    """The tree with every role below the role above it, and no other role in between."""
    parents = dict(tree.parents)
    firsts = set(bones.values())
    parents[bones["hips"]] = -1
    for role in (role for role in MAP_ROLES[1:] if role in bones):
        wanted = bones[parent_role(role, bones)]
        nearest = parents.get(bones[role], -1)
        while nearest >= 0 and nearest not in firsts:
            nearest = parents[nearest]
        if nearest != wanted:  # A Biped's thighs hang from its spine, and its clavicles from its neck.
            below_neck = part_of(role) in ("shoulder", "upper_arm") and nearest == bones.get("neck")
            parents[bones[role]] = parents[nearest] if below_neck else wanted
    return Tree(parents)
