"""Keying poses the way the animator's own keys are made."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import bpy

from ..core.gradual import finished
from . import layers
from .curves import Curves, Parts, indices_of, is_muted
from .frames import now, time_of
from .keyer import Keyer, Keyframe, NotPlaying, are_alike, check_keyable
from .rig.channels import Channel
from .spelling import ROTATIONS

__all__ = ["auto_key", "check_keyable", "key", "overwriter"]

_TRANSFORMS = ("location", "scale", *ROTATIONS)


def key(armature: bpy.types.Object, channels: Iterable[Channel], frame: float) -> list[str]:
    """Key the channels' present values at one frame, as the animator's own keys. Returns warnings."""
    return finished(Keyer(armature).keying([Keyframe.of(armature, channels, frame)]))


def auto_key(armature: bpy.types.Object, channels: Collection[Channel]) -> list[str]:
    """Key the current frame as Blender's auto keying would, if it is on.

    Only Insert Needed is left aside: a channel that is not keyed because it holds still would drift with later poses.
    """
    if not bpy.context.scene.tool_settings.use_keyframe_insert_auto:
        return []
    keyframe = _as_auto_keyed(armature, Keyframe.of(armature, channels, now()))
    try:
        return finished(Keyer(armature).keying([keyframe]))
    except NotPlaying as error:
        return [f"The pose has no key. {error}"]


def _as_auto_keyed(owner: bpy.types.Object, whole: Keyframe) -> Keyframe:
    """With the parts that the settings of auto keying leave."""
    scene = bpy.context.scene
    tools = scene.tool_settings
    curves = Curves(owner)
    keying_set = scene.keying_sets_all.active if tools.use_keyframe_insert_keyingset else None
    parts = _keying_set_parts(owner, keying_set, whole.parts.values()) if keying_set else whole.parts
    if tools.auto_keying_mode == "REPLACE_KEYS":
        parts = {part: group for part, group in parts.items() if curves.key_at(part, whole.time)}
    elif _asked_for_available_only():
        parts = {part: group for part, group in parts.items() if part in curves.of}
    targets = {target: _as_auto_keyed(target, keyframe) for target, keyframe in whole.targets.items()}
    return replace(whole, parts=parts, targets=targets)


def overwriter(armature: bpy.types.Object) -> str:
    """The name of the action that will undo the present pose at the next frame change, if any."""
    animation = armature.animation_data
    if not animation:
        return ""
    if not animation.action or (layers.solo_track(armature) and not animation.use_tweak_mode):
        return next((strip.action.name for strip in layers.playing_strips(armature)), "")
    bones = {bone.path_from_id() for bone in armature.pose.bones}
    curves = Curves(armature)
    time = time_of(now())
    is_blended = layers.is_blended(armature)
    for path in {path for (path, _), curve in curves.of.items() if not is_muted(curve)}:
        bone, _, name = path.rpartition(".")
        if bone not in bones or name not in _TRANSFORMS:
            continue
        values = curves.values(path)
        if is_blended:  # the value that will play is known only after a change of frame
            is_kept = any(curves.key_at((path, index), time) for index in range(len(values)))
        else:
            is_kept = all(are_alike(armature, path, values, curves.evaluated(path, time, values)))
        if not is_kept:
            return animation.action.name
    return ""


def _asked_for_available_only() -> bool:
    """Where Only Insert Available is Blender's own default, it would leave a new character's poses unkeyed."""
    editing = bpy.context.preferences.edit
    default = editing.bl_rna.properties["use_keyframe_insert_available"].default
    return editing.use_keyframe_insert_available and not default


def _keying_set_parts(posed: bpy.types.Object, keying_set: bpy.types.KeyingSet, controls: Iterable[str]) -> Parts:
    """What the keying set keys on an armature or an IK target, with the controls in the place of the selection."""
    parts: Parts = {}

    def add(owner: bpy.types.ID, path: str, index: int = -1, group_name: str = "", **_: Any) -> None:
        with suppress(ValueError):  # a path to a bone that has gone
            indices = indices_of(posed, path) if owner == posed else ()
            parts.update({(path, each): group_name for each in indices if index in (-1, each)})

    if keying_set.is_path_absolute:
        for path in keying_set.paths:
            add(path.id, path.data_path, -1 if path.use_entire_array else path.array_index, path.group)
    else:
        collector = SimpleNamespace(paths=SimpleNamespace(add=add))
        for name in dict.fromkeys(controls):
            keying_set.type_info.generate(bpy.context, collector, posed.pose.bones[name] if posed.pose else posed)
    return parts
