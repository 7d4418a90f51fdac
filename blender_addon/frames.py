"""Visiting other frames. A change of frame wipes whatever is animated and has been changed without a key."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy

from .compat import fcurves_of
from .rig.channels import Snapshot

_ANIMATED = ("objects", "armatures", "cameras", "lights", "shape_keys", "materials", "node_groups", "worlds", "scenes")


@contextmanager
def keeping_unkeyed(but: Collection[bpy.types.PoseBone] = ()) -> Iterator[None]:
    """Ends on the frame that it began on, with every value as it was. The bones in `but` take their keys."""
    scene, spared = bpy.context.scene, {(bone.id_data, bone.path_from_id()) for bone in but}
    frame, subframe = scene.frame_current, scene.frame_subframe
    poses = Snapshot(bone for obj in scene.objects if obj.pose for bone in obj.pose.bones if bone not in but)
    values = {
        (owner, path): _read(owner, path)
        for owner in _animated()
        for path in {curve.data_path for curve in fcurves_of(owner)}
        if (owner, path.rpartition(".")[0]) not in spared
    }
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)
        poses.restore()
        for (owner, path), value in values.items():
            if _read(owner, path) not in (value, None):
                _write(owner, path, value)


def _animated() -> Iterator[bpy.types.ID]:
    for owner in (owner for kind in _ANIMATED for owner in getattr(bpy.data, kind)):
        yield from (each for each in (owner, getattr(owner, "node_tree", None)) if each and each.animation_data)


def _read(owner: bpy.types.ID, path: str) -> Any:
    with suppress(ValueError, ReferenceError):  # for something that has gone
        value = owner.path_resolve(path)
        return value if isinstance(value, int | float | str) else tuple(value)


def _write(owner: bpy.types.ID, path: str, value: Any) -> None:
    if path.endswith("]"):
        parent, _, name = path[:-2].rpartition('["')
        (owner.path_resolve(parent) if parent else owner)[bpy.utils.unescape_identifier(name)] = value
        owner.update_tag()
    else:
        parent, _, name = path.rpartition(".")
        setattr(owner.path_resolve(parent) if parent else owner, name, value)
