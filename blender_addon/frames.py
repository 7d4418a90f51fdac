"""Visiting other frames. A change of frame wipes whatever is animated and has been changed without a key."""

import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy
import numpy as np

from .layers import animated_paths
from .rig.channels import Handle, Snapshot, is_object

_ANIMATED = (
    *("objects", "armatures", "meshes", "curves", "lattices", "shape_keys", "cameras", "lights", "speakers"),
    *("materials", "textures", "node_groups", "particles", "worlds", "scenes"),
)


class Properties:
    """The values at some data paths, exactly as they were."""

    def __init__(self, places: Iterable[tuple[bpy.types.ID, str]]) -> None:
        self._values = {(owner, path): _read(owner, path) for owner, path in places}

    def restore(self) -> None:
        for (owner, path), value in self._values.items():
            if _read(owner, path) not in (value, None):
                write(owner, path, value)


def now() -> float:
    scene = bpy.context.scene
    return scene.frame_current + scene.frame_subframe


def go_to(frame: float) -> None:
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)


def time_of(frame: float) -> float:
    """Where animation is evaluated at a frame of the timeline. Time Stretching sets the two apart."""
    render = bpy.context.scene.render
    return float(np.float32(frame) * np.float32(render.frame_map_old / render.frame_map_new))


def frame_at(time: float) -> float:
    return time / time_of(1)


@contextmanager
def keeping_unkeyed(but: Collection[Handle] = ()) -> Iterator[None]:
    """Ends on the frame that it began on, with every value as it was. The controls in `but` take their keys."""
    frame = now()
    spared = {(handle.id_data, "" if is_object(handle) else handle.path_from_id()) for handle in but}
    poses = Snapshot(
        bone for obj in bpy.context.scene.objects if obj.pose for bone in obj.pose.bones if bone not in but
    )
    properties = Properties(
        (owner, path)
        for owner in animated()
        for path in animated_paths(owner)
        if (owner, path.rpartition(".")[0]) not in spared
    )
    try:
        yield
    finally:
        go_to(frame)
        poses.restore()
        properties.restore()


def animated() -> Iterator[bpy.types.ID]:
    """Every data-block that has animation data."""
    for owner in (owner for kind in _ANIMATED for owner in getattr(bpy.data, kind)):
        yield from (each for each in (owner, getattr(owner, "node_tree", None)) if each and each.animation_data)


def _read(owner: bpy.types.ID, path: str) -> Any:
    with suppress(ValueError, ReferenceError):  # for something that has gone
        value = owner.path_resolve(path)
        return value if isinstance(value, int | float | str) else tuple(value)


def write(owner: bpy.types.ID, path: str, value: Any) -> None:
    if path.endswith('"]'):
        parent, _, name = path[:-2].rpartition('["')
        (owner.path_resolve(parent) if parent else owner)[bpy.utils.unescape_identifier(name)] = value
        owner.update_tag()
    else:
        parent, _, name = path.rpartition(".")
        setattr(owner.path_resolve(parent) if parent else owner, name, value)
