"""A Blender armature as plain data, in the armature's own space."""

import hashlib

import bpy
import numpy as np

from ...core.body.rotations import Array, cross, inverse, unit
from ...core.rigs.armature import Armature, Posture, Skin


def read_armature(armature: bpy.types.Object, skin: Skin) -> Armature:
    bones = armature.data.bones
    index = {name: bone for bone, name in enumerate(bones.keys())}
    deforms = np.array([bone.use_deform for bone in bones], dtype=bool)
    deforms[skin.bones[:, 0]] = True
    if deforms.sum() < 5 or not any(bone.constraints for bone in armature.pose.bones):
        deforms[:] = True
    parents = np.array([index[bone.parent.name] if bone.parent else -1 for bone in bones], dtype=int)
    return Armature(
        tuple(index), parents, floats(bones, "head_local", 3), floats(bones, "tail_local", 3), deforms, skin
    )


def rest_matrices(armature: bpy.types.Object) -> Array:
    return inverse(floats(armature.data.bones, "matrix_local", 4, 4))


def read_posture(armature: bpy.types.Object, rest: Array, base: Array | None = None) -> Posture:
    """The evaluated bones, with the 4x4 transform `base` taken out."""
    bpy.context.view_layer.update()
    bones = armature.pose.bones
    matrices = inverse(floats(bones, "matrix", 4, 4))
    if (posed := bones.keys()) != (names := armature.data.bones.keys()):
        place = {name: number for number, name in enumerate(posed)}
        matrices = matrices[[place[name] for name in names]]
    if base is not None:
        matrices = np.linalg.inv(base) @ matrices
    y = unit(matrices[:, :3, 1])  # Stretched bones can be sheared.
    z = unit(cross(matrices[:, :3, 0], y))
    return Posture(np.stack([cross(y, z), y, z], axis=-1) @ inverse(rest[:, :3, :3]), matrices[:, :3, 3])


def rig_signature(armature: bpy.types.Object) -> str:
    """Changes when the bones or their mechanisms are edited, and not when they are posed."""
    driven = {curve.data_path for curve in armature.animation_data.drivers} if armature.animation_data else set()
    facts: list[object] = []
    for bone in armature.pose.bones:
        rest = bone.bone
        facts += (
            bone.name,
            bone.parent and bone.parent.name,
            rest.use_deform,
            rest.use_connect,
            rest.use_inherit_rotation,
        )
        facts += (*bone.lock_location, *bone.lock_rotation)
        for constraint in bone.constraints:
            facts += (constraint.type, getattr(constraint, "subtarget", ""), getattr(constraint, "pole_subtarget", ""))
            if not (constraint.influence and constraint.enabled):
                paths = {constraint.path_from_id(name) for name in ("influence", "mute", "enabled")}
                facts += () if paths & driven else ("off",)
    rest_pose = np.round(rest_matrices(armature), 3) + 0.0
    return hashlib.sha256(repr(facts).encode() + rest_pose.tobytes()).hexdigest()[:16]


def floats(items: bpy.types.bpy_prop_collection, name: str, *shape: int) -> Array:
    values = np.empty((len(items), *shape), dtype=np.float32)
    items.foreach_get(name, values.reshape(-1))
    return values.astype(float)
