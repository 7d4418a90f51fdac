"""Clips in an FBX file, each as a take of the whole scene."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import bpy
from bpy_extras.node_shader_utils import PrincipledBSDFWrapper
from mathutils import Matrix

from .clips import Clip, Playback, SettlingScene
from .contents import armatures_in

_TEXTURES = (
    "base_color",
    "alpha",
    "emission_color",
    "emission_strength",
    "metallic",
    "normalmap",
    "roughness",
    "specular",
)
"""Those that the exporter writes."""
_SQUASH = 1.1
"""A bone's largest scale over its smallest, from which the skin is seen to change."""


def write(path: Path, clips: Sequence[Clip], stock: Playback) -> set[str]:
    """The selected objects, which must be at rest and have their modifiers applied.

    Returns the bones whose squash and stretch moves only their joints in the file.
    """
    with _takes_from(clips, stock), _without_shear() as evened:
        bpy.ops.export_scene.fbx(
            filepath=str(path),
            use_selection=True,
            use_mesh_modifiers=False,
            use_custom_props=True,
            add_leaf_bones=False,
            bake_anim_simplify_factor=0,
            path_mode="COPY",
            embed_textures=True,
        )
    return evened


def expose_textures(material: bpy.types.Material) -> list[str]:
    """The exporter sees only pictures that are plugged straight into a Principled BSDF. Returns those it still won't.

    An unlit or toon material gets such a node, and a colour texture is taken from behind any tint.
    """
    tree = material.node_tree
    output = tree and tree.get_output_node("ALL")
    if not output or not (pictures := _pictures_behind(output.inputs["Surface"])):
        return []
    shader = PrincipledBSDFWrapper(material).node_principled_bsdf
    colours = _pictures_behind(shader.inputs["Base Color"]) if shader else pictures
    shader = shader or tree.nodes.new("ShaderNodeBsdfPrincipled")
    tree.links.new(shader.outputs[0], output.inputs["Surface"])
    if colours:
        colour = min(colours, key=lambda node: node.image.colorspace_settings.is_data)
        tree.links.new(colour.outputs["Color"], shader.inputs["Base Color"])
    seen = (getattr(PrincipledBSDFWrapper(material), f"{name}_texture") for name in _TEXTURES)
    images = {texture.image for texture in seen if texture}
    return [node.image.name for node in pictures if node.image not in images and node.image.size[0]]


def _pictures_behind(socket: bpy.types.NodeSocket) -> list[bpy.types.ShaderNodeTexImage]:
    found = []
    for node in (link.from_node for link in socket.links):
        if node.type == "TEX_IMAGE" and node.image:
            found.append(node)
        found += [picture for each in node.inputs for picture in _pictures_behind(each)]
    return list(dict.fromkeys(found))


@contextmanager
def _takes_from(clips: Sequence[Clip], stock: Playback) -> Iterator[None]:
    """The exporter makes a take of one object's action or strip, or one of the scene from frame 0 on.

    A clip may move several objects and shape keys, at any frames, so the step that lists the takes is replaced.
    """
    from io_scene_fbx import export_fbx_bin as exporter

    def takes(scene_data: Any) -> tuple[list[Any], set[Any], float, float]:
        scene_data = scene_data._replace(scene=SettlingScene())
        with armatures_in("POSE"):
            baked: list[tuple[Any, ...]] = []
            for clip in clips:
                clip.play()
                identity = bpy.data.texts.new("Take")  # the exporter tells takes apart by a data-block
                take = exporter.fbx_animations_do(scene_data, identity, clip.frames[0], clip.frames[-1], False)
                baked.append((*take[:3], clip.name.encode(), *take[4:]))
        stock.play_alone({})
        bpy.context.view_layer.update()
        animated = {(element, name) for take in baked for element, (_, nodes) in take[1].items() for name in nodes}
        return baked, animated, clips[0].frames[0], clips[0].frames[-1]

    original = exporter.fbx_animations
    exporter.fbx_animations = takes
    try:
        yield
    finally:
        exporter.fbx_animations = original


@contextmanager
def _without_shear() -> Iterator[set[str]]:
    """A child that does not inherit its parent's uneven scale needs shear to undo it, and FBX has none.

    So in a rig that has such bones, parents are written with an even scale. Yields those for which that shows.
    """
    from io_scene_fbx.fbx_utils import ObjectWrapper

    evened: set[str] = set()

    @cache
    def parents_to_even(armature: bpy.types.Object) -> set[str]:
        bones = armature.pose.bones
        is_plain = all(bone.bone.inherit_scale == "FULL" and not bone.constraints for bone in bones)
        return set() if is_plain else {bone.parent.name for bone in bones if bone.parent}

    def written(bone: bpy.types.PoseBone) -> Matrix:
        if bone.name not in parents_to_even(bone.id_data):
            return bone.matrix
        location, rotation, scale = bone.matrix.decompose()
        if bone.bone.use_deform and max(map(abs, scale)) > _SQUASH * min(map(abs, scale)):
            evened.add(bone.name)
        return Matrix.LocRotScale(location, rotation, [math.cbrt(math.prod(scale))] * 3)

    def matrix_local(wrapper: Any) -> Matrix:
        if not wrapper.is_bone:
            return original.fget(wrapper)
        bone = wrapper.armature.bdata.pose.bones[wrapper.bdata.name]
        return written(bone.parent).inverted_safe() @ written(bone) if bone.parent else written(bone)

    original = ObjectWrapper.matrix_local
    ObjectWrapper.matrix_local = property(matrix_local)
    try:
        yield evened
    finally:
        ObjectWrapper.matrix_local = original
