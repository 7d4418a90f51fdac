"""What a saved file does not hold, although the scene or the file that it came from does."""

from collections.abc import Collection, Iterable

import bpy

from ...core.formats.gltf import Gltf
from .. import layers
from ..frames import animated
from .contents import bone_shapes, materials_of, shaping_modifiers

Losses = dict[str, Iterable[str]]
"""The names of the things of each kind."""

_NAMED = 5
"""The most things of one kind that a message lists."""
_STORAGE = ("draco", "meshopt", "quantization", "instancing", "webp", "lights_punctual")
"""glTF extensions, by a part of their names, that become plain meshes, pictures and lamps in Blender."""
_SHADING = ("KHR_materials_", "KHR_texture_transform", "KHR_animation_pointer")
"""Those that Blender reads and FBX has no place for."""
_KINDS = {"MESH", "ARMATURE", "EMPTY", "CAMERA", "LIGHT", "CURVE", "SURFACE", "FONT", "META"}
_MOVING_MODIFIERS = {
    *("LATTICE", "MESH_DEFORM", "SURFACE_DEFORM", "HOOK", "CURVE", "WARP", "WAVE", "CORRECTIVE_SMOOTH", "SHRINKWRAP"),
    *("CLOTH", "SOFT_BODY", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "PARTICLE_SYSTEM"),
}


def of_extensions(source: Gltf, keeps_shading: bool) -> Losses:
    names = [name for name in source.document.get("extensionsUsed", ()) if not any(part in name for part in _STORAGE)]
    return {"the data of the glTF extensions": [n for n in names if not (keeps_shading and n.startswith(_SHADING))]}


def of_scene(objects: Collection[bpy.types.Object], is_fbx: bool) -> Losses:
    left_out = set(bpy.context.scene.objects) - set(objects) - bone_shapes()
    materials = materials_of(objects)
    lamps = [obj for obj in objects if obj.type == "LIGHT"]
    cameras = [obj for obj in objects if obj.type == "CAMERA" and not is_fbx]
    instancers = [obj for obj in objects if obj.instance_collection]
    playing = {owner for owner in animated() if layers.animated_paths(owner)}
    return {
        "the objects that are not rendered": _names(obj for obj in left_out if _has_substance(obj)),
        "the objects of a kind that the format lacks": _names(
            obj
            for obj in objects
            if obj.type not in _KINDS or (obj in lamps and obj.data.type == "AREA" and not is_fbx)
        ),
        "the motion that modifiers give to": _names(
            obj for obj in objects if any(modifier.type in _MOVING_MODIFIERS for modifier in shaping_modifiers(obj))
        ),
        "the bending of the bendy bones of": _names(
            obj for obj in objects if obj.pose and any(b.use_deform and b.bbone_segments > 1 for b in obj.data.bones)
        ),
        "the procedural textures of the materials": _names(filter(_is_procedural, materials)),
        "the animated settings of": _names(
            [
                *(material for material in materials if playing & {material, material.node_tree}),
                *(obj for obj in (*lamps, *cameras) if obj.data in playing),
            ]
        ),
        "the animation inside the collection instances": _names(
            obj for obj in instancers if playing.intersection(obj.instance_collection.all_objects)
        ),
        "the textures whose files are missing": _names(
            node.image
            for material in materials
            for node in _nodes(material)
            if _is_missing(getattr(node, "image", None))
        ),
    }


def sentences(file_name: str, losses: Losses) -> list[str]:
    found = {kind: sorted(set(names)) for kind, names in losses.items()}
    return [f"{file_name} lacks {kind}: {_listed(names)}." for kind, names in found.items() if names]


def _names(things: Iterable[bpy.types.ID]) -> list[str]:
    return [thing.name for thing in things]


def _has_substance(obj: bpy.types.Object) -> bool:
    """Unlike a rig's spare widgets and helpers."""
    return bool(obj.data.polygons) if obj.type == "MESH" else obj.type not in ("EMPTY", "LATTICE")


def _nodes(material: bpy.types.Material) -> Iterable[bpy.types.Node]:
    return material.node_tree.nodes if material.node_tree else ()


def _is_procedural(material: bpy.types.Material) -> bool:
    textures = (node for node in _nodes(material) if node.type.startswith("TEX_"))
    return any(
        node.type not in ("TEX_IMAGE", "TEX_COORD") and any(o.is_linked for o in node.outputs) for node in textures
    )


def _is_missing(image: bpy.types.Image | None) -> bool:
    return bool(image and image.source == "FILE" and not image.packed_file and not image.size[0])


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if names[_NAMED:] else ""
    return ", ".join(f"'{name}'" for name in names[:_NAMED]) + more
