"""A Blender armature as plain data, in the armature's own space."""

import hashlib
from collections import Counter
from collections.abc import Iterable

import bpy
import numpy as np

from ...core.body.rotations import Array, inverse
from ...core.rigs.armature import FEWEST_BONES, Armature, Skin
from ...core.rigs.conventions import convention_of


def read_armature(armature: bpy.types.Object, skin: Skin) -> Armature:
    bones = armature.data.bones
    index = {name: bone for bone, name in enumerate(bones.keys())}
    flagged = flags(bones, "use_deform")
    if flagged.sum() < FEWEST_BONES or not any(bone.constraints for bone in armature.pose.bones):
        flagged[:] = True
    flagged |= _junctions(armature, flagged)
    deforms = convention_of(tuple(index)).deforms(tuple(index), flagged)
    deforms[skin.bones[:, 0]] = True
    parents = np.array([index[bone.parent.name] if bone.parent else -1 for bone in bones], dtype=int)
    return Armature(
        tuple(index), parents, floats(bones, "head_local", 3), floats(bones, "tail_local", 3), deforms, skin
    )


def _junctions(armature: bpy.types.Object, deforms: Array) -> Array:
    """Bones that carry three deforming ones or more by plain parenting, as a pelvis without weights does."""
    bones = armature.data.bones
    posed = armature.pose.bones
    free = (bone for bone, flag in zip(bones, deforms, strict=True) if flag and not posed[bone.name].constraints)
    children = Counter(bone.parent.name for bone in free if bone.parent and bone.children)
    return np.array([children[name] >= 3 and not posed[name].constraints for name in bones.keys()], dtype=bool)  # noqa: SIM118


def rest_matrices(armature: bpy.types.Object) -> Array:
    return inverse(floats(armature.data.bones, "matrix_local", 4, 4))


def pose_matrices(armature: bpy.types.Object) -> Array:
    """(bones, 4, 4) in the order of the pose, and in the armature's space."""
    return inverse(floats(armature.pose.bones, "matrix", 4, 4))


def rig_signature(armature: bpy.types.Object, watched: Iterable[str]) -> str:
    """Changes when the bones are edited, or the mechanisms of the `watched` ones, and not when they are posed."""
    bones = armature.data.bones
    driven = {curve.data_path for curve in armature.animation_data.drivers} if armature.animation_data else set()
    facts: list[object] = [bones.keys(), len(driven)]
    for bone in filter(None, map(armature.pose.bones.get, watched)):
        facts.append(bone.parent and bone.parent.name)
        for constraint in bone.constraints:
            facts += (constraint.type, getattr(constraint, "subtarget", ""))
            if constraint.type == "IK":
                targets = (constraint.target, constraint.pole_target)
                facts += (constraint.chain_count, constraint.pole_subtarget)
                facts += (target and (target.type == "ARMATURE" or target.name) for target in targets)
            if not (constraint.influence and constraint.enabled):
                path = constraint.path_from_id()
                facts += ["off"] * driven.isdisjoint(f"{path}.{name}" for name in ("influence", "mute", "enabled"))
    tables = [np.round(rest_matrices(armature), 3) + 0.0]
    tables += [flags(bones, name) for name in ("use_deform", "use_connect", "use_inherit_rotation")]
    tables += [flags(armature.pose.bones, name, 3) for name in ("lock_location", "lock_rotation")]
    return hashlib.sha256(repr(facts).encode() + b"".join(table.tobytes() for table in tables)).hexdigest()[:16]


def flags(items: bpy.types.bpy_prop_collection, name: str, width: int = 1) -> Array:
    values = np.empty(len(items) * width, dtype=bool)
    items.foreach_get(name, values)
    return values


def floats(items: bpy.types.bpy_prop_collection, name: str, *shape: int) -> Array:
    values = np.empty((len(items), *shape), dtype=np.float32)
    items.foreach_get(name, values.reshape(-1))
    return values.astype(float)
