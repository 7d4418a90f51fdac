"""The NLA under and around the active action, which decides whether a key plays as it was set."""

from collections.abc import Iterable, Iterator

import bpy

from .compat import fcurves_in, fcurves_of, slot_of


def strips_in(tracks: Iterable[bpy.types.NlaTrack]) -> Iterator[bpy.types.NlaStrip]:
    """Every strip that has an action, inside meta strips too."""
    for holder in tracks:
        yield from (strip for strip in holder.strips if strip.action)
        yield from strips_in(holder.strips)


def playing_strips(owner: bpy.types.ID) -> list[bpy.types.NlaStrip]:
    animation = owner.animation_data
    if not (animation and animation.use_nla):
        return []
    tracks = [solo] if (solo := solo_track(owner)) else [track for track in animation.nla_tracks if not track.mute]
    return [strip for strip in strips_in(tracks) if not strip.mute]


def solo_track(owner: bpy.types.ID) -> bpy.types.NlaTrack | None:
    """The track that silences all others, and the active action too."""
    animation = owner.animation_data
    tracks = animation.nla_tracks if animation and animation.use_nla else ()
    return next((track for track in tracks if track.is_solo), None)


def playing_curves(owner: bpy.types.ID) -> list[bpy.types.FCurve]:
    """Those of the active action and of the strips."""
    actions = {(strip.action, slot_of(strip)) for strip in playing_strips(owner)}
    sources = [fcurves_of(owner), *(fcurves_in(action, slot) for action, slot in actions)]
    return [curve for curves in sources for curve in curves]


def animated_paths(owner: bpy.types.ID) -> set[str]:
    """What a change of frame sets."""
    return {curve.data_path for curve in playing_curves(owner)}


def is_layered(owner: bpy.types.ID) -> bool:
    """Whether Blender evaluates the active action as a layer of the NLA, and not as it stands."""
    animation = owner.animation_data
    return bool(animation and animation.use_nla and animation.nla_tracks)


def is_blended(owner: bpy.types.ID) -> bool:
    """Whether a key's value is mixed with the layers below, and so is not the value that plays."""
    if not is_layered(owner):
        return False
    animation = owner.animation_data
    return animation.use_tweak_mode or animation.action_blend_type != "REPLACE" or animation.action_influence < 1


def action_time(owner: bpy.types.ID, time: float) -> float:
    """A time of the scene in the action's own, which differs while a strip is being tweaked."""
    animation = owner.animation_data
    return animation.nla_tweak_strip_time_to_scene(time, invert=True) if animation else time
