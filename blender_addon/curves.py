"""Setting keys in one object's active action as Blender's own Insert Keyframes would. Places are data paths."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ..core.body.rotations import Array
from .compat import fcurves_in, fcurves_of, same_slot, slot_of
from .layers import action_time, is_layered

Part = tuple[str, int]
"""A data path and an index into it: what one curve animates."""
Parts = dict[Part, str]
"""The parts to key, each with the group for its curve."""

SAME_TIME = 0.01
"""Frames. Blender takes keys that are closer than this for one."""
_LONG = 100
"""Keys in a curve."""
_KEY_PROPERTIES = (
    *("co", "type", "interpolation", "easing", "back", "amplitude", "period"),
    *("handle_left_type", "handle_right_type", "handle_left", "handle_right"),
    *("select_control_point", "select_left_handle", "select_right_handle"),
)


class Curves:
    """Call `finish` at the end: Blender reworks a whole curve for each key, so long ones wait until then."""

    def __init__(self, owner: bpy.types.ID) -> None:
        self.owner = owner
        self.of = _by_part(fcurves_of(owner))
        self.interpolations: dict[Part, str] = {}
        """For the first keys of a curve, in place of the preference."""
        self._unworked: set[Part] = set()

    def values(self, path: str) -> Array:
        return np.atleast_1d(np.array(self.owner.path_resolve(path), float))

    def key_at(self, part: Part, time: float) -> bpy.types.Keyframe | None:
        """`time` is the scene's, here and below."""
        if part not in self.of:
            return None
        points = self.of[part].keyframe_points
        time = action_time(self.owner, time)
        index = _keys_before(points, time - SAME_TIME)
        return points[index] if index < len(points) and points[index].co.x < time + SAME_TIME else None

    def neighbours(self, path: str, time: float, defaults: Array) -> Array:
        """The values of the keys before the time, or else of those after it."""
        time = action_time(self.owner, time)
        values = defaults.copy()
        for index in range(len(values)):
            points = self.of[path, index].keyframe_points if (path, index) in self.of else ()
            before = _keys_before(points, time - SAME_TIME)
            nearest = before - 1 if before else _keys_before(points, time + SAME_TIME)
            if nearest < len(points):
                values[index] = points[nearest].co.y
        return values

    def evaluated(self, path: str, time: float, defaults: Array) -> Array:
        """What the curves alone give, without the NLA."""
        time = action_time(self.owner, time)
        curves = (self.of.get((path, index)) for index in range(len(defaults)))
        return np.array(
            [
                curve.evaluate(time) if curve and not is_muted(curve) else default
                for curve, default in zip(curves, defaults, strict=True)
            ]
        )

    def insert(self, parts: Parts, time: float, kind: str) -> None:
        """Key the parts' present values, with the keyframe type `kind`. Locked curves are left out."""
        parts = {part: group for part, group in parts.items() if not is_locked(self.of.get(part))}
        is_plain = not (is_layered(self.owner) or bpy.context.scene.tool_settings.use_keyframe_cycle_aware)
        long = {part for part in parts if is_plain and self._length(part) > _LONG}
        first = [part for part in parts if self._length(part) < 2 and not self.key_at(part, time)]
        for part in long:
            self._insert_quickly(part, time, kind)
        self._insert_by_blender({part: group for part, group in parts.items() if part not in long}, time, kind)
        if not self.of.keys() >= parts.keys():
            self.of = _by_part(fcurves_of(self.owner))
        # Later keys take after the one before them.
        for part in first:
            if point := self.key_at(part, time):
                point.interpolation = self.interpolations.get(part, default_interpolation())
        for part in parts:
            if part in self.of and self.of[part].modifiers:
                self._offset_modifiers(part, time)

    def remove(self, part: Part, indices: Collection[int]) -> None:
        points = self.of[part].keyframe_points
        for index in sorted(indices, reverse=True):
            points.remove(points[index], fast=True)
        self._unworked.add(part)

    def finish(self) -> None:
        for part in self._unworked & self.of.keys():
            curve = self.of[part]
            if curve.is_empty:
                fcurves_of(self.owner).remove(self.of.pop(part))
            else:
                curve.update()
        self._unworked.clear()
        self.owner.update_tag()  # or Blender may go on evaluating a copy that lacks a new action

    @contextmanager
    def all_or_none(self) -> Iterator[None]:
        """Put every key back if the block fails."""
        animation = self.owner.animation_data
        action = animation and animation.action
        slot = action and slot_of(animation)
        backup = action and action.copy()
        try:
            yield
        except BaseException:
            if backup:
                _restore(fcurves_of(self.owner), _by_part(fcurves_in(backup, same_slot(backup, slot))))
            elif self.owner.animation_data and self.owner.animation_data.action:
                bpy.data.actions.remove(self.owner.animation_data.action)
            self.owner.update_tag()
            raise
        finally:
            if backup:
                bpy.data.actions.remove(backup)

    def _length(self, part: Part) -> int:
        return len(self.of[part].keyframe_points) if part in self.of else 0

    def _insert_by_blender(self, parts: Parts, time: float, kind: str) -> None:
        """It works out the value that a layer of the NLA needs. From Python it ignores the preferences."""
        options = {"INSERTKEY_CYCLE_AWARE"} if bpy.context.scene.tool_settings.use_keyframe_cycle_aware else set()
        has_own_handles = bpy.context.preferences.edit.keyframe_new_handle_type != "AUTO_CLAMPED"
        new = [part for part in parts if has_own_handles and not self.key_at(part, time)]
        wanted: dict[tuple[str, str], list[int]] = defaultdict(list)
        for (path, index), group in parts.items():
            wanted[path, group].append(index)
        for (path, group), indices in wanted.items():
            # Whole where possible: over NLA tracks, a quaternion can only be keyed in one piece.
            for index in [-1] if len(indices) == len(indices_of(self.owner, path)) else indices:
                self.owner.keyframe_insert(path, index=index, frame=time, group=group, options=options, keytype=kind)
        if new:
            self.of = _by_part(fcurves_of(self.owner))
        for part in new:
            if point := self.key_at(part, time):
                _set_default_handles(point)

    def _insert_quickly(self, part: Part, time: float, kind: str) -> None:
        """A key like the one before it, or a new value for the key that is there."""
        points = self.of[part].keyframe_points
        is_new = not self.key_at(part, time)
        interpolation = points[max(_keys_before(points, time) - 1, 0)].interpolation
        point = points.insert(time, self.values(part[0])[part[1]], options={"FAST"}, keyframe_type=kind)
        if is_new:
            point.interpolation = interpolation
            _set_default_handles(point)
        self._unworked.add(part)

    def _offset_modifiers(self, part: Part, time: float) -> None:
        """Noise and its like add to a key's value, so the key is set lower by as much."""
        if point := self.key_at(part, time):
            added = self.of[part].evaluate(point.co.x) - point.co.y
            for place in (point.co, point.handle_left, point.handle_right):
                place.y -= added
            self._unworked.add(part)


def indices_of(owner: bpy.types.ID, path: str) -> range:
    value = owner.path_resolve(path)
    return range(len(value) if hasattr(value, "__len__") and not isinstance(value, str) else 1)


def default_interpolation() -> str:
    return bpy.context.preferences.edit.keyframe_new_interpolation_type


def is_locked(curve: bpy.types.FCurve | None) -> bool:
    return bool(curve and (curve.lock or (curve.group and curve.group.lock)))


def is_muted(curve: bpy.types.FCurve | None) -> bool:
    return bool(curve and (curve.mute or (curve.group and curve.group.mute)))


def _by_part(curves: Collection[bpy.types.FCurve]) -> dict[Part, bpy.types.FCurve]:
    return {(curve.data_path, curve.array_index): curve for curve in curves}


def _keys_before(points: bpy.types.FCurveKeyframePoints, time: float) -> int:
    return bisect_left(points, time, key=lambda point: point.co.x)


def _set_default_handles(point: bpy.types.Keyframe) -> None:
    point.handle_left_type = point.handle_right_type = bpy.context.preferences.edit.keyframe_new_handle_type


def _restore(curves: bpy.types.bpy_prop_collection, saved: dict[Part, bpy.types.FCurve]) -> None:
    present = _by_part(curves)
    for part in present.keys() - saved.keys():
        curves.remove(present[part])
    for (path, index), original in saved.items():
        curve = present.get((path, index)) or curves.new(path, index=index)
        curve.keyframe_points.clear()
        curve.keyframe_points.add(len(original.keyframe_points))
        for point, source in zip(curve.keyframe_points, original.keyframe_points, strict=True):
            for name in _KEY_PROPERTIES:
                setattr(point, name, getattr(source, name))
