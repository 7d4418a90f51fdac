"""A rest pose for a skeleton whose zero pose is no body, as when a BVH gives each offset in its bone's own frame."""

from dataclasses import replace

import numpy as np

from ..body.rotations import Array, angle_between, dot, frame, inverse, length, rotate, to_rotvec, unit
from ..body.skeleton import FORWARD, LEFT, SIDES, UP
from ..errors import PosewrightError
from .armature import Armature, Posture
from .mapper import map_bones
from .rest import rotation_of
from .roles import BoneMap
from .skeleton import Skeleton

_MOST_BEND = np.radians(60)
"""The most that a joint of the trunk, or a clavicle, is turned from a true rest pose on average."""
_MOST_SKEW = np.radians(45)
"""Between the line of the hips and that of the shoulders, in a true rest pose."""
_STANDING = np.radians(12)
"""A trunk and a leg this near to the vertical are those of a figure that stands."""
_STRAIGHTEST = 0.9
"""The quantile of a trunk's length."""
_ON_THE_FLOOR = 0.02
"""Of a leg's length, above the lowest that an ankle gets."""
_FOOT_SLOPE = np.radians(25)
"""From ankle to toe, in a foot that is never seen flat."""


def mapped_at_rest(armature: Armature, frames: Posture) -> tuple[Armature, BoneMap, Array]:
    """The skeleton in a rest pose that is a body, its map, and (bones, 3, 3) that pose's turns from the zero pose."""
    own = _own_turns(armature, frames)
    usual = rotation_of(own.mean(0))
    try:
        bones = map_bones(armature)
        if _is_body(Skeleton(armature, bones), usual):
            return armature, bones, np.tile(np.eye(3), (len(usual), 1, 1))
    except PosewrightError:
        pass
    bones = _map_of_any(armature, [usual, *own[:: len(own) // 4 + 1]])
    upright = _upright(Skeleton(armature, bones), frames)
    turns = _chained(armature, usual, upright)
    return _posed(armature, turns), bones, turns


def _is_body(skeleton: Skeleton, usual: Array) -> bool:
    at = skeleton.position
    hips, shoulders = (at(f"{part}.L") - at(f"{part}.R") for part in ("thigh", "upper_arm"))
    trunk = [
        bone
        for side in SIDES
        for bone in skeleton.tree.between(skeleton.bones["hips"], skeleton.bones[f"upper_arm.{side}"])[1:-1]
    ]
    bends = length(to_rotvec(usual[trunk]))
    return bool(angle_between(hips, shoulders) < _MOST_SKEW and bends.max(initial=0) < _MOST_BEND)


def _map_of_any(armature: Armature, poses: list[Array]) -> BoneMap:
    """From the first of these poses, each given as the bones' own turns, in which it is seen to be a humanoid."""
    try:
        return map_bones(_posed(armature, _chained(armature, poses[0], {})))
    except PosewrightError:
        if len(poses) == 1:
            raise
        return _map_of_any(armature, poses[1:])


def _own_turns(armature: Armature, frames: Posture) -> Array:
    """Relative to each bone's parent. A root's is its turn in the first frame."""
    own = inverse(frames.turns[:, armature.parents]) @ frames.turns
    roots = armature.parents < 0
    own[:, roots] = frames.turns[0, roots]
    return own


def _chained(armature: Armature, own: Array, fixed: dict[int, Array]) -> Array:
    """Each bone's turn: the `fixed` one, or else its own after its parent's."""
    turns = own.copy()
    for bone, parent in enumerate(armature.parents.tolist()):
        turns[bone] = fixed.get(bone, turns[parent] @ own[bone] if parent >= 0 else own[bone])
    return turns


def _posed(armature: Armature, turns: Array) -> Armature:
    heads = armature.heads.copy()
    for bone, parent in enumerate(armature.parents.tolist()):
        if parent >= 0:
            heads[bone] = heads[parent] + turns[parent] @ (armature.heads[bone] - armature.heads[parent])
    return replace(armature, heads=heads, tails=heads + rotate(turns, armature.tails - armature.heads))


def _upright(skeleton: Skeleton, frames: Posture) -> dict[int, Array]:
    """Turns that stand the trunk, the head and the legs up. Arms keep their usual pose, from which a fit reads them."""
    bones = skeleton.bones
    at = {role: frames.heads[:, bone] for role, bone in bones.items()}
    hips, shoulders = (unit(at[f"{part}.L"] - at[f"{part}.R"]) for part in ("thigh", "upper_arm"))
    spine = at["upper_arm.L"] + at["upper_arm.R"] - at["thigh.L"] - at["thigh.R"]
    upward = np.broadcast_to(UP, spine.shape)
    is_erect = angle_between(spine, UP) < _STANDING
    if not is_erect.any():  # A figure that never stands is taken where its trunk is straightest.
        is_erect = length(spine) >= np.quantile(length(spine), _STRAIGHTEST)
        upward = unit(spine)

    def own(bone: int, directions: Array) -> Array:
        """In the bone's zero pose, frame by frame."""
        return rotate(inverse(frames.turns[:, bone]), directions)

    def as_seen(bone: int, up: Array, left: Array, seen: Array) -> Array:
        return frame(UP, LEFT) @ frame(own(bone, up)[seen].mean(0), own(bone, left)[seen].mean(0)).T

    def pointing(bone: int, onward: list[int], wanted: Array) -> Array:
        return frame(wanted, LEFT) @ frame(_along(skeleton, bone, onward), own(bone, hips).mean(0)).T

    turns = {}
    trunk = skeleton.tree.between(bones["hips"], bones.get("head", skeleton.top_of_chest))
    for place, bone in enumerate(trunk):
        is_below_chest = skeleton.top_of_chest in trunk[place + 1 :]
        turns[bone] = as_seen(bone, upward, hips if is_below_chest else shoulders, is_erect)
    for side in SIDES:
        leg = [bones[role] for part in ("thigh", "shin", "foot", "toe") if (role := f"{part}.{side}") in bones]
        for place, bone in enumerate(leg[:2]):
            turns[bone] = pointing(bone, leg[place + 1 :], -UP)
        if len(leg) > 2:
            ankle = frames.heads[:, leg[2]]
            line = frames.heads[:, leg[0]] - ankle
            low = dot(ankle, UP) < dot(ankle, UP).min() + _ON_THE_FLOOR * length(line).max()
            flat = low & (angle_between(line, UP) < _STANDING)
            sloping = FORWARD * np.cos(_FOOT_SLOPE) - UP * np.sin(_FOOT_SLOPE)
            turns[leg[2]] = as_seen(leg[2], UP, hips, flat) if flat.any() else pointing(leg[2], leg[3:], sloping)
    return turns


def _along(skeleton: Skeleton, bone: int, onward: list[int]) -> Array:
    """From a bone to the first of those after it, or else to its own end."""
    armature = skeleton.armature
    return (armature.heads[onward[0]] if onward else armature.tails[bone]) - armature.heads[bone]
