"""A batch's keys go into a copy of the character's action, so the one that it came with stays as it was."""

from collections.abc import Sequence

import bpy

from ...core.errors import PosewrightError
from ...core.gradual import finished
from .. import layers
from ..compat import assign, fcurves_of, same_slot, slot_of
from ..keyer import Keyer, Keyframe, NotPlaying


def key_into_copy(armature: bpy.types.Object, keyframes: Sequence[Keyframe], as_clip: bool) -> dict[float, str]:
    """Key all that can play. Returns why the others cannot, by frame.

    `as_clip` drops what the posed channels did before, so that nothing of an old clip comes between the poses.
    """
    if not keyframes:
        return {}
    animation = armature.animation_data or armature.animation_data_create()
    animation.use_tweak_mode = False
    if as_clip:
        _clear_the_layer(armature)
    original = animation.action
    slot = slot_of(animation)
    extrapolation = animation.action_extrapolation
    if original:
        assign(animation, copy := _open_copy(original), same_slot(copy, slot))
        _make_room(armature, keyframes, as_clip)
    elif layers.playing_strips(armature) and not as_clip:  # held for ever, the new keys would hide every strip
        animation.action_extrapolation = "NOTHING"
    failures = _key_what_plays(armature, keyframes)
    if len(failures) == len(keyframes):
        animation.action_extrapolation = extrapolation
        if original:
            assign(animation, original, slot)
            bpy.data.actions.remove(copy)
    elif original:
        original.use_fake_user = True
    return failures


def _open_copy(action: bpy.types.Action) -> bpy.types.Action:
    copy = action.copy()
    copy.name = f"{action.name} Posewright"
    copy.asset_clear()
    return copy


def _clear_the_layer(armature: bpy.types.Object) -> None:
    """Nothing of the NLA's set-up reaches an exported file, so it may be changed until the active action plays."""
    animation = armature.animation_data
    if solo := layers.solo_track(armature):
        solo.is_solo = False
        animation.action = None
        for track in animation.nla_tracks:
            track.mute = track != solo
    if not animation.action:
        animation.action_blend_type = "REPLACE"
        animation.action_influence = 1
    animation.action_extrapolation = "HOLD"


def _make_room(armature: bpy.types.Object, keyframes: Sequence[Keyframe], as_clip: bool) -> None:
    """Let the copy take keys wherever the poses are."""
    action = armature.animation_data.action
    parts = {part for keyframe in keyframes for part in keyframe.parts}
    curves = fcurves_of(armature)
    for curve in [curve for curve in curves if (curve.data_path, curve.array_index) in parts]:
        if as_clip:
            curves.remove(curve)
        elif curve.sampled_points:
            start, end = map(round, curve.range())
            curve.convert_to_keyframes(start, end + 1)
    if action.use_frame_range:
        times = [*action.frame_range, *(keyframe.time for keyframe in keyframes)]
        action.frame_range = min(times), max(times)


def _key_what_plays(armature: bpy.types.Object, keyframes: Sequence[Keyframe]) -> dict[float, str]:
    failures: dict[float, str] = {}
    while remaining := [keyframe for keyframe in keyframes if keyframe.frame not in failures]:
        try:
            finished(Keyer(armature, strictly=True).keying(remaining))
        except NotPlaying as error:
            failures |= error.messages
        except PosewrightError as error:
            failures |= {keyframe.frame: str(error) for keyframe in remaining}
        else:
            break
    return failures
