"""A scene's animation as the named clips that glTF and FBX hold. Playing a clip changes the scene for good."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ...core.body.rotations import Array
from .. import layers
from ..compat import Slot, assign, fcurves_in, fcurves_of, is_made_for, slot_of, slots_in
from ..frames import Properties, animated, frame_at, write
from ..rig.channels import Snapshot
from ..rig.reading import pose_matrices

Actions = dict[bpy.types.ID, tuple[bpy.types.Action, Slot]]
"""What each object, or each mesh's shape keys, plays."""
_Role = tuple[bpy.types.ID, bpy.types.Action, Slot]

SETTLING = 3
"""Evaluations after which a rig with dependency cycles no longer shows the pose that it had before."""
_SETTLED = 1e-6
"""No number of a bone's matrix changes by more in a further evaluation."""
_SETTINGS = ("use_nla", "action_blend_type", "action_influence", "action_extrapolation")
_AT_REST = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
    "value": 0,
}
_POSED = ("pose.bones[", "key_blocks[")
_ON_FRAME = 0.02
"""Frames."""


class Playback:
    """What plays in the scene now, and the values that nothing sets. It can put back all that `clips` change."""

    def __init__(self, clips: Iterable[Actions] = ()) -> None:
        scene = bpy.context.scene
        self._places = {(owner, path) for actions in clips for owner, path in _places(actions)}
        self._values = Properties(self._places)
        self._poses = Snapshot(bone for obj in scene.objects if obj.pose for bone in obj.pose.bones)
        self._stretching = scene.render.frame_map_new
        self._states = {
            owner: (
                (animation.action, slot_of(animation)),
                [getattr(animation, name) for name in _SETTINGS],
                [(track, track.mute, track.is_solo) for track in animation.nla_tracks],
            )
            for owner in animated()
            if (animation := owner.animation_data)
        }

    def restore(self) -> None:
        self._silence()
        bpy.context.scene.render.frame_map_new = self._stretching
        for owner, (action, settings, tracks) in self._states.items():
            assign(owner.animation_data, *action)
            for name, value in zip(_SETTINGS, settings, strict=True):
                setattr(owner.animation_data, name, value)
            for track, is_muted, is_solo in tracks:
                track.mute = is_muted
                if track.is_solo != is_solo:
                    track.is_solo = is_solo

    def play_alone(self, actions: Actions) -> None:
        """Bones and shape keys that only other clips move are at rest."""
        self._silence()
        render = bpy.context.scene.render
        render.frame_map_new = render.frame_map_old
        for owner, path in self._places:
            if path.startswith(_POSED) and (rest := _AT_REST.get(path.partition('"].')[2])) is not None:
                with suppress(ValueError):  # a bone that has gone
                    write(owner, path, rest)
        for owner, action in actions.items():
            animation = owner.animation_data or owner.animation_data_create()
            animation.use_nla = False
            assign(animation, *action)

    def _silence(self) -> None:
        for owner in animated():
            owner.animation_data.action = None
            owner.animation_data.use_nla = False
        self._values.restore()
        self._poses.restore()


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    frames: range
    playback: Playback
    actions: Actions | None = None
    """Without them, it is the whole scene as `playback` has it."""
    posed: Collection[bpy.types.Object] = field(default_factory=tuple)

    def play(self) -> None:
        if self.actions is None:
            self.playback.restore()
        else:
            self.playback.play_alone(self.actions)
        for _ in range(SETTLING):
            bpy.context.scene.frame_set(self.frames[0])

    @property
    def performers(self) -> set[bpy.types.ID]:
        """What it is about, even if that holds still."""
        return {*self.posed, *(self.actions or ())}


class SettlingScene:
    """The present scene, whose `frame_set` waits for rigs with dependency cycles: they lag behind a change of frame."""

    def __init__(self) -> None:
        self._scene = bpy.context.scene
        self._rigs = [obj for obj in self._scene.objects if obj.pose and _has_mechanisms(obj)]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._scene, name)

    def frame_set(self, frame: int, subframe: float = 0.0) -> None:
        self._scene.frame_set(frame, subframe=subframe)
        for _ in range(SETTLING - 1 if self._rigs else 0):
            before = self._matrices()
            self._scene.frame_set(frame, subframe=subframe)
            if np.abs(self._matrices() - before).max() <= _SETTLED:
                break

    def _matrices(self) -> Array:
        return np.concatenate([pose_matrices(rig) for rig in self._rigs])


def owners_of(objects: Iterable[bpy.types.Object]) -> list[bpy.types.ID]:
    """What a clip can animate."""
    return list(dict.fromkeys(each for obj in objects for each in (obj, getattr(obj.data, "shape_keys", None)) if each))


def actions_by_clip(owners: list[bpy.types.ID], names: dict[bpy.types.Action, str]) -> dict[str, Actions]:
    """Every action that the owners have, active or in the NLA, and the stored ones that fit one of them.

    A clip has its action's name, unless `names` has another.
    """
    clips: dict[str, Actions] = defaultdict(dict)
    assigned = list(_assigned(owners))
    for owner, action, slot in (*assigned, *_spare_slots(assigned, owners), *_stored(owners)):
        name = names.get(action, action.name)
        if clips[name].setdefault(owner, (action, slot)) != (action, slot):
            clips[f"{name} {slot.name_display if slot else action.name}"][owner] = action, slot
    return dict(sorted(clips.items(), key=lambda clip: clip[0]))


def loose_actions() -> list[bpy.types.Action]:
    """Those that nothing uses. One that drives a constraint is part of a rig, and no clip."""
    users = bpy.data.user_map(subset=bpy.data.actions)  # the FBX importer leaves wrong counts in `action.users`
    return [action for action in bpy.data.actions if not users[action]]


def frames_of(actions: Actions) -> range:
    return frames_over(time for action, _ in actions.values() for time in action.frame_range)


def frames_over(frames: Iterable[float]) -> range:
    frames = list(frames)
    return range(math.floor(min(frames) + _ON_FRAME), math.ceil(max(frames) - _ON_FRAME) + 1)


def playing_frames(owners: Iterable[bpy.types.ID]) -> Iterator[float]:
    """The first and last frames of all that plays on the owners now."""
    scene = bpy.context.scene
    for owner in owners:
        for strip in layers.playing_strips(owner):
            yield from map(frame_at, (strip.frame_start, strip.frame_end))
        if curves := fcurves_of(owner):
            yield from map(frame_at, owner.animation_data.action.frame_range)
            if any(curve.modifiers for curve in curves):  # such as a cycle, which has no end
                yield from (scene.frame_start, scene.frame_end)


def is_stepped(owners: Iterable[bpy.types.ID]) -> bool:
    """Whether all that plays on the owners now holds from key to key."""
    curves = [curve for owner in owners for curve in layers.playing_curves(owner)]
    if any(curve.modifiers or curve.sampled_points for curve in curves):
        return False
    return all(point.interpolation == "CONSTANT" for curve in curves for point in curve.keyframe_points)


def _has_mechanisms(armature: bpy.types.Object) -> bool:
    """Without constraints or drivers, a rig can have no dependency cycle."""
    is_driven = armature.animation_data and armature.animation_data.drivers
    return any(bone.constraints or is_driven for bone in armature.pose.bones)


def _places(actions: Actions) -> set[tuple[bpy.types.ID, str]]:
    return {(owner, curve.data_path) for owner, action in actions.items() for curve in fcurves_in(*action)}


def _assigned(owners: list[bpy.types.ID]) -> Iterator[_Role]:
    for owner in owners:
        if animation := owner.animation_data:
            for user in (animation, *layers.strips_in(animation.nla_tracks)):
                if user.action and fcurves_in(user.action, slot_of(user)):
                    yield owner, user.action, slot_of(user)


def _spare_slots(assigned: list[_Role], owners: list[bpy.types.ID]) -> Iterator[_Role]:
    """An action that one object plays may hold the part of another, which is playing something else."""
    taken = {(action, slot) for _, action, slot in assigned}
    for action in dict.fromkeys(action for _, action, _ in assigned):
        for slot in (slot for slot in slots_in(action) if (action, slot) not in taken and fcurves_in(action, slot)):
            yield from ((owner, action, slot) for owner in owners if is_made_for(action, slot, owner))


def _stored(owners: list[bpy.types.ID]) -> Iterator[_Role]:
    """An action goes to the owner that it is named for, or else to the first that has most of its bones or shapes."""
    for action in loose_actions():
        for slot in slots_in(action):
            paths = {curve.data_path for curve in fcurves_in(action, slot)}
            posed = {path for path in paths if path.startswith(_POSED)}
            named = [owner for owner in owners if is_made_for(action, slot, owner)]
            candidates = named + owners if posed else named
            if owner := next((owner for owner in candidates if _has_most(owner, posed or paths)), None):
                yield owner, action, slot


def _has_most(owner: bpy.types.ID, paths: Collection[str]) -> bool:
    found = 0
    for path in paths:
        with suppress(ValueError):
            owner.path_resolve(path)
            found += 1
    return found > len(paths) / 2
