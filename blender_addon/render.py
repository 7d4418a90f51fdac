"""Pictures of a character as it is posed now, taken in a scene of their own so that the animator's is untouched."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix
from PIL import Image, ImageFilter

from ..core.body.rotations import Array, frame, from_rotvec, unit
from ..core.body.skeleton import UP
from .mannequin.surfaces import joined_faces, rod

Placed = tuple[bpy.types.ID, Array]
"""A mesh, camera or lamp and its 4x4 matrix."""

BACKDROP = (226, 229, 234)
_SKY = (0.42, 0.43, 0.47)
_TURNS = {30: 1.0, -30: 0.9, 55: 0.85, -55: 0.8}
"""Degrees from the front towards the character's left that a camera may stand at, and how much each is liked."""
_LENS = 85.0
_HALF_VIEW = 18 / _LENS
"""The tangent of half the angle of view across the picture's longer side."""
_FILL = 0.88
# Towards the lamp as the camera sees it (X right, Y away, Z up), strength, colour, angular size.
_LAMPS = (((-0.75, -0.6, 0.9), 3.3, (1, 0.96, 0.9), 0.25), ((0.9, 0.8, 0.5), 2.6, (0.85, 0.92, 1), 0.25))
# Points below this height cast a shadow of this blur (both as shares of the figure's size) and this darkness.
_SHADOWS = ((np.inf, 0.045, 0.2), (0.16, 0.022, 0.25), (0.03, 0.007, 0.5))
_SHADE = (52, 56, 70)


def render(
    armature: bpy.types.Object,
    size: int | tuple[int, int] = 512,
    *,
    space: Array | None = None,
    samples: int = 24,
) -> Image.Image:
    """An RGB picture of the character's visible meshes (or else its bones) on a floor, in a three-quarter view.

    `space` is the 4x4 world matrix of the figure's space (on the floor, facing -Y); the world's by default.
    """
    with _scratch() as made, tempfile.TemporaryDirectory() as folder:
        scene = _studio((size, size) if isinstance(size, int) else size, samples)
        made += [scene, scene.world]
        shapes = _snapshot(made, armature, np.eye(4) if space is None else space)
        points = _points(shapes)
        camera, lamps = _equipment(scene, points)
        for data, matrix in (*shapes, camera, *lamps):
            made += [_add(scene, data, matrix), data]
        scene.camera = next(obj for obj in scene.objects if obj.type == "CAMERA")
        # Rendering ends by replaying the animation of the context's scene, which would wipe unkeyed poses.
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            bpy.ops.render.render()
        path = str(Path(folder, "picture.png"))
        next(image for image in bpy.data.images if image.type == "RENDER_RESULT").save_render(path, scene=scene)
        with Image.open(path) as figure:
            picture = _floor(points, camera[1], figure.size)
            picture.paste(figure, mask=figure)
    return picture


def world_at(space: Array) -> Array:
    """The world's own axes, at a figure's feet. Seen from those, a figure that leans or faces away is seen to."""
    return _matrix(np.eye(3), space[:3, 3])


def stage(armature: bpy.types.Object, space: Array) -> None:
    """Give the current scene a camera on the present pose, and the lamps and world that it lacks, to stay."""
    scene = bpy.context.scene
    with _scratch() as made:
        (camera, matrix), lamps = _equipment(scene, _points(_snapshot(made, armature, space)))
    scene.camera = _add(scene, camera, space @ matrix)
    lit = any(obj.type == "LIGHT" for obj in scene.objects)
    for lamp, matrix in lamps:
        if lit:
            bpy.data.lights.remove(lamp)
        else:
            _add(scene, lamp, space @ matrix)
    scene.world = scene.world or _world()


@contextmanager
def _scratch() -> Iterator[list[bpy.types.ID]]:
    """A list of data-blocks, removed on the way out together with a Render Result that was not there before."""
    made: list[bpy.types.ID] = []
    images = set(bpy.data.images)
    try:
        yield made
    finally:
        bpy.data.batch_remove({*made, *(set(bpy.data.images) - images)})


def _studio(size: tuple[int, int], samples: int) -> bpy.types.Scene:
    scene = bpy.data.scenes.new("Studio")
    scene.world = _world()
    scene.view_settings.view_transform = "Standard"
    settings, cycles = scene.render, scene.cycles
    settings.engine = "CYCLES"
    settings.resolution_x, settings.resolution_y, settings.resolution_percentage = *size, 100
    settings.film_transparent = True
    settings.image_settings.color_mode = "RGBA"
    cycles.use_light_tree, cycles.filter_width = False, 1.2
    cycles.samples, cycles.max_bounces, cycles.use_denoising = samples, 2, False
    return scene


def _world() -> bpy.types.World:
    world = bpy.data.worlds.new("Studio")
    world.color, world.cycles.sampling_method = _SKY, "NONE"
    if world.node_tree:
        next(node for node in world.node_tree.nodes if node.type == "BACKGROUND").inputs[0].default_value = (*_SKY, 1)
    return world


def _add(scene: bpy.types.Scene, data: bpy.types.ID, matrix: Array) -> bpy.types.Object:
    obj = bpy.data.objects.new(data.name, data)
    obj.matrix_world = Matrix(matrix.tolist())
    scene.collection.objects.link(obj)
    return obj


def _snapshot(made: list[bpy.types.ID], armature: bpy.types.Object, space: Array) -> list[Placed]:
    """Copies of the deformed meshes, in the figure's space. An action cannot undo an unkeyed pose in a copy."""
    depsgraph, children = bpy.context.evaluated_depsgraph_get(), set(armature.children_recursive)
    shapes = []
    for obj in bpy.context.view_layer.objects:
        shown = obj.type == "MESH" and obj.data.polygons and obj.visible_get() and not obj.hide_render
        if shown and (obj in children or obj.find_armature() == armature):
            evaluated = obj.evaluated_get(depsgraph)
            mesh = bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=depsgraph)
            shapes.append((mesh, np.array(evaluated.matrix_world)))
    shapes = shapes or [(_sticks(armature.evaluated_get(depsgraph)), np.array(armature.matrix_world))]
    made += [mesh for mesh, _ in shapes]
    return [(mesh, np.linalg.solve(space, matrix)) for mesh, matrix in shapes]


def _sticks(armature: bpy.types.Object) -> bpy.types.Mesh:
    """A skeleton without skin, as a rod for each deforming bone."""
    bones = [bone for bone in armature.pose.bones if bone.bone.use_deform] or armature.pose.bones
    thickest = np.ptp([bone.head for bone in bones], axis=0).max() / 60
    rods = [rod(bone.head, bone.tail, (radius := min(thickest, bone.length / 4), radius * 0.7)) for bone in bones]
    mesh = bpy.data.meshes.new("Skeleton")
    mesh.from_pydata(np.concatenate([each.points for each in rods]).tolist(), [], joined_faces(rods), shade_flat=False)
    return mesh


def _points(shapes: list[Placed]) -> Array:
    clouds = []
    for mesh, matrix in shapes:
        points = np.empty((len(mesh.vertices), 3), np.float32)
        mesh.vertices.foreach_get("co", points.ravel())
        clouds.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(clouds)


def _equipment(scene: bpy.types.Scene, points: Array) -> tuple[Placed, list[Placed]]:
    """A camera that frames the points from the side that foreshortens them least, and the lamps that go with it."""
    turns = from_rotvec(np.radians(list(_TURNS))[:, None] * UP)
    around = turns[((points @ turns[:, :, 0].T).std(0) * list(_TURNS.values())).argmax()]
    extent = np.ptp(points, axis=0)
    lying = 1 - extent[2] / extent.max()  # a figure on the floor reads better from above
    view = _facing(around @ (0, -1, 0.2 + 0.5 * lying))
    shape = np.array([scene.render.resolution_x, scene.render.resolution_y])
    below = points[points[:, 2].argmin()] * (1, 1, 0)  # keeps a jump's shadow in the picture
    position = _framing(np.vstack([points, below]) @ view, _FILL * _HALF_VIEW * shape / shape.max())
    camera = bpy.data.cameras.new("Camera")
    camera.lens, camera.clip_start, camera.clip_end = _LENS, extent.max() / 10, extent.max() * 100

    lamps = []
    for towards, strength, colour, angle in _LAMPS:
        lamp = bpy.data.lights.new("Lamp", "SUN")
        lamp.energy, lamp.color, lamp.angle = strength, colour, angle
        lamps.append((lamp, _matrix(_facing(around @ towards), around @ towards * extent.max() * 2)))
    return (camera, _matrix(view, view @ position)), lamps


def _floor(points: Array, camera: Array, size: tuple[int, int]) -> Image.Image:
    """The backdrop with the figure's shadow. Painting it is several times faster than tracing it, and has no noise."""
    extent = np.ptp(points, axis=0).max()
    seen = (points * (1, 1, 0) - camera[:3, 3]) @ camera[:3, :3]
    zoom = max(size) / (2 * _HALF_VIEW * -seen[:, 2:])
    pixels = seen[:, :2] * zoom * (1, -1) + np.array(size) / 2
    picture = Image.new("RGB", size, BACKDROP)
    for height, blur, darkness in _SHADOWS:
        cell = max(1.0, float(blur * extent * zoom.mean()) / 1.5)
        below = pixels[points[:, 2] < height * extent]
        bins = np.ceil(np.array(size) / cell).astype(int)
        covered = np.histogram2d(below[:, 0], below[:, 1], bins, [(0, size[0]), (0, size[1])])[0].T > 0
        mask = Image.fromarray((covered * 255 * darkness).astype(np.uint8)).resize(size, Image.Resampling.BILINEAR)
        picture.paste(_SHADE, mask=mask.filter(ImageFilter.GaussianBlur(cell)))
    return picture


def _framing(points: Array, half_view: Array) -> Array:
    """The nearest place from which a camera that looks down -Z sees all the points, centred."""
    spread = points[:, 2:] * half_view
    high, low = (points[:, :2] + spread).max(0), (points[:, :2] - spread).min(0)
    return np.append((high + low) / 2, ((high - low) / (2 * half_view)).max())


def _facing(towards: Array) -> Array:
    """The upright rotation of a camera or lamp that lies in the direction `towards` from what it is aimed at."""
    return frame(unit(towards), UP)[:, [2, 1, 0]] * (-1, 1, 1)


def _matrix(rotation: Array, position: Array) -> Array:
    return np.block([[rotation, position[:, None]], [np.zeros(3), 1]])
