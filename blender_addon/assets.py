"""Pose assets for Blender's pose library."""

import gzip
from collections.abc import Collection
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
import numpy as np

from ..core.errors import PosewrightError
from ..core.formats.files import replacing
from .compat import new_curves
from .rig.channels import Channel, handle_named

if TYPE_CHECKING:
    from PIL import Image

PREVIEW_SIZE = 256

_ASSET_FILE_FLAG = 1 << 29
"""Blender's `G_FILE_ASSET_EDIT_FILE`: the file holds one asset alone, so Blender may rewrite or delete it."""
_FLAGS_OFFSET = 48
"""Of `fileflags`, in bytes from the start of the `FileGlobal` block's data."""


def create(
    armature: bpy.types.Object,
    channels: Collection[Channel],
    name: str,
    description: str = "",
    preview: "Image.Image | None" = None,
) -> bpy.types.Action:
    """A pose asset in the current file, holding the channels' present values. The armature is not changed."""
    if target := next((control for control, _ in channels if control not in armature.pose.bones), None):
        name = handle_named(armature, target).name
        raise PosewrightError(f"A pose asset holds bones alone, and this pose needs the object '{name}'.")
    action = bpy.data.actions.new(name)
    holder = new_curves(action, armature)
    for bone_name, channel in channels:
        bone = armature.pose.bones[bone_name]
        group = holder.groups.get(bone_name) or holder.groups.new(bone_name)
        for index, value in enumerate(getattr(bone, channel)):
            curve = holder.fcurves.new(bone.path_from_id(channel), index=index)
            curve.group = group
            curve.keyframe_points.insert(1, value)
    action.asset_mark()
    action.asset_data.description = description
    action.asset_data.tags.new("Posewright")
    if preview:
        fill_preview(action.preview_ensure(), preview)
    return action


def move_to_library(action: bpy.types.Action, folder: Path) -> Path:
    """Move an asset out of the current file into a new file of its own, in an asset library's folder."""
    stem = bpy.path.clean_name(action.name)
    names = (f"{stem}{f'.{number:03}' if number else ''}.asset.blend" for number in count())
    path = next(path for name in names if not (path := folder / "Saved" / "Actions" / name).exists())
    try:
        with replacing(path) as draft:
            bpy.data.libraries.write(str(draft), {action}, fake_user=True)
            draft.write_bytes(gzip.compress(_flagged_as_asset_file(draft.read_bytes())))
    finally:
        bpy.data.actions.remove(action)
    return path


def _flagged_as_asset_file(blend: bytes) -> bytes:
    """Modify and Delete Pose Asset refuse a file without the flag, and Python has no call that sets it."""
    block_header_size = 24 if blend.startswith(b"BLENDER-") else 32  # it grew in Blender 5.0
    start = blend.index(b"GLOB") + block_header_size + _FLAGS_OFFSET
    flags = int.from_bytes(blend[start : start + 4], "little") | _ASSET_FILE_FLAG
    return blend[:start] + flags.to_bytes(4, "little") + blend[start + 4 :]


def fill_preview(preview: bpy.types.ImagePreview, picture: "Image.Image") -> None:
    preview.image_size = picture.size
    preview.image_pixels.foreach_set(np.asarray(picture.convert("RGBA"))[::-1].copy().view(np.int32).ravel())
