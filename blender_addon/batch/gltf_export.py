"""Clips in a glTF file. Blender's exporter writes no more than the still scene, and not even that if a glTF came in."""

import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

import bpy
import numpy as np

from ...core.body.rotations import Array
from ...core.formats.gltf import Gltf, Tracks
from ...core.formats.gltf_nodes import NodeTree, Transform
from ..rig.reading import pose_matrices
from ..rig.vrm import keep_humanoid_table
from . import scene_file
from .clips import Clip, Playback, SettlingScene, is_stepped, owners_of

Followed = dict[int, tuple[bpy.types.Object, int | None]]
"""The object that each node stands for, and the index of its bone if the node is a joint."""

_TAG = "node for Posewright"
"""A custom property, which crosses between Blender and glTF as an extra."""
_STILL = 1e-5
"""A node whose numbers change by less is left out of a clip."""


class BoundGltf:
    """A glTF whose nodes follow the scene's objects and bones. Those must now be where the file has them.

    `at_rest` says that it has the bones at rest, which is not what Blender evaluates on a rig with dependency cycles.
    """

    def __init__(self, gltf: Gltf, followed: Followed, at_rest: bool = False) -> None:
        self.gltf = gltf
        self._followed = followed
        # A skinned mesh goes where its joints go, whatever its own node says.
        self._moved = {node: each for node, each in followed.items() if "skin" not in gltf.nodes[node]}
        bpy.context.view_layer.update()
        self._tree = NodeTree(gltf.nodes, self._matrices(at_rest))

    @classmethod
    def opened(cls, path: Path) -> "BoundGltf":
        """Replace the scene with the file's, without its clips."""
        still = Gltf.read(path)
        still.document.pop("animations", None)
        for index, node in enumerate(still.nodes):
            node["extras"] = {_TAG: index}
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "still.glb")
            still.write(copy, copy)
            scene_file.import_gltf(copy, path)
        keep_humanoid_table(still.document)
        followed: Followed = {obj[_TAG]: (obj, None) for obj in bpy.data.objects if _TAG in obj}
        for obj in (obj for obj in bpy.data.objects if obj.pose):
            followed |= {bone[_TAG]: (obj, index) for index, bone in enumerate(obj.pose.bones) if _TAG in bone}
        return cls(Gltf.read(path), followed)

    @classmethod
    def exported(cls, objects: Sequence[bpy.types.Object]) -> "BoundGltf":
        """The objects, which must be selected and at rest."""
        for index, obj in enumerate(objects):
            obj[_TAG] = index
        with tempfile.TemporaryDirectory() as folder:
            bpy.ops.export_scene.gltf(
                filepath=str(path := Path(folder, "still.glb")),
                use_selection=True,
                use_active_scene=True,
                export_animations=False,
                export_current_frame=True,
                export_cameras=True,
                export_lights=True,
                export_extras=True,
                export_all_influences=True,
            )
            gltf = Gltf.read(path)
        followed = _followed_by_export(gltf, objects)
        for armature in objects:
            joints = [node for node, (obj, bone) in followed.items() if obj == armature and bone is not None]
            gltf.declare_skeleton(armature.name, joints)
        return cls(gltf, followed, at_rest=True)

    def add(self, clips: Sequence[Clip], stock: Playback) -> None:
        """They come before any that the file has, because the first is what viewers play."""
        stock.play_alone({})
        idle = self._sampled(range(1))
        stored = {(node, name): values for node in self._moved for name, values in self._tree.stored[node].items()}
        owners = owners_of(obj for obj, _ in self._followed.values())
        render = bpy.context.scene.render
        for clip in reversed(clips):
            clip.play()
            tracks = self._sampled(clip.frames)
            tracks = self._needed(tracks, idle | stored if clip.actions is None else idle, clip.performers)
            for node in {node for node, _ in tracks}:
                self._tree.make_animatable(node)
            frames = np.array(clip.frames) - min(clip.frames[0], 0)  # glTF has no negative times
            if tracks:
                self.gltf.prepend_clip(clip.name, frames * render.fps_base / render.fps, tracks, is_stepped(owners))

    def _sampled(self, frames: range) -> Tracks:
        shapes = self._shape_keys()
        matrices = {node: np.empty((len(frames), 4, 4), np.float32) for node in self._moved}
        weights = {node: np.empty((len(frames), len(blocks))) for node, blocks in shapes.items()}
        scene = SettlingScene()
        for row, frame in enumerate(frames):
            scene.frame_set(frame)
            for node, matrix in self._matrices().items():
                matrices[node][row] = matrix
            for node, blocks in shapes.items():
                weights[node][row] = [block.value for block in blocks]
        transforms: dict[int, Transform] = self._tree.transforms(matrices)
        tracks = {(node, name): values for node in transforms for name, values in transforms[node].items()}
        return tracks | {(node, "weights"): values for node, values in weights.items()}

    def _needed(self, tracks: Tracks, without: Tracks, performers: Collection[bpy.types.ID]) -> Tracks:
        """A skeleton is in a clip whole or not at all, so that nothing of the clip before stays on it."""

        def owner(node: int, name: str) -> tuple[bpy.types.ID, bool]:
            obj, bone = self._followed[node]
            return obj.data.shape_keys if name == "weights" else obj, bone is not None

        moving = {owner(*track) for track, values in tracks.items() if _differ(track[1], values, without[track])}
        moving |= {(each, bool(getattr(each, "pose", None))) for each in performers}
        return {track: values for track, values in tracks.items() if owner(*track) in moving}

    def _matrices(self, at_rest: bool = False) -> dict[int, Array]:
        objects = {obj for obj, _ in self._moved.values()}
        worlds = {obj: np.array(obj.matrix_world) for obj in objects}
        bones = {obj: worlds[obj] @ _bone_matrices(obj, at_rest) for obj in objects if obj.pose}
        return {node: worlds[obj] if bone is None else bones[obj][bone] for node, (obj, bone) in self._moved.items()}

    def _shape_keys(self) -> dict[int, list[bpy.types.ShapeKey]]:
        """In the order of each node's morph targets."""
        found = {}
        for node, (obj, _) in self._followed.items():
            keys = getattr(obj.data, "shape_keys", None)
            if keys and keys.animation_data and "mesh" in self.gltf.nodes[node]:
                mesh = self.gltf.document["meshes"][self.gltf.nodes[node]["mesh"]]
                if names := mesh.get("extras", {}).get("targetNames"):
                    found[node] = [keys.key_blocks[name] for name in names]
        return found


def _followed_by_export(gltf: Gltf, objects: Sequence[bpy.types.Object]) -> Followed:
    """Takes the tags off. Joints are known by their names. A collection instance's copies are skipped."""
    tags = {index: node.get("extras", {}).pop(_TAG, None) for index, node in enumerate(gltf.nodes)}
    for node in gltf.nodes:
        if node.get("extras") == {}:
            del node["extras"]
    followed: Followed = {}

    def visit(node: int, above: bpy.types.Object | None) -> None:
        obj = above if (tag := tags[node]) is None else objects[tag]
        if above and above.instance_collection and (tag is None or objects[tag].parent != above):
            return
        if obj != above:
            followed[node] = obj, None
        elif obj and obj.pose and (bone := obj.pose.bones.find(gltf.nodes[node].get("name", ""))) >= 0:
            followed[node] = obj, bone
        for child in gltf.nodes[node].get("children", ()):
            visit(child, obj)

    for root in gltf.document["scenes"][gltf.document.get("scene", 0)].get("nodes", ()):
        visit(root, None)
    return followed


def _bone_matrices(armature: bpy.types.Object, at_rest: bool) -> Array:
    if at_rest:
        return np.array([bone.bone.matrix_local for bone in armature.pose.bones]).reshape(-1, 4, 4)
    return pose_matrices(armature)


def _differ(name: str, values: Array, others: Array) -> bool:
    if name == "rotation":
        values = values * np.sign((values * others).sum(-1, keepdims=True))
    return not np.allclose(values, others, _STILL, _STILL)
