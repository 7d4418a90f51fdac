"""The objects that make up a character."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import bpy


def armature_of(obj: bpy.types.Object | None) -> bpy.types.Object | None:
    """An armature itself, the one that moves a mesh, or the only one below an empty."""
    if obj is None or obj.type == "ARMATURE":
        return obj
    if obj.type == "EMPTY" and len(below := [c for c in obj.children_recursive if c.type == "ARMATURE"]) == 1:
        return below[0]
    largest = max(_deformers(obj), key=lambda deformer: len(deformer.data.bones), default=None)
    return largest or (armature_of(obj.parent) if obj.type == "MESH" else None)


def leader_of(armature: bpy.types.Object) -> bpy.types.Object:
    """A game skeleton often only copies a separate control rig, and then that is the one to pose."""
    copies = (c for bone in armature.pose.bones for c in bone.constraints if c.type.startswith("COPY_") and c.enabled)
    leaders = Counter(
        c.target
        for c in copies
        if c.influence > 0.5 and c.target and c.target.type == "ARMATURE" and c.target != armature
    )
    return next((leader for leader, count in leaders.most_common(1) if count >= 10), armature)


def meshes_of(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """The meshes, seen or rendered, that follow the armature or a skeleton that copies it, and their cages."""
    meshes = [obj for obj in bpy.context.scene.objects if obj.type == "MESH"]
    movers = {mesh: {*_deformers(mesh), hanging_from(mesh)[0]} for mesh in meshes}
    others = {other for found in movers.values() for other in found if other and other.pose and other != armature}
    own = {armature, *(other for other in others if leader_of(other) == armature)}
    layer = {obj for obj in bpy.context.view_layer.objects if obj}
    rendered = [mesh for mesh in meshes if _is_rendered(mesh)]
    shown = {*rendered, *(mesh for mesh in meshes if mesh in layer and mesh.visible_get())}
    cages = {modifier.object for mesh in shown for modifier in mesh.modifiers if modifier.type == "MESH_DEFORM"}
    followers = [mesh for mesh in meshes if movers[mesh] & own]
    wanted = layer & (shown | cages)
    return [mesh for mesh in followers if mesh in wanted] or [mesh for mesh in followers if _is_rendered(mesh)]


def hanging_from(obj: bpy.types.Object | None) -> tuple[bpy.types.Object | None, str]:
    """The armature and the bone that carry an object, by its parents or by a Child Of constraint."""
    while obj:
        for constraint in obj.constraints:
            if constraint.type == "CHILD_OF" and constraint.subtarget and constraint.enabled and constraint.influence:
                return constraint.target, constraint.subtarget
        if obj.parent_type == "BONE" and obj.parent:
            return obj.parent, obj.parent_bone
        obj = obj.parent if obj.type != "ARMATURE" else None
    return None, ""


@contextmanager
def shown_copy(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """A copy that Blender evaluates, wherever the original is, and that follows no action."""
    copy = obj.copy()
    try:
        copy.name = ".Posewright"
        copy.hide_viewport = False
        if animation := copy.animation_data:
            animation.use_tweak_mode = animation.use_nla = False
            animation.action = None
        bpy.context.scene.collection.objects.link(copy)
        yield copy
    finally:
        with suppress(ReferenceError):
            bpy.data.objects.remove(copy)


def is_deformed(obj: bpy.types.Object) -> bool:
    return bool(_deformers(obj))


def _is_rendered(obj: bpy.types.Object) -> bool:
    return not (obj.hide_render or all(collection.hide_render for collection in obj.users_collection))


def _deformers(obj: bpy.types.Object) -> list[bpy.types.Object]:
    deformers = [modifier.object for modifier in obj.modifiers if modifier.type == "ARMATURE" and modifier.object]
    return [*deformers, obj.parent] if obj.parent and obj.parent_type == "ARMATURE" else deformers
