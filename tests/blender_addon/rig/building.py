"""Blender characters made from plain armatures, and ways to look at them."""

import bpy
import numpy as np
from mathutils import Matrix

from posewright.benchmarks.rig_measures import errors
from posewright.core.body.pose import Pose

from ...core.rigs.conventions import random_pose

MODES = ("QUATERNION", "XYZ", "ZXY", "YXZ", "AXIS_ANGLE")


def build(rig, rng=None, name="Hero", mesh=True, inherit=False):
    """With a generator, the rolls, rotation modes and rules of inheritance are random, unless all `inherit`."""
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = [armature.data.edit_bones.new(name) for name in rig.names]
    for bone, parent, head, tail in zip(bones, rig.parents, rig.heads, rig.tails, strict=True):
        bone.head, bone.tail, bone.parent = head, tail, bones[parent] if parent >= 0 else None
        if rng:
            bone.roll, bone.use_inherit_rotation, bone.use_local_location = (
                rng.uniform(-3, 3),
                *((rng.random(2) > 0.2) | inherit).tolist(),
            )
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in armature.pose.bones if rng else ():
        bone.rotation_mode = rng.choice(MODES)
    if mesh:
        skin = bpy.data.objects.new(f"{name} skin", bpy.data.meshes.new(name))
        skin.data.from_pydata(rig.skin.points.tolist(), [], [])
        for bone in np.unique(rig.skin.bones):
            vertices = np.flatnonzero(rig.skin.bones[:, 0] == bone).tolist()
            skin.vertex_groups.new(name=rig.names[bone]).add(vertices, 1, "REPLACE")
        skin.parent, skin.modifiers.new("Armature", "ARMATURE").object = armature, armature
        bpy.context.scene.collection.objects.link(skin)
    return armature


def parent_to_empty(armature, matrix):
    armature.parent = bpy.data.objects.new("Holder", None)
    armature.parent.matrix_world = Matrix(matrix)
    bpy.context.scene.collection.objects.link(armature.parent)


def poses_for(character, count, seed=0):
    rng = np.random.default_rng(seed)
    return [Pose.rest(character.body), *(random_pose(rng, character.body) for _ in range(count - 1))]


def assert_takes_poses(character, bones, count=3):
    for pose in poses_for(character, count):
        character.write_pose(pose)
        limb, palm, sole, stretch = errors(character, bones, pose)
        assert limb < 3
        assert max(palm, sole) < 10
        assert stretch < 1


def channels(armature):
    names = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")
    return {(bone.name, name): tuple(getattr(bone, name)) for bone in armature.pose.bones for name in names}


def sacred(armature):
    """What posing must never change. What the rig's own drivers set follows the pose."""
    drivers = armature.animation_data.drivers if armature.animation_data else ()
    driven = {curve.data_path for curve in drivers}
    return (
        [obj.name for obj in bpy.data.objects],
        [tuple(row) for row in armature.matrix_basis],
        [
            (*map(tuple, bone.bone.matrix_local), bone.rotation_mode, *bone.lock_rotation)
            for bone in armature.pose.bones
        ],
        [
            (c.name, *(c.path_from_id(n) in driven or getattr(c, n) for n in ("mute", "influence")))
            for bone in armature.pose.bones
            for c in bone.constraints
        ],
        [
            (key, value)
            for bone in armature.pose.bones
            for key, value in bone.items()
            if isinstance(value, int | float) and f'{bone.path_from_id()}["{key}"]' not in driven
        ],
        [modifier.show_viewport for obj in bpy.data.objects for modifier in obj.modifiers],
        [(action.name, tuple(action.frame_range)) for action in bpy.data.actions],
    )


def world_heads(armature, names):
    bpy.context.view_layer.update()
    return np.array([armature.matrix_world @ armature.pose.bones[name].head for name in names])
