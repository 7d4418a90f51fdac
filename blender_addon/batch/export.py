"""Saving as glTF or FBX: every clip that the scene came with, and the new poses as clips of their own."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import bpy

from ...core.formats import gltf
from ...core.formats.files import replacing
from .. import layers
from ..compat import imported_clip_names, slots_in
from ..frames import animated
from ..rig.objects import meshes_of
from . import clips, contents, fbx_export, losses, scene_file
from .clips import Clip, Playback
from .gltf_export import BoundGltf

_POSES = "Posewright"
"""The name of the clip that holds the keyed poses."""


@dataclass(frozen=True)
class Source:
    """What an export needs to know of the file that the scene came from."""

    bound: BoundGltf | None = None
    """A glTF that is to be written again."""
    clip_names: dict[bpy.types.Action, str] | None = None
    """For an imported file."""

    @classmethod
    def opened(cls, path: Path, out: Path) -> "Source":
        """Replace the scene with the file's, in the way that loses least on the way to `out`."""
        suffix = path.suffix.lower()
        if suffix in gltf.SUFFIXES and out.suffix.lower() in gltf.SUFFIXES:
            return cls(bound=BoundGltf.opened(path))
        scene_file.load(path, keep_timing=True)
        return cls() if suffix == ".blend" else cls(clip_names=imported_clip_names(is_fbx=suffix == ".fbx"))


class Export:
    """Takes stock of the scene before it is posed. It is for the scene's last use, and leaves it changed."""

    def __init__(self, path: Path, source: Source, characters: Collection[bpy.types.Object]) -> None:
        self._path = path
        self._source = source.bound
        self._is_fbx = path.suffix.lower() == ".fbx"
        for owner in animated():
            owner.animation_data.use_tweak_mode = False
        self._objects = contents.with_skeletons([*characters, *contents.exported_objects(with_proxies=self._is_fbx)])
        self._owners = clips.owners_of(self._objects)
        self._actions = clips.actions_by_clip(self._owners, source.clip_names or {})
        self._stock = Playback(self._actions.values())
        self._old = [Clip(name, clips.frames_of(each), self._stock, each) for name, each in self._actions.items()]
        carried = {action for actions in self._actions.values() for action, _ in actions.values()}
        self._losses = {} if source.bound else losses.of_scene(self._objects, self._is_fbx)
        self._losses["the actions that fit no object"] = [a.name for a in clips.loose_actions() if a not in carried]
        if source.clip_names is not None:  # an imported action is active only for being the file's first
            self._stock.play_alone({})
        elif any(map(layers.playing_strips, self._owners)):
            frames = clips.frames_over(clips.playing_frames(self._owners))
            self._old += self._named_apart([Clip(bpy.context.scene.name, frames, self._stock)])

    def save_keys(self, characters: Collection[bpy.types.Object], frames: Sequence[int]) -> losses.Losses:
        """The clip runs from the first pose to the last, and for as long as anything else in the scene moves."""
        own = clips.owners_of(obj for rig in characters for obj in (rig, *rig.children_recursive, *meshes_of(rig)))
        others = [owner for owner in self._owners if owner not in own]
        span = clips.frames_over([*frames, *clips.playing_frames(others)])
        return self._save([Clip(_POSES, span, Playback(self._actions.values()), posed=characters)])

    def save_library(self, poses: Sequence[tuple[bpy.types.Object, bpy.types.Action]]) -> losses.Losses:
        return self._save(
            [Clip(asset.name, range(1, 2), self._stock, {rig: (asset, slots_in(asset)[0])}) for rig, asset in poses]
        )

    def _named_apart(self, new: list[Clip]) -> list[Clip]:
        taken = {*(clip.name for clip in self._old), *(self._source.gltf.clip_names if self._source else ())}
        named = []
        for clip in new:
            names = (f"{clip.name} {number}" if number > 1 else clip.name for number in count(1))
            named.append(replace(clip, name=next(name for name in names if name not in taken)))
            taken.add(named[-1].name)
        return named

    def _save(self, new: list[Clip]) -> losses.Losses:
        everything = self._named_apart(new) + self._old
        with replacing(self._path) as draft, scene_file.operating("write", self._path):
            bound = self._source
            if not bound:
                self._stock.play_alone({})
                with contents.armatures_in("REST"):
                    self._prepare_objects()
                    if self._is_fbx:
                        evened = fbx_export.write(draft, everything, self._stock)
                        self._losses["the thinning and thickening of the stretched bones"] = evened
                    else:
                        bound = BoundGltf.exported(self._objects)
            if bound:
                with contents.armatures_in("POSE"):
                    bound.add(everything, self._stock)
                bound.gltf.write(draft, self._path)
        return self._losses

    def _prepare_objects(self) -> None:
        contents.select_for_export(self._objects)
        lost = [name for obj in self._objects for name in contents.apply_modifiers(obj)]
        self._losses["the shape keys that a modifier gives another number of vertices"] = lost
        if self._is_fbx:
            hidden = [
                name for each in contents.materials_of(self._objects) for name in fbx_export.expose_textures(each)
            ]
            self._losses["the textures that the format has no place for"] = hidden
