"""Which objects an exported file holds, and changing them for good to suit Blender's exporters."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import bpy
import numpy as np

_OURS = "posewright"


def exported_objects(with_proxies: bool) -> list[bpy.types.Object]:
    """What would be rendered, but for bone shapes. A proxy is seen in the viewport alone, such as a collision mesh."""
    rendered = set(_rendered(bpy.context.view_layer.layer_collection))
    shapes = bone_shapes()
    objects = bpy.context.view_layer.objects
    return [obj for obj in objects if obj not in shapes and (obj in rendered or (with_proxies and obj.visible_get()))]


def with_skeletons(objects: Collection[bpy.types.Object]) -> list[bpy.types.Object]:
    """The objects, and the armatures and empties that carry them, however hidden those are."""
    found = dict.fromkeys(objects)
    for obj in objects:
        for carrier in (obj.parent, *(modifier.object for modifier in obj.modifiers if modifier.type == "ARMATURE")):
            if carrier and carrier.type in ("ARMATURE", "EMPTY"):
                found[carrier] = None
    return list(found) if len(found) == len(set(objects)) else with_skeletons(found)


def bone_shapes() -> set[bpy.types.Object]:
    """A shown mesh with faces is a part of the scene, even if a bone borrows its shape."""
    shapes = {bone.custom_shape for obj in bpy.data.objects if obj.pose for bone in obj.pose.bones} - {None}
    shown = {obj for obj in bpy.context.view_layer.objects if obj.type == "MESH" and obj.visible_get()}
    return {shape for shape in shapes if not (shape in shown and shape.data.polygons and shape.parent)}


def materials_of(objects: Collection[bpy.types.Object]) -> set[bpy.types.Material]:
    return {slot.material for obj in objects for slot in obj.material_slots if slot.material}


def select_for_export(objects: Collection[bpy.types.Object]) -> None:
    """Blender neither selects nor evaluates what is disabled. Our own records stay behind."""
    scene = bpy.context.scene
    for obj in bpy.context.view_layer.objects:
        obj.select_set(False)
    for obj in objects:
        if scene.collection not in obj.users_collection:
            scene.collection.objects.link(obj)
        obj.hide_viewport = obj.hide_select = False
    bpy.context.view_layer.update()
    for obj in objects:
        obj.hide_set(False)
        obj.select_set(True)
    for holder in (scene, *objects):
        for name in [name for name in holder.keys() if name.startswith(_OURS)]:  # noqa: SIM118 (it is no dict)
            del holder[name]


@contextmanager
def armatures_in(position: str) -> Iterator[None]:
    """`REST` or `POSE`."""
    before = {armature: armature.pose_position for armature in bpy.data.armatures}
    for armature in before:
        armature.pose_position = position
    bpy.context.view_layer.update()
    try:
        yield
    finally:
        for armature, old in before.items():
            armature.pose_position = old


def shaping_modifiers(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    return [modifier for modifier in obj.modifiers if modifier.show_viewport and modifier.type != "ARMATURE"]


def apply_modifiers(obj: bpy.types.Object) -> list[str]:
    """Give a mesh what its modifiers make of it, and of each of its shape keys. Blender's exporters keep only one.

    Returns the shape keys that change the number of vertices, and so are lost.
    """
    if obj.type != "MESH" or not (modifiers := shaping_modifiers(obj)):
        return []
    old = obj.data
    old.use_fake_user = True
    blocks = list(old.shape_keys.key_blocks) if old.shape_keys else []
    obj.show_only_shape_key = True
    obj.active_shape_key_index = 0
    depsgraph = bpy.context.evaluated_depsgraph_get()
    mesh = bpy.data.meshes.new_from_object(
        obj.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
    )
    shapes = {block: _vertices(obj, index) for index, block in enumerate(blocks)}
    name = old.name
    if not old.library:
        old.name = f".{name}"
    mesh.name = name
    obj.show_only_shape_key = False
    obj.data = mesh
    obj.shape_key_clear()
    for modifier in modifiers:
        modifier.show_viewport = modifier.show_render = False
    lost = [block for block, vertices in shapes.items() if len(vertices) != 3 * len(mesh.vertices)]
    for block, vertices in shapes.items():
        if block not in lost:
            copy = obj.shape_key_add(name=block.name, from_mix=False)
            copy.data.foreach_set("co", vertices)
            _follow(copy, block)
    return [block.name for block in lost]


def _rendered(layer: bpy.types.LayerCollection) -> Iterator[bpy.types.Object]:
    if not (layer.exclude or layer.collection.hide_render):
        yield from (obj for obj in layer.collection.objects if not obj.hide_render)
        for child in layer.children:
            yield from _rendered(child)


def _vertices(obj: bpy.types.Object, shape_key: int) -> np.ndarray:
    obj.active_shape_key_index = shape_key
    vertices = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    places = np.empty(3 * len(vertices), np.float32)
    vertices.foreach_get("co", places)
    return places


def _follow(copy: bpy.types.ShapeKey, original: bpy.types.ShapeKey) -> None:
    """Clips and drivers go on moving the original."""
    copy.slider_min = original.slider_min
    copy.slider_max = original.slider_max
    copy.value = original.value
    driver = copy.driver_add("value").driver
    driver.type = "SUM"
    target = driver.variables.new().targets[0]
    target.id_type = "KEY"
    target.id = original.id_data
    target.data_path = original.path_from_id("value")
