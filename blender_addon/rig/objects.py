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
    """The meshes, seen or rendered, that follow the armature or a skeleton that copies it."""
    meshes = [obj for obj in bpy.context.scene.objects if obj.type == "MESH"]
    movers = {mesh: {*_deformers(mesh), *([mesh.parent] if mesh.parent_type == "BONE" else [])} for mesh in meshes}
    others = {other for found in movers.values() for other in found if other and other.pose and other != armature}
    own = {armature, *(other for other in others if leader_of(other) == armature)}
    meshes = [mesh for mesh in meshes if movers[mesh] & own]
    rendered = [mesh for mesh in meshes if _is_rendered(mesh)]
    layer = {obj for obj in bpy.context.view_layer.objects if obj}
    return [mesh for mesh in meshes if mesh in layer and (mesh.visible_get() or mesh in rendered)] or rendered


@contextmanager
def shown_copy(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """A copy that Blender evaluates, wherever the original is, and that follows no action."""
    copy = obj.copy()
    try:
        copy.name, copy.hide_viewport = ".Posewright", False
        if animation := copy.animation_data:
            animation.use_tweak_mode = animation.use_nla = False
            animation.action = None
        bpy.context.scene.collection.objects.link(copy)
        yield copy
    finally:
        with suppress(ReferenceError):
            bpy.data.objects.remove(copy)


@contextmanager
def stand_in(armature: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """A hidden copy to experiment on: it has the rig's mechanisms, follows no action and deforms nothing."""
    data = armature.data.copy()
    try:
        with shown_copy(armature) as copy:
            copy.data, data.pose_position = data, "POSE"
            drivers = copy.animation_data.drivers if copy.animation_data else ()
            for target in (target for curve in drivers for each in curve.driver.variables for target in each.targets):
                if target.id == armature.data:
                    target.id = data
            copy.hide_set(True)
            yield copy
    finally:
        bpy.data.armatures.remove(data)


def _is_rendered(obj: bpy.types.Object) -> bool:
    return not (obj.hide_render or all(collection.hide_render for collection in obj.users_collection))


def _deformers(obj: bpy.types.Object) -> list[bpy.types.Object]:
    deformers = [modifier.object for modifier in obj.modifiers if modifier.type == "ARMATURE" and modifier.object]
    return [*deformers, obj.parent] if obj.parent and obj.parent_type == "ARMATURE" else deformers
