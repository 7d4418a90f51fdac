"""Pose assets for Blender's pose library."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
import numpy as np

from ..core.formats.files import replacing
from .compat import new_curves
from .rig.channels import Channel

if TYPE_CHECKING:
    from PIL import Image

PREVIEW_SIZE = 256


def create(
    armature: bpy.types.Object,
    channels: Iterable[Channel],
    name: str,
    description: str = "",
    preview: "Image.Image | None" = None,
) -> bpy.types.Action:
    """A pose asset in the current file, holding the channels' present values. The armature is not changed."""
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
            bpy.data.libraries.write(str(draft), {action}, fake_user=True, compress=True)
    finally:
        bpy.data.actions.remove(action)
    return path


def fill_preview(preview: bpy.types.ImagePreview, picture: "Image.Image") -> None:
    preview.image_size = picture.size
    preview.image_pixels.foreach_set(np.asarray(picture.convert("RGBA"))[::-1].copy().view(np.int32).ravel())
