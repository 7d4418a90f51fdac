"""Keying a pose the way the animator's own keys are made."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from typing import Any

import bpy
import numpy as np

from ..core.body.rotations import Array
from ..core.errors import PosewrightError
from .compat import fcurves_of
from .rig.channels import Channel

Curves = dict[tuple[str, int], bpy.types.FCurve]
Parts = dict[tuple[str, int], str]
"""The data path and index of each number to key, and the group for its curve."""

_SAME_FRAME = 0.01
_LONG = 100
"""Keys in a curve."""
_FEW = 20
"""So many curves may be those of the object and its root bone."""


def key(armature: bpy.types.Object, channels: Iterable[Channel], frame: float, kind: str = "") -> list[str]:
    """Key the channels' present values at one frame, each rotation the short way round from the key before it.

    `kind` is a keyframe type, by default the one that the animator has chosen. Returns warnings.
    """
    with keying_many(armature) as key_one:
        return key_one(channels, frame, kind)


@contextmanager
def keying_many(armature: bpy.types.Object) -> Iterator[Callable[..., list[str]]]:
    """Gives `key` for one armature. Blender reworks a whole curve for each key, so long ones wait for the end."""
    unworked: set[bpy.types.FCurve] = set()

    def key_quickly(channels: Iterable[Channel], frame: float, kind: str = "") -> list[str]:
        check_keyable(armature)
        curves = _curves(armature)
        parts = _parts(armature, _made_continuous(armature, channels, curves, frame))
        for part in [part for part in parts if _is_long(curves.get(part))] if _is_keyed_plainly(armature) else ():
            _put(curves[part], frame, armature.path_resolve(part[0])[part[1]], kind)
            unworked.add(curves[part])
            del parts[part]
        return _insert(armature, parts, curves, frame, kind)

    try:
        yield key_quickly
    finally:
        for curve in unworked:
            curve.update()


def auto_key(armature: bpy.types.Object, channels: Iterable[Channel]) -> list[str]:
    """Key the current frame as Blender's auto keying would, if it is on.

    Only Insert Needed is left aside: a channel that is not keyed because it holds still would drift with later poses.
    """
    scene = bpy.context.scene
    tools, frame = scene.tool_settings, scene.frame_current_final
    if not tools.use_keyframe_insert_auto:
        return []
    check_keyable(armature)
    curves, time = _curves(armature), _action_time(armature, frame)
    channels = _made_continuous(armature, channels, curves, frame)
    keying_set = scene.keying_sets_all.active if tools.use_keyframe_insert_keyingset else None
    parts = _keying_set_parts(armature, keying_set, channels) if keying_set else _parts(armature, channels)
    if tools.auto_keying_mode == "REPLACE_KEYS":
        parts = {part: group for part, group in parts.items() if part in curves and _has_key(curves[part], time)}
    elif _asked_for_available_only():
        parts = {part: group for part, group in parts.items() if part in curves}
    return _insert(armature, parts, curves, frame)


def check_keyable(armature: bpy.types.Object) -> None:
    action = armature.animation_data and armature.animation_data.action
    if action and not action.is_editable:
        raise PosewrightError(f"The action '{action.name}' is linked and cannot take keys: make it local first.")
    if len(curves := fcurves_of(armature)) > _FEW and all(map(_is_locked, curves)):
        raise PosewrightError(f"Every curve of the action '{action.name}' is locked: unlock them to key a pose.")


def overwriter(armature: bpy.types.Object) -> str:
    """The name of the action that will undo the present pose at the next frame change, if any."""
    animation = armature.animation_data
    if not animation:
        return ""
    owners = {bone.path_from_id() for bone in armature.pose.bones}
    time = _action_time(armature, bpy.context.scene.frame_current_final)
    for curve in fcurves_of(armature):
        owner, _, name = curve.data_path.rpartition(".")
        if owner in owners and name.startswith(("location", "rotation_", "scale")) and not curve.mute:
            values = np.atleast_1d(armature.path_resolve(curve.data_path))
            if abs(values[curve.array_index] - curve.evaluate(time)) > 1e-4:
                return animation.action.name
    if animation.action or not animation.use_nla:
        return ""
    strips = (strip for track in animation.nla_tracks if not track.mute for strip in track.strips)
    return next((strip.action.name for strip in strips if strip.action and not strip.mute), "")


def _asked_for_available_only() -> bool:
    """Where Only Insert Available is Blender's own default, it would leave a new character's poses unkeyed."""
    editing = bpy.context.preferences.edit
    default = editing.bl_rna.properties["use_keyframe_insert_available"].default
    return editing.use_keyframe_insert_available and not default


def _curves(armature: bpy.types.Object) -> Curves:
    return {(curve.data_path, curve.array_index): curve for curve in fcurves_of(armature)}


def _parts(armature: bpy.types.Object, channels: Iterable[Channel]) -> Parts:
    paths = {armature.pose.bones[bone].path_from_id(name): bone for bone, name in channels}
    return {(path, index): bone for path, bone in paths.items() for index in _indices(armature, path)}


def _indices(armature: bpy.types.Object, path: str) -> range:
    value = armature.path_resolve(path)
    return range(len(value) if hasattr(value, "__len__") and not isinstance(value, str) else 1)


def _keying_set_parts(armature: bpy.types.Object, keying_set: bpy.types.KeyingSet, channels: list[Channel]) -> Parts:
    """What the keying set keys on this armature, with the posed bones in the place of the selection."""
    parts: Parts = {}

    def add(owner: bpy.types.ID, path: str, index: int = -1, group_name: str = "", **_: Any) -> None:
        with suppress(ValueError):  # a path to a bone that has gone
            indices = _indices(armature, path) if owner == armature else ()
            parts.update({(path, each): group_name for each in indices if index in (-1, each)})

    if keying_set.is_path_absolute:
        for path in keying_set.paths:
            add(path.id, path.data_path, -1 if path.use_entire_array else path.array_index, path.group)
    else:
        collector = SimpleNamespace(paths=SimpleNamespace(add=add))
        for bone in dict.fromkeys(bone for bone, _ in channels):
            keying_set.type_info.generate(bpy.context, collector, armature.pose.bones[bone])
    return parts


def _insert(armature: bpy.types.Object, parts: Parts, curves: Curves, frame: float, kind: str = "") -> list[str]:
    tools = bpy.context.scene.tool_settings
    options = {"INSERTKEY_CYCLE_AWARE"} if tools.use_keyframe_cycle_aware else set()
    wanted: dict[tuple[str, str], list[int]] = defaultdict(list)
    locked = {part: group for part, group in parts.items() if part in curves and _is_locked(curves[part])}
    for (path, index), group in parts.items():
        if (path, index) not in locked:
            wanted[path, group].append(index)
    for (path, group), indices in wanted.items():
        # Whole where possible: over NLA tracks, a quaternion can only be keyed in one piece.
        for index in [-1] if len(indices) == len(_indices(armature, path)) else indices:
            armature.keyframe_insert(
                path, index=index, frame=frame, group=group, options=options, keytype=kind or tools.keyframe_type
            )
    return [f"Locked curves got no key, such as those of '{min(locked.values())}'."] if locked else []


def _is_long(curve: bpy.types.FCurve | None) -> bool:
    return curve is not None and len(curve.keyframe_points) > _LONG and not _is_locked(curve)


def _is_keyed_plainly(armature: bpy.types.Object) -> bool:
    """Whether a key holds just the frame and the value, which NLA blending and cycles would change."""
    animation = armature.animation_data
    alone = animation and not animation.nla_tracks and animation.action_blend_type == "REPLACE"
    return alone and animation.action_influence == 1 and not bpy.context.scene.tool_settings.use_keyframe_cycle_aware


def _put(curve: bpy.types.FCurve, frame: float, value: float, kind: str) -> None:
    """A key like the one before it, or a new value for the key that is there."""
    points, is_new = curve.keyframe_points, not _has_key(curve, frame)
    interpolation = points[max(_keys_before(curve, frame) - 1, 0)].interpolation
    kind = kind or bpy.context.scene.tool_settings.keyframe_type
    point = points.insert(frame, value, options={"FAST"}, keyframe_type=kind)
    if is_new:
        point.interpolation = interpolation
        point.handle_left_type = point.handle_right_type = bpy.context.preferences.edit.keyframe_new_handle_type


def _is_locked(curve: bpy.types.FCurve) -> bool:
    return bool(curve.lock or (curve.group and curve.group.lock))


def _made_continuous(
    armature: bpy.types.Object, channels: Iterable[Channel], curves: Curves, frame: float
) -> list[Channel]:
    """Respell each rotation, without changing it, to lie nearest to the key before (or else after) the frame."""
    channels, time = list(channels), _action_time(armature, frame)
    for bone_name, name in channels:
        if not name.startswith("rotation_"):
            continue
        bone = armature.pose.bones[bone_name]
        values, path = np.array(getattr(bone, name)), bone.path_from_id(name)
        keyed = np.array([_neighbour(curves.get((path, index)), time, value) for index, value in enumerate(values)])
        nearest = min(_spellings(bone, values, keyed), key=lambda spelling: np.abs(spelling - keyed).sum())
        if not np.array_equal(nearest, values):
            setattr(bone, name, nearest)
    return channels


def _spellings(bone: bpy.types.PoseBone, values: Array, near: Array) -> list[Array]:
    """The ways to write one rotation in the bone's mode, with whole turns added to come close to `near`."""
    if bone.rotation_mode == "QUATERNION":
        return [values, -values]
    if bone.rotation_mode == "AXIS_ANGLE":
        spellings, turn = [values, -values], np.array([1, 0, 0, 0])
    else:
        flipped = np.pi + values * [-1 if axis == bone.rotation_mode[1] else 1 for axis in "XYZ"]
        spellings, turn = [values] if any(bone.lock_rotation) else [values, flipped], np.ones(3)
    return [spelling + turn * 2 * np.pi * np.round((near - spelling) / (2 * np.pi)) for spelling in spellings]


def _neighbour(curve: bpy.types.FCurve | None, time: float, default: float) -> float:
    if not curve:
        return default
    points, before = curve.keyframe_points, _keys_before(curve, time - _SAME_FRAME)
    index = before - 1 if before else _keys_before(curve, time + _SAME_FRAME)
    return points[index].co.y if index < len(points) else default


def _has_key(curve: bpy.types.FCurve, time: float) -> bool:
    return _keys_before(curve, time - _SAME_FRAME) < _keys_before(curve, time + _SAME_FRAME)


def _keys_before(curve: bpy.types.FCurve, time: float) -> int:
    return bisect_left(curve.keyframe_points, time, key=lambda point: point.co.x)


def _action_time(armature: bpy.types.Object, frame: float) -> float:
    """A scene frame in the action's own time, which differs while an NLA strip is being tweaked."""
    animation = armature.animation_data
    return animation.nla_tweak_strip_time_to_scene(frame, invert=True) if animation else frame
