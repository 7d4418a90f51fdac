"""Everything that differs between Blender 4.2, 4.5 and 5."""

import os
import re
import sys
from typing import Any

import bpy

_HAS_SLOTS = bpy.app.version >= (4, 4)
_POSE_SELECTS = bpy.app.version >= (5, 0)


Slot = Any
"""The part of an action that animates one data-block. None before Blender 4.4, where the whole action does."""


def fcurves_of(obj: bpy.types.ID) -> Any:
    """The curves of the object's active action that animate this object."""
    animation = obj.animation_data
    return fcurves_in(animation.action, slot_of(animation)) if animation and animation.action else ()


def fcurves_in(action: bpy.types.Action, slot: Slot) -> Any:
    if not _HAS_SLOTS:
        return action.fcurves
    strips = (strip for layer in action.layers for strip in layer.strips if slot)
    return next((bag.fcurves for strip in strips if (bag := strip.channelbag(slot))), ())


def slots_in(action: bpy.types.Action) -> list[Slot]:
    return list(action.slots) if _HAS_SLOTS else [None]


def slot_of(user: "bpy.types.AnimData | bpy.types.NlaStrip") -> Slot:
    return user.action_slot if _HAS_SLOTS else None


def same_slot(copy: bpy.types.Action, slot: Slot) -> Slot:
    """A slot's counterpart in a copy of its action."""
    return slot and copy.slots[slot.identifier]


def assign(animation: bpy.types.AnimData, action: bpy.types.Action, slot: Slot) -> None:
    animation.action = action
    if slot:
        animation.action_slot = slot


def new_curves(action: bpy.types.Action, obj: bpy.types.Object) -> Any:
    """Set an empty action up for an object. Returns what holds its `fcurves` and `groups`."""
    if not _HAS_SLOTS:
        action.id_root = "OBJECT"
        return action
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    return strip.channelbag(action.slots.new("OBJECT", obj.name), ensure=True)


def is_made_for(action: bpy.types.Action, slot: Slot, owner: bpy.types.ID) -> bool:
    """Going by names: the slot's, or the start that the FBX importer gives to the action's before Blender 5.0."""
    is_of_its_kind = (slot.target_id_type if slot else action.id_root) in (owner.id_type, "UNSPECIFIED", "")
    names = {owner.name, owner.user.name} if owner.id_type == "KEY" else {owner.name}
    return is_of_its_kind and not names.isdisjoint([slot and slot.name_display, action.name.partition("|")[0]])


def import_fbx(path: str, first_frame: int) -> None:
    """With Blender's default importer. From 5.0 the older one fails on a file that has a lamp."""
    importer = bpy.ops.wm.fbx_import if bpy.app.version >= (5, 0) else bpy.ops.import_scene.fbx
    importer(filepath=path, anim_offset=first_frame)


def imported_clip_names(is_fbx: bool) -> dict[bpy.types.Action, str]:
    """Older importers split a clip into an action for each object, and name those after both."""
    if is_fbx and bpy.app.version < (5, 0):
        takes = {action: action.name.partition("|")[2] for action in bpy.data.actions}
        return {action: re.sub(r"\|[^|]*Layer ?\d*$", "", take) for action, take in takes.items()}
    if is_fbx:
        return {}
    animations = (owner.animation_data for owner in (*bpy.data.objects, *bpy.data.shape_keys) if owner.animation_data)
    return {strip.action: track.name for each in animations for track in each.nla_tracks for strip in track.strips}


def leave_before_a_crash(code: int) -> None:
    """End the process now if it is a bpy 4.x wheel's, which can crash at exit once glTF export or Rigify has run."""
    if bpy.app.version < (5, 0):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)


def selected_bones(armature: bpy.types.Object) -> list[str]:
    return [bone.name for bone in armature.pose.bones if (bone if _POSE_SELECTS else bone.bone).select]
